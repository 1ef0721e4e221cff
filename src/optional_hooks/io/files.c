#include "optional_hooks/io/files.h"

#include <string.h>

#include "base/arena.h"
#include "base/id_map.h"
#include "base/pages.h"
#include "base/text.h"
#include "recording/io_records.h"
#include "recording/numbered_paths.h"
#include "sampler/kernel.h"

enum {
    ANY_FILE_LIMIT = 1024,
    FOLDER_LIMIT = 2048,
    GROUP_LIMIT = 4096,
    MEMBER_LIMIT = 1 << 16,
};

struct group {
    const char *path; /* Of its first member. */
    uint64_t differing;
    bool has_more; /* Than are counted. */
    bool is_changed;
};

struct member {
    uint64_t hash; /* Of its path, which tells whether two processes used the same file. */
    uint64_t size; /* If it was written. */
    uint32_t group;
    bool is_changed;
};

static struct table {
    bool is_locked;
    struct arena paths;
    struct id_map group_ids, member_ids;
    uint32_t group_count, member_count;
    struct group groups[GROUP_LIMIT];
    struct member members[MEMBER_LIMIT]; /* From 1. */
} * table;

bool files_start(void)
{
    /* The parent's table stays mapped, as another thread may have been changing it. */
    table = pages_allocate(sizeof *table);
    if (table)
        table->group_count = OTHER_FILES + 1;
    return table != NULL;
}

static uint32_t find_group(const char *path, uint32_t limit)
{
    uint64_t key = hash_path(path, false);
    uint32_t id = id_map_find(&table->group_ids, key);
    if (id != NO_ID || table->group_count >= limit)
        return id;
    id = table->group_count;
    table->groups[id].path = arena_copy_text(&table->paths, path, strlen(path));
    if (!table->groups[id].path || id_map_intern(&table->group_ids, key, id) != id)
        return NO_ID;
    table->groups[id].is_changed = true;
    __atomic_store_n(&table->group_count, id + 1, __ATOMIC_RELEASE);
    return id;
}

/* `end` is just after a slash, and has room for two letters. */
static void cut_to_folder(char *end)
{
    memcpy(end, "*", sizeof "*");
}

static struct file add_member(char *path, bool is_for_writing)
{
    uint64_t hash = hash_path(path, true);
    /* MPI libraries read hundreds of these, which would crowd out the program's own files. */
    const char *system_file = text_after(path, "/sys/") ?: text_after(path, "/proc/");
    if (system_file)
        cut_to_folder((char *)system_file);
    uint32_t id = find_group(path, is_for_writing ? GROUP_LIMIT : ANY_FILE_LIMIT);
    if (id == NO_ID && *path == '/') {
        cut_to_folder((char *)text_file_name(path));
        id = find_group(path, FOLDER_LIMIT);
    }
    if (id == NO_ID)
        return (struct file){OTHER_FILES, 0};
    struct group *group = &table->groups[id];
    uint32_t fresh = table->member_count + 1;
    uint32_t member = fresh < MEMBER_LIMIT ? id_map_intern(&table->member_ids, hash, fresh)
                                           : id_map_find(&table->member_ids, hash);
    if (member == fresh || member == NO_ID) {
        group->differing |= differing_numbers(group->path, path);
        group->has_more |= member == NO_ID;
        __atomic_store_n(&group->is_changed, true, __ATOMIC_RELEASE);
    }
    if (member == fresh) {
        table->members[member] = (struct member){.hash = hash, .group = id, .is_changed = true};
        __atomic_store_n(&table->member_count, member, __ATOMIC_RELEASE);
    }
    return (struct file){id, member == NO_ID ? 0 : member};
}

struct file file_named(char *path, bool is_for_writing)
{
    /* A signal handler that opened a file here would wait for its own thread. */
    uint64_t mask = block_all_signals();
    struct file file = {OTHER_FILES, 0};
    if (take_flag(&table->is_locked, SECOND)) {
        file = add_member(path, is_for_writing);
        drop_flag(&table->is_locked);
    }
    change_signal_mask(SIG_SETMASK, mask);
    return file;
}

void file_note_size(struct file file, uint64_t size)
{
    struct member *member = &table->members[file.member];
    if (__atomic_exchange_n(&member->size, size, __ATOMIC_RELAXED) != size)
        __atomic_store_n(&member->is_changed, true, __ATOMIC_RELEASE);
}

static bool is_due(bool *is_changed, const struct flush *flush)
{
    return (*is_changed && __atomic_exchange_n(is_changed, false, __ATOMIC_ACQUIRE)) ||
           flush->from_start;
}

void files_put(const struct flush *flush)
{
    /* In this order, so that each member's group is there. */
    uint32_t member_count = __atomic_load_n(&table->member_count, __ATOMIC_ACQUIRE);
    uint32_t group_count = __atomic_load_n(&table->group_count, __ATOMIC_ACQUIRE);
    for (uint32_t id = OTHER_FILES + 1; id < group_count; id++) {
        struct group *group = &table->groups[id];
        if (!is_due(&group->is_changed, flush))
            continue;
        record_begin(flush->out, RECORD_IO_FILE);
        record_put_number(flush->out, id);
        record_put_text(flush->out, group->path);
        record_put_number(flush->out, group->differing);
        record_put_number(flush->out, group->has_more);
        record_end(flush->out);
    }
    record_begin(flush->out, RECORD_IO_MEMBERS);
    for (uint32_t id = 1; id <= member_count; id++) {
        struct member *member = &table->members[id];
        if (!is_due(&member->is_changed, flush))
            continue;
        record_put_number(flush->out, member->group);
        record_put_number(flush->out, member->hash);
        record_put_number(flush->out, __atomic_load_n(&member->size, __ATOMIC_RELAXED));
    }
    record_end(flush->out);
}
