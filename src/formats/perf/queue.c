#include "formats/perf/queue.h"

#include <string.h>
#include <zstd.h>

#include "support/array.h"

enum perf_own_record {
    FIRST_OWN_RECORD = 64,
    OWN_TRACING_DATA = 66,
    OWN_FINISHED_ROUND = 68,
    OWN_HARDWARE_TRACE = 71,
    OWN_COMPRESSED = 81,
    OWN_COMPRESSED_WITH_SIZE = 83,
};

enum {
    WORD = sizeof(uint64_t),
    INFLATED_SIZE = 1 << 18, /* Several of the largest records. */
    TIME_BITS = 62,          /* perf gives samples of --off-cpu times beyond these. */
};

struct waiting_record {
    uint64_t time;
    uint64_t arrival;
    const uint8_t *data;
    uint16_t size;
    bool is_copy;
};

/* The compressed records of a file are one stream, and the records in it straddle them. */
struct inflater {
    ZSTD_DStream *stream;
    ZSTD_outBuffer out;
};

static int compare_times(const void *left, const void *right)
{
    const struct waiting_record *first = left, *second = right;
    return compare_values(first->time, second->time)
               ?: compare_values(first->arrival, second->arrival);
}

static void hand_over(struct record_queue *queue, uint64_t until)
{
    g_array_sort(queue->waiting, compare_times);
    guint done = 0;
    for (; done < queue->waiting->len; done++) {
        struct waiting_record *next = &g_array_index(queue->waiting, struct waiting_record, done);
        if (next->time > until)
            break;
        struct perf_record record;
        uint32_t event =
            perf_file_decode(queue->file, (struct byte_span){next->data, next->size}, &record);
        record.time = next->time;
        if (event != NO_ID)
            queue->take(queue->context, event, &record);
        if (next->is_copy) {
            queue->copied_bytes -= next->size;
            g_free((void *)next->data);
        }
    }
    g_array_remove_range(queue->waiting, 0, done);
}

static enum queue_verdict add_record(struct record_queue *queue, struct byte_span bytes,
                                     bool needs_copy)
{
    struct perf_record record;
    if (perf_file_decode(queue->file, bytes, &record) == NO_ID)
        return QUEUE_DAMAGED;
    const struct perf_event_attr *first = &queue->file->events[0];
    bool has_time = first->sample_id_all && first->sample_type & PERF_SAMPLE_TIME;
    uint64_t time = has_time && record.time >> TIME_BITS == 0 ? record.time : queue->latest;
    queue->latest = MAX(queue->latest, time);
    queue->copied_bytes += needs_copy ? bytes.size : 0;
    const uint8_t *data = needs_copy ? g_memdup2(bytes.data, bytes.size) : bytes.data;
    struct waiting_record added = {time, queue->arrivals++, data, (uint16_t)bytes.size, needs_copy};
    g_array_append_val(queue->waiting, added);
    return queue->copied_bytes >> 30 < QUEUE_LIMIT_GIGABYTES ? QUEUE_GOOD : QUEUE_FULL;
}

/* No later record is older than the newest of the round before this one. */
static void finish_round(struct record_queue *queue)
{
    if (!queue->file->has_more_files)
        hand_over(queue, queue->latest_before_round);
    queue->latest_before_round = queue->latest;
}

static enum queue_verdict read_records(struct record_queue *queue, struct byte_reader *reader,
                                       struct inflater *inflater);

static enum queue_verdict inflate_records(struct record_queue *queue, struct inflater *inflater,
                                          const uint8_t *data, size_t size)
{
    ZSTD_inBuffer in = {data, size, 0};
    ZSTD_outBuffer *out = &inflater->out;
    for (bool is_full = true; is_full || in.pos < in.size;) {
        if (!data || ZSTD_isError(ZSTD_decompressStream(inflater->stream, out, &in)))
            return QUEUE_DAMAGED;
        is_full = out->pos == out->size;
        struct byte_reader reader = bytes_reader(out->dst, out->pos);
        enum queue_verdict verdict = read_records(queue, &reader, NULL);
        out->pos = bytes_left(&reader);
        if (verdict > QUEUE_CUT || out->pos == out->size)
            return MAX(verdict, QUEUE_DAMAGED);
        memmove(out->dst, reader.next, out->pos);
    }
    return QUEUE_GOOD;
}

/* `rest` follows the record. */
static enum queue_verdict read_own_record(struct record_queue *queue, uint32_t type,
                                          struct byte_span bytes, struct byte_reader *rest,
                                          struct inflater *inflater)
{
    struct byte_reader fields = bytes_reader(bytes.data + WORD, bytes.size - WORD);
    if (type == OWN_COMPRESSED || type == OWN_COMPRESSED_WITH_SIZE) {
        size_t size = type == OWN_COMPRESSED ? bytes_left(&fields) : bytes_fixed(&fields, WORD);
        return inflater ? inflate_records(queue, inflater, bytes_take(&fields, size), size)
                        : QUEUE_DAMAGED;
    }
    if (type == OWN_FINISHED_ROUND)
        finish_round(queue);
    else if (type == OWN_TRACING_DATA || type == OWN_HARDWARE_TRACE)
        bytes_take(rest, bytes_fixed(&fields, type == OWN_TRACING_DATA ? sizeof(uint32_t) : WORD));
    else
        perf_file_read_header_record(queue->file, bytes);
    return rest->failed ? QUEUE_CUT : QUEUE_GOOD;
}

/* Leaves the reader after the last good record. `inflater` is NULL for what has been inflated. */
static enum queue_verdict read_records(struct record_queue *queue, struct byte_reader *reader,
                                       struct inflater *inflater)
{
    while (bytes_left(reader) > 0) {
        struct byte_reader fields = *reader, rest = *reader;
        uint32_t type = (uint32_t)bytes_fixed(&fields, sizeof(uint32_t));
        size_t size = bytes_fixed(&fields, sizeof(uint32_t)) >> 16;
        struct byte_span bytes = {bytes_take(&rest, size), size};
        if (fields.failed || rest.failed)
            return QUEUE_CUT;
        enum queue_verdict verdict = size < WORD ? QUEUE_DAMAGED
                                     : type < FIRST_OWN_RECORD
                                         ? add_record(queue, bytes, !inflater)
                                         : read_own_record(queue, type, bytes, &rest, inflater);
        if (verdict != QUEUE_GOOD)
            return verdict;
        *reader = rest;
    }
    return QUEUE_GOOD;
}

enum queue_verdict record_queue_read(struct record_queue *queue, struct byte_span records)
{
    if (!queue->waiting)
        queue->waiting = g_array_new(false, false, sizeof(struct waiting_record));
    g_autofree void *inflated = g_malloc(INFLATED_SIZE);
    struct inflater inflater = {ZSTD_createDStream(), {inflated, INFLATED_SIZE, 0}};
    struct byte_reader reader = bytes_reader(records.data, records.size);
    enum queue_verdict verdict = read_records(queue, &reader, &inflater);
    ZSTD_freeDStream(inflater.stream);
    return verdict == QUEUE_GOOD && inflater.out.pos > 0 ? QUEUE_CUT : verdict;
}

void record_queue_finish(struct record_queue *queue)
{
    hand_over(queue, UINT64_MAX);
    g_array_unref(queue->waiting);
}
