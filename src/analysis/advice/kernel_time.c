/* A run that spends much of its processor time in the kernel. */
#include "analysis/advice/advisor.h"
#include "analysis/view/time_split.h"
#include "profile/loading/load_io.h"

enum {
    LEAST_KERNEL_TIME = 200 * 1000 * 1000
};

static const double least_kernel_share = 0.25;

/* The time in the kernel that belongs to no known code: before Linux 5.10, all of it. */
static uint64_t unplaced_time(const struct view *view)
{
    uint64_t time = 0;
    for (uint32_t id = 0; id < view->frame_count; id++) {
        const struct location *place = view_location(view, id);
        if (place->module == MARKER_MODULE && place->address == MARKER_KERNEL)
            time += view->frames[id].self.amount;
    }
    return time;
}

static uint64_t time_in_files(const struct view *view)
{
    g_autofree uint8_t *uses = time_uses_by_frame(view);
    uint64_t time = 0;
    for (uint32_t id = 0; id < view->frame_count; id++)
        time += uses[id] == TIME_FILES ? view->frames[id].self.amount : 0;
    return time;
}

static const char *choose_remedy(const struct advisor *advisor, uint64_t kernel)
{
    if (time_in_files(advisor->view) > kernel / 3)
        return profile_io(advisor->profile)
                   ? "Much of it is for files. sonde io shows which files and lines: read and "
                     "write less there, or in fewer calls."
                   : "Much of it is for files. Record with --io, and sonde io shows which files "
                     "and lines. Many small reads or writes are the usual cause.";
    if (unplaced_time(advisor->view) < kernel / 2)
        return "If sonde report shows system calls, such as write or futex, make fewer of them. "
               "Otherwise it is most likely page faults from memory that is allocated afresh: "
               "sonde record --event page-faults finds the lines, and reusing the memory ends "
               "them.";
    return "No sample saw which code caused it, so it is under [kernel]. strace -c -f PROGRAM "
           "times the system calls: many of futex or sched_yield mean that threads wait for each "
           "other. If calls take little, it is page faults: sonde record --event page-faults finds "
           "the lines, and reusing the memory ends them.";
}

void advise_on_kernel_time(struct advisor *advisor)
{
    const struct view *view = advisor->view;
    uint64_t kernel = advisor->facts.system_time, used = kernel + advisor->facts.user_time;
    /* The kernel reports this for whole processes, so it says nothing about a part of the run. */
    bool is_whole_run = !view->in_focus;
    for (uint32_t thread = 0; thread < advisor->profile->thread_count; thread++)
        is_whole_run &= view->threads[thread];
    if (!view->measure.is_sampled || !view->measure.is_time || !is_whole_run ||
        advisor->explained_kernel_time > kernel / 2 || kernel < LEAST_KERNEL_TIME ||
        (double)kernel < least_kernel_share * (double)used)
        return;
    struct finding finding = whole_run_finding;
    finding.kind = "kernel-time";
    finding.cost.amount = kernel;
    finding.title = g_strdup("Much of the time is spent in the kernel");
    finding.evidence =
        g_strdup_printf("The kernel worked for %s of the %s of processor time.",
                        format_nanoseconds(kernel).text, format_nanoseconds(used).text);
    finding.remedy = g_strdup(choose_remedy(advisor, kernel));
    add_finding(advisor, finding);
}
