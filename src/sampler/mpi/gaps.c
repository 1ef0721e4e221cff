#include "sampler/mpi/gaps.h"

#include "base/id_map.h"
#include "recording/wait_records.h"
#include "sampler/periods/tally.h"
#include "stacks/stable_array.h"

enum {
    ROW_LIMIT = 50000
};

/* With NO_STACK, the gaps themselves. */
struct gap_row {
    struct tally tally;
    uint32_t site, length_class, stack;
    bool is_recent;
    struct gap_row *next_recent;
};

static struct stable_array rows;
static struct id_map row_ids;

static struct gap_row *row_at(uint32_t id)
{
    return id == NO_ID ? NULL : stable_array_at(&rows, id, sizeof(struct gap_row));
}

static struct gap_row *find_row(uint32_t site, uint32_t length_class, uint32_t stack)
{
    uint64_t key = id_pair(site * LENGTH_CLASSES + length_class, stack);
    uint32_t id = id_map_find(&row_ids, key);
    if (id != NO_ID || stable_array_count(&rows) == ROW_LIMIT)
        return row_at(id);
    id = stable_array_add(&rows, sizeof(struct gap_row));
    if (id == NO_ID || id_map_intern(&row_ids, key, id) == NO_ID)
        return NULL;
    struct gap_row *row = row_at(id);
    *row = (struct gap_row){.site = site, .length_class = length_class, .stack = stack};
    (stack == NO_STACK ? tally_init_by_phase : tally_init)(&row->tally, TALLIES_MPI_GAPS);
    return row;
}

void gaps_add(struct recent_gaps *recent, const struct site *site, uint64_t length, uint64_t end,
              const struct gap_sample *samples, uint32_t sample_count)
{
    for (const struct gap_sample *each = samples; each < samples + sample_count; each++) {
        struct gap_row *row =
            each->stack == NO_STACK ? NULL : find_row(site->id, length_class(length), each->stack);
        if (row)
            tally_add(&row->tally, (struct sums){{(uint64_t)each->time, 1}}, end);
    }
    struct gap_row *total =
        length < SHORTEST_SLEEP ? NULL : find_row(site->id, length_class(length), NO_STACK);
    if (!total)
        return;
    tally_add(&total->tally, (struct sums){{length}}, end);
    if (!total->is_recent) {
        total->is_recent = true;
        total->next_recent = recent->first;
        recent->first = total;
    }
}

void gaps_settle(struct recent_gaps *recent, uint64_t slept, uint64_t now)
{
    for (struct gap_row *row = recent->first; row; row = row->next_recent) {
        if (slept > 0)
            tally_add(&row->tally, (struct sums){{0, slept}}, now);
        row->is_recent = false;
    }
    recent->first = NULL;
}

static void put_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                    void *context)
{
    (void)context;
    const struct gap_row *row = (const struct gap_row *)tally;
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
