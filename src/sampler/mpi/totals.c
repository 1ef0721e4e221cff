#include "sampler/mpi/totals.h"

#include <string.h>

#include "base/arena.h"
#include "base/pages.h"
#include "sampler/mpi/handle_table.h"
#include "sampler/ticks.h"

enum {
    MOST_CONTEXTS = 30000
};

struct traffic {
    uint64_t messages;
    uint64_t bytes;
};

struct peer {
    struct traffic to;
    struct traffic from;
    uint64_t written_messages;
};

static struct rank_totals {
    bool is_open;
    struct tick_mark opened;
    struct arena arena;
    struct handle_table site_index; /* Of pointers. */
    struct site *sites;             /* The newest first. */

    uint64_t span_start; /* Set after the fields below it. */
    uint64_t span_end;
    uint64_t ticks_in_regions; /* Of the main thread's calls. */
    uint32_t rank, world_size, main_thread;
    const char *library;
    struct peer *peers; /* By world rank. */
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
    __atomic_store_n(&rank_totals.span_end, 0, __ATOMIC_RELAXED);
    if (rank_totals.span_start)
        return;
    rank_totals.rank = rank;
    rank_totals.world_size = world_size;
    rank_totals.main_thread = thread;
    rank_totals.library = library;
    rank_totals.peers = pages_allocate(world_size * sizeof *rank_totals.peers);
    __atomic_store_n(&rank_totals.span_start, ticks_now(), __ATOMIC_RELEASE);
}

void mpi_totals_end_span(void)
{
    __atomic_store_n(&rank_totals.span_end, ticks_now(), __ATOMIC_RELAXED);
}

static struct site *add_site(word key, struct site site)
{
    char *room = arena_allocate(&rank_totals.arena, sizeof site + _Alignof(struct site));
    struct site *added = (struct site *)(room + -(uintptr_t)room % _Alignof(struct site));
    struct site **slot = room ? handle_table_add(&rank_totals.site_index, key) : NULL;
    if (!slot)
        return NULL;
    site.next = rank_totals.sites;
    site.id = site.next ? site.next->id + 1 : 0;
    *added = site;
    __atomic_store_n(&rank_totals.sites, added, __ATOMIC_RELEASE);
    return *slot = added;
}

static struct site *find_site(struct site wanted, bool may_add)
{
    /* Sites that differ in nothing else take the next keys. */
    for (word key = id_pair(wanted.stack, wanted.thread << 16);; key++) {
        struct site **slot = handle_table_find(&rank_totals.site_index, key);
        if (!slot)
            return may_add ? add_site(key, wanted) : NULL;
        struct site *site = *slot;
        if (site->function == wanted.function && site->stack == wanted.stack &&
            site->thread == wanted.thread)
            return site;
    }
}

struct site *mpi_totals_site(const struct mpi_function *function, uint32_t stack,
                             void *return_address, uint32_t thread)
{
    struct site wanted = {.function = function, .stack = stack, .thread = thread};
    struct site *site = find_site(wanted, rank_totals.site_index.ids.count < MOST_CONTEXTS);
    if (site)
        return site;
    wanted.stack = sampler_lone_call_stack((uintptr_t)return_address);
    return find_site(wanted, true);
}

uint32_t mpi_totals_site_count(void)
{
    const struct site *newest = __atomic_load_n(&rank_totals.sites, __ATOMIC_ACQUIRE);
    return newest ? newest->id + 1 : 0;
}

static void add_message(struct traffic *traffic, uint64_t bytes)
{
    traffic->bytes += bytes;
    __atomic_store_n(&traffic->messages, traffic->messages + 1, __ATOMIC_RELEASE);
}

void mpi_totals_add_transfer(struct site *site, const struct transfer *transfer)
{
    site->totals.sent += transfer->sent;
    site->totals.received += transfer->received;
    if (!rank_totals.peers || transfer->peer >= rank_totals.world_size)
        return;
    if (transfer->is_to_peer)
        add_message(&rank_totals.peers[transfer->peer].to, transfer->sent);
    if (transfer->is_from_peer)
        add_message(&rank_totals.peers[transfer->peer].from, transfer->received);
}

