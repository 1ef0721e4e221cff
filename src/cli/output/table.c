#include "cli/output/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "cli/output/table_text.h"
#include "support/array.h"
#include "support/units.h"

enum {
    JSON_FLAGS = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15)
};

struct table *table_create(const struct output *output)
{
    struct table *table = g_new0(struct table, 1);
    table->output = output;
    return table;
}

static void clear_cells(struct table *table)
{
    for (size_t index = 0; index < table->cell_count; index++) {
        json_decref(table->cells[index].value);
        json_decref(table->cells[index].error);
        g_free(table->cells[index].text);
        g_free(table->cells[index].prefix);
        g_free(table->cells[index].suffix);
    }
    g_clear_pointer(&table->cells, g_free);
    table->cell_count = 0;
}

void table_destroy(struct table *table)
{
    clear_cells(table);
    g_free(table->columns);
    g_free(table);
}

void table_add_column(struct table *table, struct column column)
{
    array_append(table->columns, table->column_count, column);
}

void table_add_columns(struct table *table, const struct column *columns, size_t count)
{
    for (size_t index = 0; index < count; index++)
        table_add_column(table, columns[index]);
}

void table_add_data_columns(struct table *table, const char *const *keys, size_t count)
{
    for (size_t index = 0; index < count; index++)
        table_add_column(table, (struct column){.key = keys[index]});
}

const struct cell *table_row(struct table *table, size_t row)
{
    if (!table->maker.add_row)
        return &table->cells[row * table->column_count];
    clear_cells(table);
    table->maker.add_row(table, row, table->maker.context);
    return table->cells;
}

struct cell *table_add_cell(struct table *table, json_t *value, const char *text)
{
    bool is_shown = text && table->output->format == FORMAT_TEXT;
    struct cell cell = {.value = value, .text = is_shown ? printable(text) : NULL};
    size_t index = array_append(table->cells, table->cell_count, cell);
    return &table->cells[index];
}

struct cell *table_add_text(struct table *table, const char *text)
{
    return table_add_cell(table, json_text(text), text);
}

struct cell *table_add_count(struct table *table, uint64_t count)
{
    return table_add_cell(table, json_count(count), format_count(count).text);
}

struct cell *table_add_number(struct table *table, uint64_t number, uint64_t unknown)
{
    struct number_text digits;
    g_snprintf(digits.text, sizeof digits.text, "%" PRIu64, number);
    return number == unknown ? table_add_unknown(table)
                             : table_add_cell(table, json_count(number), digits.text);
}

struct cell *table_add_bytes(struct table *table, uint64_t bytes)
{
    return table_add_cell(table, json_count(bytes), format_bytes(bytes).text);
}

struct cell *table_add_flag(struct table *table, bool flag)
{
    return table_add_cell(table, json_boolean(flag), flag ? "yes" : "no");
}

struct cell *table_add_seconds(struct table *table, double seconds)
{
    return isnan(seconds)
               ? table_add_unknown(table)
               : table_add_cell(table, json_number(seconds), format_seconds(seconds).text);
}

struct cell *table_add_share(struct table *table, double share)
{
    return isnan(share) ? table_add_unknown(table)
                        : table_add_cell(table, json_number(share), format_share(share).text);
}

struct cell *table_add_real(struct table *table, double value, int decimals)
{
    g_autofree char *text = g_strdup_printf("%.*f", decimals, value);
    return isnan(value) ? table_add_unknown(table)
                        : table_add_cell(table, json_number(value), text);
}

struct cell *table_add_bar(struct table *table, double share)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    g_autoptr(GString) bar = g_string_new(NULL);
    for (long left = share > 0 ? lround(MIN(share, 1) * BAR_WIDTH * 8) : 0; left > 0; left -= 8)
        g_string_append(bar, eighths[MIN(left, 8)]);
    return table_add_cell(table, NULL, bar->str);
}

/* Jansson leaves DEL and the C1 controls as they are, and a terminal would obey them. */
static void print_json_value(FILE *stream, const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_FLAGS);
    for (const char *next = text; next && *next; next++) {
        bool is_c1 = next[0] == '\xc2' && (guchar)next[1] < 0xa0;
        next += is_c1;
        if (is_c1 || *next == '\x7f')
            fprintf(stream, "\\u%04X", (guchar)*next);
        else
            putc_unlocked(*next, stream);
    }
}

