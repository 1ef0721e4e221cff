/* The engine's last words. It prints nothing else, since the streams belong to the program. */
#pragma once

#include <stddef.h>

#include "base/arena.h"
#include "base/id_map.h"
#include "base/pages.h"

enum {
    EXIT_ENGINE_FAILED = 125,
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
    MESSAGE_LIMIT = 4608,
};

/* Formats are those of text_format. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
#define give_up(...) (complain(__VA_ARGS__), leave_process(EXIT_ENGINE_FAILED))
_Noreturn void leave_process(int status);

/* These give up when memory runs out. What they return is zeroed. */
void *must_have(void *memory);
void *must_map(size_t size);
void *must_allocate(struct arena *arena, size_t size);
char *must_copy(struct arena *arena, const char *text);
uint32_t must_intern(struct id_map *map, uint64_t key, uint32_t fresh_id);

/* pages_prefault_growth, for a table of `limit` entries that gains `count` from `first` on. */
#define table_prefault(table, limit, first, count)                                                 \
    pages_prefault_growth(table, (limit) * sizeof *(table), (first) * sizeof *(table),             \
                          ((size_t)(first) + (count)) * sizeof *(table))

/* Zeroes whole pages from must_map, and gives their memory back. */
void pages_clear(void *pages, size_t size);
