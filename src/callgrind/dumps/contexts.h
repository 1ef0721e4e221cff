/* Splits a profile's functions by their callers and levels of recursion, and merges skipped ones
 * into their callers. Calls and each function's cost come from the tree of calling contexts. Where
 * lines are told apart, the engine adds each counter's share in each context. */
#pragma once

#include "callgrind/dumps/functions.h"
#include "formats/callgrind/write.h"
#include "profile/loading/image.h"
#include "recording/reader.h"

/* Once the image has read all definitions. If they hold no tree, nothing is split. */
struct contexts *contexts_create(struct image *image, struct function_finder *finder,
                                 const struct valgrind_options *options);
void contexts_destroy(struct contexts *contexts);
DEFINE_CLEANUP(contexts, contexts_destroy)

/* Takes a record that has amounts, and passes counts on to the image. `taker` is the contexts. */
void contexts_take(void *taker, struct record record);

/* Moves the costs of the symbolized profile to functions named like "f'2'caller". The speller of
 * all names lasts as long as the contexts. */
struct function_speller contexts_apply(struct contexts *contexts);
