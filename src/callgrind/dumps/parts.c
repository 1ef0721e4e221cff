#include "callgrind/dumps/parts.h"

#include <errno.h>
#include <inttypes.h>

#include "callgrind/dumps/contexts.h"
#include "formats/callgrind/write.h"
#include "profile/loading/load_counts.h"
#include "profile/naming/store.h"
#include "profile/naming/symbolize.h"
#include "recording/count_records.h"
#include "support/heap.h"

enum {
    WRITE_SIZE = 256 << 10
};

static void append_record(GByteArray *records, struct record record)
{
    uint32_t head[] = {(uint32_t)record.type, (uint32_t)bytes_left(&record.fields)};
    g_byte_array_append(records, (const uint8_t *)head, sizeof head);
    g_byte_array_append(records, record.fields.next, head[1]);
}

static bool next_record(struct byte_reader *records, struct record *record)
{
    record->type = bytes_fixed(records, sizeof(uint32_t));
    size_t size = bytes_fixed(records, sizeof(uint32_t));
    record->fields = bytes_reader(bytes_take(records, size), size);
    return !records->failed;
}

void keep_record(struct subject *subject, struct record record)
{
    if (record_has_amounts(record.type))
        pending_counts_add(subject->counts, record);
    else if (record.type == RECORD_PROGRESS)
        pending_counts_end_checkpoint(subject->counts);
    else
        append_record(subject->definitions, record);
}

static void load_records(struct image *image, struct byte_reader records)
{
    for (struct record record; next_record(&records, &record);)
        (record.type < RECORD_FAMILY_COUNTS ? &core_loader : &count_loader)
            ->read(image, (unsigned)record.type, &record.fields);
}

static bool tells_instructions_apart(const struct valgrind_options *options)
{
    return options->dumps_addresses || options->collects_jumps;
}

/* A profile of its own for each part keeps the work in step with the part's size. */
static struct contexts *load_part(struct profile *profile, struct subject *subject, uint64_t thread)
{
    profile->engine = ENGINE_EXACT;
    const struct valgrind_options *options = subject->writer->options;
    if (!tells_instructions_apart(options))
        profile->folding = FOLD_ALL_CODE;
    borrow_symbols(profile, subject->writer->library);
    struct byte_reader definitions =
        bytes_reader(subject->definitions->data, subject->definitions->len);
    struct record first;
    next_record(&definitions, &first);
    struct image image;
    image_init(&image, profile, &first.fields);
    load_records(&image, definitions);
    struct contexts *contexts = contexts_create(&image, subject->writer->finder, options);
    pending_counts_take(subject->counts, thread, contexts_take, contexts);
    count_loader.finish(&image);
    image_deinit(&image);

    profile_symbolize(profile);
    for (uint32_t note = 0; note < profile->note_count; note++)
        subject_warn_once(subject, profile->notes[note].text);
    return contexts;
}

struct part {
    struct subject *subject;
    struct part_end end;
    const struct view *view;
    struct callgrind_options format;
    bool continues_file;
};

static GPtrArray *describe(const struct part *part)
{
    const struct subject *subject = part->subject;
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    for (char **cache = subject->writer->cache_descriptions; cache && *cache; cache++)
        g_ptr_array_add(lines, g_strdup(*cache));
    if (part->end.blocks > 0) {
        g_ptr_array_add(lines, g_strdup_printf("Timerange: Basic block %" PRIu64 " - %" PRIu64,
                                               subject->blocks_written, part->end.blocks));
    }
    if (!part->format.is_cachegrind)
        g_ptr_array_add(lines, g_strconcat("Trigger: ", part->end.trigger, NULL));
    g_ptr_array_add(lines, NULL);
    return lines;
}

static char *file_path(const struct part *part, uint64_t thread)
{
    GString *path = g_string_new(subject_output_path(part->subject));
    if (part->subject->writer->options->combines_dumps)
        return g_string_free(path, false);
    if (!part->end.is_last)
        g_string_append_printf(path, ".%u", part->subject->parts_written + 1);
    if (thread != ALL_THREADS)
        g_string_append_printf(path, "-%02" PRIu64, thread);
    return g_string_free(path, false);
}

