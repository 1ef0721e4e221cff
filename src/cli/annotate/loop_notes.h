/* The diagnoses of the loops in a listing. */
#pragma once

#include "analysis/advice/hot_loops.h"
#include "cli/annotate/listing.h"

/* Of the functions that hold some of the subject's code. */
struct hot_loops *find_subject_loops(const struct listing_request *request);

/* In text, a paragraph for each loop that has a hundredth of `total`. */
void print_loop_notes(const struct listing_request *request, const struct hot_loops *hot,
                      struct cost total);
json_t *loop_notes_json(const struct listing_request *request);

/* How the access at an address moves in its loop, or NULL. The caller frees it. */
char *describe_access_at(const struct profile *profile, const struct hot_loops *hot,
                         uint32_t module, uint64_t address);
