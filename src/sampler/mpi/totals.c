#include "sampler/mpi/totals.h"

#include "base/arena.h"
#include "base/pages.h"
#include "sampler/mpi/handle_table.h"
#include "sampler/ticks.h"

enum {
    MOST_CONTEXTS = 30000
};

/* Those of a peer's tally. */
enum {
    MESSAGES_TO,
    BYTES_TO,
    MESSAGES_FROM,
    BYTES_FROM,
};

static struct rank_totals {
    bool is_open;
    struct tick_mark opened;
    struct arena arena;
    struct handle_table site_index; /* Of pointers. */
    struct site *sites;             /* The newest first. */

    bool has_span; /* Set after the fields below it. */
    struct solo_tally span;
    uint32_t rank, world_size, main_thread;
    const char *library;
    struct solo_tally *peers; /* By world rank. */
    bool is_introduced;
} rank_totals;

void mpi_totals_open(void)
{
    rank_totals.site_index.entry_size = sizeof(struct site *);
    rank_totals.opened = tick_mark_now();
    __atomic_store_n(&rank_totals.is_open, true, __ATOMIC_RELEASE);
}

bool mpi_totals_is_open(void)
{
    return __atomic_load_n(&rank_totals.is_open, __ATOMIC_ACQUIRE);
}

void mpi_totals_forget(void)
{
    rank_totals.is_open = false;
}

void mpi_totals_begin_span(uint32_t rank, uint32_t world_size, uint32_t thread, const char *library)
{
    if (!rank_totals.has_span) {
        rank_totals.rank = rank;
        rank_totals.world_size = world_size;
        rank_totals.main_thread = thread;
        rank_totals.library = library;
        rank_totals.peers = pages_allocate(world_size * sizeof *rank_totals.peers);
        solo_tally_init(&rank_totals.span, TALLIES_MPI_SPAN, true);
    }
    solo_tally_start(&rank_totals.span, ticks_now());
    __atomic_store_n(&rank_totals.has_span, true, __ATOMIC_RELEASE);
}

void mpi_totals_end_span(void)
{
    solo_tally_stop(&rank_totals.span, ticks_now());
}

static struct site *add_site(word key, const struct site *site)
{
    char *room = arena_allocate(&rank_totals.arena, sizeof *site + _Alignof(struct site));
    struct site *added = (struct site *)(room + -(uintptr_t)room % _Alignof(struct site));
    struct site **slot = room ? handle_table_add(&rank_totals.site_index, key) : NULL;
    if (!slot)
        return NULL;
    *added = *site;
    added->next = rank_totals.sites;
    added->id = added->next ? added->next->id + 1 : 0;
    solo_tally_init(&added->totals, TALLIES_MPI, true);
    __atomic_store_n(&rank_totals.sites, added, __ATOMIC_RELEASE);
    return *slot = added;
}

static struct site *find_site(const struct site *wanted, bool may_add)
{
    /* Sites that differ in nothing else take the next keys. */
    for (word key = id_pair(wanted->stack, wanted->thread << 16);; key++) {
        struct site **slot = handle_table_find(&rank_totals.site_index, key);
        if (!slot)
            return may_add ? add_site(key, wanted) : NULL;
        struct site *site = *slot;
        if (site->function == wanted->function && site->stack == wanted->stack &&
            site->thread == wanted->thread && site->is_in_region == wanted->is_in_region)
            return site;
    }
}

__attribute__((noinline)) struct site *mpi_totals_site(const struct mpi_function *function,
                                                       uint32_t stack, void *return_address,
                                                       const struct thread_status *thread)
{
    struct site wanted = {.function = function,
                          .stack = stack,
                          .thread = thread->id,
                          .is_in_region = thread->region != 0};
    struct site *site = find_site(&wanted, rank_totals.site_index.ids.count < MOST_CONTEXTS);
    if (site)
        return site;
    wanted.stack = sampler_lone_call_stack((uintptr_t)return_address);
    return find_site(&wanted, true);
}

uint32_t mpi_totals_site_count(void)
{
    const struct site *newest = __atomic_load_n(&rank_totals.sites, __ATOMIC_ACQUIRE);
    return newest ? newest->id + 1 : 0;
}

