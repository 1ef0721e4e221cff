#include "sampler/openmp/tallies.h"

#include "stacks/stable_array.h"

enum {
    MOST_TALLIES = 10000 /* In one thread. Later regions keep no context. */
};

static struct stable_array tallies;

/* A tally that seems to be waiting for its filing is never filed. */
static struct site_tally unwritten = {.waits.tally.is_changed = true,
                                      .elapsed.tally.is_changed = true};

static uint64_t mix(uint64_t owner, uintptr_t return_address)
{
    return owner * 0x9e3779b97f4a7c15 ^ return_address;
}

static struct site_tally *tally_at(uint32_t index)
{
    return stable_array_at(&tallies, index, sizeof(struct site_tally));
}

static uint32_t call_stack(uintptr_t return_address)
{
    return return_address ? sampler_address_stack(return_address - 1) : NO_STACK;
}

static struct site_tally *add_tally(struct openmp_thread *self, uint64_t key, uint32_t region,
                                    enum openmp_site_kind kind, uintptr_t return_address)
{
    uint32_t index = region ? stable_array_add(&tallies, sizeof(struct site_tally)) : NO_ID;
    if (index == NO_ID || id_map_intern(&self->tallies, key, index) == NO_ID)
        return &unwritten;
    struct site_tally *tally = tally_at(index);
    tally->region = region;
    tally->site = call_stack(return_address);
    tally->kind = kind;
    solo_tally_init(&tally->waits, TALLIES_OPENMP, true);
    solo_tally_init(&tally->elapsed, TALLIES_OPENMP_REGIONS, true);
    __atomic_store_n(&tally->is_ready, true, __ATOMIC_RELEASE);
    return tally;
}

static uint32_t region_stack(uint32_t fork, uintptr_t body)
{
    return body ? sampler_extend_stack(fork, body) : fork;
}

static struct site_tally *find_fork_tally(struct openmp_thread *self, uint32_t fork, uintptr_t body,
                                          uintptr_t return_address)
{
    uint64_t key = mix(~body, fork);
    uint32_t index = id_map_find(&self->tallies, key);
    if (index == NO_ID && self->tallies.count >= MOST_TALLIES) {
        fork = sampler_lone_call_stack(return_address);
        key = mix(~body, fork);
        index = id_map_find(&self->tallies, key);
    }
    if (index != NO_ID)
        return tally_at(index);
    struct site_tally *tally =
        add_tally(self, key, region_stack(fork, body), OPENMP_FORK, return_address);
    tally->body = body;
    tally->return_address = return_address;
    return tally;
}

struct site_tally *fork_tally(struct openmp_thread *self, uintptr_t body, uintptr_t return_address)
{
    struct call_context *context = sampler_call_context(return_address);
    struct site_tally *last = context->memo;
    if (last && last->body == body)
        return last;
    return context->memo = find_fork_tally(self, context->stack, body, return_address);
}

struct site_tally *site_tally(struct openmp_thread *self, uint32_t region,
                              enum openmp_site_kind kind, uintptr_t return_address)
{
    uint64_t key = mix(id_pair(kind, region), return_address);
    uint32_t index = id_map_find(&self->tallies, key);
    return index != NO_ID ? tally_at(index) : add_tally(self, key, region, kind, return_address);
}

void site_tally_put_name(struct record_buffer *out, const struct site_tally *tally)
{
    record_put_number(out, tally->region);
    record_put_number(out, tally->site);
    record_put_number(out, tally->kind);
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *nanoseconds_per_tick)
{
    bool is_elapsed = tally->table == TALLIES_OPENMP_REGIONS;
    size_t offset =
        is_elapsed ? offsetof(struct site_tally, elapsed) : offsetof(struct site_tally, waits);
    site_tally_put_name(out, (const void *)((const char *)solo_tally_of(tally) - offset));
    double rate = *(const double *)nanoseconds_per_tick;
    record_put_number(out, (uint64_t)((double)sums.values[0] * rate));
    if (is_elapsed)
        return;
    record_put_number(out, (uint64_t)((double)sums.values[WAIT_OVERHEAD] * rate));
    record_put_number(out, sums.values[WAIT_COUNT]);
}

static void put_teams(const struct flush *flush)
{
    record_begin(flush->out, RECORD_OPENMP_TEAMS);
    for (uint32_t index = 0; index < stable_array_count(&tallies); index++) {
        struct site_tally *tally = tally_at(index);
        if (!__atomic_load_n(&tally->is_ready, __ATOMIC_ACQUIRE) || tally->threads == 0 ||
            (__atomic_exchange_n(&tally->is_team_written, true, __ATOMIC_ACQ_REL) &&
             !flush->from_start))
            continue;
        site_tally_put_name(flush->out, tally);
        record_put_number(flush->out, tally->threads);
        record_put_number(flush->out, tally->outer_width);
    }
    record_end(flush->out);
}

void site_tallies_put(const struct flush *flush, double nanoseconds_per_tick)
{
    put_teams(flush);
    record_begin(flush->out, RECORD_OPENMP_WAITS);
    tallies_put(TALLIES_OPENMP, flush, put_row, &nanoseconds_per_tick);
    record_end(flush->out);
    record_begin(flush->out, RECORD_OPENMP_ELAPSED);
    tallies_put(TALLIES_OPENMP_REGIONS, flush, put_row, &nanoseconds_per_tick);
    record_end(flush->out);
}

/* The memory is abandoned, since hooks that are under way still point into it. */
void site_tallies_forget(void)
{
    if (stable_array_count(&tallies) == 0)
        return;
    for (uint32_t index = 0; index < stable_array_count(&tallies); index++)
        tally_at(index)->waits.tally.is_changed = tally_at(index)->elapsed.tally.is_changed = true;
    tallies = (struct stable_array){0};
}
