#include "formats/foreign/foreign.h"

#include <stdlib.h>

#include "support/array.h"

#define ATTACHMENT "foreign threads"

enum {
    NUMBERS_TRIED = 8
};

struct known_threads {
    struct id_map process_by_pid; /* An index into `latest`. */
    uint32_t *latest;
    uint32_t pid_count;
    struct id_map places;  /* By thread number and part. */
    struct id_map threads; /* By process and place. */
};

static void destroy_known_threads(void *data)
{
    struct known_threads *known = data;
    id_map_deinit(&known->process_by_pid);
    id_map_deinit(&known->places);
    id_map_deinit(&known->threads);
    g_free(known->latest);
    g_free(known);
}

uint32_t foreign_add_thread(struct profile *profile, struct process process, uint32_t number,
                            uint32_t part)
{
    struct known_threads *known = profile_attachment(profile, ATTACHMENT);
    if (!known) {
        known = g_new0(struct known_threads, 1);
        profile_attach(profile, ATTACHMENT, known, destroy_known_threads);
    }
    process.command = profile_text(profile, process.command);
    process.ending = ENDING_EXIT;
    if (!profile->command)
        profile->command = process.command;
    if (process.rank != NO_ID)
        profile->world_size = MAX(profile->world_size, process.rank + 1);

    uint32_t index =
        id_map_intern(&known->process_by_pid, id_pair(process.rank, process.pid), known->pid_count);
    if (index == known->pid_count)
        array_append(known->latest, known->pid_count, NO_ID);
    uint32_t place = id_map_intern(&known->places, id_pair(number, part), known->places.count);
    uint32_t id = known->latest[index];
    if (id == NO_ID || profile->processes[id].command != process.command ||
        id_map_find(&known->threads, id_pair(id, place)) != NO_ID)
        id = known->latest[index] = profile_add_process(profile, process);

    uint32_t thread =
        profile_add_thread(profile, (struct thread){.process = id, .number = number, .part = part});
    id_map_intern(&known->threads, id_pair(id, place), thread);
    return thread;
}

/* UINT64_MAX if the path has fewer numbers. */
static uint64_t nth_number(const char *path, unsigned place)
{
    for (char *end; *(path += strcspn(path, "0123456789")); path = end) {
        uint64_t number = g_ascii_strtoull(path, &end, 10);
        if (place-- == 0)
            return number;
    }
    return UINT64_MAX;
}

static bool take_ranks(struct profile *profile, const struct foreign_file *files,
                       uint32_t file_count, unsigned place)
{
    uint32_t size = profile->process_count;
    g_autofree uint32_t *process_of_rank = id_array_create(size);
    for (const struct foreign_file *file = files; file < files + file_count; file++) {
        if (file->process_count == 0)
            continue;
        uint64_t rank = nth_number(file->path, place);
        if (rank >= size || process_of_rank[rank] != NO_ID)
            return false;
        process_of_rank[rank] = file->first_process;
    }
    for (uint32_t rank = 0; rank < size; rank++) {
        if (process_of_rank[rank] == NO_ID)
            return false;
    }
    for (uint32_t rank = 0; rank < size; rank++)
        profile->processes[process_of_rank[rank]].rank = rank;
    profile->world_size = size;
    return true;
}

void foreign_take_ranks_from_names(struct profile *profile, const struct foreign_file *files,
                                   uint32_t file_count)
{
    if (profile->process_count < 2 || profile->world_size > 0)
        return;
    for (unsigned place = 0; place < NUMBERS_TRIED; place++) {
        if (take_ranks(profile, files, file_count, place))
            return;
    }
}
