#include "analysis/variables/variables.h"

#include "analysis/variables/allocated.h"
#include "analysis/view/own_code.h"
#include "profile/naming/variables.h"
#include "support/array.h"
#include "support/short_names.h"
#include "symbols/identity.h"

void variables_init(struct variables *variables, const struct profile *profile)
{
    *variables = (struct variables){
        profile, .by_owner = id_array_create(profile_owner_misses(profile)->owner_count)};
}

void variables_deinit(struct variables *variables)
{
    g_free(variables->variables);
    g_free(variables->by_owner);
    id_map_deinit(&variables->ids);
    id_map_deinit(&variables->names);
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
        return (struct variable){first->name,     first->scope, first->file,
                                 variable.module, first->line,  STORAGE_STATIC};
    const char *block = first->scope ?: first->name;
    variable.name = block[0] == '/' ? block : NULL;
    return variable;
}

static struct variable name_allocation(struct variables *variables, uint32_t id)
{
    const struct profile *profile = variables->profile;
    const struct data_owner *owners = profile_owner_misses(profile)->owners;
    struct allocation_site site = {.location = NO_ID};
    for (uint32_t call = id;
         call != NO_ID &&
         allocation_site_climb(&site, &variables->names, profile, owners[call].location);)
        call = owners[call].caller;
    const struct location *place =
        &profile->locations[site.location == NO_ID ? owners[id].location : site.location];
    return (struct variable){
        site.variable,
        profile->functions[site.location == NO_ID ? place->function : site.function].name,
        profile_file_path(profile, place->file),
        profile_module_name(profile, place->module),
        place->line,
        STORAGE_HEAP};
}

uint32_t variable_of_owner(struct variables *variables, uint32_t id)
{
    if (variables->by_owner[id] != NO_ID)
        return variables->by_owner[id];
    const struct data_owner *owner = &profile_owner_misses(variables->profile)->owners[id];
    struct variable variable = {.storage = owner->kind == OWNER_IS_STACK       ? STORAGE_STACK
                                           : owner->kind == OWNER_IS_ALLOCATOR ? STORAGE_HEAP
                                                                               : STORAGE_UNKNOWN};
    if (owner->kind == OWNER_IS_STATIC)
        variable = name_static(variables->profile, owner);
    else if (owner->kind == OWNER_IS_CALL)
        variable = name_allocation(variables, id);
    return variables->by_owner[id] = intern_variable(variables, variable);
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
