#include "analysis/waits/matching.h"

#include <math.h>

/* Nanoseconds, between the processors of one host. */
static const double least_slack = 200;

static double slack_between(const double *clock_errors, const struct event *one,
                            const struct event *other)
{
    double errors = clock_errors[one->host] + clock_errors[other->host];
    return least_slack + (one->host == other->host || isnan(errors) ? 0 : 3 * errors);
}

/* The last to enter before `event` left, if that was after it entered. */
static const struct event *last_within(struct event_range range, const struct event *event,
                                       const double *clock_errors)
{
    struct event *const *low = range.first, *const *high = range.end;
    while (low < high) {
        struct event *const *middle = low + (high - low) / 2;
        if ((*middle)->entered <= event->left + slack_between(clock_errors, event, *middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low > range.first && low[-1]->entered > event->entered ? low[-1] : NULL;
}

static const struct event *late_starter(struct event_range starts, const struct event *event,
                                        const struct event *root, const double *clock_errors)
{
    enum party party = event->operation->party;
    if (starts.first < starts.end && (party == PARTY_RECEIVER || party == PARTY_PEER))
        return starts.end[-1]->entered > event->entered ? starts.end[-1] : NULL;
    const struct event *last = last_within(starts, event, clock_errors);
    /* One that enters soon after a late root is most likely not waited for. */
    bool is_for_root = last && root && root->entered <= last->entered &&
                       last->entered - root->entered < root->entered - event->entered;
    return is_for_root ? root : last;
}

static double computed_within(const struct event *event, struct interval interval)
{
    double sum = 0;
    for (int index = 0; index < event->operation->past_count; index++)
        sum +=
            event->operation->past[index].is_call ? 0 : overlap(event_past(event, index), interval);
    return sum;
}

static double time_too_early(const struct event *receive, const struct event *send,
                             const double *clock_errors)
{
    /* Clocks that could not be aligned prove nothing. */
    if (receive->host != send->host &&
        isnan(clock_errors[receive->host] + clock_errors[send->host]))
        return 0;
    return MAX(send->entered - receive->left - slack_between(clock_errors, receive, send), 0);
}

static struct match match_event(const struct meeting *meeting, const struct event *event,
                                const struct event *root, const double *clock_errors)
{
    const struct side *partners = partners_of(meeting, event);
    struct match match = {.late = late_starter(partners->starts, event, root, clock_errors)};
    if (match.late)
        match.wait = MIN(match.late->entered, event->left) - event->entered;
    if (match.late && event->operation->party == PARTY_RECEIVER)
        match.too_early = time_too_early(event, match.late, clock_errors);
    const struct event *ender = last_within(partners->ends, event, clock_errors);
    struct event_range senders = meeting->others.starts;
    if (ender && !(senders.first < senders.end && (*senders.first)->sends_at_once)) {
        double more =
            computed_within(ender, (struct interval){event->entered + match.wait, event->left});
        if (more > match.wait)
            match.late = ender;
        match.wait = MIN(match.wait + more, event->left - event->entered);
    }
    if (match.late)
        match.slack = slack_between(clock_errors, event, match.late);
    return match;
}

struct match *match_events(const struct events *events, const double *clock_errors)
{
    struct match *matches = g_new0(struct match, events->count + 1);
    for (struct meeting meeting = {0}; next_meeting(events, &meeting);) {
        const struct event *root = meeting_root(&meeting);
        for (struct event *const *each = meeting.all.first; each < meeting.all.end; each++) {
            if (!event_ends(*each))
                continue;
            const struct operation *operation = (*each)->operation;
            const struct side *partners = partners_of(&meeting, *each);
            struct match *match = &matches[*each - events->all];
            *match = match_event(&meeting, *each, root, clock_errors);
            int64_t others =
                partners->starts.end - partners->starts.first - (operation->party > PARTY_RECEIVER);
            match->lacks_a_partner = others < operation->partners &&
                                     lot_wins(operation->lot, events->thinning.least_chance);
        }
    }
    return matches;
}
