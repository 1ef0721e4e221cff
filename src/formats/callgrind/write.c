#include "formats/callgrind/write.h"

#include <inttypes.h>
#include <string.h>

#include "formats/callgrind/dialect.h"
#include "formats/callgrind/printer.h"

struct writer {
    const struct profile *profile;
    struct callgrind_options options;
    struct printer printer;
    uint32_t metrics[METRIC_LIMIT];
    uint32_t metric_count;
    uint64_t totals[METRIC_LIMIT];
    bool has_call_counts;
    /* What the reader takes to be current. */
    bool has_context;
    uint32_t context, module, function_file, file;
};

static void add_costs(const struct writer *writer, uint64_t *sums, const struct costs *costs,
                      size_t row)
{
    for (uint32_t event = 0; event < writer->metric_count; event++)
        sums[event] += costs_value(costs, row, writer->metrics[event]);
}

static void sum_totals(struct writer *writer, const struct view *view, const bool *threads)
{
    const struct costs *costs = view->costs;
    for (size_t row = 0; row < costs->count; row++) {
        if (threads[costs->threads[row]] &&
            (!view->in_focus || view->in_focus[view_row_frame(view, row)]))
            add_costs(writer, writer->totals, costs, row);
    }
}

static bool has_call_counts(const struct profile *profile)
{
    for (size_t row = 0; row < profile->call_costs.count; row++) {
        if (profile->call_costs.tallies[row] > 0)
            return true;
    }
    /* One part of an exact run may hold only calls that began in an earlier one. */
    return profile_is_exact(profile);
}

static void write_events(struct writer *writer)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (uint32_t event = 0; event < writer->metric_count; event++) {
        const struct metric *metric = &writer->profile->metrics[writer->metrics[event]];
        g_autofree char *name =
            g_strconcat(metric->name, metric->is_time ? CALLGRIND_TIME_SUFFIX : "", NULL);
        g_string_append_printf(list, " %s", g_strdelimit(name, " \t", '_'));
        if (metric->is_time && !writer->options.is_cachegrind) {
            const char *description = metric_description(metric->name);
            g_autofree char *definition =
                g_strdup_printf("%s : %s (ns)", name, description ? description : metric->name);
            print_text_line(&writer->printer, "event: ", definition);
        }
    }
    print_text_line(&writer->printer, "events:", list->str);
}

static void write_descriptions(struct writer *writer, const struct callgrind_part *part)
{
    for (const char *const *text = part->descriptions; text && *text; text++)
        print_text_line(&writer->printer, "desc: ", *text);
    if (part->has_rank)
        fprintf(writer->printer.output, "desc: " CALLGRIND_RANK_DESCRIPTION " %u\n", part->rank);
}

static void write_header(struct writer *writer, const struct callgrind_part *part)
{
    FILE *output = writer->printer.output;
    const struct callgrind_options *options = &writer->options;
    if (!part->continues_file) {
        fputs("# callgrind format\nversion: 1\n", output);
        print_text_line(&writer->printer,
                        "creator: ", options->creator ? options->creator : "sonde");
    }
    if (part->pid)
        fprintf(output, "pid: %u\n", part->pid);
    if (part->command)
        print_text_line(&writer->printer, "cmd:  ", part->command);
    if (part->part)
        fprintf(output, "part: %u\n", part->part);
    if (part->thread)
        fprintf(output, "thread: %u\n", part->thread);
    fputs("\n", output);
    write_descriptions(writer, part);
    if (!writer->has_call_counts &&
        (profile_is_sampled(writer->profile) || writer->profile->edge_count))
        fputs("desc: " CALLGRIND_UNCOUNTED_CALLS "\n", output);
    fprintf(output, "\npositions:%s%s\n", options->with_addresses ? " instr" : "",
            options->with_addresses && options->without_lines ? "" : " line");
    write_events(writer);
    fputs("summary:", output);
    print_costs(&writer->printer, writer->totals, writer->metric_count);
}

static void write_cachegrind_header(struct writer *writer, const struct callgrind_part *part)
{
    write_descriptions(writer, part);
    print_text_line(&writer->printer, "cmd: ", part->command ? part->command : "???");
    write_events(writer);
}

static void enter_context(struct writer *writer, uint32_t context)
{
    struct printer *printer = &writer->printer;
    const struct function *function = &writer->profile->functions[context_function(context)];
    putc_unlocked('\n', printer->output);
    if (!writer->has_context || function->module != writer->module)
        print_object(printer, "ob=", function->module);
    /* After "fi=", readers differ on whether "fn=" goes back to the last "fl=". */
    if (!writer->has_context || function->file != writer->file ||
        function->file != writer->function_file)
        print_file(printer, "fl=", function->file);
    print_context(printer, "fn=", context);
    writer->module = function->module;
    writer->file = writer->function_file = function->file;
    printer->has_base = false;
}

