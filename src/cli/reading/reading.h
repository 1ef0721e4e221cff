/* What every reading command does first: open the profiles, and apply the common options. */
#pragma once

#include "analysis/variables/variable_view.h"
#include "cli/command_line/command.h"
#include "cli/output/cost_cells.h"

enum {
    DEFAULT_TEXT_ROWS = 20
};

/* --metric, the filters, --no-inline, --exe */
extern const struct command_option selection_options[];
/* --format, --top */
extern const struct command_option output_options[];
bool output_from_arguments(struct output *output, const struct arguments *arguments,
                           GError **error);

struct reading {
    const struct arguments *arguments;
    struct profile *profile;
    struct selection selection;
    struct view *view;
    struct variable_view *by_variable; /* NULL unless --by asks for it. */
    struct output output;
    char *focus_name; /* NULL without a focus. */
    uint32_t
        omitted_helpers; /* How many of MPI's helper threads were taken out of the selection. */
};

#define HEAP_IS_OF_WHOLE_RUN "Memory is recorded for the whole run."

/* Fails if one of the options in `names`, such as "from to", was given. `reason` is a sentence. */
bool refuse_filters(const struct arguments *arguments, const char *names, const char *reason,
                    GError **error);

/* Fails for perf's files and folded stacks, which know nothing of `what`. */
bool check_has_more_than_stacks(const struct profile *profile, const char *what, GError **error);

bool asks_for_own_code(const struct arguments *arguments);
/* Whether MPI's helper threads are wanted under every metric. */
bool asks_for_helpers(const struct arguments *arguments);

/* For commands whose first operand is no profile but `what`, such as "a function". */
bool check_subject_operand(const struct arguments *arguments, const char *what, GError **error);

/* Reads the operands from `first_profile` on; without any, the newest profile here. */
struct reading *reading_open(const struct arguments *arguments, uint32_t first_profile,
                             GError **error);
struct reading *reading_open_paths(const struct arguments *arguments, const char *const *paths,
                                   size_t count, GError **error);
/* The two steps of reading_open_paths, for those who choose the metric themselves. */
struct reading *reading_load(const struct arguments *arguments, const char *const *paths,
                             size_t count, GError **error);
bool reading_select(struct reading *reading, const struct arguments *arguments, const char *metric,
                    GError **error);
void reading_destroy(struct reading *reading);
DEFINE_CLEANUP(reading, reading_destroy)

/* Fails if --mine hides all of `functions`, a flag per function id, which `name` stands for. */
bool reading_shows_any(const struct reading *reading, const bool *functions, const char *name,
                       GError **error);

/* Undoes --no-inline and --mine, for commands that need the cost of each instruction. */
bool reading_keep_inlining(struct reading *reading, GError **error);

/* Fails if writing to `path` would replace a file that was read. */
bool reading_spares(const struct reading *reading, const char *path, GError **error);

/* The view to break down by the keys of --by. */
static inline const struct view *reading_rows(const struct reading *reading)
{
    return reading->by_variable ? &reading->by_variable->view : reading->view;
}

static inline bool reading_is_text(const struct reading *reading)
{
    return reading->output.format == FORMAT_TEXT;
}
