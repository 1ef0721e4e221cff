#include "sampler/openmp/tallies.h"

#include "stacks/stable_array.h"

enum {
    MOST_TALLIES = 10000 /* In one thread. Later regions keep no context. */
};

/* All threads' tallies of one site. Only a flush uses these. */
struct site_sum {
    const struct site_tally *example;
    struct openmp_amounts amounts;
    uint64_t written; /* Changes whenever the amounts do. */
};

static struct stable_array tallies;
static struct stable_array sums;
static struct id_map sum_index;
static struct site_tally unwritten;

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

static struct site_sum *sum_at(uint32_t index)
{
    return stable_array_at(&sums, index, sizeof(struct site_sum));
}

static void add_to_sum(struct site_tally *tally, uint64_t now)
{
    uint64_t key = id_pair(tally->region * OPENMP_SITE_KIND_COUNT + tally->kind, tally->site);
    uint32_t index = id_map_find(&sum_index, key);
    if (index == NO_ID) {
        index = stable_array_add(&sums, sizeof(struct site_sum));
        if (index == NO_ID || id_map_intern(&sum_index, key, index) == NO_ID)
            return;
    }
    struct site_sum *sum = sum_at(index);
    sum->example = tally;
    openmp_amounts_add(&sum->amounts, &tally->amounts);
    sum->amounts.wait += tally->open_wait;
    tally->open_wait = 0;
    uint64_t open_since = tally->open_since;
    if (open_since)
        sum->amounts.elapsed += ticks_between(open_since, now);
}

static void put_sum(struct record_buffer *out, const struct site_sum *sum, double rate)
{
    record_begin(out, RECORD_OPENMP_SITE);
    record_put_number(out, sum->example->region);
    record_put_number(out, sum->example->site);
    record_put_number(out, sum->example->kind);
    record_put_number(out, sum->amounts.count);
    record_put_number(out, (uint64_t)((double)sum->amounts.wait * rate));
    record_put_number(out, (uint64_t)((double)sum->amounts.overhead * rate));
    record_put_number(out, (uint64_t)((double)sum->amounts.elapsed * rate));
    record_put_number(out, sum->amounts.threads);
    record_put_number(out, sum->amounts.outer_width);
    record_end(out);
}

void site_tallies_put(const struct flush *flush, uint64_t now, double nanoseconds_per_tick)
{
    for (uint32_t index = 0; index < stable_array_count(&tallies); index++)
        if (__atomic_load_n(&tally_at(index)->is_ready, __ATOMIC_ACQUIRE))
            add_to_sum(tally_at(index), now);

    for (uint32_t index = 0; index < stable_array_count(&sums); index++) {
        struct site_sum *sum = sum_at(index);
        const struct openmp_amounts *amounts = &sum->amounts;
        uint64_t state = amounts->count + amounts->wait + amounts->overhead + amounts->elapsed;
        if (sum->example && (flush->from_start || state != sum->written))
            put_sum(flush->out, sum, nanoseconds_per_tick);
        *sum = (struct site_sum){.written = state};
    }
}

/* The memory is abandoned, since hooks that are under way still point into it. */
void site_tallies_forget(void)
{
    if (stable_array_count(&tallies) == 0)
        return;
    tallies = sums = (struct stable_array){0};
    sum_index = (struct id_map){0};
}
