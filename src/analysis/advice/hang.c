/* A job that was killed while its ranks stood still in MPI calls. */
#include "analysis/hangs/hang.h"

#include "analysis/advice/advisor.h"
#include "base/clock.h"

/* Without a deadlock, a job may just have been killed during an ordinary wait. */
static bool is_long_wait(uint64_t lasted, uint64_t elapsed)
{
    return lasted >= SECOND && (lasted >= elapsed / 4 || lasted >= 300 * SECOND);
}

void advise_on_hangs(struct advisor *advisor)
{
    OWNED(hang) *hang = hang_create(advisor->view);
    if (!hang || (hang->cycle->len == 0 && !is_long_wait(hang->lasted, advisor->facts.elapsed)))
        return;
    bool is_deadlock = hang->cycle->len > 0;
    uint32_t frame = standing_own_frame(hang->view, hang->culprit);
    struct finding finding = frame == NO_ID ? whole_run_finding : finding_at_frame(advisor, frame);
    finding.kind = "hang";
    finding.is_urgent = true;
    finding.title = g_strdup(is_deadlock ? "The ranks are deadlocked" : "The ranks stood still");
    finding.evidence = g_strdup_printf("%s The longest open call had lasted %s.", hang->verdict,
                                       format_nanoseconds(hang->lasted).text);
    finding.remedy = g_strdup(
        is_deadlock
            ? "Give each receive a send with its tag and communicator, and have all ranks make the "
              "same collective calls in the same order. Where ranks first send to each other, use "
              "MPI_Sendrecv or MPI_Irecv. sonde mpi shows where each rank is."
            : "Find out why the awaited ranks did not come: an endless loop, an early exit, or "
              "waiting for a file or for input. sonde mpi shows where each rank is.");
    add_finding(advisor, finding);
}
