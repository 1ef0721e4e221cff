#include "profile/loading/mpi_exchanges.h"

#include "profile/loading/job_summary.h"
#include "profile/loading/load_mpi.h"

/* A rank's point-to-point bytes. */
struct inbox {
    uint64_t arrived;  /* As the senders counted. */
    uint64_t known;    /* Received by the other calls. */
    uint64_t room;     /* In the buffers of its exchanges... */
    uint64_t expected; /* ...and the part of that which is as large as what they sent. */
    uint32_t sites;
};

static bool is_exchange(const struct mpi_cost *cost)
{
    return cost->bytes_received > 0 && g_str_has_prefix(cost->call, "MPI_Isendrecv");
}

static uint64_t expected_bytes(const struct mpi_cost *cost)
{
    return MIN(cost->bytes_sent, cost->bytes_received);
}

static struct inbox *inbox_of(GHashTable *inboxes, uint32_t rank)
{
    struct inbox *inbox = g_hash_table_lookup(inboxes, GUINT_TO_POINTER(rank));
    if (!inbox)
        g_hash_table_insert(inboxes, GUINT_TO_POINTER(rank), inbox = g_new0(struct inbox, 1));
    return inbox;
}

/* Takes this site's part of `left` out of `whole`, so that the last site gets all that remains. */
static uint64_t take_part(uint64_t *left, uint64_t *whole, uint64_t weight)
{
    uint64_t part = weight ? (uint64_t)((unsigned __int128)*left * weight / *whole) : 0;
    *left -= part;
    *whole -= weight;
    return part;
}

/* Each site first gets as much as it sent, and then a share of the rest by its spare room. */
static void settle_site(struct mpi_cost *cost, struct inbox *inbox)
{
    uint64_t left = MIN(inbox->arrived - MIN(inbox->arrived, inbox->known), inbox->room);
    uint64_t first = MIN(left, inbox->expected), rest = left - first;
    uint64_t spare = inbox->room - inbox->expected, expected = expected_bytes(cost);
    inbox->room -= cost->bytes_received;
    cost->bytes_received = take_part(&first, &inbox->expected, expected) +
                           take_part(&rest, &spare, cost->bytes_received - expected);
    inbox->known += cost->bytes_received;
}

struct job {
    const struct profile *profile;
    uint32_t first_process;
};

/* NO_ID for a process of another launch or job. */
static uint32_t rank_in(struct job job, uint32_t process)
{
    return process >= job.first_process ? job.profile->processes[process].rank : NO_ID;
}

static uint32_t point_to_point_rank(struct job job, const struct mpi_cost *cost)
{
    return cost->kind == MPI_KIND_POINT_TO_POINT
               ? rank_in(job, job.profile->threads[cost->thread].process)
               : NO_ID;
}

static bool have_all_finished(struct job job, const struct mpi_data *data)
{
    uint32_t finished = 0;
    for (const struct mpi_span *span = data->spans; span < data->spans + data->span_count; span++)
        finished += span->is_finalized &&
                    rank_in(job, job.profile->threads[span->main_thread].process) != NO_ID;
    return finished >= job.profile->world_size;
}

void settle_mpi_exchanges(struct profile *profile, uint32_t first_process)
{
    const struct mpi_data *data = profile_mpi(profile);
    if (!data || !data->library || g_str_has_prefix(data->library, "Open MPI"))
        return;
    struct job job = {profile, first_process};
    g_autoptr(GHashTable) inboxes = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    uint64_t sent = 0, received = 0, linked = 0;
    uint32_t most_sites = 0;
    for (const struct mpi_cost *cost = data->costs; cost < data->costs + data->cost_count; cost++) {
        if (point_to_point_rank(job, cost) == NO_ID)
            continue;
        struct inbox *inbox = inbox_of(inboxes, point_to_point_rank(job, cost));
        sent += cost->bytes_sent;
        received += cost->bytes_received;
        *(is_exchange(cost) ? &inbox->room : &inbox->known) += cost->bytes_received;
        inbox->expected += is_exchange(cost) ? expected_bytes(cost) : 0;
        inbox->sites += is_exchange(cost);
        most_sites = MAX(most_sites, inbox->sites);
    }
    if (most_sites == 0 || (sent == received && !profile_summary(profile)))
        return;
    for (uint32_t id = 0; id < data->traffic_count; id++) {
        if (rank_in(job, data->traffic[id].process) == NO_ID)
            continue;
        inbox_of(inboxes, data->traffic[id].peer)->arrived += data->traffic[id].bytes;
        linked += data->traffic[id].bytes;
    }
    /* Links also hold one-sided calls, and MPI_Start also starts collectives. */
    if (linked != sent || profile_summary(profile) || !have_all_finished(job, data)) {
        profile_add_note(profile, true,
                         "This MPI library does not tell how much MPI_Isendrecv received, so that "
                         "is given as the size of its buffers.");
        return;
    }
    for (struct mpi_cost *cost = data->costs; cost < data->costs + data->cost_count; cost++) {
        if (point_to_point_rank(job, cost) != NO_ID && is_exchange(cost))
            settle_site(cost, inbox_of(inboxes, point_to_point_rank(job, cost)));
    }
    if (most_sites > 1)
        profile_add_note(profile, true,
                         "This MPI library does not tell how much MPI_Isendrecv received. Each "
                         "rank's total is right, but its split between call sites is an estimate.");
}
