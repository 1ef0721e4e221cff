#include "sampler/lifecycle/handover.h"

#include <string.h>

#include "recording/reader.h"
#include "sampler/process/output.h"
#include "sampler/process/unsampled_child.h"

/* Of fixed size, so that it can be found from the file's end. */
struct handover {
    long kept_size;
    struct earlier_time earlier;
};

enum {
    HANDOVER_RECORD_SIZE = RECORD_FRAME_SIZE + 2 + sizeof(struct handover)
};

void handover_put(struct record_buffer *out, const char *path, long kept_size,
                  struct earlier_time earlier)
{
    struct handover handover = {kept_size, earlier};
    record_note(out, true, unsampled_warning_for(path).text);
    record_begin(out, RECORD_HANDOVER);
    record_put_span(out, &handover, sizeof handover);
    record_end(out);
}

bool handover_accept(long size, struct earlier_time *earlier)
{
    uint8_t tail[HANDOVER_RECORD_SIZE];
    struct byte_reader file = bytes_reader(tail, sizeof tail);
    struct record record;
    if (size < HANDOVER_RECORD_SIZE ||
        output_read(tail, sizeof tail, size - HANDOVER_RECORD_SIZE) != 0 ||
        recording_read_record(&file, &record) != RECORD_GOOD || record.type != RECORD_HANDOVER)
        return false;
    struct handover handover;
    memcpy(&handover, tail + sizeof tail - sizeof handover, sizeof handover);
    *earlier = handover.earlier;
    output_truncate(handover.kept_size);
    return true;
}
