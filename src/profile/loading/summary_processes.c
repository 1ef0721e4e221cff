#include "profile/loading/summary_processes.h"

#include "base/text.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/jobs.h"
#include "profile/loading/load_memory.h"
#include "profile/python_frames.h"

enum {
    NOTE_LIMIT = 1000
};

static void code_metric(struct codec *codec, uint32_t id)
{
    struct profile *profile = codec->profile;
    struct metric metric = coded_item(codec, profile->metrics, id);
    metric.name = code_text(codec, metric.name);
    metric.unit = code_text(codec, metric.unit);
    CODE(codec, metric.is_miscounted);
    codec_require(codec, metric.name);
    id = codec_has_read(codec) ? profile_intern_metric(profile, metric.name, metric.unit) : id;
    codec_require(codec, id != NO_ID && codec->id_counts[ID_METRIC] < METRIC_LIMIT);
    if (!codec_is_good(codec))
        return;
    profile->metrics[id].is_miscounted |= metric.is_miscounted;
    codec_define(codec, ID_METRIC, id);
}

static void code_module(struct codec *codec, uint32_t id)
{
    struct profile *profile = codec->profile;
    struct module module = coded_item(codec, profile->modules, id);
    module.kind = (enum module_kind)code_below(codec, module.kind, MODULE_MARKERS);
    module.path = code_text(codec, module.path);
    module.build_id = code_text(codec, module.build_id);
    module.foreign_architecture = code_text(codec, module.foreign_architecture);
    CODE(codec, module.file_size);
    CODE(codec, module.modified);
    CODE(codec, module.contents_address);
    if (codec->in)
        module.contents = bytes_span(codec->in);
    else
        record_put_span(codec->out, module.contents.data, module.contents.size);
    const char *map = module.perf_map ? text_file_name(module.perf_map) : NULL;
    map = code_text(codec, profile_text(profile, map));
    codec_require(codec, module.path);
    if (codec_has_read(codec) && map && profile->path_count > 0) {
        g_autofree char *path = g_build_filename(profile->paths[0], text_file_name(map), NULL);
        module.perf_map = profile_text(profile, path);
    }
    if (codec_has_read(codec))
        id = module.kind == MODULE_PYTHON ? python_module(profile)
                                          : profile_intern_module(profile, module);
    codec_define(codec, ID_MODULE, id);
}

void code_run(struct codec *codec)
{
    struct profile *profile = codec->profile;
    for_each_coded (index, codec, MIN(profile->note_count, NOTE_LIMIT)) {
        struct note note = coded_item(codec, profile->notes, index);
        CODE(codec, note.is_warning);
        note.text = code_text(codec, note.text);
        if (codec_has_read(codec) && note.text)
            profile_add_note(profile, note.is_warning, "%s", note.text);
    }
    for_each_coded (id, codec, profile->metric_count)
        code_metric(codec, (uint32_t)id);
    codec_define(codec, ID_MODULE, MARKER_MODULE);
    for_each_coded (id, codec, profile->module_count - 1)
        code_module(codec, (uint32_t)id + 1);
}

static void code_place_in_job(struct codec *codec, struct process *process)
{
    process->job = (uint32_t)code_below(codec, process->job, RANK_LIMIT);
    process->job_size = (uint32_t)code_below(codec, process->job_size, RANK_LIMIT + 1);
    process->rank = (uint32_t)code_below(codec, process->rank + 1U, process->job_size + 1) - 1;
    process->job_rank = process->rank;
}

static void code_footprint(struct codec *codec, uint32_t process)
{
    const struct footprint *known = codec->in ? NULL : process_footprint(codec->profile, process);
    struct footprint footprint = known ? *known : (struct footprint){0};
    CODE(codec, footprint.peak_resident);
    CODE(codec, footprint.bytes_read);
    CODE(codec, footprint.bytes_written);
    if (codec_has_read(codec) && !profile_is_cut(codec->profile))
        set_process_footprint(codec->profile, process, &footprint);
}

