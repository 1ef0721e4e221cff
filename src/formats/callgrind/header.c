/* The "key: value" lines, and the parts of a file that they open and close. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "formats/callgrind/dialect.h"
#include "formats/callgrind/reader.h"
#include "formats/foreign/foreign.h"
#include "profile/caches.h"

static bool read_id(struct reader *reader, const char *value, uint64_t *id)
{
    const char *end = scan_number(value, id);
    return (end && *end == '\0' && *id < NO_ID) ||
           reader_reject(reader, "a number below 2^32 must follow");
}

static bool read_version(struct reader *reader, const char *value)
{
    uint64_t major;
    if (!scan_number(value, &major) || major > 1)
        return reader_reject(reader, "only versions 0 and 1 of the format are known");
    if (reader->producer == PRODUCER_UNKNOWN)
        reader->producer = PRODUCER_OTHER;
    return true;
}

static bool read_creator(struct reader *reader, const char *value)
{
    reader->producer = g_str_has_prefix(value, "callgrind") ? PRODUCER_CALLGRIND
                       : g_str_has_prefix(value, "sonde")   ? PRODUCER_SONDE
                       : g_str_has_prefix(value, "xdebug")  ? PRODUCER_XDEBUG
                                                            : PRODUCER_OTHER;
    return true;
}

static bool read_pid(struct reader *reader, const char *value)
{
    return read_id(reader, value, &reader->header.pid);
}

static bool read_part(struct reader *reader, const char *value)
{
    return read_id(reader, value, &reader->header.part);
}

static bool read_thread(struct reader *reader, const char *value)
{
    return read_id(reader, value, &reader->header.thread);
}

static bool read_command(struct reader *reader, const char *value)
{
    reader->header.command = profile_text(reader->profile, value);
    reader->header.command_may_continue = reader->header.event_count == 0;
    return true;
}

/* Valgrind writes an argument that has line ends as it is. Its first line must do for a title. */
void header_continue_command(struct reader *reader)
{
    if (!g_str_has_suffix(reader->header.command, " ...")) {
        g_autofree char *command = g_strconcat(reader->header.command, " ...", NULL);
        reader->header.command = profile_text(reader->profile, command);
    }
}

/* As in "D1 cache: 32768 B, 64 B, 8-way associative". The last level comes last. */
static void read_cache(struct reader *reader, const char *value)
{
    for (int level = 0; level < CACHE_LEVELS; level++) {
        const char *rest = text_after(value, cache_level_name(level));
        struct geometry cache = {.ways = 1};
        if (!rest || sscanf(rest, " cache: %" SCNu64 " B, %" SCNu64 " B, %" SCNu64, &cache.size,
                            &cache.line_size, &cache.ways) < 2)
            continue;
        reader->caches[level] = cache;
        if (level == CACHE_LL)
            profile_note_caches(reader->profile, reader->caches);
    }
}

static bool read_description(struct reader *reader, const char *value)
{
    read_cache(reader, value);
    if (g_str_has_prefix(value, CALLGRIND_NOTE_DESCRIPTION SIMULATED_CACHES_NOTE))
        profile_add_note(reader->profile, false, "%s", value + strlen(CALLGRIND_NOTE_DESCRIPTION));
    uint64_t rank;
    if (g_str_has_prefix(value, CALLGRIND_RANK_DESCRIPTION) &&
        scan_number(skip_blanks(value + strlen(CALLGRIND_RANK_DESCRIPTION)), &rank) &&
        rank < INT32_MAX)
        reader->header.rank = (uint32_t)rank;
    if (strcmp(value, CALLGRIND_UNCOUNTED_CALLS) == 0)
        reader->calls_are_placeholders = true;
    return true;
}

static bool read_positions(struct reader *reader, const char *value)
{
    static const struct {
        const char *name;
        enum position_column column;
    } known[] = {{"instr", COLUMN_ADDRESS},
                 {"addr", COLUMN_ADDRESS},
                 {"bb", COLUMN_BLOCK},
                 {"line", COLUMN_LINE}};
    struct part_header *header = &reader->header;
    header->column_count = 0;
    for (size_t size; (size = strcspn(value, " \t")) > 0; value = skip_blanks(value + size)) {
        size_t index = 0;
        while (index < G_N_ELEMENTS(known) &&
               (strlen(known[index].name) != size || memcmp(known[index].name, value, size) != 0))
            index++;
        if (index == G_N_ELEMENTS(known) || header->column_count == COLUMN_KINDS)
            return reader_reject(reader, "positions can only be instr, bb and line");
        header->columns[header->column_count++] = known[index].column;
    }
    return header->column_count > 0 || reader_reject(reader, "no position is named");
}

