#include "callgrind/dumps/pending_counts.h"

#include <glib.h>

#include "base/id_map.h"
#include "recording/writer.h"
#include "support/array.h"

enum {
    LEAST_TO_SUM = 4 << 20,
    GROWTH_BEFORE_SUMMING = 3,
    PART_BITS = 24,
};

/* Records take a tenth of the room that a table of sums does, so they are kept as they came. */
struct pending_counts {
    GHashTable
        *streams; /* From a thread, a type and a part to the fields of its records, as GBytes. */
    size_t size;
    size_t checkpoint_size; /* Added since the last checkpoint ended. */
    size_t summed_size;     /* A guess: that of the last sum, or of the largest checkpoint since. */
};

struct sum {
    uint64_t counter;
    uint64_t value;
};

struct pending_counts *pending_counts_create(void)
{
    struct pending_counts *counts = g_new0(struct pending_counts, 1);
    counts->streams = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return counts;
}

void pending_counts_destroy(struct pending_counts *counts)
{
    g_hash_table_unref(counts->streams);
    g_free(counts);
}

static struct byte_reader fields_of(GBytes *record)
{
    return bytes_reader(g_bytes_get_data(record, NULL), g_bytes_get_size(record));
}

/* Reads the two numbers that every record starts with. */
static uint64_t read_stream(uint64_t type, struct byte_reader *fields)
{
    uint32_t thread = (uint32_t)bytes_number(fields);
    return id_pair(thread, (uint32_t)(type << PART_BITS | bytes_number(fields)));
}

static unsigned type_of(uint64_t stream)
{
    return (uint32_t)stream >> PART_BITS;
}

static GBytes *encode(uint64_t stream, const struct sum *sums, uint32_t count)
{
    struct record_buffer buffer = {0};
    record_begin(&buffer, type_of(stream));
    record_put_number(&buffer, stream >> 32);
    record_put_number(&buffer, stream % (1 << PART_BITS));
    for (uint64_t index = 0, last = 0; index < count; last = sums[index++].counter) {
        record_put_signed(&buffer, (int64_t)(sums[index].counter - last));
        record_put_signed(&buffer, (int64_t)sums[index].value);
    }
    record_end(&buffer);
    struct byte_reader encoded = bytes_reader(buffer.data, buffer.size);
    struct record record = {0};
    recording_read_record(&encoded, &record);
    GBytes *fields = g_bytes_new(record.fields.next, bytes_left(&record.fields));
    record_buffer_deinit(&buffer);
    return fields;
}

static GBytes *sum_records(uint64_t stream, const GPtrArray *records)
{
    struct id_map ids = {0};
    g_autofree struct sum *sums = NULL;
    uint32_t count = 0;
    for (unsigned index = 0; index < records->len; index++) {
        struct byte_reader fields = fields_of(records->pdata[index]);
        read_stream(type_of(stream), &fields);
        for (uint64_t counter = 0; bytes_left(&fields) > 0;) {
            counter += (uint64_t)bytes_signed(&fields);
            uint32_t id = id_map_intern(&ids, counter, count);
            if (id == count)
                array_append(sums, count, (struct sum){.counter = counter});
            sums[id].value += (uint64_t)bytes_signed(&fields);
        }
    }
    id_map_deinit(&ids);
    return encode(stream, sums, count);
}

static void sum_stream(void *stream, void *data, void *total_size)
{
    GPtrArray *records = data;
    if (records->len > 1) {
        GBytes *sum = sum_records(GPOINTER_TO_SIZE(stream), records);
        g_ptr_array_set_size(records, 0);
        g_ptr_array_add(records, sum);
    }
    *(size_t *)total_size += g_bytes_get_size(records->pdata[0]);
}

void pending_counts_add(struct pending_counts *counts, struct record added)
{
    GBytes *record = g_bytes_new(added.fields.next, bytes_left(&added.fields));
    void *stream = GSIZE_TO_POINTER(read_stream(added.type, &added.fields));
    GPtrArray *records = g_hash_table_lookup(counts->streams, stream);
    if (!records) {
        records = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        g_hash_table_insert(counts->streams, stream, records);
    }
    g_ptr_array_add(records, record);
    counts->size += g_bytes_get_size(record);
    counts->checkpoint_size += g_bytes_get_size(record);
}

/* One checkpoint has each counter once, so summing it alone would gain nothing. */
void pending_counts_end_checkpoint(struct pending_counts *counts)
{
    counts->summed_size = MAX(counts->summed_size, counts->checkpoint_size);
    counts->checkpoint_size = 0;
    if (counts->size > LEAST_TO_SUM + GROWTH_BEFORE_SUMMING * counts->summed_size) {
        counts->size = 0;
        g_hash_table_foreach(counts->streams, sum_stream, &counts->size);
        counts->summed_size = counts->size;
    }
}

void pending_counts_take(struct pending_counts *counts, uint64_t thread,
                         void (*take)(void *taker, struct record record), void *taker)
{
    GHashTableIter streams;
    g_hash_table_iter_init(&streams, counts->streams);
    for (void *stream, *data; g_hash_table_iter_next(&streams, &stream, &data);) {
        if (thread != ALL_THREADS && (GPOINTER_TO_SIZE(stream) >> 32) + 1 != thread)
            continue;
        const GPtrArray *records = data;
        for (unsigned index = 0; index < records->len; index++) {
            struct byte_reader fields = fields_of(records->pdata[index]);
            counts->size -= bytes_left(&fields);
            if (take)
                take(taker,
                     (struct record){.type = type_of(GPOINTER_TO_SIZE(stream)), .fields = fields});
        }
        g_hash_table_iter_remove(&streams);
    }
}