static void code_process(struct codec *codec, uint32_t id, enum summary_role role)
{
    struct profile *profile = codec->profile;
    struct process process = coded_item(codec, profile->processes, id);
    const char **texts[] = {&process.host, &process.architecture, &process.executable,
                            &process.command, &process.allowed_processors};
    for (size_t index = 0; index < G_N_ELEMENTS(texts); index++)
        *texts[index] = code_text(codec, *texts[index]);
    code_place_in_job(codec, &process);
    CODE(codec, process.pid);
    CODE(codec, process.parent_pid);
    CODE(codec, process.processors);
    CODE(codec, process.vector_bits);
    CODE(codec, process.start);
    CODE(codec, process.elapsed);
    CODE(codec, process.user_time);
    CODE(codec, process.system_time);
    process.ending = (enum ending)code_below(codec, process.ending, ENDING_STOPPED + 1);
    CODE(codec, process.ending_code);
    CODE(codec, process.is_last_image);
    CODE(codec, process.samples);
    CODE(codec, process.complete_stacks);
    CODE(codec, process.lost_samples);
    if (codec_has_read(codec)) {
        /* It has no periods, so a cut keeps none of it. */
        if (profile_is_cut(profile)) {
            process.left_out = process.elapsed;
            process.elapsed = process.samples = process.complete_stacks = 0;
        }
        id = profile_add_process(profile, process);
        set_process_role(profile, id, role);
        profile->world_size = MAX(profile->world_size, process.job_size);
    }
    codec_define(codec, ID_PROCESS, id);
    array_append(codec->processes, codec->process_count, id);
    code_footprint(codec, id);
}

static void code_thread(struct codec *codec, uint32_t id, enum summary_role role)
{
    struct profile *profile = codec->profile;
    struct thread thread = coded_item(codec, profile->threads, id);
    struct summary_thread more =
        codec->in ? (struct summary_thread){0} : summary_thread(profile, id);
    thread.process = code_id(codec, ID_PROCESS, thread.process);
    codec_require(codec, process_role(profile, thread.process) == role);
    thread.name = code_text(codec, thread.name);
    CODE(codec, thread.number);
    CODE(codec, thread.tid);
    CODE(codec, thread.start);
    CODE(codec, thread.queued_after_sleeps);
    CODE(codec, more.is_helper);
    if (role == ROLE_SUMMED) {
        more.pool = code_id(codec, ID_THREAD, more.pool);
        codec_require(codec, codec_is_good(codec) && thread_role(profile, more.pool) == ROLE_POOL);
        CODE(codec, more.calls);
        CODE(codec, more.bytes_sent);
        CODE(codec, more.bytes_received);
        CODE(codec, more.time_with_partners);
    }
    if (codec_has_read(codec)) {
        id = profile_add_thread(profile, thread);
        *edit_summary_thread(profile, id) = more;
        if (role == ROLE_SUMMED)
            edit_summary_thread(profile, more.pool)->members++;
    }
    codec_define(codec, ID_THREAD, id);
}

/* A pool whose members have moved to another is left out. */
static void code_role(struct codec *codec, enum summary_role role)
{
    const struct profile *profile = codec->profile;
    g_autofree uint32_t *processes = NULL, *threads = NULL;
    g_autofree bool *is_used = g_new0(bool, profile->process_count + 1);
    uint32_t process_count = 0, thread_count = 0;
    for (uint32_t id = 0; codec->out && id < profile->thread_count; id++) {
        if (role == ROLE_POOL ? summary_thread(profile, id).members > 0
                              : thread_role(profile, id) == role) {
            array_append(threads, thread_count, id);
            is_used[profile->threads[id].process] = true;
        }
    }
    for (uint32_t id = 0; codec->out && id < profile->process_count; id++) {
        if (role == ROLE_POOL ? is_used[id] : process_role(profile, id) == role)
            array_append(processes, process_count, id);
    }
    for_each_coded (index, codec, process_count)
        code_process(codec, coded_item(codec, processes, index), role);
    for_each_coded (index, codec, thread_count)
        code_thread(codec, coded_item(codec, threads, index), role);
}

void code_processes(struct codec *codec)
{
    code_role(codec, ROLE_POOL);
    code_role(codec, ROLE_SUMMED);
}
