#include "sampler/threads/account.h"

#include <sys/resource.h>

#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/process/image.h"
#include "sampler/threads/clock.h"

static long count_sleeps(void)
{
    struct rusage usage = {0};
    raw_syscall(SYS_getrusage, RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

void account_open(struct account *account, const struct thread_status *status, struct moment start)
{
    *account = (struct account){.thread = status->id,
                                .tid = status->tid,
                                .cpu = start.cpu,
                                .settled = start.cpu,
                                .off_cpu = (int64_t)(start.elapsed - start.cpu)};
    /* A thread that has come through an exec has a past. */
    if (start.cpu > 0) {
        account->sleeps = count_sleeps();
        account_new_kernel_time(account);
    }
}

uint64_t account_new_kernel_time(struct account *account)
{
    /* In this order, a tick between the two reads can only be overlooked until the next time. */
    uint64_t all = read_clock(thread_cpu_clock(0, CPU_CLOCK_TICKS));
    uint64_t user = read_clock(thread_cpu_clock(0, CPU_CLOCK_USER_TICKS));
    if (all <= user + account->kernel_ticks)
        return 0;
    uint64_t fresh = all - user - account->kernel_ticks;
    account->kernel_ticks += fresh;
    return fresh;
}

static struct tally *marker_tally(struct account *account, enum marker marker,
                                  enum sample_kind kind)
{
    uint32_t stack = stack_tree_intern(&image.stacks.tree, NO_STACK, MARKER_MODULE, marker);
    return tally_find(&account->tallies, account->thread,
                      (struct place){.stack = stack, .kind = kind});
}

static struct tally *sample_tally(struct account *account, const struct sample *sample,
                                  enum sample_kind kind)
{
    return tally_find(&account->tallies, account->thread,
                      (struct place){sample->stack, sample->region, sample->activity, kind});
}

void account_charge_marker(struct account *account, enum marker marker, uint64_t cpu_time)
{
    if (cpu_time > 0)
        tally_add(marker_tally(account, marker, SAMPLE_RUNNING),
                  (struct amount){.value = cpu_time});
}

static uint64_t take_off_cpu_time(struct account *account, struct moment now)
{
    /* The two clocks are not read at the same instant. */
    const int64_t noise = 20 * MICROSECOND;
    int64_t gap = (int64_t)(now.elapsed - now.cpu) - account->off_cpu;
    if (gap < noise)
        return 0;
    account->off_cpu += gap;
    return (uint64_t)gap;
}

static bool has_slept(struct account *account)
{
    long before = account->sleeps;
    account->sleeps = count_sleeps();
    return account->sleeps != before;
}

/* The watcher knows where; the loader puts the two together. */
static void charge_blocked(struct account *account, uint64_t time)
{
    tally_add(marker_tally(account, MARKER_BLOCKED, SAMPLE_BLOCKED),
              (struct amount){.value = time});
}

/* Pays from the CPU time up to `cpu`. */
static void pay_creditor(struct account *account, uint64_t cpu)
{
    uint64_t paid = least(account->owed, cpu - account->cpu);
    if (paid > 0)
        tally_add(account->creditor, (struct amount){.value = paid});
    account->owed -= paid;
    account->cpu += paid;
}

void account_charge(struct account *account, struct sample *sample, uint64_t cpu,
                    uint64_t kernel_time, uint64_t plausible)
{
    struct tally *tally = sample_tally(account, sample, SAMPLE_RUNNING);
    struct amount amount = {.samples = 1};
    uint64_t cpu_before = account->cpu;
    uint64_t off_cpu = take_off_cpu_time(account, (struct moment){sample->elapsed, cpu});
    if (off_cpu > 0 && has_slept(account)) {
        sample->blocked = off_cpu;
        charge_blocked(account, off_cpu);
    } else {
        amount.waited = off_cpu;
    }

    pay_creditor(account, cpu);
    uint64_t due = cpu - account->cpu;
    if (due > plausible + kernel_time) {
        uint64_t unseen = due - kernel_time;
        account_charge_marker(account, MARKER_UNATTRIBUTED, unseen);
        tally_add(NULL, (struct amount){.samples = unseen / clocks_longest_period()});
        account->cpu += unseen;
    }
    if (kernel_time > 0) {
        account->owed += kernel_time;
        account->creditor = tally;
        pay_creditor(account, cpu);
    } else {
        amount.value = cpu - account->cpu;
        account->cpu = cpu;
    }
    tally_add(tally, amount);
    account->latest = tally;
    sample->running = account->cpu - cpu_before + amount.waited;
}

void account_charge_events(struct account *account, const struct sample *sample, uint64_t events)
{
    tally_add(sample_tally(account, sample, SAMPLE_EVENT),
              (struct amount){.samples = 1, .value = events});
}

uint64_t account_settle(struct account *account)
{
    struct moment now = {sampler_elapsed(),
                         read_clock(thread_cpu_clock(account->tid, CPU_CLOCK_EXACT))};
    if (now.cpu >= account->cpu) {
        pay_creditor(account, now.cpu);
        struct amount rest = {.value = now.cpu - account->cpu};
        uint64_t off_cpu = take_off_cpu_time(account, now);
        bool is_caller = account->tid == (uint32_t)raw_syscall(SYS_gettid);
        if (is_caller && !has_slept(account))
            rest.waited = off_cpu;
        else if (off_cpu > 0)
            charge_blocked(account, off_cpu);
        bool is_near = account->latest && rest.value <= 2 * clocks_longest_period();
        tally_add(is_near ? account->latest
                          : marker_tally(account, MARKER_UNATTRIBUTED, SAMPLE_RUNNING),
                  rest);
        account->cpu = now.cpu;
    }
    uint64_t fresh = account->cpu - account->settled;
    account->settled = account->cpu;
    return fresh;
}

void account_close(struct account *account)
{
    id_map_deinit(&account->tallies);
}
