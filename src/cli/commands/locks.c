#include "analysis/locks/locks.h"

#include "cli/reading/captions.h"
#include "support/error.h"

static void print_rows(const struct reading *reading, const struct lock_analysis *locks)
{
    static const struct column columns[] = {
        {"wait", "Wait", COLUMN_NUMBER, 0},       {NULL, "", COLUMN_LABEL, 3},
        {"waits", "Waits", COLUMN_NUMBER, 1},     {"open_waits", NULL, COLUMN_NUMBER, 0},
        {"lock", "Lock", COLUMN_FUNCTION, 0},     {"kind", "Kind", COLUMN_LABEL, 2},
        {"holder", "Holder", COLUMN_FUNCTION, 0}, {"holder_file", NULL, COLUMN_PATH, 0},
        {"holder_line", NULL, COLUMN_NUMBER, 0},  {NULL, "Took it at", COLUMN_PATH, 0},
        {"waiter", "Waiter", COLUMN_FUNCTION, 0}, {"waiter_file", NULL, COLUMN_PATH, 0},
        {"waiter_line", NULL, COLUMN_NUMBER, 0},  {NULL, "Waits at", COLUMN_PATH, 0}};
    OWNED(table) *table = table_create(&reading->output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (uint32_t index = 0; index < MIN(locks->row_count, reading->output.top); index++) {
        const struct contention *row = &locks->rows[index];
        table_add_seconds(table, (double)row->wait / 1e9)->suffix =
            g_strdup(row->open_waits ? "+" : NULL);
        table_add_bar(table, (double)row->wait / (double)MAX(locks->wait, 1));
        table_add_count(table, row->waits);
        table_add_count(table, row->open_waits);
        table_add_text(table, row->lock);
        table_add_text(table, row->kind);
        table_add_place(table, reading->profile, row->holder);
        table_add_place(table, reading->profile, row->waiter);
    }
    json_t *head = reading_json_head(reading);
    json_object_set_new(head, "wait", json_nanoseconds(locks->wait));
    json_object_set_new(head, "thread_time", json_nanoseconds(locks->thread_time));
    table_print(table, head);
}

static void print_text(const struct reading *reading, const struct lock_analysis *locks)
{
    g_autofree char *overview =
        locks->row_count == 0
            ? g_strdup("No thread waited for a lock.")
            : g_strdup_printf(
                  "Threads waited %s for locks, which is %s of their time.\n",
                  format_nanoseconds(locks->wait).text,
                  format_share((double)locks->wait / (double)MAX(locks->thread_time, 1)).text);
    terminal_print(&reading->output.terminal, STYLE_BOLD, "%s", g_strchomp(overview));
    fputs(locks->row_count > 0 ? "\n\n" : "\n", stdout);
    if (locks->row_count == 0)
        return;
    print_rows(reading, locks);
    reading_end_table();
    reading_print_rest(reading, locks->row_count, "rows");
    reading_print_remark(reading, "A wait is shared among those who held the lock meanwhile.");
    bool has_open = false;
    for (uint32_t index = 0; index < locks->row_count; index++)
        has_open |= locks->rows[index].open_waits > 0;
    if (has_open)
        reading_print_remark(
            reading, "+ marks a wait that had not ended when the profile was last written.");
}

static int run_locks(const struct arguments *arguments, GError **error)
{
    OWNED(reading) *reading = reading_open(arguments, 0, error);
    if (!reading)
        return STATUS_ERROR;
    OWNED(lock_analysis) *locks = locks_analyse(reading->view);
    if (!locks) {
        (void)fail(
            error,
            "this profile has no waits for locks.\nRecord them with: sonde record --locks PROGRAM");
        return STATUS_ERROR;
    }
    if (locks->has_merged &&
        !refuse_filters(arguments, "thread", "The waits were too varied to be kept by thread.",
                        error))
        return STATUS_USAGE;
    reading_print_heading(reading);
    (reading_is_text(reading) ? print_text : print_rows)(reading, locks);
    reading_print_warnings(reading);
    return STATUS_SUCCESS;
}

static const struct command_example examples[] = {
    {"sonde locks", "Which lock the threads wait for, and who holds it."},
    {"sonde locks --focus lookup", "Only the waits in one function."},
    {0},
};

const struct command locks_command = {
    .name = "locks",
    .operands = "[PROFILE...]",
    .summary = "Show waits for mutexes, and who held them",
    .description =
        "After record --locks, shows how long threads waited for pthread and C++ mutexes "
        "and read-write locks, by lock, holder and waiter. For OpenMP's locks, see sonde openmp.",
    .options = {selection_options, output_options},
    .examples = examples,
    .can_fold_addresses = true,
    .can_skip_estimate = true,
    .run = run_locks,
};
