#include "cli/report/key_cells.h"

#include <string.h>

#include "analysis/breakdown/period_rows.h"
#include "analysis/variables/variable_view.h"
#include "cli/output/cost_cells.h"
#include "cli/report/key_labels.h"
#include "cli/report/loop_cells.h"

#define BIT(key) (1U << (key))

enum field {
    FIELD_RANK,
    FIELD_PROCESS,
    FIELD_HOST,
    FIELD_COMMAND,
    FIELD_THREAD,
    FIELD_PART,
    FIELD_PHASE,
    FIELD_FROM,
    FIELD_TO,
    FIELD_REGION,
    FIELD_CLASS,
    FIELD_LOOP,
    FIELD_FUNCTION,
    FIELD_SYMBOL,
    FIELD_MODULE,
    FIELD_FILE,
    FIELD_LINE,
    FIELD_COUNT,
};

static const struct {
    const char *name;
    unsigned keys; /* It is a column if any of these is a key. */
} fields[FIELD_COUNT] = {
    [FIELD_RANK] = {"rank", BIT(KEY_RANK)},
    [FIELD_PROCESS] = {"process", BIT(KEY_PROCESS)},
    [FIELD_HOST] = {"host", BIT(KEY_PROCESS) | BIT(KEY_RANK)},
    [FIELD_COMMAND] = {"command", BIT(KEY_PROCESS)},
    [FIELD_THREAD] = {"thread", BIT(KEY_THREAD)},
    [FIELD_PART] = {"part", BIT(KEY_PART)},
    [FIELD_PHASE] = {"phase", BIT(KEY_PHASE)},
    [FIELD_FROM] = {"from", BIT(KEY_TIME)},
    [FIELD_TO] = {"to", BIT(KEY_TIME)},
    [FIELD_REGION] = {"region", BIT(KEY_REGION)},
    [FIELD_CLASS] = {"class", BIT(KEY_CLASS)},
    [FIELD_LOOP] = {"loop", BIT(KEY_LOOP)},
    [FIELD_FUNCTION] = {"function", BIT(KEY_FUNCTION) | BIT(KEY_LINE) | BIT(KEY_LOOP)},
    [FIELD_SYMBOL] = {"symbol", BIT(KEY_FUNCTION)},
    [FIELD_MODULE] = {"module",
                      BIT(KEY_FUNCTION) | BIT(KEY_LINE) | BIT(KEY_LOOP) | BIT(KEY_MODULE)},
    [FIELD_FILE] = {"file", BIT(KEY_FUNCTION) | BIT(KEY_LINE) | BIT(KEY_LOOP) | BIT(KEY_FILE)},
    [FIELD_LINE] = {"line", BIT(KEY_LINE) | BIT(KEY_LOOP)},
};

static bool has_field(const struct key_list *keys, enum field field, bool with_symbol)
{
    for (uint32_t index = 0; index < keys->count; index++) {
        if (fields[field].keys & BIT(keys->keys[index]))
            return with_symbol || field != FIELD_SYMBOL;
    }
    return false;
}

/* Where code has the usual names for a place, the variable's get longer ones. */
static void add_variable_columns(struct table *table, const struct key_list *keys)
{
    bool has_code = has_field(keys, FIELD_FILE, false) || has_field(keys, FIELD_MODULE, false);
    const char *const names[] = {"variable",
                                 "storage",
                                 "scope",
                                 has_code ? "variable_module" : "module",
                                 has_code ? "variable_file" : "file",
                                 has_code ? "variable_line" : "line"};
    table_add_data_columns(table, names, G_N_ELEMENTS(names));
}

static void add_variable_cells(struct table *table, const struct variable *variable)
{
    table_add_text(table, variable->name);
    table_add_text(table, storage_name(variable->storage));
    table_add_text(table, variable->scope);
    table_add_text(table, variable->module);
    table_add_text(table, variable->file);
    table_add_number(table, variable->line, 0);
}

