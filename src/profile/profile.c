#include "profile/profile.h"

#include <string.h>

#include "profile/index.h"
#include "support/array.h"
#include "symbols/identity.h"

struct profile *profile_create(void)
{
    struct profile *profile = g_new0(struct profile, 1);
    profile->index = g_new0(struct profile_index, 1);
    profile->index->storage = g_string_chunk_new(64 << 10);
    profile_intern_module(profile, (struct module){.kind = MODULE_MARKERS});
    return profile;
}

void profile_destroy(struct profile *profile)
{
    struct profile_index *index = profile->index;
    g_datalist_clear(&index->attachments);
    profile_drop_contexts(profile);
    text_set_deinit(&index->texts);
    g_string_chunk_free(index->storage);
    g_free(index->functions_by_name.lists);
    g_free(index->locations_by_function.lists);
    g_free(index->edges_by_site.lists);
    struct id_map *maps[] = {&index->modules,   &index->files, &index->functions,
                             &index->locations, &index->edges, &index->notes};
    for (size_t map = 0; map < G_N_ELEMENTS(maps); map++)
        id_map_deinit(maps[map]);
    costs_deinit(&profile->stack_costs);
    costs_deinit(&profile->self_costs);
    costs_deinit(&profile->call_costs);
    void *arrays[] = {profile->paths,         profile->metrics,   profile->modules, profile->files,
                      profile->functions,     profile->locations, profile->nodes,   profile->edges,
                      profile->jumps,         profile->processes, profile->threads, profile->notes,
                      profile->weight_squares};
    for (size_t array = 0; array < G_N_ELEMENTS(arrays); array++)
        g_free(arrays[array]);
    g_strfreev(profile->cut.phases);
    run_map_deinit(&index->addresses);
    id_map_deinit(&index->sparse_addresses);
    g_free(index);
    g_free(profile);
}

uint32_t profile_text_id(struct profile *profile, const char *letters, size_t length)
{
    return text_set_intern(&profile->index->texts, profile->index->storage, letters, length);
}

const char *profile_text_with_id(const struct profile *profile, uint32_t id)
{
    return profile->index->texts.texts[id];
}

static const char *intern_letters(struct profile *profile, const char *letters, size_t length)
{
    return profile_text_with_id(profile, profile_text_id(profile, letters, length));
}

const char *profile_text(struct profile *profile, const char *text)
{
    return text ? intern_letters(profile, text, strlen(text)) : NULL;
}

const char *profile_span_text(struct profile *profile, struct byte_span text)
{
    const char *letters = (const char *)text.data;
    return text.size > 0 ? intern_letters(profile, letters, strnlen(letters, text.size)) : NULL;
}

void profile_expect_functions(struct profile *profile, uint32_t count)
{
    struct id_map *texts = &profile->index->texts.ids;
    id_map_reserve(texts, texts->count + 2 * count);
}

void profile_add_weight_squares(struct profile *profile, uint32_t thread, uint32_t metric,
                                double sum)
{
    if (metric != NO_ID && sum > 0)
        array_append(profile->weight_squares, profile->weight_squares_count,
                     (struct weight_squares){thread, metric, sum});
}

uint32_t profile_find_metric(const struct profile *profile, const char *name)
{
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        if (strcmp(profile->metrics[metric].name, name) == 0)
            return metric;
    }
    return NO_ID;
}

uint32_t profile_intern_metric(struct profile *profile, const char *name, const char *unit)
{
    uint32_t known = profile_find_metric(profile, name);
    if (known != NO_ID || profile->metric_count == METRIC_LIMIT)
        return known;
    struct metric metric = {.name = profile_text(profile, name),
                            .unit = profile_text(profile, unit ? unit : "events"),
                            .kind = profile_is_sampled(profile) ? METRIC_SAMPLED : METRIC_COUNTED,
                            .is_time = g_strcmp0(unit, UNIT_SECONDS) == 0};
    return array_append(profile->metrics, profile->metric_count, metric);
}

static bool same_module(const struct module *left, const struct module *right)
{
    if (left->build_id || right->build_id)
        return left->build_id == right->build_id;
    return left->path == right->path && left->file_size == right->file_size &&
           left->modified == right->modified && left->contents_address == right->contents_address &&
           left->perf_map == right->perf_map && left->contents.size == right->contents.size &&
           (left->kind == MODULE_MARKERS) == (right->kind == MODULE_MARKERS) &&
           (left->contents.size == 0 ||
            memcmp(left->contents.data, right->contents.data, left->contents.size) == 0);
}

