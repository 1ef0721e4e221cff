#include "observer/outside/process.h"

#include <errno.h>
#include <sys/wait.h>

#include "observer/keeper.h"
#include "observer/outside/description.h"
#include "observer/outside/families.h"
#include "observer/outside/mappings.h"
#include "observer/outside/thread.h"
#include "recording/sampler_protocol.h"
#include "support/array.h"

enum {
    PROBES_BETWEEN_DRAINS = 16,
    SURVEY_PASSES = 3, /* A program may start threads as fast as they are found. */
};

static const uint64_t shortest_interval = 10 * MILLISECOND;
static const uint64_t longest_interval = SECOND;
/* Such as a shell's child between fork and exec. The next image gets its time. */
static const uint64_t negligible_time = 2 * MILLISECOND;

struct outside_process {
    struct outside_run *run;
    struct identity identity; /* What the next image starts from. */
    struct outside_image *image;
    struct family *family; /* The run frees it. */
    GPtrArray *threads;
    bool is_over;
    bool has_lost;     /* Records, so it needs a survey at once... */
    bool needs_survey; /* ...or in the next round, as a thread ran without a ring. */
    uint64_t last_probe, next_write;
    uint64_t last_exit;
    clockid_t clock;
    uint64_t entered; /* Of that clock's time, before the present image. */
    struct proc_stat first_stat, last_stat;
};

struct taken_record {
    struct outside_thread *thread;
    void *bytes;
    struct perf_record record;
};

static struct outside_thread *thread_at(const struct outside_process *process, unsigned index)
{
    return process->threads->pdata[index];
}

static struct outside_thread *find_thread(const struct outside_process *process, int tid)
{
    for (unsigned index = 0; index < process->threads->len; index++) {
        struct outside_thread *thread = thread_at(process, index);
        if (!thread->has_ended && (thread->tid == tid || tid == 0))
            return thread;
    }
    return NULL;
}

/* The id under which /proc shows the process's memory, which the first thread takes with it. */
static int living_tid(const struct outside_process *process)
{
    const struct outside_thread *thread = find_thread(process, 0);
    return thread ? thread->tid : process->identity.pid;
}

static bool is_gone(int tid)
{
    struct proc_stat stat;
    return !proc_read_stat(tid, &stat) || stat.is_exiting;
}

static void drop_image(struct outside_process *process)
{
    process->identity = process->image->identity;
    g_clear_pointer(&process->image, outside_image_destroy);
}

static void read_stat(struct outside_process *process)
{
    bool is_there = proc_read_stat(process->identity.pid, &process->last_stat);
    family_read(process->family, &process->image->identity, is_there ? &process->last_stat : NULL);
}

/* The process's clock also has the threads that came and went unseen. */
static void settle(struct outside_process *process, uint64_t end)
{
    struct outside_image *image = process->image;
    uint64_t total = end == UNTIL_NOW ? read_clock(process->clock) : 0;
    uint64_t now = process->threads->len > 0 ? run_time(process->run) : process->last_exit;
    read_stat(process);
    for (unsigned index = 0; index < process->threads->len; index++) {
        struct outside_thread *thread = thread_at(process, index);
        if (thread->has_ended)
            continue;
        bool is_there = outside_thread_settle(thread, image, end);
        if (ring_is_open(&thread->clock.ring))
            continue;
        thread->has_ended =
            !is_there || (thread->tid == process->identity.pid && process->last_stat.is_exiting);
        process->needs_survey |= thread->is_unseen;
        process->last_exit = thread->has_ended ? now : process->last_exit;
    }
    if (total <= process->entered + image->cpu + negligible_time && find_thread(process, 0))
        return;
    outside_image_add_unsampled(image, total - MIN(total, process->entered + image->cpu), now);
}

static void write_image(struct outside_process *process, uint64_t now, const struct end_record *end)
{
    if (!process->image->file)
        describe_what_is_missing(process->image);
    family_describe(process->family, process->image);
    outside_image_write(process->image, now, end);
}