static void write_file(struct part *part, uint64_t thread)
{
    struct subject *subject = part->subject;
    const struct profile *profile = part->view->profile;
    g_autofree char *path = file_path(part, thread);
    g_autoptr(GPtrArray) descriptions = describe(part);
    g_autofree bool *threads = g_new(bool, profile->thread_count);
    for (uint32_t id = 0; id < profile->thread_count; id++)
        threads[id] = thread == ALL_THREADS || profile->threads[id].number + 1 == thread;
    uint32_t rank = profile->processes[0].rank;

    log_detail(&subject->log, "Dump to %s (%s)", path, part->end.trigger);
    FILE *file = fopen(path, part->continues_file ? "a" : "w");
    g_autofree char *buffer = g_malloc(WRITE_SIZE);
    if (file) {
        setvbuf(file, buffer, _IOFBF, WRITE_SIZE);
        callgrind_write(file, part->view, &part->format,
                        &(struct callgrind_part){
                            .continues_file = part->continues_file,
                            .threads = threads,
                            .command = subject->command,
                            .pid = subject->pid,
                            .part = subject->parts_written + 1,
                            .thread = (uint32_t)thread,
                            .has_rank = rank != NO_ID && !part->format.is_cachegrind,
                            .rank = rank,
                            .descriptions = (const char *const *)descriptions->pdata,
                        });
    }
    if (!file || (ferror(file) | fclose(file)) != 0)
        log_warning(&subject->log,
                    "Error: cannot write to %s: %s.\nThat profile is missing or cut short. Make "
                    "room, or choose another place with --%s-out-file.",
                    path, g_strerror(errno), tool_name(subject->writer->options->tool));
    part->continues_file = subject->writer->options->combines_dumps;
}

/* A part in which nothing ran still gets a file, so that the numbers have no gaps. */
static void write_thread_files(struct part *part)
{
    const struct profile *profile = part->view->profile;
    uint32_t count = 1;
    for (uint32_t id = 0; id < profile->thread_count; id++)
        count = MAX(count, profile->threads[id].number + 1);
    g_autofree bool *has_run = g_new0(bool, count);
    for (size_t row = 0; row < profile->self_costs.count; row++)
        has_run[profile->threads[profile->self_costs.threads[row]].number] = true;
    for (uint32_t number = 0; number < count; number++) {
        if (has_run[number])
            write_file(part, number + 1);
    }
    if (profile->self_costs.count == 0)
        write_file(part, MAX(part->end.thread, 1));
}

void write_part(struct subject *subject, struct part_end end)
{
    const struct valgrind_options *options = subject->writer->options;
    if (!subject->output.path) {
        pending_counts_take(subject->counts, end.thread, NULL, NULL);
        return;
    }
    /* After the last part nothing reuses memory, and the program still holds its own. */
    if (end.is_last && tells_instructions_apart(options))
        heap_return_large_arrays();
    OWNED(profile) *profile = profile_create();
    OWNED(contexts) *contexts = load_part(profile, subject, end.thread);
    const struct function_speller speller = contexts_apply(contexts);
    uint32_t metrics[METRIC_LIMIT];
    for (uint32_t event = 0; event < subject->events.count; event++) {
        metrics[event] = profile_intern_metric(profile, subject->events.names[event], "events");
        for (size_t row = 0; row < profile->self_costs.count; row++)
            subject->events.totals[event] += costs_value(&profile->self_costs, row, metrics[event]);
    }
    const struct view view = {.profile = profile, .costs = &profile->self_costs};

    struct part part = {
        .subject = subject,
        .end = end,
        .view = &view,
        .format = {.is_cachegrind = options->tool == TOOL_CACHEGRIND,
                   .with_addresses = options->dumps_addresses,
                   .without_lines = options->dumps_addresses && !options->dumps_lines,
                   .with_jumps = options->collects_jumps,
                   .plain_names = !options->compresses_names,
                   .plain_positions = !options->compresses_positions,
                   .creator = "sonde-" SONDE_VERSION,
                   .metrics = metrics,
                   .metric_count = subject->events.count,
                   .speller = &speller},
        .continues_file = options->combines_dumps && subject->parts_written > 0};
    if (options->separates_threads)
        write_thread_files(&part);
    else
        write_file(&part, ALL_THREADS);
    subject->parts_written++;
    subject->blocks_written = end.blocks;
}
