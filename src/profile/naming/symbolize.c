#include "profile/naming/symbolize.h"

#include <unistd.h>

#include "profile/folder.h"
#include "profile/naming/batch.h"
#include "profile/naming/package_folders.h"
#include "profile/naming/saved.h"
#include "profile/naming/variables.h"
#include "profile/python_frames.h"
#include "support/array.h"
#include "support/parallel.h"
#include "symbols/by_address.h"
#include "symbols/routines.h"

static void job_destroy(void *data)
{
    struct module_job *job = data;
    g_free(job->wanted);
    g_free(job->details);
    g_clear_pointer(&job->chunks, g_array_unref);
    g_free(job);
}

/* Which locations are calls that may name a maths or string routine, or that lead to MPI. */
static bool *find_wanted_calls(const struct batch *batch)
{
    const struct profile *profile = batch->profile;
    g_autofree bool *has_routines = g_new(bool, profile->module_count);
    for (uint32_t module = 0; module < profile->module_count; module++)
        has_routines[module] = is_maths_library(profile->modules[module].name) ||
                               is_string_library(profile->modules[module].name);
    bool *callers = g_new0(bool, batch->location_count);
    for (size_t call = 0; call < batch->call_count; call++) {
        uint32_t module = profile->locations[batch->calls[call].target].module;
        callers[batch->calls[call].site] |= module != NO_ID && has_routines[module];
    }
    mark_mpi_sites(profile, callers);
    return callers;
}

static int most_addresses_first(const void *left, const void *right)
{
    return compare_values((*(struct module_job *const *)right)->wanted_count,
                          (*(struct module_job *const *)left)->wanted_count);
}

static void plan_jobs(struct batch *batch)
{
    const struct profile *profile = batch->profile;
    g_autofree bool *wants_call = find_wanted_calls(batch);
    g_autofree struct module_job **by_module = g_new0(struct module_job *, profile->module_count);
    bool is_sampled = profile_is_sampled(profile);
    for (uint32_t id = 0; id < batch->location_count; id++) {
        const struct location *location = &profile->locations[id];
        if (location->function != NO_ID || is_python_module(profile, location->module))
            continue;
        struct module_job *job = by_module[location->module];
        if (!job) {
            job = by_module[location->module] = g_new0(struct module_job, 1);
            job->module = location->module;
            job->symbols = module_symbols_of(profile, location->module);
            g_ptr_array_add(batch->jobs, job);
        }
        array_append(job->wanted, job->wanted_count,
                     (struct wanted_address){location->address, id, wants_call[id], is_sampled});
    }
    g_ptr_array_sort(batch->jobs, most_addresses_first);
}

/* Leaves in `wanted` what the module's maps cannot answer. */
static void place_known(struct module_job *job, struct batch *batch)
{
    uint32_t missing = 0;
    struct map_place place = {0};
    for (uint32_t index = 0; index < job->wanted_count; index++) {
        struct wanted_address wanted = job->wanted[index];
        /* Without lines, all of a function is one place. */
        bool is_placed =
            place.map && place.map->point_count == 0 && wanted.address < place.extent->end;
        if (is_placed || (is_placed = module_place(job->symbols, wanted.address, &place)))
            batch->places[wanted.owner] = place;
        const char *symbol;
        if (!is_placed ||
            (wanted.wants_call && !module_call(job->symbols, wanted.address, &symbol)))
            job->wanted[missing++] = wanted;
    }
    job->wanted_count = missing;
}

static void outline_module(void *item, void *context)
{
    struct module_job *job = item;
    struct batch *batch = context;
    sort_by_address(job->wanted, job->wanted_count);
    place_known(job, batch);
    if (job->wanted_count > 0 &&
        module_resolver(job->symbols, &batch->profile->modules[job->module]))
        job->fresh = resolver_outline(job->symbols->resolver, job->wanted, job->wanted_count);
}

/* Libraries are a third of the memory that naming takes. Only saving is sure to read them again. */
static void release_binary(void *item, void *context)
{
    const struct module_job *job = item;
    if (job->fresh && !((struct batch *)context)->file.folder)
        binary_release_pages(resolver_binary(job->symbols->resolver));
}

static void complete_module(void *item, void *context)
{
    struct module_job *job = item;
    struct batch *batch = context;
    if (!job->fresh)
        return;
    job->chunks = resolver_complete(job->symbols->resolver, job->fresh, job->details, job->wanted,
                                    job->wanted_count);
    g_ptr_array_add(job->symbols->maps, job->fresh);
    place_known(job, batch);
    release_binary(job, batch);
}

static void warn_of_missing_binaries(const struct batch *batch)
{
    bool is_perfs = g_strcmp0(batch->profile->engine, ENGINE_PERF) == 0;
    for (unsigned index = 0; index < batch->jobs->len; index++) {
        const struct module_job *job = batch->jobs->pdata[index];
        struct module *module = &batch->profile->modules[job->module];
        if (job->wanted_count == 0 || job->symbols->resolver || !module->path ||
            (module->kind != MODULE_FILE && module->kind != MODULE_PROGRAM))
            continue;
        module->is_unreadable = true;
        profile_add_note(
            batch->profile, true,
            is_perfs ? "%s %s, so its functions and their callers are unknown. Run "
                       "sonde merge on perf's file where it was recorded, and read the result."
                     : "%s %s, and the profile has not saved all its names. Read the profile "
                       "once where the file that ran is still in place.",
            module->path,
            access(module->path, R_OK) != 0 ? "is missing or unreadable"
            : is_perfs                      ? "is not known to be the file that ran"
                                            : "has changed since the run");
    }
}