static void end_image(struct outside_process *process, enum ending how, uint32_t code, uint64_t now)
{
    struct outside_image *image = process->image;
    now = MAX(now, image->written_until);
    /* The kernel counts these in ticks, so they only divide the time. */
    double user = (double)(process->last_stat.user_time - process->first_stat.user_time);
    double system = (double)(process->last_stat.system_time - process->first_stat.system_time);
    uint64_t in_kernel = (uint64_t)((double)image->cpu * system / MAX(user + system, 1));
    if (how != ENDING_EXEC || image->file || image->cpu >= negligible_time) {
        write_image(process, now,
                    &(struct end_record){how, code, now - image->start, image->cpu - in_kernel,
                                         in_kernel, 0});
        process->entered += image->cpu;
    }
    drop_image(process);
}

/* The sampler records what runs now. A survey can find that before the record of the exec is read,
 * and then the present image is still the static program before it. */
static void leave_to_sampler(struct outside_process *process)
{
    process->is_over = true;
    process->family->is_shared = true;
    if ((process->has_lost || process->needs_survey) && process->image->cpu >= shortest_interval) {
        uint64_t now = run_time(process->run);
        settle(process, now);
        end_image(process, ENDING_EXEC, 0, now);
    } else {
        outside_image_remove(process->image);
        drop_image(process);
    }
}

static void add_mapping(void *context, const struct perf_mapping *mapping)
{
    struct outside_process *process = context;
    if (!process->image || !mapping->is_executable)
        return;
    if (!process->run->settings.is_attached && g_str_has_suffix(mapping->path, SAMPLER_LIBRARY))
        leave_to_sampler(process);
    else
        address_space_map(process->image->space, mapping);
}

static int listen_to(struct outside_process *process, struct outside_thread *thread, bool is_new)
{
    int cause = outside_thread_listen(thread, process->run, process->image->cpu,
                                      is_new ? THREAD_NEW : THREAD_OLD);
    if (thread->is_unseen)
        describe_shortage(process->image, cause);
    return cause;
}

/* Returns 0 or errno. A thread that gets no ring is still accounted for, unless it is denied. */
static int add_thread(struct outside_process *process, int tid, bool is_new, uint64_t start)
{
    struct outside_thread *thread = outside_thread_create(tid, is_new, process);
    int cause = listen_to(process, thread, is_new);
    if (cause == EACCES || cause == EPERM || (cause == ESRCH && process->image->thread_count > 0)) {
        outside_thread_destroy(thread);
        return cause;
    }
    outside_thread_join(thread, process->image, start);
    g_ptr_array_add(process->threads, thread);
    process->image->most_threads = MAX(process->image->most_threads, process->threads->len);
    describe_processors(process->image, tid);
    return 0;
}

static void add_children(struct outside_process *process, int tid, bool are_new)
{
    g_autoptr(GArray) children = proc_children(tid);
    for (unsigned index = 0; index < children->len; index++) {
        struct birth birth = {g_array_index(children, int, index), process->identity.pid, are_new,
                              run_time(process->run)};
        g_array_append_val(process->run->births, birth);
    }
}

/* Finds in /proc what no record has told. That comes after each thread's ring is open, so nothing
 * falls between. Returns 0, or the errno with which a thread was denied. */
