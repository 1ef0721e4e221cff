#include "profile/ceilings.h"

#include <string.h>

#include "recording/count_records.h"
#include "recording/writer.h"

#define ATTACHMENT "ceilings"
/* Named as a process's file, so that whatever copies or merges those takes it along. */
#define CEILINGS_FILE "ceilings" RECORDING_PROCESS_SUFFIX

const struct ceilings *profile_ceilings(const struct profile *profile)
{
    return profile_attachment(profile, ATTACHMENT);
}

static struct peaks take_peaks(struct byte_reader *fields)
{
    struct peaks peaks;
    peaks.vector_flops = (double)bytes_number(fields);
    peaks.scalar_flops = (double)bytes_number(fields);
    for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
        for (enum traffic_mix mix = 0; mix < MIX_COUNT; mix++)
            peaks.bytes[level][mix] = (double)bytes_number(fields);
    }
    if (peaks.vector_flops == 0 || peaks.scalar_flops == 0 ||
        peaks.bytes[LEVEL_MEMORY][MIX_TRIAD] == 0)
        bytes_fail(fields);
    return peaks;
}

void load_ceilings(struct profile *profile, struct byte_reader *fields)
{
    struct ceilings ceilings = {.host = profile_span_text(profile, bytes_span(fields))};
    ceilings.threads = (uint32_t)bytes_number(fields);
    ceilings.vector_bits = (uint32_t)bytes_number(fields);
    ceilings.line_size = (uint32_t)bytes_number(fields);
    ceilings.alone = take_peaks(fields);
    ceilings.together = take_peaks(fields);
    if (!ceilings.host || ceilings.threads == 0 || ceilings.line_size == 0)
        bytes_fail(fields);
    if (!fields->failed && !profile_ceilings(profile))
        profile_attach(profile, ATTACHMENT, g_memdup2(&ceilings, sizeof ceilings), g_free);
}

static void put_peaks(struct record_buffer *out, const struct peaks *peaks)
{
    record_put_number(out, (uint64_t)peaks->vector_flops);
    record_put_number(out, (uint64_t)peaks->scalar_flops);
    for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
        for (enum traffic_mix mix = 0; mix < MIX_COUNT; mix++)
            record_put_number(out, (uint64_t)peaks->bytes[level][mix]);
    }
}

bool save_ceilings(const struct ceilings *ceilings, const char *folder, GError **error)
{
    struct record_buffer out = {0};
    recording_put_header(&out);
    record_begin(&out, RECORD_CEILINGS);
    record_put_text(&out, ceilings->host);
    record_put_number(&out, ceilings->threads);
    record_put_number(&out, ceilings->vector_bits);
    record_put_number(&out, ceilings->line_size);
    put_peaks(&out, &ceilings->alone);
    put_peaks(&out, &ceilings->together);
    record_end(&out);
    g_autofree char *path = g_build_filename(folder, CEILINGS_FILE, NULL);
    bool is_saved = g_file_set_contents(path, (const char *)out.data, (gssize)out.size, error);
    record_buffer_deinit(&out);
    return is_saved;
}