static bool read_sum(struct reader *reader, const char *value, uint64_t *sum, bool *is_given)
{
    uint32_t count;
    memset(sum, 0, METRIC_LIMIT * sizeof *sum);
    /* Before the events it means nothing yet, and it is only ever a cross-check. */
    *is_given = reader->header.event_count > 0;
    return !*is_given || scan_costs(reader, value, sum, &count);
}

static bool read_summary(struct reader *reader, const char *value)
{
    return read_sum(reader, value, reader->header.summary, &reader->header.has_summary);
}

static bool read_totals(struct reader *reader, const char *value)
{
    return read_sum(reader, value, reader->header.totals, &reader->header.has_totals);
}

static const struct header_key {
    const char *name;
    bool (*read)(struct reader *reader, const char *value);
    bool may_repeat;
    bool may_follow_body;
} keys[] = {
    {.name = "events", .read = events_read_list},
    {.name = "event", .read = events_read_definition, .may_repeat = true},
    {.name = "version", .read = read_version},
    {.name = "creator", .read = read_creator},
    {.name = "pid", .read = read_pid},
    {.name = "cmd", .read = read_command},
    {.name = "part", .read = read_part},
    {.name = "thread", .read = read_thread},
    {.name = "desc", .read = read_description, .may_repeat = true},
    {.name = "positions", .read = read_positions},
    {.name = "summary", .read = read_summary, .may_repeat = true, .may_follow_body = true},
    {.name = "totals", .read = read_totals, .may_repeat = true, .may_follow_body = true},
};

static const struct header_key *find_key(const char *name)
{
    for (size_t index = 0; index < G_N_ELEMENTS(keys); index++) {
        if (strcmp(keys[index].name, name) == 0)
            return &keys[index];
    }
    return NULL;
}

static bool was_given(const struct reader *reader, const char *name)
{
    return reader->header.given_keys >> (find_key(name) - keys) & 1;
}

bool header_knows_key(const char *key)
{
    return find_key(key) != NULL;
}

bool header_read(struct reader *reader, const char *key, const char *value)
{
    const struct header_key *known = find_key(key);
    if (reader->transfer.kind == TRANSFER_CALL)
        return reader_reject(reader, "a cost line must follow \"calls=\"");
    bool follows_empty_part =
        !known->may_repeat && was_given(reader, key) && was_given(reader, "events");
    if (reader->thread == NO_ID && follows_empty_part)
        part_begin(reader);
    if (reader->thread != NO_ID && !known->may_follow_body)
        part_finish(reader);
    reader->header.command_may_continue = false;
    reader->header.given_keys |= 1u << (known - keys);
    return known->read(reader, value);
}

bool part_begin(struct reader *reader)
{
    struct part_header *header = &reader->header;
    if (header->event_count == 0)
        return reader_reject(reader, "an \"events:\" line must come before this");
    /* Cachegrind does not sign its files. */
    if (reader->producer == PRODUCER_UNKNOWN && header->command && !header->has_summary &&
        strcmp(reader->profile->metrics[header->metrics[0]].name, "Ir") == 0)
        reader->producer = PRODUCER_CACHEGRIND;
    events_resolve_definitions(reader);
    events_check_agreement(reader);
    /* Callgrind counts threads from 1. */
    reader->thread = foreign_add_thread(
        reader->profile,
        (struct process){
            .command = header->command, .pid = (uint32_t)header->pid, .rank = header->rank},
        header->thread > 0 ? (uint32_t)header->thread - 1 : 0, (uint32_t)header->part);
    memset(reader->sums, 0, sizeof reader->sums);
    body_begin(reader);
    return true;
}

bool part_is_complete(const struct reader *reader)
{
    switch (reader->producer) {
    case PRODUCER_CALLGRIND:
    case PRODUCER_SONDE:
        return reader->header.has_totals;
    case PRODUCER_CACHEGRIND:
    case PRODUCER_XDEBUG:
        return reader->header.has_summary || reader->header.has_totals;
    default:
        return true;
    }
}

static void check_sums(struct reader *reader, const uint64_t *stated)
{
    for (uint32_t event = 0; event < reader->header.event_count; event++) {
        if (stated[event] == reader->sums[event])
            continue;
        profile_add_note(reader->profile, true,
                         "%s states a total of %" PRIu64 " %s, but its lines add up to %" PRIu64
                         ", which is what is shown. It may be damaged.",
                         reader->path, stated[event],
                         reader->profile->metrics[reader->header.metrics[event]].name,
                         reader->sums[event]);
        return;
    }
}

void part_finish(struct reader *reader)
{
    struct part_header *header = &reader->header;
    if (header->has_totals)
        check_sums(reader, header->totals);
    else if (header->has_summary && reader->producer == PRODUCER_CACHEGRIND)
        check_sums(reader, header->summary);
    header->given_keys = 0;
    header->has_summary = header->has_totals = false;
    reader->thread = NO_ID;
}
