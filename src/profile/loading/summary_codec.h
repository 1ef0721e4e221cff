/* Writes or reads the fields of a summary, so that one description of them serves for both.
 * Each call takes a value and returns one: the same when writing, and what was read when reading.
 * A value that makes no sense fails the reader, after which nothing more may join the profile. */
#pragma once

#include "profile/profile.h"
#include "recording/writer.h"
#include "support/array.h"

enum id_kind {
    ID_METRIC,
    ID_MODULE,
    ID_NODE,
    ID_PROCESS,
    ID_THREAD,
    ID_MPI_SITE,
    ID_OPENMP_SITE,
    ID_KIND_COUNT,
};

struct codec {
    struct profile *profile;
    struct record_buffer *out; /* One of these two is NULL. */
    struct byte_reader *in;
    /* From the ids of the side that is the source to those of the other; NO_ID for none. */
    uint32_t *ids[ID_KIND_COUNT];
    uint32_t id_counts[ID_KIND_COUNT];
    uint32_t written[ID_KIND_COUNT];
    uint32_t *processes; /* The profile's ids for those of the file, in order. */
    uint32_t process_count;
    struct id_map text_ids;
    const char **texts;
    uint32_t text_count;
};

void codec_deinit(struct codec *codec);

static inline bool codec_is_good(const struct codec *codec)
{
    return !codec->in || !codec->in->failed;
}

/* Whether it has read something that may join the profile. */
static inline bool codec_has_read(const struct codec *codec)
{
    return codec->in && !codec->in->failed;
}

static inline void codec_require(struct codec *codec, bool condition)
{
    if (codec->in && !condition)
        bytes_fail(codec->in);
}

static inline uint64_t code_number(struct codec *codec, uint64_t value)
{
    if (codec->in)
        return bytes_number(codec->in);
    record_put_number(codec->out, value);
    return value;
}

#define CODE(codec, field) ((field) = (__typeof__(field))code_number(codec, (uint64_t)(field)))

uint64_t code_below(struct codec *codec, uint64_t value, uint64_t limit);
/* It is finite, and not negative. */
double code_real(struct codec *codec, double value);
/* Interned text, or NULL. */
const char *code_text(struct codec *codec, const char *text);

/* Gives the next id in the file to the thing that has `id` in the profile. */
void codec_define(struct codec *codec, enum id_kind kind, uint32_t id);
uint32_t code_id(struct codec *codec, enum id_kind kind, uint32_t id);
uint32_t code_optional_id(struct codec *codec, enum id_kind kind, uint32_t id);
/* By module and address. It may be NO_ID. */
uint32_t code_location(struct codec *codec, uint32_t id);

/* Goes through a list, for which only a writer need give the count. */
#define for_each_coded(index, codec, count)                                                        \
    for (uint64_t index = 0, coded_count = code_number(codec, count);                              \
         (index) < coded_count && codec_is_good(codec); (index)++)

/* The item to write, or a zeroed one to fill. */
#define coded_item(codec, items, index) ((codec)->in ? (__typeof__(*(items))){0} : (items)[index])

/* Writes an array, or appends to it. */
#define CODE_ARRAY(codec, items, count, code_item)                                                 \
    for_each_coded (index, codec, count) {                                                         \
        __typeof__(*(items)) item = coded_item(codec, items, index);                               \
        code_item(codec, &item);                                                                   \
        if (codec_has_read(codec))                                                                 \
            array_append(items, count, item);                                                      \
    }