void add_key_columns(struct table *table, const struct key_list *keys, bool with_symbol)
{
    if (key_list_has(keys, KEY_VARIABLE))
        add_variable_columns(table, keys);
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (has_field(keys, field, with_symbol))
            table_add_column(table, (struct column){.key = fields[field].name});
    }
}

static uint32_t row_file(const struct breakdown *breakdown, const struct breakdown_row *row)
{
    const struct view *view = breakdown->view;
    if (breakdown->values[KEY_FILE])
        return breakdown_value(breakdown, row, KEY_FILE);
    if (breakdown->values[KEY_LINE])
        return view_location(view, row->frame)->file;
    return view->profile->functions[view->frames[row->frame].function].file;
}

static void add_field(struct table *table, const struct breakdown *breakdown,
                      const struct breakdown_row *row, enum field field)
{
    const struct view *view = breakdown->view;
    const struct profile *profile = view->profile;
    const struct thread *thread = &profile->threads[row->thread];
    const struct process *process = &profile->processes[thread->process];
    const struct function *function = &profile->functions[view->frames[row->frame].function];
    const char *texts[FIELD_COUNT] = {
        [FIELD_HOST] = process->host,
        [FIELD_COMMAND] = process->command,
        [FIELD_PHASE] = thread->phase,
        [FIELD_CLASS] = function->scope,
        [FIELD_FUNCTION] = function->name,
        [FIELD_SYMBOL] = function->symbol,
        [FIELD_MODULE] = profile_module_name(profile, function->module),
    };
    if (field == FIELD_RANK)
        table_add_number(table, process->rank, NO_ID);
    else if (field == FIELD_PROCESS)
        table_add_number(table, process->pid, 0);
    else if (field == FIELD_THREAD)
        table_add_number(table, thread->number, NO_ID);
    else if (field == FIELD_PART)
        table_add_number(table, thread->part, 0);
    else if (field == FIELD_FROM)
        table_add_seconds(table, (double)thread_window(profile, row->thread).from / 1e9);
    else if (field == FIELD_TO)
        table_add_seconds(table, (double)thread_window(profile, row->thread).to / 1e9);
    else if (field == FIELD_LINE)
        table_add_number(table, view_location(view, row->frame)->line, 0);
    else if (field == FIELD_REGION)
        table_add_text(table, region_name(profile, breakdown_value(breakdown, row, KEY_REGION)));
    else if (field == FIELD_FILE)
        table_add_text(table, profile_file_path(profile, row_file(breakdown, row)));
    else
        table_add_text(table, texts[field]);
}

/* Whether the loop is the only key that says what the field is. */
static bool comes_from_loop(const struct key_list *keys, enum field field)
{
    for (uint32_t index = 0; index < keys->count; index++) {
        if (keys->keys[index] != KEY_LOOP && fields[field].keys & BIT(keys->keys[index]))
            return false;
    }
    return true;
}

static void add_loop_field(struct table *table, const struct profile *profile,
                           const struct loop *loop, enum field field)
{
    g_autofree char *name = loop ? describe_loop(profile, loop) : NULL;
    if (!loop || field == FIELD_LOOP)
        table_add_text(table, name);
    else if (field == FIELD_LINE)
        table_add_number(table, loop->source.line, 0);
    else if (field == FIELD_MODULE)
        table_add_text(table, profile_module_name(profile, loop->module));
    else
        table_add_text(table, field == FIELD_FILE ? loop->source.file : loop->source.function);
}

void add_key_cells(struct table *table, const struct breakdown *breakdown,
                   const struct breakdown_row *row, bool with_symbol)
{
    if (breakdown->values[KEY_VARIABLE])
        add_variable_cells(table, frame_variable(breakdown->view, row->frame));
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!has_field(&breakdown->keys, field, with_symbol))
            continue;
        if (comes_from_loop(&breakdown->keys, field))
            add_loop_field(table, breakdown->view->profile, row_loop(breakdown, row), field);
        else
            add_field(table, breakdown, row, field);
    }
}
