/* Makes the process files of a large job by varying those of a real, sampled one.
 * Usage: multiply_ranks FOLDER RANKS PROCESS_FILE...
 *
 * Each rank gets its own host, rank, neighbours and costs, and its samples fall on other
 * instructions, so that the stacks of all ranks together grow as they do in a real job.
 * Its messages and collectives are with the rank beside it, as they were in the real one. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/scramble.h"
#include "recording/mpi_records.h"
#include "recording/reader.h"
#include "recording/sample_records.h"
#include "recording/wait_records.h"
#include "recording/writer.h"

enum {
    RANKS_PER_HOST = 128,
    ADDRESS_SPREAD = 64,
    SAMPLE_VALUE_FIELD = 6,
};

static struct record_buffer out;
static unsigned rank, world_size, real_size;

static void copy_numbers(struct byte_reader *fields, int count)
{
    while (count-- > 0)
        record_put_number(&out, bytes_number(fields));
}

static void copy_rest(struct byte_reader *fields)
{
    size_t size = bytes_left(fields);
    size_t start = out.size;
    /* The writer has no call for bare bytes, so make room with numbers of one byte each. */
    for (size_t index = 0; index < size; index++)
        record_put_number(&out, 0);
    for (size_t index = 0; index < size; index++)
        out.data[start + index] = (uint8_t)bytes_fixed(fields, 1);
}

/* From half of `value` to all of it. */
static uint64_t varied(uint64_t value)
{
    return (uint64_t)((double)value * (0.5 + drand48() / 2));
}

static void vary_stacks(struct byte_reader *fields)
{
    copy_numbers(fields, 2);
    while (bytes_left(fields) > 0) {
        uint64_t distance = bytes_number(fields);
        record_put_number(&out, distance);
        if (distance == 0)
            continue;
        uint64_t module = bytes_number(fields), address = bytes_number(fields);
        struct byte_reader next = *fields;
        bool is_leaf = module != MARKER_MODULE && bytes_number(&next) != 1;
        record_put_number(&out, module);
        record_put_number(&out, address + (is_leaf ? (uint64_t)lrand48() % ADDRESS_SPREAD : 0));
    }
}

static void vary_rows(struct byte_reader *fields, uint64_t width, uint64_t varied_field)
{
    for (uint64_t index = 0; bytes_left(fields) > 0; index++) {
        uint64_t value = bytes_number(fields);
        record_put_number(&out, index % width == varied_field ? varied(value) : value);
    }
}

/* The one real peer becomes the six neighbours in a grid. */
static void vary_traffic(struct byte_reader *fields)
{
    const unsigned steps[] = {1, 16, 256};
    bytes_number(fields);
    uint64_t messages = bytes_number(fields), bytes = bytes_number(fields);
    for (unsigned side = 0; side < 6 && !fields->failed; side++) {
        unsigned step = steps[side / 2] % world_size;
        const uint64_t row[] = {(rank + (side % 2 ? step : world_size - step)) % world_size,
                                messages,
                                bytes,
                                0,
                                0,
                                0,
                                0};
        for (int field = 0; field < 7; field++)
            record_put_number(&out, row[field]);
    }
}

/* Each copy of the real job has keys of its own. */
static void vary_operations(struct byte_reader *fields)
{
    enum {
        CLOCK_FIELDS = 6,
        FIELDS_BEFORE_ENTRY = 5,
        FIELDS_AFTER_ENTRY = 4,
    };
    copy_numbers(fields, CLOCK_FIELDS);
    while (bytes_left(fields) > 0) {
        record_put_number(&out,
                          bytes_number(fields) ^ scramble(rank / real_size) >> (64 - KEY_BITS));
        copy_numbers(fields, FIELDS_BEFORE_ENTRY);
        record_put_signed(&out, bytes_signed(fields));
        copy_numbers(fields, FIELDS_AFTER_ENTRY);
        uint64_t stretches = bytes_number(fields);
        record_put_number(&out, stretches);
        copy_numbers(fields, 3 * (int)stretches);
    }
}

static void vary_record(struct record *record)
{
    struct byte_reader *fields = &record->fields;
    char host[32];
    record_begin(&out, (unsigned)record->type);
    if (record->type == RECORD_IMAGE) {
        bytes_span(fields);
        snprintf(host, sizeof host, "node%u", rank / RANKS_PER_HOST);
        record_put_text(&out, host);
        copy_rest(fields);
    } else if (record->type == RECORD_RANK) {
        record_put_number(&out, rank);
        record_put_number(&out, world_size);
    } else if (record->type == RECORD_STACKS) {
        vary_stacks(fields);
    } else if (record->type == RECORD_SAMPLES) {
        uint64_t width = bytes_number(fields);
        record_put_number(&out, width);
        vary_rows(fields, width, SAMPLE_VALUE_FIELD);
    } else if (record->type == RECORD_MPI_PERIOD_COSTS) {
        vary_rows(fields, 7, 2);
    } else if (record->type == RECORD_MPI_PERIOD_TRAFFIC) {
        vary_traffic(fields);
    } else if (record->type == RECORD_OPERATIONS) {
        vary_operations(fields);
    } else {
        copy_rest(fields);
    }
    record_end(&out);
}

static bool write_rank(const char *folder, const char *model)
{
    int input = open(model, O_RDONLY);
    size_t size = (size_t)lseek(input, 0, SEEK_END);
    void *contents = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input, 0);
    close(input);
    if (contents == MAP_FAILED)
        return false;
    struct byte_reader file = bytes_reader(contents, size);
    uint32_t version;
    recording_read_header(&file, &version);
    recording_put_header(&out);
    for (struct record record; recording_read_record(&file, &record) == RECORD_GOOD;)
        vary_record(&record);
    munmap(contents, size);

    char path[4096];
    snprintf(path, sizeof path, "%s/%u" RECORDING_PROCESS_SUFFIX, folder, rank);
    int output = open(path, O_WRONLY | O_CREAT | O_EXCL, 0666);
    return output >= 0 && record_buffer_write(&out, output) == 0 && close(output) == 0;
}

int main(int argc, char **argv)
{
    if (argc < 4)
        return 2;
    world_size = (unsigned)strtoul(argv[2], NULL, 10);
    real_size = (unsigned)argc - 3;
    for (rank = 0; rank < world_size; rank++) {
        if (!write_rank(argv[1], argv[3 + rank % real_size])) {
            perror(argv[1]);
            return 1;
        }
    }
    return 0;
}
