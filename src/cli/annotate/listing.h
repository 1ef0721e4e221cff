/* What the listings of source and of machine code share. */
#pragma once

#include "analysis/annotation/annotation.h"
#include "cli/reading/reading.h"
#include "profile/naming/source.h"

struct listing_request {
    const struct reading *reading;
    const struct subject *subject;
    uint64_t context; /* In text, how many rows without cost to show around one with. */
};

void print_source_listing(const struct listing_request *request,
                          const struct source_annotation *annotation);
void print_code_listing(const struct listing_request *request,
                        const struct code_annotation *annotation);

/* In text, the subject's name and cost. */
void print_subject(const struct listing_request *request, const char *self_label,
                   const struct row_costs *total);

/* The head of the JSON, with the subject. */
json_t *listing_json_head(const struct listing_request *request);

/* Which of `count` rows with these costs to show: the --top costliest, and in text their context.
 * Other formats show all rows unless --top was given. */
bool *choose_rows(const struct listing_request *request, const uint64_t *costs, uint32_t count);

/* The keys "self", "inclusive" and "executions". */
void add_cost_keys(struct table *table);
void add_cost_values(struct table *table, const struct view *view, const struct row_costs *costs);

/* In text: cost and count, and as the terminal widens, a bar and the inclusive cost. `own` is the
 * row's part of `total`; `costs` may be NULL for a blank row. */
void add_cost_columns(struct table *table);
void add_cost_cells(struct table *table, const struct view *view, struct cost own,
                    const struct row_costs *costs, struct cost total);

/* NULL if the line is not at hand. */
const char *source_line(const struct source_text *source, uint32_t number);
/* The same with tabs expanded; never NULL. The caller frees it. */
char *expanded_source_line(const struct source_text *source, uint32_t number);
