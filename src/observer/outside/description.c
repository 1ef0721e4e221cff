#include "observer/outside/description.h"

#include <errno.h>
#include <sched.h>
#include <string.h>

#include "base/text.h"
#include "observer/proc_files.h"

/* Processes of several jobs may be attached to at once. */
static uint32_t job_number(struct outside_run *run, const char *name)
{
    unsigned index = run->job_names->len;
    if (!g_ptr_array_find_with_equal_func(run->job_names, name, g_str_equal, &index))
        g_ptr_array_add(run->job_names, g_strdup(name));
    return index + 1;
}

void describe_rank(struct outside_run *run, int tid, struct identity *identity)
{
    g_auto(GStrv) environment = proc_words(tid, "environ");
    g_autofree char *program = proc_link(tid, "exe");
    if (!environment)
        return;
    identity->is_rank = find_rank((const char *const *)environment, program, &identity->rank);
    if (identity->is_rank && run->settings.is_attached)
        identity->rank.job = job_number(run, identity->rank.job_name);
}

void describe_program(struct outside_image *image, int tid)
{
    g_autofree char *program = proc_link(tid, "exe");
    if (image->identity.arguments || !program)
        return;
    text_drop_suffix(program, DELETED_MARK);
    if (!*address_space_program(image->space))
        address_space_set_program(image->space, program);
    /* Otherwise the process has gone on to another, of which a record will tell. */
    if (g_str_equal(program, address_space_program(image->space)))
        image->identity.arguments = proc_words(tid, "cmdline");
    if (image->identity.arguments)
        describe_rank(image->run, tid, &image->identity);
}

void describe_processors(struct outside_image *image, int tid)
{
    struct processor_mask allowed = {0};
    raw_syscall(SYS_sched_getaffinity, tid, sizeof allowed, &allowed);
    for (size_t index = 0; index < sizeof allowed; index++)
        image->identity.processors.bits[index] |= allowed.bits[index];
}

void describe_what_is_missing(struct outside_image *image)
{
    const struct outside_settings *settings = &image->run->settings;
    outside_image_note(image, false, "%s, " MISSING_FROM_OUTSIDE,
                       settings->is_attached ? "sonde attached to the running program"
                                             : "A static program was sampled from outside");
    if (image->run->rings.excludes_kernel)
        outside_image_note(image, false,
                           "kernel.perf_event_paranoid hides the kernel from samples that are "
                           "taken outside, so its time has no callers. They need 1 or less.");
    if (settings->unmet_option)
        outside_image_note(image, true,
                           "A static program ran, and --%s has seen nothing of it. Link it "
                           "dynamically.",
                           settings->unmet_option);
}

void describe_shortage(struct outside_image *image, int cause)
{
    if (cause != 0 && cause != ESRCH)
        outside_image_note(image, true,
                           "Some busy threads could not be sampled, so their time is [not "
                           "sampled]. %s.",
                           cause == ENOMEM   ? "Each locks 132 KB: raise ulimit -l, or ask for a "
                                               "higher kernel.perf_event_mlock_kb"
                           : cause == EMFILE ? "Each needs a descriptor: raise ulimit -n"
                                             : g_strerror(cause));
}

void describe_denial(struct outside_image *image, int pid)
{
    char name[PROC_LINE_SIZE];
    proc_thread_line(pid, pid, "comm", name);
    outside_image_note(image, true,
                       "%s was started but not sampled: it runs as another user or group, or "
                       "has made itself undumpable.",
                       *name ? g_strchomp(name) : "A program");
}
