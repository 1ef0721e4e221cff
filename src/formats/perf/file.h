/* What perf.data says about its events and its machine. The format is that of
 * tools/perf/Documentation/perf.data-file-format.txt in Linux. */
#pragma once

#include <glib.h>

#include "base/id_map.h"
#include "perf/record.h"

enum {
    PERF_RING_LIMIT = 1 << 16 /* More than any machine has processors. */
};

/* A zeroed struct is empty. Text is NULL if the file does not have it. */
struct perf_file {
    struct perf_event_attr *events;
    uint32_t event_count;
    struct id_map events_by_id;
    char **event_names; /* By event, but there may be fewer or more. */
    char **command;     /* Of perf itself. */
    char *host, *kernel_release, *architecture;
    GHashTable *build_ids; /* From a path to GBytes, which are empty if it had several. */
    struct byte_span records;
    bool has_more_files; /* data.0, data.1 and so on... */
    uint32_t ring_count; /* ...one for each of these. 0 if the file does not say. */
    uint32_t missing_files, first_missing_file;
    bool is_unfinished; /* perf was killed. */
    bool is_cut;
};

bool perf_recognises(struct byte_span head);

/* `contents` must outlive the file. */
bool perf_file_init(struct perf_file *file, const char *path, struct byte_span contents,
                    GError **error);
void perf_file_deinit(struct perf_file *file);

/* A file that went through a pipe has its header among its records. Ignores other records. */
void perf_file_read_header_record(struct perf_file *file, struct byte_span record);

/* Returns the record's event, or NO_ID if it is damaged. */
uint32_t perf_file_decode(const struct perf_file *file, struct byte_span bytes,
                          struct perf_record *record);

/* Empty if it is not known. */
struct byte_span perf_file_build_id(const struct perf_file *file, const char *path);

/* As sonde spells it. */
const char *perf_file_architecture(const struct perf_file *file);
bool perf_file_is_native(const struct perf_file *file);