uint32_t profile_intern_module(struct profile *profile, struct module module)
{
    module.path = profile_text(profile, module.path);
    module.build_id = profile_text(profile, module.build_id);
    uint64_t key = module.build_id
                       ? (uintptr_t)module.build_id
                       : mix((uintptr_t)(module.perf_map ?: module.path), module.contents_address);
    for (;; key++) {
        uint32_t id = id_map_intern(&profile->index->modules, key, profile->module_count);
        if (id == profile->module_count)
            break;
        if (same_module(&profile->modules[id], &module))
            return id;
    }
    const char *slash = module.path ? strrchr(module.path, '/') : NULL;
    module.name = slash ? profile_text(profile, slash + 1) : module.path;
    if (module.contents.size > 0) {
        module.contents.data = (const uint8_t *)g_string_chunk_insert_len(
            profile->index->storage, (const char *)module.contents.data,
            (gssize)module.contents.size);
    }
    return array_append(profile->modules, profile->module_count, module);
}

uint32_t profile_intern_file(struct profile *profile, const char *path)
{
    if (!path)
        return NO_ID;
    struct source_file file = {profile_text(profile, path)};
    uint32_t id = id_map_intern(&profile->index->files, (uintptr_t)file.path, profile->file_count);
    return id == profile->file_count ? array_append(profile->files, profile->file_count, file) : id;
}

/* Mangled symbols are long and hardly ever repeat, so looking for their like would not pay. */
static const char *keep_symbol(struct profile *profile, const struct function *function)
{
    if (!function->symbol || strcmp(function->symbol, function->name) == 0)
        return function->symbol ? function->name : NULL;
    return g_string_chunk_insert(profile->index->storage, function->symbol);
}

static bool same_function(const struct function *left, const struct function *right)
{
    if (left->module != right->module)
        return false;
    if (left->identity > IDENTITY_NAME || right->identity > IDENTITY_NAME)
        return left->identity == right->identity;
    return left->name == right->name &&
           (left->file == right->file ||
            (left->identity == IDENTITY_NAME && right->identity == IDENTITY_NAME));
}

/* Gives the function's id, or the next free one, which it then keeps for it. */
static uint32_t function_id(struct profile *profile, const struct function *function, uint32_t name)
{
    struct profile_index *index = profile->index;
    bool goes_by_name = function->identity <= IDENTITY_NAME;
    uint32_t *first = short_list_of(&index->functions_by_name, name);
    for (uint32_t *id = first; goes_by_name && id < first + SHORT_LIST_LENGTH; id++) {
        if (*id == NO_ID)
            return *id = profile->function_count;
        if (same_function(&profile->functions[*id], function))
            return *id;
    }
    uint32_t file = function->identity == IDENTITY_NAME_AND_FILE ? function->file : NO_ID;
    uint64_t key = goes_by_name ? mix(0, name) : function->identity;
    for (key = mix(key, id_pair(function->module, file));; key++) {
        uint32_t id = id_map_intern(&index->functions, key, profile->function_count);
        if (id == profile->function_count || same_function(&profile->functions[id], function))
            return id;
    }
}

uint32_t profile_intern_function(struct profile *profile, struct function function)
{
    const char *letters = function.name ? function.name : "[unknown]";
    uint32_t name = profile_text_id(profile, letters, strlen(letters));
    function.name = profile_text_with_id(profile, name);
    uint32_t id = function_id(profile, &function, name);
    if (id < profile->function_count) {
        struct function *known = &profile->functions[id];
        if (!known->symbol)
            known->symbol = keep_symbol(profile, &function);
        if (known->file == NO_ID && function.file != NO_ID) {
            known->file = function.file;
            known->line = function.line;
        }
        return id;
    }
    function.symbol = keep_symbol(profile, &function);
    function.scope = profile_text(profile, function.scope);
    return array_append(profile->functions, profile->function_count, function);
}

uint32_t profile_add_process(struct profile *profile, struct process process)
{
    process.host = profile_text(profile, process.host);
    process.executable = profile_text(profile, process.executable);
    process.command = profile_text(profile, process.command);
    return array_append(profile->processes, profile->process_count, process);
}

uint32_t profile_add_thread(struct profile *profile, struct thread thread)
{
    thread.name = profile_text(profile, thread.name);
    thread.pool = thread.whole = profile->thread_count;
    return array_append(profile->threads, profile->thread_count, thread);
}

void profile_add_jump(struct profile *profile, struct jump jump)
{
    array_append(profile->jumps, profile->jump_count, jump);
}

void profile_add_note(struct profile *profile, bool is_warning, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    struct note note = {profile_text(profile, text), is_warning};
    if (id_map_intern(&profile->index->notes, (uintptr_t)note.text, profile->note_count) ==
        profile->note_count)
        array_append(profile->notes, profile->note_count, note);
}

void profile_attach(struct profile *profile, const char *key, void *data, GDestroyNotify destroy)
{
    g_datalist_set_data_full(&profile->index->attachments, key, data, destroy);
}

void *profile_attachment(const struct profile *profile, const char *key)
{
    return g_datalist_get_data(&profile->index->attachments, key);
}