static int survey(struct outside_process *process, bool is_new, uint64_t start)
{
    int denial = 0;
    unsigned known = UINT_MAX;
    for (int pass = 0; pass < SURVEY_PASSES && known != process->threads->len && !denial; pass++) {
        known = process->threads->len;
        g_autoptr(GArray) tids = proc_threads(process->identity.pid);
        for (unsigned index = 0; index < tids->len; index++) {
            int tid = g_array_index(tids, int, index);
            int cause = find_thread(process, tid) || is_gone(tid)
                            ? 0
                            : add_thread(process, tid, is_new, start);
            denial = cause == ESRCH ? denial : cause ?: denial;
        }
    }
    for (unsigned index = 0; index < process->threads->len; index++)
        add_children(process, thread_at(process, index)->tid, is_new);
    describe_program(process->image, living_tid(process));
    keeper_add_process(living_tid(process));
    visit_mappings(living_tid(process), add_mapping, process);
    process->needs_survey = process->has_lost = false;
    return denial;
}

static void begin_image(struct outside_process *process, uint64_t start)
{
    process->image = outside_image_create(process->run, &process->identity, start);
    process->last_probe = start;
    process->next_write = start + shortest_interval;
    process->first_stat = process->last_stat;
}

static void end_thread(struct outside_process *process, struct outside_thread *thread, uint64_t now)
{
    if (thread->has_ended)
        return;
    thread->has_ended = true;
    process->last_exit = MAX(process->last_exit, now);
    if (process->image)
        outside_thread_settle(thread, process->image, now);
}

static void follow_exec(struct outside_process *process, struct outside_thread *thread,
                        uint64_t now)
{
    for (unsigned index = 0; index < process->threads->len; index++) {
        if (thread_at(process, index) != thread)
            end_thread(process, thread_at(process, index), now);
    }
    thread->tid = process->identity.pid;
    if (process->image) {
        settle(process, now);
        end_image(process, ENDING_EXEC, 0, now);
    }
    begin_image(process, now);
    outside_thread_join(thread, process->image, now);
    describe_processors(process->image, thread->tid);
}

static void follow_fork(struct outside_process *process, const struct perf_record *record,
                        uint64_t time)
{
    int pid = (int)record->pid, tid = (int)record->tid;
    struct birth birth = {pid, process->identity.pid, true, time};
    struct proc_stat stat;
    if (pid != process->identity.pid && !proc_read_stat(pid, &stat)) {
        /* At once, since the next record may be of the parent's end. */
        families_miss(process->run, birth);
        read_stat(process);
    } else if (pid != process->identity.pid) {
        g_array_append_val(process->run->births, birth);
    } else if (!find_thread(process, tid) && add_thread(process, tid, true, time) == 0) {
        /* It may have started threads and loaded libraries before its ring was open. */
        process->needs_survey = true;
    }
}

static void follow(struct outside_process *process, struct outside_thread *thread,
                   const struct perf_record *record)
{
    uint64_t time = run_time_at(process->run, record->time);
    const struct outside_thread *named;
    if (record->type == PERF_RECORD_FORK || record->type == PERF_RECORD_COMM)
        process->run->alert_until = time + SECOND;
    if (record->type == PERF_RECORD_COMM && record->comm.is_exec)
        follow_exec(process, thread, time);
    if (!process->image)
        return;
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        outside_thread_sample(thread, process->image, record);
        break;
    case PERF_RECORD_MMAP:
        add_mapping(process, &record->mapping);
        break;
    case PERF_RECORD_COMM:
        if ((named = find_thread(process, (int)record->tid)))
            outside_image_name_thread(process->image, named->id, named->tid, record->comm.name,
                                      named->start);
        break;
    case PERF_RECORD_FORK:
        follow_fork(process, record, time);
        break;
    case PERF_RECORD_EXIT:
        end_thread(process, thread, time);
        break;
    case PERF_RECORD_LOST:
        process->has_lost = true;
        break;
    default:
        break;
    }
}

