/* A loop's diagnosis in words, and as data. The caller frees what these return. */
#pragma once

#include <jansson.h>

#include "analysis/loops/diagnosis.h"

/* For a table, what may hold it back: "strided, calls lround". NULL if there is nothing. */
char *list_obstacles(const struct diagnosis *diagnosis);

/* All of it, in sentences. NULL if it is unknown. */
char *describe_diagnosis(const struct profile *profile, const struct diagnosis *diagnosis);

/* "stride 8,192 B", "contiguous", "indirect". */
char *describe_walk(const struct access *access);

/* Without repeats, by their names in the source. */
GPtrArray *list_callees(const struct diagnosis *diagnosis);

/* The first few of them, with commas. */
char *name_callees(const struct diagnosis *diagnosis);

json_t *accesses_json(const struct diagnosis *diagnosis);
