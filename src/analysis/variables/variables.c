#include "analysis/variables/variables.h"

#include "analysis/variables/allocated.h"
#include "analysis/variables/call_names.h"
#include "profile/naming/variables.h"
#include "support/array.h"
#include "support/short_names.h"
#include "symbols/declarations.h"
#include "symbols/identity.h"

void variables_deinit(struct variables *variables)
{
    g_free(variables->variables);
    g_free(variables->by_owner);
    id_map_deinit(&variables->ids);
}

static uint32_t intern_variable(struct variables *variables, struct variable variable)
{
    const char **texts[] = {&variable.name, &variable.scope, &variable.file, &variable.module};
    uint64_t key = id_pair(variable.storage, variable.line);
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++) {
        *texts[index] = profile_text((struct profile *)variables->profile, *texts[index]);
        key = identity_with_text(key, *texts[index]);
    }
    uint32_t id = id_map_intern(&variables->ids, key, variables->count);
    return id < variables->count ? id
                                 : array_append(variables->variables, variables->count, variable);
}

static uint32_t declaration_line(const struct profile *profile,
                                 const struct static_variable *variable)
{
    if (!is_fortran_file(variable->file))
        return variable->line;
    uint32_t file = profile_intern_file((struct profile *)profile, variable->file);
    return line_of_declaration(trusted_source(profile, file), variable->line, variable->name);
}

/* A piece that holds several variables has no name, unless they are of one COMMON block. */
static struct variable name_static(const struct profile *profile, const struct data_owner *owner)
{
    const struct variable_table *table = profile_variables(profile, owner->module);
    const struct static_variable *first = variable_at(table, owner->start);
    struct variable variable = {.storage = STORAGE_STATIC,
                                .module = profile_module_name(profile, owner->module)};
    if (!first)
        return variable;
    const struct static_variable *last = variable_at(table, owner->start + owner->size - 1);
    bool has_only_padding = !last || (last == first + 1 && last->name[0] == '/');
    if (last == first || (has_only_padding && owner->start + owner->size - first->end < 16))
        return (struct variable){first->name,
                                 first->scope,
                                 first->file,
                                 variable.module,
                                 declaration_line(profile, first),
                                 STORAGE_STATIC};
    const char *block = first->scope ?: first->name;
    variable.name = block[0] == '/' ? block : NULL;
    return variable;
}

static struct variable name_allocation(const struct profile *profile,
                                       const struct data_owner *owner,
                                       const struct allocation_sites *sites, uint32_t site)
{
    struct heap_name name =
        site == NO_ID ? (struct heap_name){NULL, profile->locations[owner->location].function,
                                           owner->location}
                      : allocation_site_name(sites, site);
    const struct location *place = &profile->locations[name.location];
    return (struct variable){name.variable,
                             profile->functions[name.function].name,
                             profile_file_path(profile, place->file),
                             profile_module_name(profile, place->module),
                             place->line,
                             STORAGE_HEAP};
}

/* By owner, for the allocations that have misses. */
static uint32_t *find_sites(struct allocation_sites *sites, const struct profile *profile)
{
    const struct owner_misses *misses = profile_owner_misses(profile);
    const struct data_owner *owners = misses->owners;
    uint32_t *found = id_array_create(misses->owner_count);
    g_autofree bool *is_done = g_new0(bool, misses->owner_count + 1);
    for (uint32_t index = 0; index < misses->miss_count; index++) {
        uint32_t id = misses->misses[index].owner, call = id;
        if (is_done[id] || owners[id].kind != OWNER_IS_CALL)
            continue;
        is_done[id] = true;
        while (call != NO_ID &&
               allocation_site_climb(sites, &found[id], profile, owners[call].location))
            call = owners[call].caller;
        allocation_site_finish(sites, found[id], profile);
    }
    return found;
}

void variables_init(struct variables *variables, const struct profile *profile)
{
    static const enum storage nameless[] = {[OWNER_IS_UNKNOWN] = STORAGE_UNKNOWN,
                                            [OWNER_IS_STACK] = STORAGE_STACK,
                                            [OWNER_IS_ALLOCATOR] = STORAGE_HEAP};
    const struct owner_misses *misses = profile_owner_misses(profile);
    *variables = (struct variables){profile, .by_owner = id_array_create(misses->owner_count)};
    struct allocation_sites sites = {0};
    g_autofree uint32_t *found = find_sites(&sites, profile);
    for (uint32_t index = 0; index < misses->miss_count; index++) {
        uint32_t id = misses->misses[index].owner, *variable = &variables->by_owner[id];
        const struct data_owner *owner = &misses->owners[id];
        if (*variable != NO_ID)
            continue;
        if (owner->kind == OWNER_IS_CALL)
            *variable =
                intern_variable(variables, name_allocation(profile, owner, &sites, found[id]));
        else if (owner->kind == OWNER_IS_STATIC)
            *variable = intern_variable(variables, name_static(profile, owner));
        else
            *variable = nameless_variable(variables, nameless[owner->kind]);
    }
    allocation_sites_deinit(&sites);
}

uint32_t nameless_variable(struct variables *variables, enum storage storage)
{
    return intern_variable(variables, (struct variable){.storage = storage});
}

const char *storage_name(enum storage storage)
{
    static const char *const names[STORAGE_COUNT] = {
        [STORAGE_STATIC] = "static", [STORAGE_HEAP] = "heap", [STORAGE_STACK] = "stack"};
    return names[storage];
}

char *describe_variable(const struct variable *variable)
{
    static const char *const nameless[] = {
        [STORAGE_UNKNOWN] = "[unknown data]", [STORAGE_STATIC] = "[other static data]",
        [STORAGE_HEAP] = "[allocator's own]", [STORAGE_STACK] = "[stack]",
        [STORAGE_CODE] = "[instructions]",    [STORAGE_IN_MPI] = "[inside MPI calls]"};
    const char *name = variable->name ?: nameless[variable->storage];
    if (!variable->scope)
        return variable->name || !variable->module
                   ? g_strdup(name)
                   : g_strdup_printf("%s in %s", name, variable->module);
    if (variable->storage == STORAGE_STATIC && variable->scope[0] != '/')
        return g_strdup_printf("%s::%s", variable->scope, name);
    g_autofree char *scope = bare_function_name(variable->scope);
    return g_strdup_printf("%s in %s", variable->name ?: "[unnamed]", scope);
}
