/* pprof's profile.proto, gzipped. Its ids are ours plus 1. */
#include <errno.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/export/export.h"
#include "formats/export/protobuf.h"
#include "profile/bursts.h"
#include "profile/namesakes.h"
#include "support/error.h"
#include "support/plain_text.h"

// clang-format off
enum field {
    PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE = 2, PROFILE_MAPPING = 3, PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5, PROFILE_STRING = 6, PROFILE_TIME = 9, PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14,
    TYPE_NAME = 1, TYPE_UNIT = 2,
    SAMPLE_LOCATIONS = 1, SAMPLE_VALUES = 2, SAMPLE_LABEL = 3,
    LABEL_KEY = 1, LABEL_NUMBER = 3, LABEL_UNIT = 4,
    MAPPING_ID = 1, MAPPING_LIMIT = 3, MAPPING_PATH = 5, MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINING = 10,
    LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_ADDRESS = 3, LOCATION_LINE = 4,
    LINE_FUNCTION = 1, LINE_NUMBER = 2,
    FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_SYMBOL = 3, FUNCTION_PATH = 4, FUNCTION_LINE = 5,
};
// clang-format on

struct writer {
    const struct view *view;
    const struct profile *profile;
    bool is_derived; /* The view's measure is none of the profile's metrics. */
    uint32_t metrics[METRIC_LIMIT], metric_count; /* Those that are written. */
    GString *message; /* The whole profile; its fields may come in any order. */
    GString *item, *part;
    const char **function_names; /* pprof takes those of one name for one function. */
    struct id_map strings, functions, locations;
};

/* By address, which for the profile's interned texts is as good as by content. */
static uint32_t string_id(struct writer *writer, const char *text)
{
    uint32_t count = writer->strings.count;
    uint32_t id = id_map_intern(&writer->strings, (uintptr_t)text, count);
    if (id == count) {
        g_autofree char *valid = plain_text(text ? text : "");
        g_autoptr(GString) bytes = g_string_new(valid);
        protobuf_move_bytes(writer->message, PROFILE_STRING, bytes);
    }
    return id;
}

static void put_sample_type(struct writer *writer, const char *name, bool is_time)
{
    protobuf_put_number(writer->item, TYPE_NAME, string_id(writer, name));
    protobuf_put_number(writer->item, TYPE_UNIT,
                        string_id(writer, is_time ? "nanoseconds" : "count"));
    protobuf_move_bytes(writer->message, PROFILE_SAMPLE_TYPE, writer->item);
}

static void put_mapping(struct writer *writer, uint32_t id)
{
    const struct module *module = &writer->profile->modules[id];
    protobuf_put_number(writer->item, MAPPING_ID, id + 1);
    protobuf_put_number(writer->item, MAPPING_LIMIT, INT64_MAX);
    protobuf_put_number(writer->item, MAPPING_PATH, string_id(writer, module->path));
    protobuf_put_number(writer->item, MAPPING_BUILD_ID, string_id(writer, module->build_id));
    /* These keep pprof from looking for names of its own. */
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINING; flag++)
        protobuf_put_number(writer->item, flag, true);
    protobuf_move_bytes(writer->message, PROFILE_MAPPING, writer->item);
}

/* A line takes its file from its function, so there is one function for each file. */
static uint32_t function_id(struct writer *writer, uint32_t id, uint32_t file)
{
    uint32_t fresh = writer->functions.count + 1;
    uint32_t known = id_map_intern(&writer->functions, id_pair(id, file), fresh);
    if (known != fresh)
        return known;
    const struct function *function = &writer->profile->functions[id];
    g_autoptr(GString) item = g_string_new(NULL);
    protobuf_put_number(item, FUNCTION_ID, fresh);
    protobuf_put_number(item, FUNCTION_NAME, string_id(writer, writer->function_names[id]));
    protobuf_put_number(item, FUNCTION_SYMBOL, string_id(writer, function->symbol));
    protobuf_put_number(item, FUNCTION_PATH,
                        string_id(writer, profile_file_path(writer->profile, file)));
    protobuf_put_number(item, FUNCTION_LINE, function->line);
    protobuf_move_bytes(writer->message, PROFILE_FUNCTION, item);
    return fresh;
}

static uint32_t location_id(struct writer *writer, uint32_t id)
{
    const struct location *location = &writer->profile->locations[id];
    uint32_t fresh = writer->locations.count + 1;
    uint32_t known = id_map_intern(&writer->locations, id, fresh);
    if (known != fresh)
        return known;
    g_autoptr(GString) item = g_string_new(NULL);
    g_autoptr(GString) line = g_string_new(NULL);
    protobuf_put_number(item, LOCATION_ID, fresh);
    protobuf_put_number(item, LOCATION_MAPPING, location->module + 1);
    protobuf_put_number(item, LOCATION_ADDRESS, location->address);
    for (;; location = &writer->profile->locations[location->inlined_at]) {
        protobuf_put_number(line, LINE_FUNCTION,
                            function_id(writer, location->function, location->file));
        protobuf_put_number(line, LINE_NUMBER, location->line);
        protobuf_move_bytes(item, LOCATION_LINE, line);
        if (location->inlined_at == NO_ID || writer->view->whole)
            break;
    }
    protobuf_move_bytes(writer->message, PROFILE_LOCATION, item);
    return fresh;
}