static void print_csv_text(FILE *stream, const char *raw)
{
    g_autofree char *text = printable_except(raw, "\t");
    /* A spreadsheet would run what starts like a formula. */
    bool looks_like_formula = *text && strchr("=+-@\t", *text);
    bool needs_quotes = strpbrk(text, ",\"") || *text == ' ';
    fprintf(stream, "%s%s", needs_quotes ? "\"" : "", looks_like_formula ? "'" : "");
    for (const char *next = text; *next; next++) {
        if (*next == '"')
            fputc('"', stream);
        fputc(*next, stream);
    }
    fputs(needs_quotes ? "\"" : "", stream);
}

static void print_csv_value(FILE *stream, const json_t *value)
{
    if (json_is_string(value)) {
        print_csv_text(stream, json_string_value(value));
    } else if (json_is_array(value) || json_is_object(value)) {
        g_autofree char *nested = json_dumps(value, JSON_FLAGS);
        print_csv_text(stream, nested);
    } else if (value && !json_is_null(value)) {
        print_json_value(stream, value);
    }
}

static bool has_key(const struct table *table, const char *key)
{
    for (uint32_t column = 0; column < table->column_count; column++) {
        if (g_strcmp0(table->columns[column].key, key) == 0)
            return true;
    }
    return false;
}

/* A column of CSV and JSON. */
struct field {
    const char *key;
    uint32_t column;
    bool is_error;
};

static GArray *list_fields(struct table *table)
{
    GArray *fields = g_array_new(false, false, sizeof(struct field));
    for (uint32_t column = 0; column < table->column_count; column++) {
        struct field field = {table->columns[column].key, column, false};
        if (field.key)
            g_array_append_val(fields, field);
    }
    /* A maker's cells must be made before it is known whether they have errors. */
    if (table_row_count(table) > 0)
        table_row(table, 0);
    for (uint32_t index = 0, count = fields->len; table->has_errors && index < count; index++) {
        struct field field = g_array_index(fields, struct field, index);
        g_autofree char *key = g_strconcat(field.key, "_error", NULL);
        for (size_t row = 0; !field.is_error && row < table_row_count(table); row++)
            field.is_error = table_row(table, row)[field.column].error != NULL;
        field.key = g_intern_string(key);
        if (field.is_error && !has_key(table, key))
            g_array_append_val(fields, field);
    }
    return fields;
}

static json_t *value_of(const struct field *field, const struct cell *cells)
{
    return field->is_error ? cells[field->column].error : cells[field->column].value;
}

static void print_csv(struct table *table)
{
    FILE *stream = table->output->terminal.stream;
    g_autoptr(GArray) fields = list_fields(table);
    for (size_t line = 0; line <= table_row_count(table); line++) {
        const struct cell *cells = line > 0 ? table_row(table, line - 1) : NULL;
        for (unsigned index = 0; index < fields->len; index++) {
            const struct field *field = &g_array_index(fields, struct field, index);
            fputs(index > 0 ? "," : "", stream);
            if (!cells)
                print_csv_text(stream, field->key);
            else
                print_csv_value(stream, value_of(field, cells));
        }
        fputc('\n', stream);
    }
}

/* One row a line, so that the output suits grep and diff too. */
static void print_json(struct table *table, json_t *head)
{
    FILE *stream = table->output->terminal.stream;
    fputs("{\n", stream);
    for (void *entry = json_object_iter(head); entry; entry = json_object_iter_next(head, entry)) {
        fprintf(stream, "  \"%s\": ", json_object_iter_key(entry));
        print_json_value(stream, json_object_iter_value(entry));
        fputs(",\n", stream);
    }
    fputs("  \"rows\": [", stream);
    g_autoptr(GArray) fields = list_fields(table);
    json_t *object = json_object();
    for (size_t row = 0; row < table_row_count(table); row++) {
        const struct cell *cells = table_row(table, row);
        for (unsigned index = 0; index < fields->len; index++) {
            const struct field *field = &g_array_index(fields, struct field, index);
            json_object_set_nocheck(object, field->key, value_of(field, cells) ?: json_null());
        }
        fputs(row == 0 ? "\n    " : ",\n    ", stream);
        print_json_value(stream, object);
    }
    json_decref(object);
    fputs(table_row_count(table) > 0 ? "\n  ]\n}\n" : "]\n}\n", stream);
}

void table_print(struct table *table, json_t *head)
{
    if (table->output->format == FORMAT_JSON)
        print_json(table, head);
    else if (table->output->format == FORMAT_CSV)
        print_csv(table);
    else
        table_print_text(table);
    json_decref(head);
}