/* After its last thread. */
static void conclude(struct outside_process *process)
{
    int pid = process->identity.pid;
    if (process->image && !is_gone(pid) && survey(process, false, run_time(process->run)) == 0 &&
        find_thread(process, 0))
        return;
    process->is_over = true;
    if (!process->image)
        return;
    settle(process, UNTIL_NOW);
    struct proc_stat stat;
    if (!proc_read_stat(pid, &stat)) {
        end_image(process, ENDING_UNKNOWN, 0, process->last_exit);
    } else if (!stat.is_exiting) {
        describe_denial(process->image, pid);
        write_image(process, process->last_exit, NULL);
        end_image(process, ENDING_EXEC, 0, process->last_exit);
    } else if (WIFSIGNALED(stat.wait_status)) {
        end_image(process, ENDING_SIGNAL, WTERMSIG(stat.wait_status), process->last_exit);
    } else {
        end_image(process, ENDING_EXIT, WEXITSTATUS(stat.wait_status), process->last_exit);
    }
}

static void remove_ended_threads(struct outside_process *process)
{
    for (unsigned index = process->threads->len; index-- > 0;) {
        if (thread_at(process, index)->has_ended)
            g_ptr_array_remove_index(process->threads, index);
    }
    if (process->threads->len == 0 && !process->is_over)
        conclude(process);
}

static int compare_times(const void *left, const void *right)
{
    const struct taken_record *first = left, *second = right;
    return compare_values(first->record.time, second->record.time);
}

static void take_records(struct outside_process *process)
{
    /* One thread's sample may be in a library that another has just loaded. */
    g_autoptr(GArray) records = g_array_new(false, false, sizeof(struct taken_record));
    for (unsigned index = 0; index < process->threads->len; index++) {
        struct taken_record taken = {.thread = thread_at(process, index)};
        struct ring *ring = &taken.thread->clock.ring;
        /* A thread can fill its ring as fast as it is emptied, and a fork must not wait for that.
         */
        for (uint64_t end = ring_head(ring); ring_is_before(ring, end);) {
            taken.bytes = ring_clock_take(&taken.thread->clock, &taken.record);
            g_array_append_val(records, taken);
        }
    }
    g_array_sort(records, compare_times);
    for (unsigned index = 0; index < records->len; index++) {
        struct taken_record *taken = &g_array_index(records, struct taken_record, index);
        if (!process->is_over && !taken->thread->has_ended)
            follow(process, taken->thread, &taken->record);
        g_free(taken->bytes);
    }
}

void outside_process_drain(struct outside_process *process)
{
    take_records(process);
    if (process->image && process->has_lost)
        survey(process, false, run_time(process->run));
    if (process->image && !process->image->identity.arguments)
        describe_program(process->image, living_tid(process));
    for (unsigned index = 0; index < process->threads->len; index++) {
        struct outside_thread *thread = thread_at(process, index);
        if (thread->clock.ring.has_hung_up)
            end_thread(process, thread, run_time(process->run));
        else if (process->image && !thread->has_ended && ring_clock_has_led(&thread->clock))
            outside_thread_settle(thread, process->image, UNTIL_NOW);
    }
    remove_ended_threads(process);
}

static void write_progress(struct outside_process *process)
{
    settle(process, UNTIL_NOW);
    uint64_t now = run_time(process->run);
    for (unsigned index = 0; index < process->threads->len; index++) {
        struct outside_thread *thread = thread_at(process, index);
        if (thread->is_unseen && !thread->has_ended)
            listen_to(process, thread, false);
        if (!thread->clock.ring.is_idle)
            describe_processors(process->image, thread->tid);
    }
    write_image(process, now, NULL);
    uint64_t age = now - process->image->start;
    process->next_write = now + MIN(shortest_interval + age / 8, longest_interval);
    remove_ended_threads(process);
}

