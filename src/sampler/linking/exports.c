/* Offers a hook only while some library has the function that it stands in for. Programs test for
 * functions, with weak references and with dlsym, and must get the answer that they get natively.
 *
 * A hook is withdrawn by marking it local in the sampler's own symbol table, where the dynamic
 * linker then passes it by. That is reviewed at the start, and during each dlopen. */
#include <sys/mman.h>

#include "base/arch/architecture.h"
#include "base/pages.h"
#include "base/text.h"
#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/linking/arch/relocations.h"
#include "sampler/linking/dynamic_tables.h"
#include "sampler/linking/interpose.h"
#include "sampler/linking/libc.h"

struct hook {
    Elf64_Sym *symbol;
    const char *name;
    uint32_t hash;
    bool is_backed; /* By a library's function. */
};

struct census {
    size_t objects;
    unsigned long long loads, unloads;
};

static struct {
    __typeof__(&dl_iterate_phdr) each_object;
    struct dl_phdr_info object;
    struct dynamic_tables tables;
    uint32_t end_symbol;
    struct hook *hooks;
    uint32_t hook_count;
    struct census reviewed;
    size_t initial_count;   /* Of the objects that the program started with. */
    bool has_loaded_backer; /* One of the others backs a hook. */
    void (*follower)(const char *path, uintptr_t bias);
} own;

static struct dynamic_tables tables_of(const struct dl_phdr_info *object)
{
    uintptr_t dynamic = 0;
    for (int index = 0; index < object->dlpi_phnum; index++) {
        if (object->dlpi_phdr[index].p_type == PT_DYNAMIC)
            dynamic = object->dlpi_addr + object->dlpi_phdr[index].p_vaddr;
    }
    return dynamic_tables_read(object->dlpi_addr, (const Elf64_Dyn *)dynamic);
}

