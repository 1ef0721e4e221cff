/* Turns recorded profiles into one with few, small files, which reads as their sum.
 *
 * The work falls into packs that depend on nothing but the input, so any number of processes can
 * share it out, and the result is the same byte for byte. */
#pragma once

#include "profile/profile.h"

struct merge {
    struct profile *origin; /* Only what the launch files say. */
    GPtrArray *files;       /* Process files, and the packs of inputs that were merged before. */
    uint32_t *pack_starts;  /* Into `files`, with one more for the end. */
    uint32_t pack_count;
    GPtrArray *saved_files; /* Of names and source, as far as this user may read them. */
    bool lacks_names;       /* Some input has not saved all of its own. */
};

/* `folders` ends with NULL. Fails if they cannot be summed. */
struct merge *merge_create(const char *const *folders, GError **error);
void merge_destroy(struct merge *merge);
DEFINE_CLEANUP(merge, merge_destroy)

bool merge_write_pack(const struct merge *merge, uint32_t pack, const char *output, GError **error);

bool merge_copy_symbols(const struct merge *merge, const char *output, GError **error);

/* Closes the folder to all who cannot read the inputs. Call it before writing there. */
void limit_to_readers_of(const struct profile *origin, const char *output);
/* Likewise for their saved files. */
void merge_limit_readers(const struct merge *merge, const char *output);
/* And for some of `files`. */
void merge_limit_to_readers_of_files(const struct merge *merge, uint32_t first, uint32_t end,
                                     const char *output);
