/* Makes and names the functions that a variant splits off, like "f'2'caller". */
#pragma once

#include "callgrind/dumps/variants.h"
#include "formats/callgrind/write.h"

/* Once the profile is symbolized. `variants` must outlast the names. */
struct split_names *split_names_create(struct profile *profile, const struct variants *variants,
                                       const struct valgrind_options *options);
void split_names_destroy(struct split_names *names);
DEFINE_CLEANUP(split_names, split_names_destroy)

/* The function that stands for `plain` in a variant. Only the speller knows its whole name. */
uint32_t split_function(struct split_names *names, uint32_t variant, uint32_t plain);

struct function_speller split_names_speller(struct split_names *names);
