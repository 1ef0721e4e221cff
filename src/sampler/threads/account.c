#include "sampler/threads/account.h"

#include <fcntl.h>

#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/process/descriptors.h"
#include "sampler/process/image.h"
#include "stacks/text.h"

/* Replaces the text of a path by that of its file. */
static void read_file(void *argument)
{
    struct short_text *text = argument;
    long descriptor = raw_syscall(SYS_open, text->data, O_RDONLY | O_CLOEXEC);
    *text = (struct short_text){0};
    if (descriptor < 0)
        return;
    raw_syscall(SYS_read, descriptor, text->data, sizeof text->data - 1);
    raw_syscall(SYS_close, descriptor);
}

/* How long the thread has waited for a processor in all. 0 if the kernel keeps no statistics. */
static uint64_t read_queue_time(uint32_t tid)
{
    struct short_text text = {0};
    text_add(&text, "/proc/self/task/");
    text_add_number(&text, tid, 10);
    text_add(&text, "/schedstat");
    with_private_descriptors(read_file, &text);
    const char *numbers = text.data;
    text_take_number(&numbers);
    return text_take_number(&numbers);
}

static struct place_tally *marker_tally(struct account *account, enum marker marker,
                                        enum sample_kind kind)
{
    uint32_t stack = stack_tree_intern(&image.stacks.tree, NO_STACK, MARKER_MODULE, marker);
    return place_find(&account->tallies, account->thread,
                      (struct place){.stack = stack, .kind = kind});
}

static struct place_tally *sample_tally(struct account *account, const struct sample *sample,
                                        enum sample_kind kind)
{
    return place_find(&account->tallies, account->thread,
                      (struct place){sample->stack, sample->region, sample->activity, kind});
}

void account_open(struct account *account, const struct thread_status *status, struct moment start)
{
    *account = (struct account){.thread = status->id,
                                .tid = status->tid,
                                .cpu = start.cpu,
                                .settled = start.cpu,
                                .off_cpu = (int64_t)(start.elapsed - start.cpu),
                                .sleeps = count_own_waits()};
    /* A thread that has come through an exec has a past. */
    if (start.cpu > 0)
        account->queued = read_queue_time(status->tid);
    account->measured = marker_tally(account, MARKER_UNATTRIBUTED, SAMPLE_CPU_TOTAL);
    account->squares = marker_tally(account, MARKER_UNATTRIBUTED, SAMPLE_SQUARES);
}

void account_add_marker(struct account *account, enum marker marker, enum sample_kind kind,
                        struct amount amount)
{
    if (amount.value > 0)
        place_add(marker_tally(account, marker, kind), amount);
}

void account_add_time(struct account *account, const struct clock_news *news)
{
    if (news->now <= account->cpu)
        return;
    uint64_t time = news->now - account->cpu;
    account->cpu = news->now;
    if (news->weight == 0) {
        account_add_marker(account, MARKER_UNATTRIBUTED, SAMPLE_RUNNING,
                           (struct amount){.value = time});
        place_add(NULL, (struct amount){.samples = news->lost_samples});
        return;
    }
    place_add(account->measured, (struct amount){.value = time});
    place_add(account->squares,
              (struct amount){.value = time / MICROSECOND * (news->weight / MICROSECOND)});
    account_add_marker(account, MARKER_KERNEL, SAMPLE_KERNEL_POINT,
                       (struct amount){.samples = news->kernel_points, .value = news->kernel_time});
}

void account_drop_time(struct account *account, uint64_t time)
{
    account->cpu += time;
}

/* Enters the time for which the thread slept, and returns that for which it only had no processor.
 * Only a thread itself can tell that it has not slept. */
static uint64_t take_off_cpu_time(struct account *account, struct moment now, bool is_own,
                                  uint64_t *blocked)
{
    /* The two clocks are not read at the same instant. */
    const int64_t noise = 20 * MICROSECOND;
    int64_t gap = (int64_t)(now.elapsed - now.cpu) - account->off_cpu;
    if (gap < noise)
        return 0;
    account->off_cpu += gap;
    if (is_own) {
        long before = account->sleeps;
        account->sleeps = count_own_waits();
        if (account->sleeps <= before) {
            account->queued += (uint64_t)gap;
            return (uint64_t)gap;
        }
    }
    /* The watcher knows where; the loader puts the two together. */
    *blocked = (uint64_t)gap;
    account->blocked += *blocked;
    account_add_marker(account, MARKER_BLOCKED, SAMPLE_BLOCKED, (struct amount){.value = *blocked});
    return 0;
}

void account_add_sample(struct account *account, struct sample *sample,
                        const struct clock_news *news)
{
    enum sample_kind kind = news->kernel_tick ? SAMPLE_KERNEL_TICK : SAMPLE_POINT;
    struct amount amount = {.samples = 1, .value = news->kernel_tick ?: news->sample};
    struct moment now = {sample->elapsed, news->now};
    amount.waited = take_off_cpu_time(account, now, true, &sample->blocked);
    account->latest = sample_tally(account, sample, kind);
    account->latest_phase = image.status.phase;
    place_add(account->latest, amount);
    sample->running += amount.waited;
}

void account_add_events(struct account *account, const struct sample *sample,
                        struct event_news news)
{
    account_add_marker(account, MARKER_UNATTRIBUTED, SAMPLE_EVENT_TOTAL,
                       (struct amount){.value = news.count});
    account_add_marker(account, MARKER_UNATTRIBUTED, SAMPLE_EVENT_FAILURE,
                       (struct amount){.value = news.has_failed});
    if (news.sample > 0)
        place_add(sample_tally(account, sample, SAMPLE_EVENT_POINT),
                  (struct amount){.samples = 1, .value = news.sample});
}

/* Between two samples with a sleep, the clocks cannot tell sleeping from queueing. */
static void add_queueing_after_sleeps(struct account *account)
{
    const uint64_t least_of_interest = 10 * MILLISECOND;
    if (account->blocked < least_of_interest)
        return;
    uint64_t total = most(read_queue_time(account->tid), account->queued);
    uint64_t fresh = least(total - account->queued, account->blocked);
    account->queued = total;
    account->blocked -= fresh;
    account_add_marker(account, MARKER_BLOCKED, SAMPLE_QUEUED, (struct amount){.value = fresh});
}

struct settlement account_settle(struct account *account, struct thread_clock *clock)
{
    struct settlement fresh = {0};
    account_add_events(account, NULL, event_counter_settle(&clock->event));
    struct clock_news news = clock_settle(clock, account->tid);
    if (news.now >= account->cpu) {
        account_add_time(account, &news);
        bool is_own = account->tid == (uint32_t)raw_syscall(SYS_gettid);
        struct amount rest = {
            .waited = take_off_cpu_time(account, (struct moment){sampler_elapsed(), news.now},
                                        is_own, &fresh.blocked)};
        bool is_near =
            account->latest && news.weight > 0 && account->latest_phase == image.status.phase;
        place_add(is_near ? account->latest
                          : marker_tally(account, MARKER_UNATTRIBUTED, SAMPLE_RUNNING),
                  rest);
    }
    add_queueing_after_sleeps(account);
    fresh.cpu = account->cpu - account->settled;
    account->settled = account->cpu;
    return fresh;
}

void account_close(struct account *account)
{
    id_map_deinit(&account->tallies);
}