static void warn_of_debug_faults(const struct batch *batch)
{
    for (unsigned index = 0; index < batch->jobs->len; index++) {
        const struct module_job *job = batch->jobs->pdata[index];
        struct module *module = &batch->profile->modules[job->module];
        const char *fault = NULL;
        for (unsigned map = 0; !fault && map < job->symbols->maps->len; map++)
            fault = ((struct symbol_map *)job->symbols->maps->pdata[map])->debug_fault;
        module->is_unreadable |= fault != NULL;
        if (fault)
            profile_add_note(batch->profile, true, "%s %s", module->name, fault);
    }
}

/* Reads only the modules and what the jobs hold, so it can run in the background. */
static void save_modules(void *item, void *unused)
{
    (void)unused;
    struct batch *batch = item;
    for (unsigned index = 0; index < batch->jobs->len; index++) {
        const struct module_job *job = batch->jobs->pdata[index];
        const struct module *module = &batch->profile->modules[job->module];
        /* Compressing all that an exact run executed would take longer than naming it. */
        if (job->fresh && module->contents.size == 0)
            save_module(&batch->file, module, job->fresh, job->chunks,
                        profile_is_sampled(batch->profile));
    }
}

static void save_wanted_variables(struct batch *batch)
{
    const struct profile *profile = batch->profile;
    for (uint32_t id = 0; batch->file.folder && id < profile->module_count; id++) {
        struct module_symbols *symbols = module_symbols_of(profile, id);
        if (symbols->wants_variables && symbols->packed_variables.full_size == 0 &&
            module_resolver(symbols, &profile->modules[id]))
            save_variables(&batch->file, &profile->modules[id], profile_variables(profile, id));
    }
}

static const char *folder_to_save_in(const struct profile *profile)
{
    const char *path = profile->path_count == 1 && !profile->is_received ? profile->paths[0] : NULL;
    return path && is_profile_folder(path) && access(path, W_OK) == 0 ? path : NULL;
}

static bool has_unnamed_locations(const struct profile *profile)
{
    for (uint32_t id = 0; id < profile->location_count; id++) {
        if (profile->locations[id].function == NO_ID)
            return true;
    }
    return false;
}

static void finish_saving(struct batch *batch)
{
    g_clear_pointer(&batch->saving, parallel_finish);
    save_wanted_variables(batch);
    if (batch->file.draft)
        save_package_folders(&batch->file, batch->profile);
    /* Source goes first: once the names are there, no later reader tries again. */
    int failure =
        batch->file.draft && !batch->profile->without_source ? save_hot_sources(batch) : 0;
    failure = symbols_file_finish(&batch->file) ?: failure;
    symbol_store_of(batch->profile)->has_unsaved_names |= failure || !batch->file.folder;
    if (failure)
        profile_add_note(batch->profile, true,
                         "Names could not be saved in %s (%s). Keep the binaries until a later "
                         "sonde report has saved them.",
                         batch->file.folder, g_strerror(failure));
}

bool profile_has_saved_names(const struct profile *profile)
{
    return !symbol_store_of(profile)->has_unsaved_names;
}

void profile_symbolize(struct profile *profile)
{
    if (!has_unnamed_locations(profile))
        return;
    g_autoptr(GArray) on_tail_calls = find_tail_calls(profile);
    uint32_t count = profile->location_count;
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){.profile = profile,
                            .file.folder = folder_to_save_in(profile),
                            .location_count = count,
                            .jobs = g_ptr_array_new_with_free_func(job_destroy),
                            .heat = g_new0(double, count),
                            .places = g_new0(struct map_place, count),
                            .routines = g_new0(const char *, count),
                            .texts = g_string_chunk_new(1 << 10)};
    weigh_locations(batch);
    for (unsigned index = 0; index < on_tail_calls->len; index++)
        batch->heat[g_array_index(on_tail_calls, uint32_t, index)] = 1;
    plan_jobs(batch);
    parallel_for_each(batch->jobs, outline_module, batch);
    choose_details(batch);
    parallel_for_each(batch->jobs, complete_module, batch);
    warn_of_missing_binaries(batch);
    warn_of_debug_faults(batch);
    if (batch->file.folder)
        batch->saving = parallel_start_one(batch, save_modules, NULL);
    find_routines(batch);
    apply_names(batch);
    name_python_frames(profile);
    fold_inner_calls(batch);
    place_forks(profile);
    place_fortran_calls(batch);
    drop_unsure_tail_lines(profile);
    g_ptr_array_foreach(batch->jobs, release_binary, batch);
    g_clear_pointer(&batch->calls, g_free);
    g_clear_pointer(&batch->places, g_free);
    g_clear_pointer(&batch->routines, g_free);
    g_clear_pointer(&batch->texts, g_string_chunk_free);
    finish_saving(batch);
    g_ptr_array_unref(batch->jobs);
    g_free(batch->heat);
    g_free(batch);
}
