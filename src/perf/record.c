#include "perf/record.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>

/* Those that older kernels' headers lack. */
enum {
    FORMAT_LOST = 1 << 4,
    BRANCH_HARDWARE_INDEX = 1 << 17,
    BRANCH_COUNTERS = 1 << 19,
    MISC_MMAP_BUILD_ID = 1 << 14,
};

enum {
    WORD = sizeof(uint64_t),
    BUILD_ID_ROOM = 20,
    FORMAT_TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    /* The fields that end every record but a sample, with sample_id_all. */
    TRAILER_FIELDS = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                     PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER,
};

static uint64_t word_if(struct byte_reader *reader, uint64_t is_present)
{
    return is_present ? bytes_fixed(reader, WORD) : 0;
}

static uint32_t half_word(struct byte_reader *reader)
{
    return (uint32_t)bytes_fixed(reader, sizeof(uint32_t));
}

static struct byte_span take_items(struct byte_reader *reader, uint64_t count, size_t item_size)
{
    uint64_t size = count > UINT16_MAX ? UINT64_MAX : count * item_size;
    const uint8_t *data = bytes_take(reader, size);
    return (struct byte_span){data, data ? size : 0};
}

static const char *take_text(struct byte_reader *reader)
{
    if (bytes_left(reader) > 0 && memchr(reader->next, '\0', bytes_left(reader)))
        return (const char *)reader->next;
    bytes_fail(reader);
    return "";
}

static void read_thread(struct byte_reader *reader, struct perf_record *record)
{
    record->pid = half_word(reader);
    record->tid = half_word(reader);
}

static size_t words_for(uint64_t fields)
{
    return (size_t)__builtin_popcountll(fields);
}

static struct byte_span read_counts(struct byte_reader *reader, uint64_t format)
{
    const uint8_t *start = reader->next;
    uint64_t count = format & PERF_FORMAT_GROUP ? bytes_fixed(reader, WORD) : 1;
    take_items(reader, words_for(format & FORMAT_TIMES), WORD);
    take_items(reader, count, (1 + words_for(format & (PERF_FORMAT_ID | FORMAT_LOST))) * WORD);
    return (struct byte_span){start, (size_t)(reader->next - start)};
}

bool perf_sample_count(const struct perf_event_attr *event, const struct perf_sample *sample,
                       size_t index, struct perf_count *count)
{
    uint64_t format = event->read_format;
    bool is_group = format & PERF_FORMAT_GROUP;
    size_t times = words_for(format & FORMAT_TIMES);
    struct byte_reader reader = bytes_reader(sample->counts.data, sample->counts.size);
    take_items(&reader, is_group ? 1 + times : 0, WORD);
    take_items(&reader, index, (2 + words_for(format & FORMAT_LOST)) * WORD);
    count->value = bytes_fixed(&reader, WORD);
    take_items(&reader, is_group ? 0 : times, WORD);
    count->id = bytes_fixed(&reader, WORD);
    return format & PERF_FORMAT_ID && !reader.failed;
}

/* Marks divide a chain into the kernel's part and others. */
static struct byte_span user_part(struct byte_span chain)
{
    struct byte_reader words = bytes_reader(chain.data, chain.size);
    while (bytes_left(&words) > 0 && bytes_fixed(&words, WORD) != PERF_CONTEXT_USER)
        continue;
    return (struct byte_span){words.next, bytes_left(&words)};
}

static void skip_branches(struct byte_reader *reader, uint64_t branch_type)
{
    uint64_t count = bytes_fixed(reader, WORD);
    word_if(reader, branch_type & BRANCH_HARDWARE_INDEX);
    take_items(reader, count, sizeof(struct perf_branch_entry));
    if (branch_type & BRANCH_COUNTERS)
        take_items(reader, count, WORD);
}

static void read_user_state(const struct perf_event_attr *event, struct byte_reader *reader,
                            struct perf_sample *sample)
{
    uint64_t abi = word_if(reader, event->sample_type & PERF_SAMPLE_REGS_USER);
    sample->register_mask = abi == PERF_SAMPLE_REGS_ABI_NONE ? 0 : event->sample_regs_user;
    sample->registers = take_items(reader, words_for(sample->register_mask), WORD);
    if (abi != PERF_SAMPLE_REGS_ABI_64)
        sample->registers.size = 0;
    uint64_t room = word_if(reader, event->sample_type & PERF_SAMPLE_STACK_USER);
    if (event->sample_type & PERF_SAMPLE_STACK_USER)
        sample->stack = take_items(reader, room, 1);
    uint64_t used = word_if(reader, room);
    if (used < sample->stack.size)
        sample->stack.size = used;
}

