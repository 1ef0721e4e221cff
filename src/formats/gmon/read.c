/* The layout is that of glibc's <sys/gmon_out.h>. */
#include "formats/gmon/read.h"

#include <math.h>
#include <string.h>

#include "formats/foreign/foreign.h"
#include "formats/gmon/program.h"
#include "profile/loading/load.h"
#include "profile/naming/code.h"
#include "support/error.h"

#define GMON_MAGIC "gmon"

enum {
    HEADER_SIZE = 20,
    VERSION = 1,
    SHARED_OBJECT_VERSION = 0x1ffff,
    UNIT_NAME_SIZE = 16,
};

enum tag {
    TAG_HISTOGRAM,
    TAG_ARC,
    TAG_BLOCK_COUNTS,
};

enum outcome {
    OUTCOME_GOOD,
    OUTCOME_TRUNCATED,
    OUTCOME_DAMAGED,
    OUTCOME_OTHER_PROGRAM,
};

struct gmon {
    struct profile *profile;
    const char *path;
    struct stream *stream;
    size_t offset;
    struct gmon_program program;
    uint32_t thread;
    uint32_t metric;
    uint64_t arc_count;
    bool has_custom_range; /* The program called monstartup itself, or is not the one. */
};

bool gmon_recognises(struct byte_span head)
{
    return head.size >= strlen(GMON_MAGIC) &&
           memcmp(head.data, GMON_MAGIC, strlen(GMON_MAGIC)) == 0 &&
           (head.size < HEADER_SIZE || memchr(head.data, '\0', HEADER_SIZE));
}

static struct byte_reader take(struct gmon *gmon, size_t size)
{
    struct byte_span bytes = stream_read(gmon->stream, size);
    gmon->offset += bytes.size;
    return bytes_reader(bytes.data, bytes.size);
}

static void add_time(struct gmon *gmon, uint64_t address, uint64_t nanoseconds)
{
    struct profile *profile = gmon->profile;
    uint32_t location = profile_intern_address(profile, gmon->program.module, address);
    costs_add(&profile->self_costs, costs_add_row(&profile->self_costs, location, gmon->thread, 0),
              gmon->metric, nanoseconds);
}

/* A bin that two functions share is split by its bytes. */
static void add_bin(struct gmon *gmon, uint64_t start, uint64_t end, uint64_t nanoseconds)
{
    struct code_extent next;
    if (end > start && profile_extent_at(gmon->profile, gmon->program.module, end - 1, &next) &&
        next.start > start) {
        struct code_extent previous;
        bool is_shared = profile_extent_at(gmon->profile, gmon->program.module, start, &previous);
        uint64_t part = is_shared ? nanoseconds / (end - start) * (next.start - start) : 0;
        if (part > 0)
            add_time(gmon, start, part);
        start = next.start;
        nanoseconds -= part;
    }
    add_time(gmon, start, nanoseconds);
}

static enum outcome read_histogram(struct gmon *gmon)
{
    unsigned pointer = gmon->program.pointer_size;
    struct byte_reader header = take(gmon, 2 * pointer + 8 + UNIT_NAME_SIZE);
    uint64_t low = bytes_fixed(&header, pointer), high = bytes_fixed(&header, pointer);
    uint64_t bins = bytes_fixed(&header, 4), rate = bytes_fixed(&header, 4);
    const uint8_t *unit = bytes_take(&header, UNIT_NAME_SIZE);
    if (!unit)
        return OUTCOME_TRUNCATED;
    gmon->has_custom_range |= !gmon_program_ends_at(&gmon->program, high);
    /* With the other size of pointers, the unit's name is somewhere else. */
    if (memcmp(unit, UNIT_SECONDS, sizeof UNIT_SECONDS) != 0 ||
        (gmon->has_custom_range && high > gmon->program.code_end))
        return OUTCOME_OTHER_PROGRAM;
    if (low >= high || rate == 0 || rate > 1000000000)
        return OUTCOME_DAMAGED;

    /* The C library finds the bin of an address with a scale of 16 bits, on steps of 2 bytes. */
    double scale = floor(MIN(2.0 * (double)bins / (double)(high - low), 1) * 65536) / 65536;
    if (scale == 0)
        return OUTCOME_DAMAGED;
    for (uint64_t bin = 0; bin < bins; bin++) {
        struct byte_reader field = take(gmon, 2);
        uint64_t samples = bytes_fixed(&field, 2);
        if (field.failed)
            return OUTCOME_TRUNCATED;
        if (samples == 0)
            continue;
        add_bin(gmon, low + 2 * (uint64_t)ceil((double)bin / scale),
                low + 2 * (uint64_t)ceil((double)(bin + 1) / scale), samples * 1000000000 / rate);
        gmon->profile->processes[gmon->profile->threads[gmon->thread].process].samples += samples;
    }
    return OUTCOME_GOOD;
}

