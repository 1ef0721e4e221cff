/* An MPI call that moves a few bytes at a time, very many times. */
#include "analysis/advice/advisor.h"
#include "analysis/parallel/mpi.h"

enum {
    LEAST_CALLS_PER_RANK = 5000,
    MOST_BYTES = 256,
    LONGEST_CALL = 50 * 1000, /* A longer one waits for another rank, whatever its size. */
};

static const double least_share = 0.05;

void advise_on_tiny_messages(struct advisor *advisor)
{
    const struct mpi_analysis *mpi = advisor->mpi;
    for (uint32_t index = 0; mpi && mpi->is_timed && index < mpi->site_count; index++) {
        const struct mpi_site *site = &mpi->sites[index];
        uint64_t bytes = MAX(site->bytes_sent, site->bytes_received);
        double share = (double)site->time / ((double)mpi->elapsed * mpi->rank_count);
        if (site->kind == MPI_KIND_COMPLETION || site->kind == MPI_KIND_FILE || bytes == 0 ||
            site->calls < (uint64_t)LEAST_CALLS_PER_RANK * mpi->rank_count ||
            bytes / site->calls > MOST_BYTES || site->time / site->calls > LONGEST_CALL ||
            !(share >= least_share))
            continue;
        struct finding finding = finding_at(advisor, mpi_site_own_location(advisor->profile, site));
        finding.kind = "tiny-messages";
        finding.cost.amount = site->time;
        finding.thread_time = mpi->elapsed * mpi->rank_count;
        finding.title = g_strdup_printf("Many tiny messages in %s", site->call);
        finding.evidence = g_strdup_printf(
            "%s calls move %s each, and take %s over all ranks.", format_count(site->calls).text,
            format_bytes(bytes / site->calls).text, format_nanoseconds(site->time).text);
        finding.remedy = g_strdup("A message of a few bytes takes about as long as one of a "
                                  "thousand. Gather the values in an array, and send or reduce "
                                  "that in one call.");
        add_finding(advisor, finding);
    }
}
