#include "exact/output/compaction.h"

#include <errno.h>
#include <fcntl.h>

#include "base/pages.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/files.h"
#include "recording/count_records.h"
#include "recording/memory_records.h"
#include "recording/reader.h"

enum {
    PART_BITS = 24,
    WRITE_SIZE = 1 << 20,
};

/* The rows of one record. Pieces of one owner are chained, and are summed by themselves, so that
 * the memory needed does not grow with the threads. */
struct piece {
    uint64_t thread; /* With its phase. */
    uint32_t kind;   /* The record's type, and the part or column. */
    struct byte_reader rows;
    uint32_t next, last;
    bool is_first;
};

struct sum {
    uint64_t counter;
    uint64_t value;
};

struct compaction {
    struct id_map threads;
    struct id_map first_pieces; /* By owner: the thread and the kind. */
    struct piece *pieces;
    uint32_t piece_count;
    struct sum *sums;
    uint64_t elapsed;
    int draft;
    uint64_t draft_size;
    bool has_failed;
};

static void add_piece(struct compaction *work, struct record record)
{
    struct byte_reader fields = record.fields;
    uint64_t thread = bytes_number(&fields);
    uint32_t kind = (uint32_t)(record.type << PART_BITS | bytes_number(&fields));
    uint64_t owner = id_pair(must_intern(&work->threads, thread, work->threads.count), kind);
    uint32_t id = work->piece_count++;
    struct piece *first = &work->pieces[must_intern(&work->first_pieces, owner, id)];
    work->pieces[id] = (struct piece){thread, kind, fields, NO_ID, id, first == &work->pieces[id]};
    if (first != &work->pieces[id]) {
        work->pieces[first->last].next = id;
        first->last = id;
    }
}

static void put_sums(struct compaction *work, uint32_t first, struct record_buffer *buffer)
{
    struct id_map ids = {0};
    for (uint32_t id = first; id != NO_ID; id = work->pieces[id].next) {
        struct byte_reader *rows = &work->pieces[id].rows;
        for (uint64_t counter = 0; bytes_left(rows) > 0;) {
            counter += (uint64_t)bytes_signed(rows);
            uint32_t known = ids.count, index = must_intern(&ids, counter, known);
            uint64_t before = index < known ? work->sums[index].value : 0;
            work->sums[index] = (struct sum){counter, before + (uint64_t)bytes_signed(rows)};
        }
    }
    uint64_t last = 0;
    record_begin(buffer, work->pieces[first].kind >> PART_BITS);
    record_put_number(buffer, work->pieces[first].thread);
    record_put_number(buffer, work->pieces[first].kind % (1 << PART_BITS));
    for (const struct sum *sum = work->sums; sum < work->sums + ids.count; last = sum++->counter) {
        record_put_signed(buffer, (int64_t)(sum->counter - last));
        record_put_signed(buffer, (int64_t)sum->value);
    }
    record_end(buffer);
    id_map_deinit(&ids);
}

static void write_draft(struct compaction *work, struct record_buffer *buffer)
{
    work->draft_size += buffer->size;
    work->has_failed = work->has_failed || record_buffer_write(buffer, work->draft) != 0;
}

static void keep(struct compaction *work, const uint8_t *start, const uint8_t *end)
{
    if (end > start)
        write_draft(work, &(struct record_buffer){.data = (uint8_t *)start, .size = end - start});
}

static void rewrite(struct compaction *work, struct byte_span contents, uint64_t image_offset)
{
    struct byte_reader image = bytes_reader(contents.data, contents.size);
    bytes_take(&image, image_offset);
    const uint8_t *unwritten = contents.data;
    const uint8_t *start = image.next;
    struct byte_span footprint = {0};
    struct record record;
    for (; recording_read_record(&image, &record) == RECORD_GOOD; start = image.next) {
        if (record_has_amounts(record.type))
            add_piece(work, record);
        else if (record.type == RECORD_PROGRESS)
            work->elapsed = bytes_number(&record.fields);
        else if (record.type == RECORD_FOOTPRINT)
            footprint = (struct byte_span){start, (size_t)(image.next - start)};
        else
            continue;
        keep(work, unwritten, start);
        unwritten = image.next;
    }
    work->has_failed |= image.failed || bytes_left(&image) > 0;
    keep(work, unwritten, start);
    keep(work, footprint.data, footprint.data + footprint.size);

    struct record_buffer buffer = {0};
    for (uint32_t id = 0; id < work->piece_count; id++) {
        if (work->pieces[id].is_first)
            put_sums(work, id, &buffer);
        if (buffer.size >= WRITE_SIZE)
            write_draft(work, &buffer);
    }
    record_progress(&buffer, work->elapsed);
    write_draft(work, &buffer);
    record_buffer_deinit(&buffer);
}

void compact_counts(struct own_file *file, uint64_t image_offset)
{
    int original = file_open(file->paths.path, O_RDONLY);
    struct byte_span contents = file_map(original);
    file_close(original);
    /* A count takes at least two bytes. */
    size_t sums_size = (contents.size / 2 + 1) * sizeof(struct sum);
    size_t pieces_size = (contents.size / RECORD_FRAME_SIZE + 1) * sizeof(struct piece);
    struct compaction work = {
        .pieces = pages_allocate(pieces_size),
        .sums = pages_allocate(sums_size),
        .draft = (int)process_file_open_draft(&file->paths),
    };
    work.has_failed = !work.pieces || !work.sums || work.draft < 0 || contents.size != file->size;
    if (!work.has_failed)
        rewrite(&work, contents, image_offset);
    if (process_file_replace(&file->paths, work.draft, work.has_failed ? -EIO : 0) == 0)
        file->size = work.draft_size;
    file_close(work.draft);

    id_map_deinit(&work.threads);
    id_map_deinit(&work.first_pieces);
    pages_free(work.pieces, pieces_size);
    pages_free(work.sums, sums_size);
    file_unmap(contents);
}
