#include "formats/perf/file.h"

#include <string.h>

#include "base/arch/architecture.h"
#include "profile/loading/process_file.h"
#include "support/array.h"
#include "support/error.h"

#define MAGIC "PERFILE2"
#define SWAPPED_MAGIC "2ELIFREP"
#define OLD_MAGIC "PERFFILE"

enum {
    WORD = sizeof(uint64_t),
    PIPE_HEADER_SIZE = 2 * WORD,
    SECTION_SIZE = 2 * WORD,
    FEATURE_LIMIT = 256,
    BUILD_ID_ROOM = 20,
    MISC_BUILD_ID_SIZE = 1 << 15,
};

enum feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOST = 3,
    FEATURE_KERNEL_RELEASE = 4,
    FEATURE_ARCHITECTURE = 6,
    FEATURE_COMMAND = 11,
    FEATURE_EVENTS = 12,
    FEATURE_DIRECTORY = 24,
};

enum header_record {
    HEADER_EVENT = 64,
    HEADER_BUILD_ID = 67,
    HEADER_ID_INDEX = 69,
    HEADER_FEATURE = 80,
};

static bool has_magic(struct byte_span head, const char *magic)
{
    return head.size >= WORD && memcmp(head.data, magic, WORD) == 0;
}

bool perf_recognises(struct byte_span head)
{
    return has_magic(head, MAGIC) || has_magic(head, SWAPPED_MAGIC) || has_magic(head, OLD_MAGIC);
}

/* A reader that has failed, if there are fewer bytes. */
static struct byte_reader take_part(struct byte_reader *reader, uint64_t size)
{
    const uint8_t *data = bytes_take(reader, size);
    return data ? bytes_reader(data, size) : (struct byte_reader){.failed = true};
}

static struct byte_reader read_section(struct byte_reader *reader, struct byte_span contents)
{
    struct byte_reader file = bytes_reader(contents.data, contents.size);
    bytes_take(&file, bytes_fixed(reader, WORD));
    uint64_t size = bytes_fixed(reader, WORD);
    file.failed |= reader->failed;
    return file.failed ? (struct byte_reader){.failed = true} : take_part(&file, size);
}

static char *rest_as_text(struct byte_reader reader)
{
    return g_strndup(reader.next ? (const char *)reader.next : "", bytes_left(&reader));
}

static char *read_string(struct byte_reader *reader)
{
    return rest_as_text(take_part(reader, bytes_fixed(reader, sizeof(uint32_t))));
}

/* The struct grows with each kernel, and zeros stand for what an older one lacks. */
static void add_event(struct perf_file *file, struct byte_reader attributes, struct byte_reader ids)
{
    struct perf_event_attr event = {0};
    if (bytes_left(&attributes) < PERF_ATTR_SIZE_VER0)
        return;
    memcpy(&event, attributes.next, MIN(sizeof event, bytes_left(&attributes)));
    uint32_t index = array_append(file->events, file->event_count, event);
    while (bytes_left(&ids) >= WORD)
        id_map_intern(&file->events_by_id, bytes_fixed(&ids, WORD), index);
}

static void read_build_id(struct perf_file *file, struct byte_reader *reader)
{
    bytes_fixed(reader, sizeof(uint32_t));
    uint64_t misc = bytes_fixed(reader, sizeof(uint16_t));
    struct byte_reader fields = take_part(reader, bytes_fixed(reader, sizeof(uint16_t)) - WORD);
    bytes_fixed(&fields, sizeof(uint32_t)); /* The machine's pid. */
    const uint8_t *bytes = bytes_take(&fields, BUILD_ID_ROOM);
    size_t size = bytes_fixed(&fields, sizeof(uint32_t)) & UINT8_MAX;
    if (fields.failed)
        return;
    size = misc & MISC_BUILD_ID_SIZE ? MIN(size, BUILD_ID_ROOM) : BUILD_ID_ROOM;
    g_autoptr(GBytes) id = g_bytes_new(bytes, size);
    char *path = rest_as_text(fields);
    GBytes *earlier = g_hash_table_lookup(file->build_ids, path);
    bool is_ambiguous = earlier && !g_bytes_equal(earlier, id);
    g_hash_table_insert(file->build_ids, path,
                        is_ambiguous ? g_bytes_new(NULL, 0) : g_steal_pointer(&id));
}

