#include "optional_hooks/hooks.h"

#include "sampler/linking/dynamic_tables.h"
#include "sampler/linking/patching.h"

const struct sampler_services *sampler;

static const Elf64_Sym *definition_in(const struct link_map *link, const char *name)
{
    struct dynamic_tables tables = dynamic_tables_read(link->l_addr, link->l_ld);
    const Elf64_Sym *any = dynamic_tables_find(&tables, name, gnu_hash_of(name));
    tables.skips_old_versions = true;
    return any ? dynamic_tables_find(&tables, name, gnu_hash_of(name)) ?: any : NULL;
}

static const struct link_map *own_link(void)
{
    const struct link_map *link = _r_debug.r_map;
    while (link->l_ld != _DYNAMIC)
        link = link->l_next;
    return link;
}

/* Later ones can be unloaded. This is first asked before the program can have loaded any. */
static const struct link_map *last_initial_link(void)
{
    static const struct link_map *last;
    for (const struct link_map *link = _r_debug.r_map; !last; link = link->l_next)
        last = link->l_next ? NULL : link;
    return last;
}

static const struct link_map *next_definer(const char *name)
{
    for (const struct link_map *link = own_link(); link != last_initial_link();) {
        link = link->l_next;
        if (definition_in(link, name))
            return link;
    }
    return NULL;
}

void *next_definition(const char *name)
{
    const struct link_map *link = next_definer(name);
    if (!link)
        return require_real_function(name);
    const Elf64_Sym *symbol = definition_in(link, name);
    void *address = (void *)(link->l_addr + symbol->st_value);
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((void *(*)(void))address)() : address;
}

bool is_defined_earlier(const char *name)
{
    const struct link_map *link = _r_debug.r_map;
    while (link != own_link() && !definition_in(link, name))
        link = link->l_next;
    return link != own_link();
}

struct code_range function_in_program(const char *name)
{
    const Elf64_Sym *symbol = definition_in(_r_debug.r_map, name);
    if (!symbol || ELF64_ST_TYPE(symbol->st_info) != STT_FUNC)
        return (struct code_range){0};
    uintptr_t start = _r_debug.r_map->l_addr + symbol->st_value;
    return (struct code_range){start, start + symbol->st_size};
}

/* The dynamic linker passes a local symbol by. */
void withdraw_if_unbacked(const char *name)
{
    Elf64_Sym *own = (Elf64_Sym *)definition_in(own_link(), name);
    if (next_definer(name) || !code_unprotect(own, sizeof *own))
        return;
    own->st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC);
    code_protect(own, sizeof *own);
}

struct code_range code_of_next_definer(const char *name)
{
    /* Linkers put the code before the dynamic section. */
    const struct link_map *link = next_definer(name);
    return link ? (struct code_range){link->l_addr, (uintptr_t)link->l_ld} : (struct code_range){0};
}

void hooks_start(const struct sampler_services *services)
{
    last_initial_link();
    sampler = services;
}
