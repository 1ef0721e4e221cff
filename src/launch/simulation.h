/* Turns a request for cache or branch simulation into settings of the exact engine. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "recording/cache_geometry.h"

struct simulation_request {
    bool caches;
    bool branches;
    bool roofline;                        /* With the caches, their middle level and write-backs. */
    bool bursts;                          /* Simulate the caches only in those. */
    bool modify_is_read;                  /* As in Cachegrind. Callgrind counts it as a write. */
    const char *geometries[CACHE_LEVELS]; /* "SIZE,WAYS,LINE", or NULL for this machine's. */
};

/* Appends new words to `settings`. With caches, `descriptions` gets a line for each, as
 * Callgrind's "desc:" lines have them; it may be NULL. */
bool simulation_settings(const struct simulation_request *request, GPtrArray *settings,
                         char ***descriptions, GError **error);
