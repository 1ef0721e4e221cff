#include "cli/scale/tables.h"

#include <math.h>

#include "cli/output/cost_cells.h"

/* Less than this of a run's time is noise, and its cell stays blank. */
static const double visible_share = 0.002;

static const struct {
    const char *heading;
    const char *words;
    const char *next_step;
} causes[LOSS_CAUSE_COUNT] = {
    [LOSS_SERIAL] = {"Serial", "serial code",
                     "Divide the work of the functions below, or do it less often."},
    [LOSS_SLOWER] = {"Slower", "the same work growing slower",
                     "The threads may share too little memory bandwidth; see sonde roofline."},
    [LOSS_IMBALANCE] = {"Imbalance", "imbalance",
                        "See who is late with sonde mpi --by cause, or sonde openmp."},
    [LOSS_MPI] = {"MPI", "MPI", "See the calls with sonde mpi."},
    [LOSS_OPENMP] = {"OpenMP", "OpenMP's overhead", "See the regions with sonde openmp."},
};

static void add_loss(struct table *table, double loss, double elapsed)
{
    g_autofree char *text = g_strconcat(loss < 0 ? "-" : "", format_seconds(fabs(loss)).text, NULL);
    table_add_cell(table, json_number(loss), fabs(loss) > visible_share * elapsed ? text : NULL);
}

void print_scaled_runs(const struct output *output, const struct scaling *scaling)
{
    static const struct column columns[] = {
        {.heading = "Ranks"},      {.heading = "Threads"},
        {.heading = "Elapsed"},    {.heading = "Speed-up"},
        {.heading = "Efficiency"}, {.heading = "", .kind = COLUMN_LABEL, .optional = 2},
        {.heading = "Loss"}};
    OWNED(table) *table = table_create(output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
        table_add_column(table, (struct column){.heading = causes[cause].heading});
    table_add_column(table,
                     (struct column){.heading = "Profile", .kind = COLUMN_PATH, .optional = 1});
    for (const struct scaled_run *run = scaling->runs; run <= scaling_last(scaling); run++) {
        table_add_count(table, run->parts.ranks);
        table_add_count(table, run->parts.threads);
        table_add_seconds(table, run->time.elapsed);
        table_add_real(table, run->time.speedup, 2);
        table_add_share(table, run->efficiency);
        table_add_bar(table, MIN(run->efficiency, 1));
        add_loss(table, run->time.loss, run->time.elapsed);
        for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
            add_loss(table, run->losses[cause], run->time.elapsed);
        table_add_text(table, run->view->profile->paths[0]);
    }
    table_print(table, NULL);
}

char *describe_scaling(const struct scaling *scaling)
{
    const struct scaled_run *last = scaling_last(scaling);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s scaling from %u to %u processor%s is %s efficient.",
                    scaling->is_weak ? "Weak" : "Strong", worker_count(&scaling->runs->parts),
                    worker_count(&last->parts), plural(worker_count(&last->parts)),
                    format_share(last->efficiency).text);
    enum loss_cause worst = 0;
    for (enum loss_cause cause = 0; cause < LOSS_CAUSE_COUNT; cause++)
        worst = last->losses[cause] > last->losses[worst] ? cause : worst;
    if (last->efficiency < 0.95)
        g_string_append_printf(text, " The largest loss is to %s. %s", causes[worst].words,
                               causes[worst].next_step);
    return g_string_free(text, false);
}

static void add_function(struct table *table, const struct scaling *scaling, uint32_t id)
{
    const struct profile *profile = scaling_last(scaling)->view->profile;
    table_add_function(table, profile, id);
    table_add_source(table, profile, profile->functions[id].file, profile->functions[id].line);
}

static void add_function_columns(struct table *table)
{
    table_add_column(table, (struct column){"function", "Function", COLUMN_FUNCTION, 0});
    table_add_source_columns(table, "Source", 2);
}

static void print_function_runs(const struct output *output, const struct scaling *scaling,
                                uint32_t count)
{
    static const char *const keys[] = {"ranks", "threads", "elapsed", "speedup", "loss"};
    OWNED(table) *table = table_create(output);
    add_function_columns(table);
    table_add_data_columns(table, keys, G_N_ELEMENTS(keys));
    for (const struct scaled_function *each = scaling->functions; each < scaling->functions + count;
         each++) {
        for (uint32_t index = 0; index < scaling->run_count; index++) {
            add_function(table, scaling, each->function);
            table_add_count(table, scaling->runs[index].parts.ranks);
            table_add_count(table, scaling->runs[index].parts.threads);
            table_add_seconds(table, each->times[index].elapsed);
            table_add_real(table, each->times[index].speedup, 2);
            add_loss(table, each->times[index].loss, 0);
        }
    }
    table_print(table, NULL);
}

static void add_list(struct table *table, const struct scaling *scaling,
                     const struct scaled_function *function, size_t field)
{
    table_add_cell(table, scaled_function_json(scaling, function, field), NULL);
}

void print_scaled_functions(const struct output *output, const struct scaling *scaling)
{
    static const struct column columns[] = {{.heading = "Loss"},
                                            {.heading = "", .kind = COLUMN_LABEL, .optional = 1},
                                            {.heading = "Speed-up"},
                                            {.heading = "First run"},
                                            {.heading = "Last run"}};
    static const char *const lists[] = {"elapsed", "speedup", "loss"};
    const struct scaled_run *last = scaling_last(scaling);
    uint32_t count = (uint32_t)MIN(scaling->function_count, output->top);
    if (output->format == FORMAT_CSV) {
        print_function_runs(output, scaling, count);
        return;
    }
    OWNED(table) *table = table_create(output);
    table_add_columns(table, columns, G_N_ELEMENTS(columns));
    add_function_columns(table);
    table_add_data_columns(table, lists, G_N_ELEMENTS(lists));
    for (const struct scaled_function *each = scaling->functions; each < scaling->functions + count;
         each++) {
        const struct scaled_time *time = &each->times[scaling->run_count - 1];
        if (output->format == FORMAT_TEXT && time->loss <= visible_share * last->time.elapsed)
            break;
        add_loss(table, time->loss, 0);
        table_add_bar(table,
                      time->loss / MAX(last->time.loss,
                                       scaling->functions->times[scaling->run_count - 1].loss));
        table_add_real(table, time->speedup, 2);
        table_add_seconds(table, each->times->elapsed);
        table_add_seconds(table, time->elapsed);
        add_function(table, scaling, each->function);
        add_list(table, scaling, each, offsetof(struct scaled_time, elapsed));
        add_list(table, scaling, each, offsetof(struct scaled_time, speedup));
        add_list(table, scaling, each, offsetof(struct scaled_time, loss));
    }
    if (output->format == FORMAT_JSON || table_row_count(table) > 0)
        table_print(table, json_pack("{ss ss sb so so}", "metric", "wall", "unit", UNIT_SECONDS,
                                     "weak", scaling->is_weak, "runs", scaling_runs_json(scaling),
                                     "warnings", json_texts(scaling->warnings)));
}
