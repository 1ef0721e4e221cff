/* What goes around a reading command's table: the heading, remarks and warnings. */
#pragma once

#include "cli/reading/reading.h"

#define WITHOUT_HELPERS "Without MPI's helper threads; --internals shows them"

/* "metric", "unit", "total" and "warnings", to which a command adds its own keys. */
json_t *reading_json_head(const struct reading *reading);

/* In text, what ran and the total, then a blank line. Nothing in other formats. */
void reading_print_heading(const struct reading *reading);

/* "Self 1.20 s (35.1%)", without a line end. */
void print_labelled_cost(const struct terminal *terminal, const struct view *view,
                         const char *label, struct cost cost);

/* After the table: below it in text, else on standard error. */
void reading_print_warnings(const struct reading *reading);

/* Sets the next remark apart by a blank line, if one comes. */
void reading_end_table(void);

/* In text, a faint paragraph below the table. */
G_GNUC_PRINTF(2, 3)
void reading_print_remark(const struct reading *reading, const char *format, ...);

/* Says why `what` is so: as a remark, or for CSV as a warning. JSON has a key for it. */
void reading_print_estimate(const struct reading *reading, const char *what);
/* Says what the mark ~ means in an exact profile. */
void reading_explain_estimated_lines(const struct reading *reading);

/* In text, says so if --top left out some of `row_count` rows. `what` is a plural. */
void reading_print_rest(const struct reading *reading, size_t row_count, const char *what);

void print_warning(const struct terminal *terminal, const char *text);
void print_warnings(const struct output *output, const GPtrArray *warnings);
/* On standard error. */
void print_warnings_aside(const GPtrArray *warnings);

/* "1.02 s cpu, 498 samples, 2 ranks" */
char *describe_total(const struct view *view);

/* "Only the phase solve from 1 to 2 s"; NULL for the whole run. */
char *describe_kept_part(const struct profile *profile);
/* Adds "from" and "to", if the profile has a window. */
void add_window(json_t *head, const struct profile *profile);
