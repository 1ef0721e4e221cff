#include "sampler/lifecycle/start.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/sandbox.h"
#include "recording/rank.h"
#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/lifecycle/finish.h"
#include "sampler/lifecycle/flush.h"
#include "sampler/lifecycle/handover.h"
#include "sampler/lifecycle/hook_libraries.h"
#include "sampler/lifecycle/signal_action.h"
#include "sampler/periods/entries.h"
#include "sampler/periods/phases.h"
#include "sampler/periods/tally.h"
#include "sampler/process/descriptors.h"
#include "sampler/process/notes.h"
#include "sampler/process/output.h"
#include "sampler/process/settings.h"
#include "sampler/process/watcher_link.h"
#include "sampler/threads/rate.h"
#include "sampler/threads/thread.h"
#include "stacks/memory.h"

/* The headers of glibc 2.28 lack it. An older kernel gives 0. */
#ifndef AT_MINSIGSTKSZ
#define AT_MINSIGSTKSZ 51
#endif

static const char *executable;
static struct rank rank;
static bool is_rank;

static struct object_roots find_roots(void)
{
    struct object_roots roots = {.first_link = (uintptr_t)_r_debug.r_map,
                                 .program_header = getauxval(AT_PHDR) & -SMALLEST_PAGE,
                                 .vdso_header = getauxval(AT_SYSINFO_EHDR),
                                 .own_code = {(uintptr_t)find_roots}};
    hook_libraries_locate(&roots);
    for (const struct link_map *link = _r_debug.r_map; link; link = link->l_next)
        roots.initial_count++;
    return roots;
}

static void put_opening(bool begins_file)
{
    struct record_buffer *out = &image.opening;
    out->size = 0;
    if (begins_file)
        recording_put_header(out);
    struct utsname system = {0};
    raw_syscall(SYS_uname, &system);
    record_image(out, &(struct image_record){.host = system.nodename,
                                             .executable = executable,
                                             .pid = (uint32_t)image.pid,
                                             .parent_pid = (uint32_t)raw_syscall(SYS_getppid),
                                             .start = image.status.start,
                                             .arguments = settings.arguments});
    const struct metric_record metrics[] = {
        {settings.event.name, "events"}, {"cpu", "seconds"}, {"wall", "seconds"}};
    size_t first = settings.event.name ? 0 : 1;
    record_metrics(out, metrics + first, sizeof metrics / sizeof *metrics - first);
    if (is_rank)
        record_rank(out, rank.number, rank.world_size, rank.job);
    record_begin(out, RECORD_ORIGIN);
    record_put_number(out, image.status.offset);
    record_end(out);
}

/* Returns where the image begins in the file, or -errno. */
static long open_file(void)
{
    image.earlier = (struct earlier_time){0};
    int status = output_open();
    long size = status < 0 ? status : output_size();
    /* After a static program, or an exec that bypassed libc, nothing tells where the earlier
     * image's time ended. */
    if (size > 0 ? !handover_accept(size, &image.earlier) : output_follows_static_program())
        image.earlier = time_so_far();
    return size > 0 ? output_size() : size;
}

static void begin_image(struct thread *thread, bool is_forked)
{
    image.pid = (int)raw_syscall(SYS_getpid);
    image.is_recording = false;
    if (settings.duration && read_clock(CLOCK_REALTIME) >= settings.origin + settings.duration)
        return;
    long offset = open_file();
    if (offset < 0 || !thread) {
        flush_fail(offset < 0 ? (int)offset : -ENOMEM);
        return;
    }
    /* The image began before the sampler could: the kernel and the dynamic linker have run. */
    uint64_t cpu = read_clock(CLOCK_THREAD_CPUTIME_ID);
    uint64_t loading = cpu > image.earlier.thread ? cpu - image.earlier.thread : 0;
    image.monotonic_start = read_clock(CLOCK_MONOTONIC) - loading;
    image.status.start = read_clock(CLOCK_REALTIME) - loading;
    image.status.offset =
        image.status.start - least(settings.origin ?: UINT64_MAX, image.status.start);
    image.deadline = UINT64_MAX;
    image.first_mark = tick_mark_now();
    if (settings.duration)
        image.deadline = most(settings.duration - least(image.status.offset, settings.duration),
                              image.first_mark.elapsed);
    put_opening(offset == 0);

    tallies_start_image();
    phases_start_image();
    rate_prepare();
    thread_begin(thread, (struct moment){loading, cpu});
    uint64_t mask = block_all_signals();
    account_add_marker(&thread->account, MARKER_LOADING, SAMPLE_RUNNING,
                       (struct amount){.value = loading});
    thread->account.settled -= loading;
    image.is_recording = true;
    extensions_start_image(is_forked);
    flush_first(offset);
    if (image.is_recording && !watcher_announce() && !has_own_filter())
        sampler_note(false, "Some processes ran out of the reach of sonde record, so their blocked "
                            "time has no callers. On several hosts, use: mpirun sonde record ...");
    if (image.is_recording && !is_forked)
        entries_watch();
    /* The sampler's own start is no sample's. */
    struct clock_news start = {.now = read_clock(CLOCK_THREAD_CPUTIME_ID)};
    account_add_time(&thread->account, &start);
    clock_pass_over(&thread->clock, start.now);
    change_signal_mask(SIG_SETMASK, mask);
}

static void describe_main_stack(struct thread *thread, uintptr_t end)
{
    /* The kernel keeps other mappings at least this far from the stack, up to its limit. */
    const uint64_t largest = UINT64_C(1) << 34;
    thread->stack_end = end;
    thread->stack_start = end - least(soft_limit(RLIMIT_STACK), largest);
}

bool start_recording(const char *const *arguments, const char *const *environment,
                     const void *stack_end)
{
    if (!settings_read(arguments, environment))
        return false;
    image.began_filtered = sandbox_is_present();
    process_reading_prepare();
    image.stacks.modules = (struct module_table){.pid = OWN_PROCESS, .roots = find_roots()};
    executable = module_table_program_path(&image.stacks.modules, getauxval(AT_ENTRY));
    module_table_find(&image.stacks.modules, image.stacks.modules.roots.own_code[0]);
    is_rank = find_rank(environment, executable, &rank);
    clocks_prepare();
    signal_stacks_prepare(getauxval(AT_MINSIGSTKSZ));
    signal_action_install();

    struct thread *thread = thread_reserve();
    if (thread)
        describe_main_stack(thread, (uintptr_t)stack_end);
    begin_image(thread, false);
    return true;
}

void start_recording_child(void)
{
    /* The child has its parent's modules, but none of its stacks, samples, threads or clocks. */
    output_forget();
    places_forget();
    notes_forget();
    stack_tree_deinit(&image.stacks.tree);
    image.stacks.has_shortened_recursion = false;
    finish_forget();
    begin_image(threads_forget(), true);
}
