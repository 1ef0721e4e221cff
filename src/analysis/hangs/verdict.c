#include "analysis/hangs/verdict.h"

#include "base/text.h"
#include "support/ranges.h"
#include "support/short_names.h"
#include "support/units.h"

enum {
    MOST_NAMED = 4
};

static void append_ranks(GString *text, const GArray *ranks)
{
    g_autofree char *list = describe_ranges((const uint32_t *)ranks->data, ranks->len);
    g_string_append_printf(text, "rank%s %s", ranks->len > 1 ? "s" : "", list);
}

static void append_place(GString *text, const struct view *view, const struct standing *standing)
{
    uint32_t frame = standing_own_frame(view, standing);
    if (frame == NO_ID)
        return;
    const struct location *location = view_location(view, frame);
    g_autofree char *function =
        bare_function_name(view->profile->functions[location->function].name);
    g_string_append_printf(text, " %s %s", standing->call ? "from" : "in", function);
    if (location->line && location->file != NO_ID)
        g_string_append_printf(text, " (%s:%u)",
                               text_file_name(profile_file_path(view->profile, location->file)),
                               location->line);
}

static void append_step(GString *text, const struct hang *hang, uint32_t rank, uint32_t next)
{
    const struct standing *standing = &hang->standings.all[hang->standings.firsts[rank]];
    g_string_append_printf(text, " Rank %u waits in %s", rank, standing->call);
    append_place(text, hang->view, standing);
    g_string_append_printf(text, " for rank %u", next);
    const struct partner *partner = standing->partners;
    if (standing->partner_count == 1 && partner->tag != NO_ID)
        g_string_append_printf(text, ", with tag %u", partner->tag);
    g_string_append_c(text, '.');
}

static void describe_cycle(GString *text, struct hang *hang)
{
    const uint32_t *ranks = (const uint32_t *)hang->cycle->data;
    uint32_t count = hang->cycle->len;
    hang->culprit = &hang->standings.all[hang->standings.firsts[ranks[0]]];
    g_string_append(text, "Deadlock, in the cycle of ranks ");
    for (uint32_t index = 0; index < count; index++) {
        if (index < MOST_NAMED || index + 1 == count)
            g_string_append_printf(text, "%u → ", ranks[index]);
        else if (index == MOST_NAMED)
            g_string_append(text, "… → ");
    }
    g_string_append_printf(text, "%u.", ranks[0]);
    for (uint32_t index = 0; index < MIN(count, MOST_NAMED); index++)
        append_step(text, hang, ranks[index], ranks[(index + 1) % count]);
}

/* Those of the group that others wait for, if it waits for nobody itself. */
static GArray *holding_up(const struct rank_group *group, const bool *is_awaited)
{
    GArray *ranks = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t index = 0; group->awaited->len == 0 && index < group->ranks->len; index++) {
        if (is_awaited[g_array_index(group->ranks, uint32_t, index)])
            g_array_append_val(ranks, g_array_index(group->ranks, uint32_t, index));
    }
    return ranks;
}

static void append_holder(GString *text, const struct hang *hang, const struct standing *standing,
                          const GArray *ranks)
{
    g_string_append(text, text->len ? ", and for " : "The open calls wait for ");
    append_ranks(text, ranks);
    if (standing->state == STANDING_ENDED)
        g_string_append(text, ", which had ended or left no record");
    else
        g_string_append_printf(text, ", which %s %s%s", ranks->len > 1 ? "were" : "was",
                               standing->call ? "in " : "", standing_name(standing));
    append_place(text, hang->view, standing);
}

static void describe_holders(GString *text, struct hang *hang)
{
    g_autofree bool *is_awaited = g_new0(bool, hang->standings.rank_count);
    const struct rank_group *end = hang->groups + hang->group_count;
    for (const struct rank_group *group = hang->groups; group < end; group++) {
        for (uint32_t index = 0; index < group->awaited->len; index++)
            is_awaited[g_array_index(group->awaited, uint32_t, index)] = true;
    }
    uint32_t named = 0;
    for (const struct rank_group *group = hang->groups; group < end; group++) {
        g_autoptr(GArray) ranks = holding_up(group, is_awaited);
        if (ranks->len == 0)
            continue;
        hang->culprit = named == 0 ? group->first : hang->culprit;
        if (named++ < MOST_NAMED)
            append_holder(text, hang, group->first, ranks);
    }
    if (named > MOST_NAMED)
        g_string_append(text, ", and for others");
    g_string_append(text,
                    named ? "." : "No open call is known to wait for a rank that is elsewhere.");
}

void give_verdict(struct hang *hang)
{
    const struct standings *standings = &hang->standings;
    for (const struct standing *each = standings->all; each < standings->all + standings->count;
         each++) {
        if (each->call && each->lasted >= hang->lasted) {
            hang->lasted = each->lasted;
            hang->culprit = each;
        }
    }
    GString *text = g_string_new(NULL);
    (hang->cycle->len > 0 ? describe_cycle : describe_holders)(text, hang);
    hang->verdict = g_string_free(text, false);
}