static char **finish_list(GPtrArray *list)
{
    g_ptr_array_add(list, NULL);
    return (char **)g_ptr_array_free(list, false);
}

static char **read_command(struct byte_reader *reader)
{
    GPtrArray *words = g_ptr_array_new();
    for (uint64_t left = bytes_fixed(reader, sizeof(uint32_t)); left > 0 && !reader->failed; left--)
        g_ptr_array_add(words, read_string(reader));
    return finish_list(words);
}

static char **read_event_names(struct byte_reader *reader)
{
    GPtrArray *names = g_ptr_array_new();
    uint64_t left = bytes_fixed(reader, sizeof(uint32_t));
    for (uint64_t size = bytes_fixed(reader, sizeof(uint32_t)); left > 0 && !reader->failed;
         left--) {
        bytes_take(reader, size);
        uint64_t id_count = bytes_fixed(reader, sizeof(uint32_t));
        g_ptr_array_add(names, read_string(reader));
        bytes_take(reader, id_count * WORD);
    }
    return finish_list(names);
}

static void read_feature(struct perf_file *file, uint64_t feature, struct byte_reader reader)
{
    if (reader.failed)
        return;
    while (feature == FEATURE_BUILD_IDS && bytes_left(&reader) > 0)
        read_build_id(file, &reader);
    if (feature == FEATURE_HOST && !file->host)
        file->host = read_string(&reader);
    if (feature == FEATURE_KERNEL_RELEASE && !file->kernel_release)
        file->kernel_release = read_string(&reader);
    if (feature == FEATURE_ARCHITECTURE && !file->architecture)
        file->architecture = read_string(&reader);
    if (feature == FEATURE_COMMAND && !file->command)
        file->command = read_command(&reader);
    if (feature == FEATURE_EVENTS && !file->event_names)
        file->event_names = read_event_names(&reader);
}

/* An entry has an event's id, and its ring, processor and thread. */
static void read_id_index(struct perf_file *file, struct byte_reader *reader)
{
    for (uint64_t left = bytes_fixed(reader, WORD); left > 0 && !reader->failed; left--) {
        struct byte_reader entry = take_part(reader, 4 * (uint64_t)WORD);
        bytes_take(&entry, WORD);
        uint64_t ring = bytes_fixed(&entry, WORD);
        if (!entry.failed && ring < PERF_RING_LIMIT)
            file->ring_count = MAX(file->ring_count, (uint32_t)ring + 1);
    }
}

void perf_file_read_header_record(struct perf_file *file, struct byte_span record)
{
    struct byte_reader whole = bytes_reader(record.data, record.size), fields = whole;
    uint32_t type = (uint32_t)bytes_fixed(&fields, WORD);
    if (type == HEADER_EVENT) {
        struct byte_reader ahead = fields;
        struct byte_reader attributes = take_part(&fields, bytes_fixed(&ahead, WORD) >> 32);
        add_event(file, attributes, fields);
    } else if (type == HEADER_BUILD_ID) {
        read_build_id(file, &whole);
    } else if (type == HEADER_ID_INDEX) {
        read_id_index(file, &fields);
    } else if (type == HEADER_FEATURE) {
        uint64_t feature = bytes_fixed(&fields, WORD);
        read_feature(file, feature, fields);
    }
}