void outside_process_probe(struct outside_process *process)
{
    outside_process_drain(process);
    if (process->image && process->needs_survey)
        survey(process, false, run_time(process->run));
    if (!process->image)
        return;
    uint64_t now = run_time(process->run);
    probes_begin_round(process->image->probes,
                       (struct probe_round){.previous = process->last_probe,
                                            .now = now,
                                            .slice_shift = process->image->all_rows.shift});
    process->last_probe = now;
    const uint64_t start = process->image->start;
    for (unsigned index = 0; index < process->threads->len; index++) {
        if (!thread_at(process, index)->has_ended)
            outside_thread_probe(thread_at(process, index), process->image);
        if (index % PROBES_BETWEEN_DRAINS == PROBES_BETWEEN_DRAINS - 1)
            take_records(process);
        if (!process->image || process->image->start != start)
            break;
    }
    outside_process_drain(process);
    if (process->image && now >= process->next_write)
        write_progress(process);
}

void outside_process_stop(struct outside_process *process)
{
    for (unsigned index = 0; index < process->threads->len; index++)
        ring_stop(&thread_at(process, index)->clock.ring);
    outside_process_drain(process);
    if (process->image) {
        settle(process, UNTIL_NOW);
        remove_ended_threads(process);
    }
    uint64_t now = run_time(process->run);
    for (unsigned index = 0; index < process->threads->len; index++)
        end_thread(process, thread_at(process, index), now);
    if (process->image) {
        end_image(process, ENDING_STOPPED, 0, now);
        process->family = NULL; /* It has not ended, so its parent's account lacks it. */
    }
    process->is_over = true;
}

/* Returns 0 or errno. */
static int await_exec(struct outside_process *process, int tid)
{
    struct outside_thread *thread = outside_thread_create(tid, false, process);
    g_ptr_array_add(process->threads, thread);
    describe_rank(process->run, tid, &process->identity);
    process->entered = read_clock(process->clock);
    return outside_thread_listen(thread, process->run, 0, THREAD_BEFORE_EXEC);
}

/* Returns 0 or errno. */
static int begin_at_once(struct outside_process *process, struct birth birth)
{
    if (birth.is_new)
        process->last_stat = (struct proc_stat){0};
    begin_image(process, birth.time);
    int cause = survey(process, birth.is_new, birth.time);
    if (!birth.is_new)
        process->entered = read_clock(process->clock);
    if (cause != 0 || !process->image || process->threads->len > 0)
        return cause;
    /* It has ended already, but its time and status are still there. */
    return birth.is_new ? add_thread(process, birth.pid, true, birth.time) : ESRCH;
}

struct outside_process *outside_process_create(struct outside_run *run, struct birth birth,
                                               const struct outside_process *parent,
                                               int waiting_tid, int *cause)
{
    struct outside_process *process = g_new(struct outside_process, 1);
    *process = (struct outside_process){
        .run = run,
        .threads = g_ptr_array_new_with_free_func((GDestroyNotify)outside_thread_destroy)};
    if (parent)
        process->identity = parent->image ? parent->image->identity : parent->identity;
    bool is_there = proc_read_stat(birth.pid, &process->last_stat) &&
                    clock_getcpuclockid(birth.pid, &process->clock) == 0;
    process->identity.pid = birth.pid;
    process->identity.parent = birth.parent ?: process->last_stat.parent;
    process->identity.processors = (struct processor_mask){0};
    process->family = is_there ? family_create(run, birth, &process->last_stat) : NULL;
    *cause = !is_there     ? ESRCH
             : waiting_tid ? await_exec(process, waiting_tid)
                           : begin_at_once(process, birth);
    if (*cause != 0 && process->family)
        g_ptr_array_remove(run->families, g_steal_pointer(&process->family));
    if (*cause != 0)
        g_clear_pointer(&process, outside_process_destroy);
    return process;
}

void outside_process_destroy(struct outside_process *process)
{
    if (process->family) {
        process->family->own_time = process->entered;
        process->family->has_ended = true;
    }
    g_ptr_array_unref(process->threads);
    if (process->image)
        outside_image_destroy(process->image);
    g_free(process);
}

struct outside_image *outside_process_image(const struct outside_process *process)
{
    return process->image;
}

bool outside_process_is_over(const struct outside_process *process)
{
    return process->is_over;
}