void mpi_totals_add_ticks_in_region(uint32_t thread, uint64_t ticks)
{
    if (thread == rank_totals.main_thread)
        rank_totals.ticks_in_regions += ticks;
}

static void write_site(struct record_buffer *out, const struct site *site)
{
    record_begin(out, RECORD_MPI_SITE);
    record_put_number(out, site->id);
    record_put_number(out, site->thread);
    record_put_number(out, site->stack);
    record_put_number(out, site->function->kind);
    record_put_text(out, site->function->name + 1);
    record_put_number(out, true); /* The stack is that of every call. */
    record_end(out);
}

/* A call that ends meanwhile clears `entered` before it adds its ticks, so they never count twice.
 */
static struct site_totals totals_so_far(const struct site *site, uint64_t now)
{
    struct site_totals totals = site->totals;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    uint64_t entered = __atomic_load_n(&site->entered, __ATOMIC_RELAXED);
    totals.ticks += entered ? ticks_between(entered, now) : 0;
    return totals;
}

static void write_costs(const struct flush *flush, uint64_t now, double tick)
{
    struct site *sites = __atomic_load_n(&rank_totals.sites, __ATOMIC_ACQUIRE);
    for (struct site *site = sites; site; site = site->next) {
        if (flush->from_start || !site->is_described)
            write_site(flush->out, site);
        site->is_described = true;
    }
    record_begin(flush->out, RECORD_MPI_COSTS);
    for (struct site *site = sites; site; site = site->next) {
        struct site_totals totals = totals_so_far(site, now);
        if (!flush->from_start && memcmp(&totals, &site->written, sizeof totals) == 0)
            continue;
        site->written = totals;
        record_put_number(flush->out, site->id);
        record_put_number(flush->out, totals.calls);
        record_put_number(flush->out, (uint64_t)((double)totals.ticks * tick));
        record_put_number(flush->out, totals.sent);
        record_put_number(flush->out, totals.received);
    }
    record_end(flush->out);
}

static void write_traffic(const struct flush *flush)
{
    record_begin(flush->out, RECORD_MPI_TRAFFIC);
    for (uint32_t rank = 0; rank_totals.peers && rank < rank_totals.world_size; rank++) {
        struct peer *peer = &rank_totals.peers[rank];
        uint64_t to = __atomic_load_n(&peer->to.messages, __ATOMIC_ACQUIRE);
        uint64_t from = __atomic_load_n(&peer->from.messages, __ATOMIC_ACQUIRE);
        if (to + from == (flush->from_start ? 0 : peer->written_messages))
            continue;
        peer->written_messages = to + from;
        record_put_number(flush->out, rank);
        record_put_number(flush->out, to);
        record_put_number(flush->out, peer->to.bytes);
        record_put_number(flush->out, from);
        record_put_number(flush->out, peer->from.bytes);
    }
    record_end(flush->out);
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

void mpi_totals_flush(const struct flush *flush)
{
    struct tick_mark now = tick_mark_now();
    double tick = nanoseconds_per_tick(rank_totals.opened, now);
    write_costs(flush, now.ticks, tick);

    uint64_t start = __atomic_load_n(&rank_totals.span_start, __ATOMIC_ACQUIRE);
    if (!start)
        return;
    if (flush->from_start || !rank_totals.is_introduced)
        introduce_rank(flush->out);
    write_traffic(flush);
    uint64_t end = __atomic_load_n(&rank_totals.span_end, __ATOMIC_RELAXED);
    record_begin(flush->out, RECORD_MPI_SPAN);
    record_put_number(flush->out,
                      (uint64_t)((double)ticks_between(start, end ? end : now.ticks) * tick));
    record_put_number(flush->out, end != 0);
    record_put_number(flush->out, (uint64_t)((double)rank_totals.ticks_in_regions * tick));
    record_end(flush->out);
}
