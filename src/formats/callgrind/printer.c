#include "formats/callgrind/printer.h"

#include <inttypes.h>

#include "formats/callgrind/dialect.h"
#include "profile/namesakes.h"
#include "support/plain_text.h"
#include "symbols/identity.h"

enum {
    /* Callgrind's own limit; KCachegrind keeps differences in 32 bits. */
    DIFFERENCE_LIMIT = 100
};

/* To a reader, a function is its name, file and object. */
static uint32_t *number_lookalikes(const struct profile *profile,
                                   const struct function_speller *speller)
{
    g_autofree uint64_t *keys = g_new(uint64_t, profile->function_count + 1);
    for (uint32_t id = 0; id < profile->function_count; id++) {
        const struct function *function = &profile->functions[id];
        uint64_t place = identity_with_number(0, id_pair(function->module, function->file));
        keys[id] = speller ? identity_with_number(place, speller->key(speller->context, id))
                           : identity_with_text(place, function->name);
    }
    return number_namesakes(profile, keys);
}

void printer_init(struct printer *printer, FILE *output, const struct profile *profile,
                  const struct callgrind_options *options)
{
    *printer = (struct printer){.output = output,
                                .profile = profile,
                                .options = options,
                                .namesake_numbers = number_lookalikes(profile, options->speller),
                                .name = g_string_new(NULL),
                                .has_object_id = g_new0(bool, profile->module_count),
                                .has_file_id = g_new0(bool, profile->file_count + 1),
                                .has_context_id = g_new0(bool, 2 * profile->function_count + 1)};
}

void printer_deinit(struct printer *printer)
{
    g_free(printer->namesake_numbers);
    g_string_free(printer->name, true);
    g_free(printer->has_object_id);
    g_free(printer->has_file_id);
    g_free(printer->has_context_id);
}

/* Most of a file is numbers, and fprintf would take most of the time. */
void print_number(struct printer *printer, char prefix, uint64_t number)
{
    char digits[24];
    char *first = digits + sizeof digits;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    if (prefix)
        *--first = prefix;
    while (first < digits + sizeof digits)
        putc_unlocked(*first++, printer->output);
}

/* The format has no escapes, and a line end inside a name would start a line of its own. */
static void append_plain(GString *line, const char *text)
{
    g_autofree char *plain = plain_bytes(text);
    g_string_append(line, plain);
}

void print_text_line(struct printer *printer, const char *key, const char *text)
{
    g_autofree char *plain = plain_bytes(text);
    fprintf(printer->output, "%s%s\n", key, plain);
}

static void print_id(struct printer *printer, uint32_t index)
{
    print_number(printer, '(', index + 1);
    putc_unlocked(')', printer->output);
}

/* Starts a line. Returns true, with `name` empty, if print_name must finish it. */
static bool needs_name(struct printer *printer, const char *key, const bool *has_id, uint32_t index)
{
    fputs_unlocked(key, printer->output);
    g_string_truncate(printer->name, 0);
    if (!has_id[index])
        return true;
    print_id(printer, index);
    putc_unlocked('\n', printer->output);
    return false;
}

static void print_name(struct printer *printer, bool *has_id, uint32_t index)
{
    const char *name = printer->name->len > 0 ? printer->name->str : CALLGRIND_UNKNOWN_NAME;
    bool looks_compressed = name[0] == '(' && g_ascii_isdigit(name[1]);
    has_id[index] = !printer->options->plain_names || looks_compressed;
    if (has_id[index]) {
        print_id(printer, index);
        putc_unlocked(' ', printer->output);
    }
    fputs_unlocked(name, printer->output);
    putc_unlocked('\n', printer->output);
}

static void print_path(struct printer *printer, const char *key, bool *has_id, uint32_t index,
                       const char *path)
{
    if (!needs_name(printer, key, has_id, index))
        return;
    append_plain(printer->name, path ? path : "");
    print_name(printer, has_id, index);
}

void print_object(struct printer *printer, const char *key, uint32_t module)
{
    print_path(printer, key, printer->has_object_id, module,
               printer->profile->modules[module].path);
}

void print_file(struct printer *printer, const char *key, uint32_t file)
{
    print_path(printer, key, printer->has_file_id, file == NO_ID ? 0 : file + 1,
               profile_file_path(printer->profile, file));
}

void print_context(struct printer *printer, const char *key, uint32_t context)
{
    if (!needs_name(printer, key, printer->has_context_id, context))
        return;
    uint32_t function = context_function(context);
    const struct function_speller *speller = printer->options->speller;
    if (speller)
        speller->spell(speller->context, function, printer->name);
    else
        append_plain(printer->name, printer->profile->functions[function].name);
    if (printer->namesake_numbers[function] > 1)
        g_string_append_printf(printer->name, NAMESAKE_MARK "%u",
                               printer->namesake_numbers[function]);
    if (context_is_recursive(context))
        g_string_append(printer->name, "'2");
    print_name(printer, printer->has_context_id, context);
}

static bool print_difference(struct printer *printer, uint64_t value, uint64_t base)
{
    uint64_t distance = value > base ? value - base : base - value;
    if (value == 0 || base == 0 || distance >= DIFFERENCE_LIMIT)
        return false;
    if (distance == 0)
        putc_unlocked('*', printer->output);
    else
        print_number(printer, value > base ? '+' : '-', distance);
    return true;
}

void print_position(struct printer *printer, const struct spot *spot)
{
    const struct callgrind_options *options = printer->options;
    bool is_absolute = !printer->has_base || options->plain_positions;
    if (options->with_addresses) {
        if (is_absolute || !print_difference(printer, spot->address, printer->base.address))
            fprintf(printer->output, "%#" PRIx64, spot->address);
        if (options->without_lines)
            return;
        putc_unlocked(' ', printer->output);
    }
    if (is_absolute || !print_difference(printer, spot->line, printer->base.line))
        print_number(printer, '\0', spot->line);
}

void print_costs(struct printer *printer, const uint64_t *costs, uint32_t count)
{
    for (uint32_t index = 0; index < count; index++)
        print_number(printer, ' ', costs[index]);
    putc_unlocked('\n', printer->output);
}