/* The fields after the stack are of no use here. */
static void read_sample(const struct perf_event_attr *event, struct byte_reader *reader,
                        struct perf_record *record)
{
    uint64_t fields = event->sample_type;
    struct perf_sample *sample = &record->sample;
    record->id = word_if(reader, fields & PERF_SAMPLE_IDENTIFIER);
    sample->address = word_if(reader, fields & PERF_SAMPLE_IP);
    if (fields & PERF_SAMPLE_TID)
        read_thread(reader, record);
    record->time = word_if(reader, fields & PERF_SAMPLE_TIME);
    word_if(reader, fields & PERF_SAMPLE_ADDR);
    if (fields & PERF_SAMPLE_ID)
        record->id = bytes_fixed(reader, WORD);
    word_if(reader, fields & PERF_SAMPLE_STREAM_ID);
    word_if(reader, fields & PERF_SAMPLE_CPU);
    sample->period = fields & PERF_SAMPLE_PERIOD ? bytes_fixed(reader, WORD) : event->sample_period;
    if (fields & PERF_SAMPLE_READ)
        sample->counts = read_counts(reader, event->read_format);
    sample->callchain =
        user_part(take_items(reader, word_if(reader, fields & PERF_SAMPLE_CALLCHAIN), WORD));
    if (fields & PERF_SAMPLE_RAW)
        take_items(reader, half_word(reader), 1);
    if (fields & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(reader, event->branch_sample_type);
    read_user_state(event, reader, sample);
}

static void read_file_identity(struct byte_reader *reader, struct perf_record *record)
{
    struct perf_mapping *mapping = &record->mapping;
    if (record->misc & MISC_MMAP_BUILD_ID) {
        size_t size = half_word(reader) & UINT8_MAX;
        mapping->build_id = take_items(reader, BUILD_ID_ROOM, 1);
        if (size < mapping->build_id.size)
            mapping->build_id.size = size;
        return;
    }
    uint32_t major = half_word(reader);
    mapping->device = makedev(major, half_word(reader));
    mapping->inode = bytes_fixed(reader, WORD);
    mapping->generation = bytes_fixed(reader, WORD);
}

static void read_mapping(struct byte_reader *reader, struct perf_record *record)
{
    struct perf_mapping *mapping = &record->mapping;
    read_thread(reader, record);
    mapping->pid = record->pid;
    mapping->start = bytes_fixed(reader, WORD);
    mapping->size = bytes_fixed(reader, WORD);
    mapping->offset = bytes_fixed(reader, WORD);
    mapping->is_executable = !(record->misc & PERF_RECORD_MISC_MMAP_DATA);
    if (record->type == PERF_RECORD_MMAP2) {
        read_file_identity(reader, record);
        bytes_fixed(reader, WORD); /* Protection and flags. */
    }
    mapping->path = take_text(reader);
    record->type = PERF_RECORD_MMAP;
}

static void read_task(struct byte_reader *reader, struct perf_record *record)
{
    record->pid = half_word(reader);
    record->task.parent_pid = half_word(reader);
    record->tid = half_word(reader);
    record->task.parent_tid = half_word(reader);
    record->time = bytes_fixed(reader, WORD);
}

/* Takes the trailer off the reader's end. */
static void read_trailer(uint64_t fields, struct byte_reader *reader, struct perf_record *record)
{
    size_t size = WORD * words_for(fields & TRAILER_FIELDS);
    if (size > bytes_left(reader)) {
        bytes_fail(reader);
        return;
    }
    reader->end -= size;
    struct byte_reader trailer = bytes_reader(reader->end, size);
    if (fields & PERF_SAMPLE_TID)
        read_thread(&trailer, record);
    record->time = word_if(&trailer, fields & PERF_SAMPLE_TIME);
    record->id = word_if(&trailer, fields & PERF_SAMPLE_ID);
    word_if(&trailer, fields & PERF_SAMPLE_STREAM_ID);
    word_if(&trailer, fields & PERF_SAMPLE_CPU);
    if (fields & PERF_SAMPLE_IDENTIFIER)
        record->id = bytes_fixed(&trailer, WORD);
}

bool perf_record_decode(const struct perf_event_attr *event, struct byte_span bytes,
                        struct perf_record *record)
{
    struct byte_reader reader = bytes_reader(bytes.data, bytes.size);
    memset(record, 0, sizeof *record);
    record->type = half_word(&reader);
    record->misc = (uint16_t)half_word(&reader);
    if (record->type != PERF_RECORD_SAMPLE && event->sample_id_all)
        read_trailer(event->sample_type, &reader, record);
    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        read_sample(event, &reader, record);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        read_mapping(&reader, record);
        break;
    case PERF_RECORD_COMM:
        read_thread(&reader, record);
        record->comm.name = take_text(&reader);
        record->comm.is_exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        read_task(&reader, record);
        break;
    case PERF_RECORD_LOST:
        record->id = bytes_fixed(&reader, WORD);
        record->lost = bytes_fixed(&reader, WORD);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        record->lost = bytes_fixed(&reader, WORD);
        break;
    default:
        break;
    }
    return !reader.failed;
}
