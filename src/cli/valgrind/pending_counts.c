#include "cli/valgrind/pending_counts.h"

#include "profile/load_counts.h"
#include "recording/count_records.h"
#include "recording/reader.h"
#include "recording/writer.h"
#include "support/array.h"

struct sum {
    uint64_t counter;
    uint64_t value;
};

/* Those of one thread under one tag. */
struct stream {
    uint32_t thread, tag;
    struct sum *sums;
    uint32_t sum_count;
};

struct pending_counts {
    struct stream *streams;
    uint32_t stream_count;
    struct id_map stream_ids;
    struct id_map sum_ids; /* By stream and counter. */
};

struct pending_counts *pending_counts_create(void)
{
    return g_new0(struct pending_counts, 1);
}

void pending_counts_destroy(struct pending_counts *counts)
{
    pending_counts_take(counts, ALL_THREADS, NULL);
    g_free(counts);
}

static uint32_t intern_stream(struct pending_counts *counts, uint32_t thread, uint32_t tag)
{
    uint32_t id = id_map_intern(&counts->stream_ids, id_pair(thread, tag), counts->stream_count);
    if (id == counts->stream_count)
        array_append(counts->streams, counts->stream_count,
                     (struct stream){.thread = thread, .tag = tag});
    return id;
}

static void add_sum(struct pending_counts *counts, uint32_t id, struct sum sum)
{
    enum {
        COUNTER_BITS = 36
    };
    struct stream *stream = &counts->streams[id];
    uint32_t index = id_map_intern(&counts->sum_ids, (uint64_t)id << COUNTER_BITS | sum.counter,
                                   stream->sum_count);
    if (index == stream->sum_count)
        array_append(stream->sums, stream->sum_count, sum);
    else
        stream->sums[index].value += sum.value;
}

void pending_counts_add(struct pending_counts *counts, struct byte_reader fields)
{
    uint32_t thread = (uint32_t)bytes_number(&fields);
    uint32_t id = intern_stream(counts, thread, (uint32_t)bytes_number(&fields));
    for (uint64_t counter = 0; bytes_left(&fields) > 0;) {
        counter += (uint64_t)bytes_signed(&fields);
        add_sum(counts, id, (struct sum){counter, (uint64_t)bytes_signed(&fields)});
    }
}

static void load_stream(const struct stream *stream, struct record_buffer *buffer,
                        struct image *image)
{
    buffer->size = 0;
    record_begin(buffer, RECORD_COUNTS);
    record_put_number(buffer, stream->thread);
    record_put_number(buffer, stream->tag);
    uint64_t last = 0;
    for (const struct sum *sum = stream->sums; sum < stream->sums + stream->sum_count; sum++) {
        record_put_signed(buffer, (int64_t)(sum->counter - last));
        record_put_signed(buffer, (int64_t)sum->value);
        last = sum->counter;
    }
    record_end(buffer);
    struct byte_reader encoded = bytes_reader(buffer->data, buffer->size);
    struct record record;
    if (recording_read_record(&encoded, &record) == RECORD_GOOD)
        count_loader.read(image, RECORD_COUNTS, &record.fields);
}

void pending_counts_take(struct pending_counts *counts, uint64_t thread, struct image *image)
{
    struct pending_counts old = *counts;
    *counts = (struct pending_counts){0};
    id_map_deinit(&old.stream_ids);
    id_map_deinit(&old.sum_ids);
    struct record_buffer buffer = {0};
    for (uint32_t id = 0; id < old.stream_count; id++) {
        const struct stream *stream = &old.streams[id];
        if (thread != ALL_THREADS && stream->thread + 1 != thread) {
            uint32_t kept = intern_stream(counts, stream->thread, stream->tag);
            for (uint32_t index = 0; index < stream->sum_count; index++)
                add_sum(counts, kept, stream->sums[index]);
        } else if (image && stream->sum_count > 0) {
            load_stream(stream, &buffer, image);
        }
        g_free(stream->sums);
    }
    record_buffer_deinit(&buffer);
    g_free(old.streams);
}
