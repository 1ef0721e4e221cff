#include "sampler/mpi/gaps.h"

#include "base/arena.h"
#include "recording/wait_records.h"
#include "sampler/mpi/handle_table.h"
#include "sampler/periods/tally.h"

enum {
    ROW_LIMIT = 50000
};

/* With NO_STACK, the gaps themselves. */
struct row {
    struct tally tally;
    uint32_t site, length_class, stack;
};

static struct arena arena;
static struct handle_table rows = {.entry_size = sizeof(struct row *)};

static struct row *find_row(uint32_t site, uint32_t length_class, uint32_t stack)
{
    word key = id_pair(site * LENGTH_CLASSES + length_class, stack);
    struct row **slot = handle_table_find(&rows, key);
    if (slot || rows.ids.count == ROW_LIMIT)
        return slot ? *slot : NULL;
    struct row *row = arena_allocate(&arena, sizeof *row);
    if (!row || !(slot = handle_table_add(&rows, key)))
        return NULL;
    *row = (struct row){.site = site, .length_class = length_class, .stack = stack};
    (stack == NO_STACK ? tally_init_by_phase : tally_init)(&row->tally, TALLIES_MPI_GAPS);
    return *slot = row;
}

static void add(const struct site *site, uint64_t length, uint64_t end, uint32_t stack,
                uint64_t amount)
{
    struct row *row = find_row(site->id, length_class(length), stack);
    if (row)
        tally_add(&row->tally, (struct sums){{amount, 1}}, end);
}

void gaps_add(const struct site *site, uint64_t length, uint64_t end,
              const struct gap_sample *samples, uint32_t sample_count)
{
    if (length >= SHORTEST_SLEEP)
        add(site, length, end, NO_STACK, length);
    for (uint32_t index = 0; index < sample_count; index++) {
        if (samples[index].stack != NO_STACK)
            add(site, length, end, samples[index].stack, (uint64_t)samples[index].time);
    }
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *context)
{
    (void)context;
    const struct row *row = (const struct row *)tally;
    record_put_number(out, row->site);
    record_put_number(out, row->length_class);
    record_put_number(out, row->stack);
    record_put_number(out, sums.values[0]);
    record_put_number(out, sums.values[1]);
}

void gaps_flush(const struct flush *flush)
{
    record_begin(flush->out, RECORD_GAPS);
    tallies_put(TALLIES_MPI_GAPS, flush, put_row, NULL);
    record_end(flush->out);
}