/* Of a relocated object; PROT_NONE outside it. */
static int protection_at(const struct dl_phdr_info *object, uintptr_t address)
{
    int protection = PROT_NONE;
    bool is_sealed = false;
    for (int index = 0; index < object->dlpi_phnum; index++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[index];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO)
            is_sealed = address >= (start & -PAGE_BYTES) && address < (end & -PAGE_BYTES);
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                         (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return is_sealed ? protection & ~PROT_WRITE : protection;
}

/* Adds `more` to the protection that the dynamic linker gave the range. */
static bool protect(const struct dl_phdr_info *object, const void *start, size_t size, int more)
{
    uintptr_t page = (uintptr_t)start & -PAGE_BYTES;
    return raw_syscall(SYS_mprotect, page, (uintptr_t)start + size - page,
                       protection_at(object, (uintptr_t)start) | more) == 0;
}

static bool protect_symbols(int more)
{
    return protect(&own.object, own.tables.symbols, own.end_symbol * sizeof(Elf64_Sym), more);
}

static Elf64_Sym *own_symbol(const char *name)
{
    return dynamic_tables_find(&own.tables, name, gnu_hash_of(name));
}

static int count_object(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct census *census = argument;
    *census = (struct census){census->objects + 1, object->dlpi_adds, object->dlpi_subs};
    return census->loads == own.reviewed.loads;
}

struct search {
    size_t position, first;
    bool is_past_sampler;
    bool has_changes;
};

static int find_backers(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    if (search->position++ >= search->first && search->is_past_sampler) {
        struct dynamic_tables tables = tables_of(object);
        for (struct hook *hook = own.hooks; hook < own.hooks + own.hook_count; hook++) {
            if (!hook->is_backed && dynamic_tables_find(&tables, hook->name, hook->hash)) {
                hook->is_backed = search->has_changes = true;
                own.has_loaded_backer |= search->position > own.initial_count;
            }
        }
    }
    search->is_past_sampler |= object->dlpi_addr == own.object.dlpi_addr;
    return 0;
}

static int tell_follower(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    if (search->position++ >= search->first && object->dlpi_addr != own.object.dlpi_addr)
        own.follower(object->dlpi_name, object->dlpi_addr);
    return 0;
}

/* New objects are at the list's end. The old ones are searched again if a backer may be gone. */
static void review_hooks(void)
{
    struct census now = {0};
    own.each_object(count_object, &now);
    if (now.loads == own.reviewed.loads)
        return;
    struct search search = {.first =
                                now.objects - least(now.objects, now.loads - own.reviewed.loads)};
    if (own.follower)
        own.each_object(tell_follower, &(struct search){.first = search.first});
    if (now.unloads != own.reviewed.unloads && own.has_loaded_backer) {
        search = (struct search){.has_changes = true};
        own.has_loaded_backer = false;
        for (uint32_t index = 0; index < own.hook_count; index++)
            own.hooks[index].is_backed = false;
    }
    own.reviewed = now;
    own.initial_count = own.initial_count ?: now.objects;
    own.each_object(find_backers, &search);
    if (!search.has_changes || !protect_symbols(PROT_WRITE))
        return;
    for (const struct hook *hook = own.hooks; hook < own.hooks + own.hook_count; hook++)
        hook->symbol->st_info = ELF64_ST_INFO(hook->is_backed ? STB_GLOBAL : STB_LOCAL, STT_FUNC);
    protect_symbols(0);
}

/* The objects that the program starts with are bound before any code of the sampler runs. */
static int unbind_weak_references(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct dynamic_tables tables = tables_of(object);
    for (size_t index = 0; index < tables.relocation_count; index++) {
        const Elf64_Rela *relocation = &tables.relocations[index];
        const Elf64_Sym *wanted = &tables.symbols[ELF64_R_SYM(relocation->r_info)];
        if (!relocation_stores_address(relocation) || wanted->st_shndx != SHN_UNDEF ||
            ELF64_ST_BIND(wanted->st_info) != STB_WEAK)
            continue;
        const Elf64_Sym *hook = own_symbol(tables.names + wanted->st_name);
        uintptr_t *slot = (uintptr_t *)(object->dlpi_addr + relocation->r_offset);
        if (hook && ELF64_ST_BIND(hook->st_info) == STB_LOCAL &&
            *slot == own.object.dlpi_addr + hook->st_value &&
            protect(object, slot, sizeof *slot, PROT_WRITE)) {
            *slot = 0;
            protect(object, slot, sizeof *slot, 0);
        }
    }
    return 0;
}

static int find_sampler(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    own.object.dlpi_addr = object->dlpi_addr;
    own.object.dlpi_phdr = object->dlpi_phdr;
    own.object.dlpi_phnum = object->dlpi_phnum;
    return protection_at(object, (uintptr_t)&own) != PROT_NONE;
}

INTERPOSE void __cxa_finalize(void *object)
{
    libc()->__cxa_finalize(object);
}

static void *resolve_finalize(void)
{
    review_hooks();
    return libc()->__cxa_finalize;
}

/* Every library refers to __cxa_finalize, and this makes it an indirect function. So dlopen calls
 * the resolver when it has mapped the new libraries and begins to bind them, which is the moment to
 * offer the hooks for their functions. */
static void review_during_loads(void)
{
    Elf64_Sym *trigger = own_symbol("__cxa_finalize");
    libc(); /* The resolver may not look functions up. */
    if (!protect_symbols(PROT_WRITE))
        return;
    trigger->st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
    trigger->st_value = (uintptr_t)resolve_finalize - own.object.dlpi_addr;
    protect_symbols(0);
}

static void list_hooks(uint32_t first)
{
    /* These stand in for nothing. A runtime that is linked statically asks for the first, and
     * Kokkos for its own once it has taken the sampler as its tool. */
    const Elf64_Sym *tool = own_symbol("ompt_start_tool"), *starter = own_symbol("__gmon_start__");
    own.hooks = pages_allocate(own.end_symbol * sizeof *own.hooks);
    for (uint32_t index = first; own.hooks && index < own.end_symbol; index++) {
        Elf64_Sym *symbol = &own.tables.symbols[index];
        const char *name = own.tables.names + symbol->st_name;
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol != tool && symbol != starter &&
            !text_after(name, "kokkosp_"))
            own.hooks[own.hook_count++] = (struct hook){symbol, name, gnu_hash_of(name), false};
    }
}

__attribute__((constructor)) static void review_at_start(void)
{
    if (own.each_object)
        return;
    own.each_object = libc_own_function("dl_iterate_phdr");
    own.each_object(find_sampler, NULL);
    uint32_t first;
    own.tables = tables_of(&own.object);
    dynamic_tables_definitions(&own.tables, &first, &own.end_symbol);
    review_during_loads();
    list_hooks(first);
    review_hooks();
    own.each_object(unbind_weak_references, NULL);
}

void follow_loaded_objects(void (*visit)(const char *path, uintptr_t bias))
{
    review_at_start();
    own.follower = visit;
    own.each_object(tell_follower, &(struct search){0});
}

/* Every object calls this before its constructors, for gprof. That is earlier than the sampler's
 * own where another library also asks to start first, as libpthread does before glibc 2.34. */
INTERPOSE void __gmon_start__(void);
void __gmon_start__(void)
{
    review_at_start();
}