static enum outcome read_arc(struct gmon *gmon)
{
    const struct gmon_program *program = &gmon->program;
    struct byte_reader fields = take(gmon, 2 * program->pointer_size + 4);
    uint64_t caller = bytes_fixed(&fields, program->pointer_size);
    uint64_t callee = bytes_fixed(&fields, program->pointer_size);
    uint64_t count = bytes_fixed(&fields, 4);
    if (fields.failed)
        return OUTCOME_TRUNCATED;
    /* A library built with -pg is counted too, at an address that nothing explains. */
    if (callee > program->code_end && !gmon->has_custom_range)
        return OUTCOME_GOOD;
    /* In the sums of gprof -s, both ends are the starts of functions. */
    struct profile *profile = gmon->profile;
    struct code_extent extent;
    bool is_sum = profile_extent_at(profile, program->module, callee, &extent) && extent.symbol &&
                  extent.start == callee;
    if (!is_sum && !gmon_program_returns_to(program, callee))
        return OUTCOME_OTHER_PROGRAM;

    uint32_t site =
        profile_intern_address(profile, program->module,
                               is_sum ? caller : gmon_program_call_site(program, caller, callee));
    uint32_t target =
        profile_intern_address(profile, program->module, is_sum ? callee : callee - 1);
    costs_add_row(&profile->call_costs, profile_intern_edge(profile, site, target), gmon->thread,
                  count);
    gmon->arc_count++;
    return OUTCOME_GOOD;
}

/* Counts of basic blocks, which no current compiler writes. */
static enum outcome skip_block_counts(struct gmon *gmon)
{
    struct byte_reader field = take(gmon, 4);
    for (uint64_t left = bytes_fixed(&field, 4); left > 0 && !field.failed; left--) {
        field = take(gmon, 2 * gmon->program.pointer_size);
        bytes_take(&field, 2 * gmon->program.pointer_size);
    }
    return field.failed ? OUTCOME_TRUNCATED : OUTCOME_GOOD;
}

static enum outcome read_records(struct gmon *gmon)
{
    enum outcome outcome = OUTCOME_GOOD;
    while (outcome == OUTCOME_GOOD) {
        struct byte_reader field = take(gmon, 1);
        uint64_t tag = bytes_fixed(&field, 1);
        if (field.failed)
            break;
        outcome = tag == TAG_HISTOGRAM      ? read_histogram(gmon)
                  : tag == TAG_ARC          ? read_arc(gmon)
                  : tag == TAG_BLOCK_COUNTS ? skip_block_counts(gmon)
                                            : OUTCOME_DAMAGED;
    }
    if (outcome != OUTCOME_DAMAGED && gmon->has_custom_range && gmon->arc_count == 0)
        return OUTCOME_OTHER_PROGRAM;
    bool is_whole = stream_state(gmon->stream) == STREAM_GOOD && gmon->offset > HEADER_SIZE;
    return outcome == OUTCOME_GOOD && !is_whole ? OUTCOME_TRUNCATED : outcome;
}

static bool read_header(struct gmon *gmon, GError **error)
{
    struct byte_reader header = take(gmon, HEADER_SIZE);
    bytes_take(&header, strlen(GMON_MAGIC));
    uint64_t version = bytes_fixed(&header, 4);
    if (gmon->offset < HEADER_SIZE)
        return fail(error, "%s is truncated within its header.\nCopy it again.", gmon->path);
    if (version == SHARED_OBJECT_VERSION)
        return fail(error, "%s is the profile of a shared object.\nRead it with sprof.",
                    gmon->path);
    return version == VERSION ||
           fail(error,
                "%s has an unknown version, or is from a big-endian machine.\nRead it with gprof.",
                gmon->path);
}

static bool read_body(struct gmon *gmon, const char *executable, GError **error)
{
    struct profile *profile = gmon->profile;
    gmon->metric = profile_intern_metric(profile, "cpu", UNIT_SECONDS);
    gmon->thread = foreign_add_thread(
        profile, (struct process){.command = executable, .executable = executable, .rank = NO_ID},
        0, 0);
    switch (read_records(gmon)) {
    case OUTCOME_OTHER_PROGRAM:
        return fail(error,
                    "%s was not written by %s: its addresses do not match that executable.\n"
                    "Give --exe the very build that ran, or run this build again.",
                    gmon->path, executable);
    case OUTCOME_DAMAGED:
        return fail(error,
                    "%s is damaged before byte %zu.\nCopy it again, or run the program again.",
                    gmon->path, gmon->offset);
    case OUTCOME_TRUNCATED:
        profile_add_note(profile, true,
                         "%s is truncated at byte %zu: only what came before is shown.", gmon->path,
                         gmon->offset);
        profile->processes[profile->threads[gmon->thread].process].ending = ENDING_NONE;
        break;
    case OUTCOME_GOOD:
        break;
    }
    profile_add_note(profile, true,
                     "A gmon file covers only the executable: time in shared libraries and blocked "
                     "time are missing. Inclusive times are estimated from the numbers of calls. "
                     "sonde record measures all of these.");
    return true;
}

bool gmon_load(struct profile *profile, const char *path, struct stream *stream,
               const char *executable, GError **error)
{
    if (!executable) {
        return fail(error,
                    "%s is a gmon file, which holds no names.\nName the program that wrote it: "
                    "--exe PROGRAM",
                    path);
    }
    struct gmon gmon = {.profile = profile, .path = path, .stream = stream};
    bool succeeded = read_header(&gmon, error) &&
                     profile_add_origin(profile, path, ENGINE_GPROF, error) &&
                     gmon_program_init(&gmon.program, profile, executable, error) &&
                     read_body(&gmon, executable, error);
    gmon_program_deinit(&gmon.program);
    return succeeded;
}