static void add_message(uint32_t rank, unsigned messages, unsigned bytes, uint64_t size)
{
    struct solo_tally *peer = &rank_totals.peers[rank];
    if (!peer->tally.is_solo)
        solo_tally_init(peer, TALLIES_MPI_PEERS, false);
    solo_tally_add(peer, messages, 1);
    solo_tally_add(peer, bytes, size);
}

void mpi_totals_add_transfer(struct site *site, const struct transfer *transfer)
{
    solo_tally_add(&site->totals, SITE_SENT, transfer->sent);
    solo_tally_add(&site->totals, SITE_RECEIVED, transfer->received);
    if (!rank_totals.peers || transfer->peer >= rank_totals.world_size)
        return;
    if (transfer->is_to_peer)
        add_message(transfer->peer, MESSAGES_TO, BYTES_TO, transfer->sent);
    if (transfer->is_from_peer)
        add_message(transfer->peer, MESSAGES_FROM, BYTES_FROM, transfer->received);
}

static void write_site(struct record_buffer *out, const struct site *site)
{
    record_begin(out, RECORD_MPI_SITE);
    record_put_number(out, site->id);
    record_put_number(out, site->thread);
    record_put_number(out, site->stack);
    record_put_number(out, site->function->kind);
    record_put_text(out, site->function->name + 1);
    record_put_number(out, site->is_in_region);
    record_end(out);
}

static void put_time(struct record_buffer *out, const struct tally *tally, struct sums sums,
                     void *tick)
{
    (void)tally;
    record_put_number(out, (uint64_t)((double)sums.values[0] * *(const double *)tick));
}

static void put_costs(struct record_buffer *out, const struct tally *tally, struct sums sums,
                      void *tick)
{
    const char *totals = (const char *)solo_tally_of(tally);
    record_put_number(out, ((const struct site *)(totals - offsetof(struct site, totals)))->id);
    record_put_number(out, sums.values[SITE_CALLS]);
    put_time(out, tally, sums, tick);
    record_put_number(out, sums.values[SITE_SENT]);
    record_put_number(out, sums.values[SITE_RECEIVED]);
}

static void write_costs(const struct flush *flush, double tick)
{
    struct site *sites = __atomic_load_n(&rank_totals.sites, __ATOMIC_ACQUIRE);
    for (struct site *site = sites; site && (flush->from_start || !site->is_described);
         site = site->next) {
        write_site(flush->out, site);
        site->is_described = true;
    }
    record_begin(flush->out, RECORD_MPI_PERIOD_COSTS);
    tallies_put(TALLIES_MPI, flush, put_costs, &tick);
    record_end(flush->out);
}

static void put_traffic(struct record_buffer *out, const struct tally *tally, struct sums sums,
                        void *unused)
{
    (void)unused;
    record_put_number(out, (uint64_t)(solo_tally_of(tally) - rank_totals.peers));
    for (size_t value = 0; value < TALLY_VALUES; value++)
        record_put_number(out, sums.values[value]);
}

static void introduce_rank(struct record_buffer *out)
{
    record_rank(out, rank_totals.rank, rank_totals.world_size, 0);
    record_begin(out, RECORD_MPI_LIBRARY);
    record_put_text(out, rank_totals.library);
    record_put_number(out, rank_totals.main_thread);
    record_end(out);
    rank_totals.is_introduced = true;
}

double mpi_totals_tick(void)
{
    return nanoseconds_per_tick(rank_totals.opened, tick_mark_now());
}

void mpi_totals_flush(const struct flush *flush)
{
    double tick = mpi_totals_tick();
    write_costs(flush, tick);
    if (!__atomic_load_n(&rank_totals.has_span, __ATOMIC_ACQUIRE))
        return;
    if (flush->from_start || !rank_totals.is_introduced)
        introduce_rank(flush->out);
    record_begin(flush->out, RECORD_MPI_PERIOD_TRAFFIC);
    tallies_put(TALLIES_MPI_PEERS, flush, put_traffic, NULL);
    record_end(flush->out);
    record_begin(flush->out, RECORD_MPI_PERIOD_SPAN);
    record_put_number(flush->out,
                      __atomic_load_n(&rank_totals.span.started, __ATOMIC_RELAXED) == 0);
    tallies_put(TALLIES_MPI_SPAN, flush, put_time, &tick);
    record_end(flush->out);
}
