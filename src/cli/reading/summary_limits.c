#include "cli/reading/summary_limits.h"

#include <string.h>

#include "analysis/breakdown/keys.h"
#include "profile/loading/job_summary.h"
#include "profile/loading/load_io.h"
#include "profile/loading/load_memory.h"
#include "support/error.h"

static bool is_command(const struct arguments *arguments, const char *const *names)
{
    return g_strv_contains(names, arguments->command->name);
}

#define IS_COMMAND(arguments, ...) is_command(arguments, (const char *[]){__VA_ARGS__, NULL})

static bool is_by(const struct arguments *arguments, const char *key)
{
    return argument_lists(arguments, "by", key);
}

static bool is_by_code(const struct arguments *arguments)
{
    bool is_found = false;
    for (enum key key = 0; key < KEY_COUNT; key++)
        is_found |= key != KEY_RANK && key != KEY_PROCESS && key != KEY_THREAD &&
                    is_by(arguments, key_name(key));
    return is_found;
}

/* What only the kept ranks have, or NULL if nothing of that is asked for. */
static const char *find_lost_detail(const struct reading *reading,
                                    const struct arguments *arguments)
{
    bool is_memory = IS_COMMAND(arguments, "memory");
    bool is_by_rank = is_by(arguments, "rank") || is_by(arguments, "process");
    bool has_focus = argument_given(arguments, "focus");
    if (profile_is_cut(reading->profile))
        return "phases and times (--phase, --from, --to)";
    if (!is_memory && (is_by(arguments, "phase") || is_by(arguments, "time")))
        return "phases and times (--by phase, --by time)";
    if (is_by(arguments, "link"))
        return "the traffic between ranks (--by link)";
    if (is_heap_metric(reading->selection.metric) ||
        (is_memory && (has_focus || is_by(arguments, "line") || is_by(arguments, "static") ||
                       (!argument_given(arguments, "by") && !reading_is_text(reading)))))
        return "the heap and static data";
    if (IS_COMMAND(arguments, "locks"))
        return "locks";
    if (IS_COMMAND(arguments, "io") || is_io_metric(reading->selection.metric))
        return "files";
    if (IS_COMMAND(arguments, "roofline") ||
        (arguments->command->writes_page && argument_given(arguments, "with")))
        return "the times that a roofline needs";
    if (has_focus && (is_by_rank || IS_COMMAND(arguments, "mpi", "advise", "scale", "info")))
        return "each rank's share of --focus";
    if (is_by_rank && is_by_code(arguments))
        return "each rank's code (--by rank with another key)";
    return NULL;
}

/* What not even the kept ranks have. */
static const char *find_lost_whole(const struct reading *reading, const struct arguments *arguments)
{
    bool asks_for_causes = IS_COMMAND(arguments, "mpi") && is_by(arguments, "cause");
    if (is_by(arguments, "open"))
        return "open calls (--by open)";
    if (asks_for_causes && profile_summary(reading->profile)->has_open_calls)
        return "the waits of a job that ended inside MPI (--by cause)";
    if (asks_for_causes && argument_given(arguments, "rank"))
        return "the causes of single ranks' waits (--by cause with --rank)";
    return NULL;
}

static uint32_t find_summed_rank(const struct reading *reading)
{
    const struct profile *profile = reading->profile;
    for (uint32_t id = 0; id < profile->thread_count; id++) {
        if (reading->selection.threads[id] && thread_role(profile, id) == ROLE_SUMMED)
            return profile_thread_rank(profile, id);
    }
    return NO_ID;
}

bool check_summary_limits(const struct reading *reading, const struct arguments *arguments,
                          GError **error)
{
    const struct profile *profile = reading->profile;
    if (!profile_summary(profile))
        return true;
    const char *path = profile->paths[0], *lost = find_lost_whole(reading, arguments);
    if (lost)
        return fail_usage(error,
                          "%s is a summary, which does not hold %s.\nRead the profile that it was "
                          "made from.",
                          path, lost);
    g_autofree char *kept = describe_kept_ranks(profile);
    bool has_ranks = argument_given(arguments, "rank");
    uint32_t summed = has_ranks ? find_summed_rank(reading) : NO_ID;
    if (summed != NO_ID)
        return fail_usage(error,
                          "%s is a summary, which holds only the totals of rank %u.\nChoose among "
                          "--rank %s, or read the profile that it was made from.",
                          path, summed, kept);
    lost = has_ranks ? NULL : find_lost_detail(reading, arguments);
    return !lost || fail_usage(error,
                               "%s is a summary, which holds %s only for a few ranks.\nAdd --rank "
                               "%s, or read the profile that it was made from.",
                               path, lost, kept);
}
