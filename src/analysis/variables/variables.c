#include "analysis/variables/variables.h"

#include "analysis/variables/allocated.h"
#include "profile/line_key.h"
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

static uint32_t heap_variable(struct variables *variables, const char *name, uint32_t function,
                              uint32_t location)
{
    const struct profile *profile = variables->profile;
    const struct location *place = &profile->locations[location];
    return intern_variable(variables, (struct variable){name, profile->functions[function].name,
                                                        profile_file_path(profile, place->file),
                                                        profile_module_name(profile, place->module),
                                                        place->line, STORAGE_HEAP});
}

/* What an allocation is called at its own line, and by the outermost caller that names it. */
struct heap_names {
    uint32_t owner, inner, outer;
    uint64_t statement; /* Equal for all that one variable of one line stands for. */
};

static struct heap_names name_allocation(struct variables *variables,
                                         struct allocation_sites *sites, uint32_t id)
{
    const struct profile *profile = variables->profile;
    const struct data_owner *owners = profile_owner_misses(profile)->owners;
    uint32_t found = NO_ID, first = owners[id].location;
    for (uint32_t call = id;
         call != NO_ID && allocation_site_climb(sites, &found, profile, owners[call].location);)
        call = owners[call].caller;
    struct allocation_site site = {first, .function = profile->locations[first].function,
                                   .outer_location = first};
    site = found == NO_ID ? site : sites->sites[found];
    return (struct heap_names){
        id, heap_variable(variables, site.variable, site.function, site.location),
        heap_variable(variables, site.outer_variable,
                      profile->locations[site.outer_location].function, site.outer_location),
        identity_with_text(line_key(profile, site.location), site.first_name)};
}

/* A line that allocates for several variables, as a helper does, does not tell them apart. */
static void choose_heap_names(struct variables *variables, const struct heap_names *all,
                              uint32_t count)
{
    struct id_map firsts = {0};
    g_autofree bool *is_shared = g_new0(bool, count + 1);
    for (uint32_t index = 0; index < count; index++) {
        uint32_t first = id_map_intern(&firsts, all[index].statement, index);
        is_shared[first] |= all[index].outer != all[first].outer;
    }
    for (const struct heap_names *names = all; names < all + count; names++)
        variables->by_owner[names->owner] =
            is_shared[id_map_find(&firsts, names->statement)] ? names->outer : names->inner;
    id_map_deinit(&firsts);
}

void variables_init(struct variables *variables, const struct profile *profile)
{
    static const enum storage nameless[] = {[OWNER_IS_UNKNOWN] = STORAGE_UNKNOWN,
                                            [OWNER_IS_STACK] = STORAGE_STACK,
                                            [OWNER_IS_ALLOCATOR] = STORAGE_HEAP};
    const struct owner_misses *misses = profile_owner_misses(profile);
    *variables = (struct variables){profile, .by_owner = id_array_create(misses->owner_count)};
    struct allocation_sites sites = {0};
    g_autofree struct heap_names *heap = NULL;
    uint32_t heap_count = 0;
    for (uint32_t index = 0; index < misses->miss_count; index++) {
        uint32_t id = misses->misses[index].owner, *variable = &variables->by_owner[id];
        const struct data_owner *owner = &misses->owners[id];
        if (*variable != NO_ID)
            continue;
        if (owner->kind == OWNER_IS_CALL) {
            array_append(heap, heap_count, name_allocation(variables, &sites, id));
            *variable = heap[heap_count - 1].inner;
        } else {
            *variable = owner->kind == OWNER_IS_STATIC
                            ? intern_variable(variables, name_static(profile, owner))
                            : nameless_variable(variables, nameless[owner->kind]);
        }
    }
    choose_heap_names(variables, heap, heap_count);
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