static void move_to(struct writer *writer, const struct spot *spot)
{
    struct printer *printer = &writer->printer;
    bool is_new_context = !writer->has_context || spot->context != writer->context;
    if (writer->options.is_cachegrind) {
        if (!writer->has_context || spot->file != writer->file)
            print_file(printer, "fl=", spot->file);
        if (is_new_context || spot->file != writer->file)
            print_context(printer, "fn=", spot->context);
    } else {
        if (is_new_context)
            enter_context(writer, spot->context);
        if (spot->file != writer->file)
            print_file(printer, spot->file == writer->function_file ? "fe=" : "fi=", spot->file);
    }
    writer->has_context = true;
    writer->context = spot->context;
    writer->file = spot->file;
}

static void write_call_target(struct writer *writer, const struct entry *call)
{
    struct printer *printer = &writer->printer;
    const struct function *callee =
        &writer->profile->functions[context_function(call->target.context)];
    if (callee->module != writer->module)
        print_object(printer, "cob=", callee->module);
    if (callee->file != writer->file)
        print_file(printer, "cfi=", callee->file);
    print_context(printer, "cfn=", call->target.context);
    /* callgrind_annotate takes the cost after "calls=0" for the caller's own. */
    fputs_unlocked("calls", printer->output);
    print_number(printer, '=', writer->has_call_counts ? call->count : 1);
    putc_unlocked(' ', printer->output);
}

static void write_jump_target(struct writer *writer, const struct entry *jump)
{
    struct printer *printer = &writer->printer;
    if (jump->target.file != writer->file)
        print_file(printer, "jfi=", jump->target.file);
    if (jump->target.context != writer->context)
        print_context(printer, "jfn=", jump->target.context);
    if (jump->kind == ENTRY_JUMP)
        fprintf(printer->output, "jump=%" PRIu64 " ", jump->count);
    else
        fprintf(printer->output, "jcnd=%" PRIu64 "/%" PRIu64 " ", jump->count, jump->executed);
}

static void write_entry(struct writer *writer, const struct entry *entry, const uint64_t *costs)
{
    struct printer *printer = &writer->printer;
    uint32_t count = writer->metric_count;
    while (count > 0 && costs[count - 1] == 0)
        count--;
    if (count == 0 && entry->count == 0)
        return;
    /* callgrind_annotate complains of a source file in which no line has all the columns. */
    if (writer->options.is_cachegrind || !writer->has_context ||
        entry->at.context != writer->context || entry->at.file != writer->file)
        count = writer->metric_count;
    move_to(writer, &entry->at);
    if (entry->kind == ENTRY_COST) {
        print_position(printer, &entry->at);
        print_costs(printer, costs, count);
        printer->base = entry->at;
        printer->has_base = true;
        return;
    }
    (entry->kind == ENTRY_CALL ? write_call_target : write_jump_target)(writer, entry);
    print_position(printer, &entry->target);
    putc_unlocked('\n', printer->output);
    /* Readers differ on whether this line moves the base, so it must not matter. */
    printer->has_base &=
        printer->base.address == entry->at.address && printer->base.line == entry->at.line;
    print_position(printer, &entry->at);
    print_costs(printer, costs, entry->kind == ENTRY_CALL ? MAX(count, 1) : 0);
}

static void write_context(struct writer *writer, const GArray *entries)
{
    const struct entry *next = (const void *)entries->data, *end = next + entries->len;
    while (next < end) {
        struct entry sum = *next;
        sum.count = sum.executed = 0;
        uint64_t costs[METRIC_LIMIT];
        memset(costs, 0, writer->metric_count * sizeof *costs);
        for (; next < end && entry_compare(&sum, next) == 0; next++) {
            sum.count += next->count;
            sum.executed += next->executed;
            if (next->costs)
                add_costs(writer, costs, next->costs, next->row);
        }
        write_entry(writer, &sum, costs);
    }
}

void callgrind_write(FILE *output, const struct view *view, const struct callgrind_options *options,
                     const struct callgrind_part *part)
{
    const struct profile *profile = view->profile;
    struct writer writer = {.profile = profile,
                            .options = *options,
                            .metric_count =
                                options->metrics ? options->metric_count : profile->metric_count,
                            .has_call_counts = has_call_counts(profile)};
    if (options->is_cachegrind) {
        writer.options.with_addresses = writer.options.with_jumps = false;
        writer.options.without_calls = writer.options.plain_names = true;
        writer.options.plain_positions = true;
    }
    for (uint32_t event = 0; event < writer.metric_count; event++)
        writer.metrics[event] = options->metrics ? options->metrics[event] : event;
    const bool *threads = part->threads ? part->threads : view->threads;
    sum_totals(&writer, view, threads);

    printer_init(&writer.printer, output, profile, &writer.options);
    (options->is_cachegrind ? write_cachegrind_header : write_header)(&writer, part);
    struct entries entries;
    entries_init(&entries, view, &writer.options, threads);
    for (uint32_t index = 0; index < entries.context_count; index++)
        write_context(&writer, entries_of(&entries, entries.contexts[index].context));
    entries_deinit(&entries);
    fputs(options->is_cachegrind ? "summary:" : "\ntotals:", output);
    print_costs(&writer.printer, writer.totals, writer.metric_count);
    printer_deinit(&writer.printer);
}
