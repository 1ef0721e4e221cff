#include "profile/loading/missing_children.h"

#include "support/units.h"

#define ATTACHMENT "children's times"

/* In nanoseconds. */
static const double least_missing = 50e6, time_to_exit = 10e6;
static const double least_share = 0.05;

/* What a process's recorded children explain. */
struct family {
    double time;
    double doubt;    /* A process works on after its last record, most of all to free memory. */
    bool is_unknown; /* One of them has not told its time. */
};

void note_children_time(struct profile *profile, uint32_t process, uint64_t time)
{
    GArray *times = profile_attachment(profile, ATTACHMENT);
    if (!times) {
        times = g_array_new(false, true, sizeof(uint64_t));
        profile_attach(profile, ATTACHMENT, times, (GDestroyNotify)g_array_unref);
    }
    g_array_set_size(times, MAX(times->len, process + 1));
    g_array_index(times, uint64_t, process) = time;
}

static double children_time(const GArray *times, uint32_t process)
{
    return process < times->len ? (double)g_array_index(times, uint64_t, process) : 0;
}

static uint32_t family_id(struct id_map *ids, const struct process *process, uint32_t parent_pid)
{
    return id_map_intern(ids, id_pair(g_direct_hash(process->host), parent_pid), ids->count);
}

void warn_of_missing_children(struct profile *profile, uint32_t first)
{
    const GArray *times = profile_attachment(profile, ATTACHMENT);
    if (!times || profile_is_cut(profile))
        return;
    struct id_map ids = {0};
    g_autofree struct family *families = g_new0(struct family, 2 * (size_t)profile->process_count);
    bool has_jobs = false;
    double total = 0, missing = 0;
    for (uint32_t id = first; id < profile->process_count; id++) {
        const struct process *child = &profile->processes[id];
        struct family *family = &families[family_id(&ids, child, child->parent_pid)];
        double own = (double)child->user_time + (double)child->system_time;
        family->time += own + children_time(times, id);
        family->doubt += time_to_exit + (double)child->system_time / 2;
        family->is_unknown |= child->is_last_image && child->ending != ENDING_EXIT;
        has_jobs |= child->job != 0;
        total += own;
    }
    for (uint32_t id = first; id < profile->process_count; id++) {
        const struct process *parent = &profile->processes[id];
        const struct family *family = &families[family_id(&ids, parent, parent->pid)];
        double rest = children_time(times, id) - family->time;
        /* A job script's time includes its ranks', which are not its recorded children. */
        if (!family->is_unknown && (parent->job != 0 || !has_jobs) && rest > family->doubt)
            missing += rest;
    }
    id_map_deinit(&ids);
    if (missing > least_missing && missing > least_share * total)
        profile_add_note(profile, true,
                         "Child processes that could not be sampled, such as those of _Fork or "
                         "clone, took %s of processor time. It is missing from all figures.",
                         format_seconds(missing / 1e9).text);
}