static void put_label(struct writer *writer, const char *key, uint32_t number)
{
    protobuf_put_number(writer->part, LABEL_KEY, string_id(writer, key));
    protobuf_put_number(writer->part, LABEL_NUMBER, number);
    /* Without a unit, pprof drops a label that is 0. */
    protobuf_put_number(writer->part, LABEL_UNIT, string_id(writer, "count"));
    protobuf_move_bytes(writer->item, SAMPLE_LABEL, writer->part);
}

static void put_stack(struct writer *writer, size_t row)
{
    const struct profile *profile = writer->profile;
    const struct view *view = writer->view;
    const struct costs *costs = &profile->stack_costs;
    /* A location holds the inlined calls that lead to it, unless some of those are left out. */
    bool is_held = false;
    for (uint32_t id = view_row_frame(view, row); id != NO_ID; id = view->frames[id].parent) {
        if (!is_held)
            protobuf_put_varint(writer->part, location_id(writer, view->frames[id].location));
        is_held = view_frame_is_inlined(view, id) && !view->whole;
    }
    protobuf_move_bytes(writer->item, SAMPLE_LOCATIONS, writer->part);
    for (uint32_t index = 0; index < writer->metric_count; index++)
        protobuf_put_varint(writer->part, costs_value(costs, row, writer->metrics[index]));
    if (writer->is_derived)
        protobuf_put_varint(writer->part, view_row_cost(writer->view, row).amount);
    protobuf_move_bytes(writer->item, SAMPLE_VALUES, writer->part);
    put_label(writer, "thread", profile->threads[costs->threads[row]].number);
    if (profile_thread_rank(profile, costs->threads[row]) != NO_ID)
        put_label(writer, "rank", profile_thread_rank(profile, costs->threads[row]));
    protobuf_move_bytes(writer->message, PROFILE_SAMPLE, writer->item);
}

static void put_samples(struct writer *writer)
{
    const struct view *view = writer->view;
    const struct profile *profile = writer->profile;
    for (uint32_t metric = 0; metric < profile->metric_count; metric++) {
        if (metric_is_auxiliary(&profile->metrics[metric]))
            continue;
        writer->metrics[writer->metric_count++] = metric;
        put_sample_type(writer, profile->metrics[metric].name, profile->metrics[metric].is_time);
    }
    if (writer->is_derived)
        put_sample_type(writer, view->measure.name, view->measure.is_time);
    if (profile->is_tree_estimated)
        protobuf_put_number(writer->message, PROFILE_COMMENT,
                            string_id(writer, "Flat costs are exact; stacks are an estimate."));
    if (profile_has_bursts(profile))
        protobuf_put_number(writer->message, PROFILE_COMMENT, string_id(writer, BURSTS_NOTE));
    for (size_t row = 0; row < view->costs->count; row++) {
        bool has_cost = false;
        for (uint32_t index = 0; index < writer->metric_count; index++)
            has_cost |= costs_value(view->costs, row, writer->metrics[index]) > 0;
        if (has_cost && view_keeps_row(view, row))
            put_stack(writer, row);
    }
}

static bool write_gzipped(const GString *message, FILE *stream, GError **error)
{
    gzFile file = gzdopen(dup(fileno(stream)), "wb");
    bool is_written = file && gzfwrite(message->str, 1, message->len, file) == message->len;
    return (gzclose(file) == Z_OK && is_written) ||
           fail(error, "the export cannot be written: %s.", g_strerror(errno));
}

bool export_pprof(const struct view *view, FILE *stream, GError **error)
{
    if (view->measure.is_rate)
        return fail_as_rate(view, error);
    const struct profile *profile = view->profile;
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) item = g_string_new(NULL);
    g_autoptr(GString) part = g_string_new(NULL);
    struct writer writer = {.view = view,
                            .profile = profile,
                            .is_derived = profile_find_metric(profile, view->measure.name) == NO_ID,
                            .message = message,
                            .item = item,
                            .part = part,
                            .function_names = distinct_names(profile)};
    string_id(&writer, NULL);
    /* The first mapping is taken for the program. */
    for (int is_program = 1; is_program >= 0; is_program--) {
        for (uint32_t id = profile->module_count; id-- > 0;) {
            if ((profile->modules[id].kind == MODULE_PROGRAM) == is_program)
                put_mapping(&writer, id);
        }
    }
    put_samples(&writer);
    protobuf_put_number(message, PROFILE_TIME, profile->start);
    protobuf_put_number(message, PROFILE_DEFAULT_TYPE, string_id(&writer, view->measure.name));
    g_free(writer.function_names);
    id_map_deinit(&writer.strings);
    id_map_deinit(&writer.functions);
    id_map_deinit(&writer.locations);
    return write_gzipped(message, stream, error);
}
