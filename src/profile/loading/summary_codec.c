#include "profile/loading/summary_codec.h"

#include <math.h>

#include "profile/python_frames.h"
#include "recording/python_records.h"

void codec_deinit(struct codec *codec)
{
    for (enum id_kind kind = 0; kind < ID_KIND_COUNT; kind++)
        g_free(codec->ids[kind]);
    id_map_deinit(&codec->text_ids);
    g_free(codec->texts);
    g_free(codec->processes);
}

uint64_t code_below(struct codec *codec, uint64_t value, uint64_t limit)
{
    value = code_number(codec, value);
    codec_require(codec, value < limit);
    return codec_is_good(codec) ? value : 0;
}

double code_real(struct codec *codec, double value)
{
    union {
        double real;
        uint64_t bits;
    } both = {value};
    CODE(codec, both.bits);
    codec_require(codec, isfinite(both.real) && both.real >= 0);
    return both.real;
}

/* A text's number, and after the first use of that number the text itself. */
const char *code_text(struct codec *codec, const char *text)
{
    uint32_t id =
        codec->in ? 0 : id_map_intern(&codec->text_ids, (uintptr_t)text, codec->text_count);
    id = (uint32_t)code_below(codec, id, codec->text_count + 1);
    if (id < codec->text_count)
        return codec->texts[id];
    if (codec->in)
        text = profile_span_text(codec->profile, bytes_span(codec->in));
    else
        record_put_text(codec->out, text);
    array_append(codec->texts, codec->text_count, text);
    return text;
}

void codec_define(struct codec *codec, enum id_kind kind, uint32_t id)
{
    if (codec->in) {
        array_append(codec->ids[kind], codec->id_counts[kind], id);
        return;
    }
    while (codec->id_counts[kind] <= id)
        array_append(codec->ids[kind], codec->id_counts[kind], NO_ID);
    codec->ids[kind][id] = codec->written[kind]++;
}

uint32_t code_optional_id(struct codec *codec, enum id_kind kind, uint32_t id)
{
    if (codec->out) {
        record_put_number(codec->out, id == NO_ID ? 0 : codec->ids[kind][id] + 1);
        return id;
    }
    uint64_t number = code_below(codec, 0, codec->id_counts[kind] + 1);
    return number == 0 ? NO_ID : codec->ids[kind][number - 1];
}

uint32_t code_id(struct codec *codec, enum id_kind kind, uint32_t id)
{
    id = code_optional_id(codec, kind, id);
    codec_require(codec, id != NO_ID);
    return id;
}

/* No binary has these names. */
static void code_python_function(struct codec *codec, uint64_t key)
{
    struct recorded_function function = python_function_find(codec->profile, key);
    function.name = code_text(codec, function.name);
    function.file = code_text(codec, function.file);
    CODE(codec, function.first_line);
    CODE(codec, function.is_qualified);
    if (codec_has_read(codec))
        python_function_define(codec->profile, key, function);
}

uint32_t code_location(struct codec *codec, uint32_t id)
{
    struct location location = codec->in || id == NO_ID ? (struct location){.module = NO_ID}
                                                        : codec->profile->locations[id];
    location.module = code_optional_id(codec, ID_MODULE, location.module);
    if (location.module == NO_ID)
        return NO_ID;
    CODE(codec, location.address);
    if (is_python_module(codec->profile, location.module))
        code_python_function(codec, python_function_at(location.address));
    return codec_has_read(codec)
               ? profile_intern_address(codec->profile, location.module, location.address)
               : id;
}