/* perf gives the records' size, and appends the features, only when it ends. */
static void read_header(struct perf_file *file, struct byte_reader *header,
                        struct byte_span contents)
{
    uint64_t entry_size = bytes_fixed(header, WORD);
    struct byte_reader entries = read_section(header, contents);
    while (entry_size > SECTION_SIZE && bytes_left(&entries) >= entry_size) {
        struct byte_reader attributes = take_part(&entries, entry_size - SECTION_SIZE);
        add_event(file, attributes, read_section(&entries, contents));
    }
    struct byte_reader rest = bytes_reader(contents.data, contents.size);
    bytes_take(&rest, bytes_fixed(header, WORD));
    uint64_t size = bytes_fixed(header, WORD);
    file->is_unfinished = size == 0;
    file->is_cut = size > bytes_left(&rest);
    size = file->is_unfinished || file->is_cut ? bytes_left(&rest) : size;
    file->records = (struct byte_span){bytes_take(&rest, size), size};
    bytes_take(header, SECTION_SIZE);
    const uint8_t *features = bytes_take(header, FEATURE_LIMIT / 8);
    for (unsigned feature = 0; features && feature < FEATURE_LIMIT; feature++) {
        if (!(features[feature / 8] >> feature % 8 & 1))
            continue;
        file->has_more_files |= feature == FEATURE_DIRECTORY;
        read_feature(file, feature, read_section(&rest, contents));
    }
}

bool perf_file_init(struct perf_file *file, const char *path, struct byte_span contents,
                    GError **error)
{
    *file = (struct perf_file){.build_ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                                  (GDestroyNotify)g_bytes_unref)};
    if (!has_magic(contents, MAGIC))
        return fail(error,
                    "%s is from %s.\nFold its stacks with that perf, and read those: perf script "
                    "report stackcollapse",
                    path,
                    has_magic(contents, OLD_MAGIC) ? "a perf older than Linux 3.4"
                                                   : "a big-endian machine");
    struct byte_reader header = bytes_reader(contents.data + WORD, contents.size - WORD);
    if (bytes_fixed(&header, WORD) == PIPE_HEADER_SIZE) {
        file->records = (struct byte_span){header.next, bytes_left(&header)};
        return true;
    }
    read_header(file, &header, contents);
    return (file->event_count > 0 && !header.failed) ||
           fail(error, "%s is cut short or damaged in its header.\nCopy it again, or record again.",
                path);
}

void perf_file_deinit(struct perf_file *file)
{
    g_free(file->events);
    id_map_deinit(&file->events_by_id);
    g_strfreev(file->event_names);
    g_strfreev(file->command);
    g_free(file->host);
    g_free(file->kernel_release);
    g_free(file->architecture);
    g_clear_pointer(&file->build_ids, g_hash_table_destroy);
}

/* perf sees to it that all events have the id in the same place, so any of them finds it. The
 * records that perf makes up itself have none, and belong to the first event. */
uint32_t perf_file_decode(const struct perf_file *file, struct byte_span bytes,
                          struct perf_record *record)
{
    if (file->event_count == 0)
        return NO_ID;
    bool is_whole = perf_record_decode(&file->events[0], bytes, record);
    uint32_t event = file->event_count > 1 ? id_map_find(&file->events_by_id, record->id) : 0;
    if (event == NO_ID && (record->type != PERF_RECORD_SAMPLE || record->id == 0))
        event = 0;
    if (event != 0 && event != NO_ID)
        is_whole = perf_record_decode(&file->events[event], bytes, record);
    return is_whole ? event : NO_ID;
}

struct byte_span perf_file_build_id(const struct perf_file *file, const char *path)
{
    GBytes *id = g_hash_table_lookup(file->build_ids, path);
    return id ? span_of(id) : (struct byte_span){0};
}

const char *perf_file_architecture(const struct perf_file *file)
{
    if (!file->architecture)
        return ARCHITECTURE_NAME;
    return strcmp(file->architecture, "x86_64") == 0 ? "x86-64" : file->architecture;
}

bool perf_file_is_native(const struct perf_file *file)
{
    return strcmp(perf_file_architecture(file), ARCHITECTURE_NAME) == 0;
}
