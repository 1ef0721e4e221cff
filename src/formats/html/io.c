#include "analysis/io/io.h"

#include "formats/html/sections.h"

enum {
    MOST_SITES = 2000
};

static json_t *pack_amounts(json_t *item, const struct io_amounts *amounts)
{
    json_object_update_new(item,
                           json_pack("{so so so so so so so}", "time", json_count(amounts->time),
                                     "bytesRead", json_count(amounts->bytes_read), "bytesWritten",
                                     json_count(amounts->bytes_written), "reads",
                                     json_count(amounts->calls[IO_READ]), "writes",
                                     json_count(amounts->calls[IO_WRITE]), "opens",
                                     json_count(amounts->calls[IO_OPEN]), "stats",
                                     json_count(amounts->calls[IO_STAT])));
    return item;
}

json_t *pack_io(struct page *page, const struct view *view)
{
    OWNED(io_analysis) *io = io_analyse(view);
    if (!io)
        return json_null();
    json_t *data = pack_amounts(json_object(), &io->total);
    json_t *files = add_member(data, "files", json_array());
    for (uint32_t id = 0; id < io->file_count; id++) {
        const struct io_file *file = &io->files[id];
        json_t *item = json_pack("{so so so so sb}", "path", json_text(file->path), "files",
                                 json_count(file->files), "size", json_count(file->size), "ranks",
                                 json_count(file->ranks), "isWrittenOver", is_written_over(file));
        json_array_append_new(files, pack_amounts(item, &file->amounts));
    }
    json_t *sites = add_member(data, "sites", json_array());
    for (uint32_t id = 0; id < MIN(io->site_count, MOST_SITES); id++) {
        const struct io_site *site = &io->sites[id];
        json_t *item = json_pack("{so so}", "at", pack_location(view, site->location), "file",
                                 json_count(site->file));
        json_array_append_new(sites, pack_amounts(item, &site->amounts));
    }
    if (io->site_count > MOST_SITES)
        page_note_pruning(page, "Of the lines that use files, only the slowest are listed.");
    json_t *sizes = add_member(data, "sizes", json_array());
    for (unsigned index = 0; index < SIZE_CLASS_COUNT; index++)
        json_array_append_new(sizes,
                              json_pack("{so so so so}", "from",
                                        json_count(index > 0 ? size_class_limit(index - 1) : 0),
                                        "calls", json_count(io->total.sized_calls[index]), "bytes",
                                        json_count(io->total.sized_bytes[index]), "time",
                                        json_count(io->total.sized_time[index])));
    return data;
}
