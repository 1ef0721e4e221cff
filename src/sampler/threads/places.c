#include "sampler/threads/places.h"

#include "sampler/periods/tally.h"
#include "sampler/process/image.h"
#include "sampler/ticks.h"
#include "stacks/stable_array.h"

struct place_tally {
    struct tally tally;
    uint32_t thread;
    uint32_t stack;
    uint32_t region;
    uint8_t activity;
    uint8_t kind;
};

static struct stable_array tallies;
static struct journal_entry journal[JOURNAL_SIZE];
static uint64_t losses, written_losses;

static struct place_tally *tally_at(uint32_t index)
{
    return stable_array_at(&tallies, index, sizeof(struct place_tally));
}

struct place_tally *place_find(struct id_map *index, uint32_t thread, struct place place)
{
    _Static_assert(STABLE_CHUNK_ITEMS * STABLE_CHUNK_LIMIT < 1 << 24, "a stack id fits 24 bits");
    if (place.stack == NO_STACK)
        return NULL;
    uint64_t key = id_pair(place.region, place.stack << 8 | place.activity << 4 | place.kind);
    uint32_t found = id_map_find(index, key);
    if (found != NO_ID)
        return tally_at(found);
    uint32_t fresh = stable_array_add(&tallies, sizeof(struct place_tally));
    if (fresh == NO_ID)
        return NULL;
    id_map_intern(index, key, fresh);
    struct place_tally *added = tally_at(fresh);
    *added = (struct place_tally){.thread = thread,
                                  .stack = place.stack,
                                  .region = place.region,
                                  .activity = place.activity,
                                  .kind = place.kind};
    if (is_thread_total(place.kind))
        tally_init_by_phase(&added->tally, TALLIES_SAMPLES);
    else
        tally_init(&added->tally, TALLIES_SAMPLES);
    return added;
}

static void add_to_journal(const struct place_tally *place, struct amount amount)
{
    uint64_t index = __atomic_fetch_add(&image.status.journal_count, 1, __ATOMIC_SEQ_CST);
    struct journal_entry *entry = &journal[index % JOURNAL_SIZE];
    *entry = (struct journal_entry){.thread = place->thread,
                                    .stack = place->stack,
                                    .region = place->region,
                                    .phase = (uint16_t)image.status.phase,
                                    .activity = place->activity,
                                    .kind = place->kind,
                                    .value = amount.value,
                                    .waited = amount.waited,
                                    .samples = (uint32_t)amount.samples};
    __atomic_store_n(&entry->serial, (uint32_t)index + 1, __ATOMIC_RELEASE);
}

uintptr_t places_journal(void)
{
    return (uintptr_t)journal;
}

void place_add(struct place_tally *tally, struct amount amount)
{
    if (!tally) {
        __atomic_add_fetch(&losses, amount.samples, __ATOMIC_RELAXED);
        return;
    }
    /* In this order, a flush in between cannot make the cost count twice. */
    add_to_journal(tally, amount);
    tally_add(&tally->tally, (struct sums){{amount.samples, amount.value, amount.waited}},
              ticks_now());
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *unused)
{
    (void)unused;
    const struct place_tally *place = (const struct place_tally *)tally;
    const uint64_t fields[] = {place->thread, place->stack,   place->kind,    place->activity,
                               place->region, sums.values[0], sums.values[1], sums.values[2]};
    for (size_t index = 0; index < sizeof fields / sizeof *fields; index++)
        record_put_number(out, fields[index]);
}

void places_put(const struct flush *flush)
{
    record_begin(flush->out, RECORD_SAMPLES);
    record_put_number(flush->out, SAMPLE_ROW_WIDTH);
    tallies_put(TALLIES_SAMPLES, flush, put_row, NULL);
    record_end(flush->out);

    uint64_t written = flush->from_start ? 0 : written_losses;
    written_losses = __atomic_load_n(&losses, __ATOMIC_RELAXED);
    if (written_losses > written) {
        record_begin(flush->out, RECORD_LOST_SAMPLES);
        record_put_number(flush->out, written_losses - written);
        record_end(flush->out);
    }
}

void places_forget(void)
{
    stable_array_deinit(&tallies, sizeof(struct place_tally));
    losses = written_losses = 0;
}
