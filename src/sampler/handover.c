#include "sampler/handover.h"

#include <string.h>

#include "recording/reader.h"
#include "sampler/output.h"
#include "sampler/stacks/text.h"

/* Of fixed size, so that it can be found from the file's end. */
struct handover {
    long kept_size;
    struct earlier_time earlier;
};

enum {
    HANDOVER_RECORD_SIZE = RECORD_FRAME_SIZE + 2 + sizeof(struct handover)
};

static void put_warning(struct record_buffer *out, const char *path)
{
    static const char rest[] = " was started but not sampled: it is statically linked, set-user-ID "
                               "or not for x86-64. Count it instead, with sonde record --exact.";
    const char *name = path ? path : "";
    for (const char *letter = name; *letter; letter++) {
        if (*letter == '/')
            name = letter + 1;
    }
    struct short_text subject = {0};
    text_add(&subject, *name ? name : "A program");
    char sentence[sizeof subject.data + sizeof rest];
    memcpy(sentence, subject.data, subject.length);
    memcpy(sentence + subject.length, rest, sizeof rest);
    record_note(out, true, sentence);
}

void handover_put(struct record_buffer *out, const char *path, long kept_size,
                  struct earlier_time earlier)
{
    struct handover handover = {kept_size, earlier};
    put_warning(out, path);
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
