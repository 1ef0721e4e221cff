#include "python/code.h"

#include "base/scramble.h"
#include "python/line_table.h"
#include "recording/python_records.h"

enum {
    WORD = sizeof(uintptr_t),
    REFERENCE_TAG = 1, /* Since 3.14, in a frame's pointer to its code. */
    /* Python keeps a byte of a path that it cannot decode as this plus the byte. */
    ESCAPED_BYTE = 0xdc00,
};

struct code {
    uintptr_t address;
    uintptr_t words[CODE_HEADER_LIMIT / WORD];
};

void code_scratch_clear(struct code_scratch *scratch)
{
    __builtin_memset(scratch->places, 0, sizeof scratch->places);
    scratch->file_object = 0;
}

static int32_t integer_field(const struct code *code, unsigned offset)
{
    int32_t value;
    __builtin_memcpy(&value, (const char *)code->words + offset, sizeof value);
    return value;
}

static uintptr_t traced_field(struct python_reader *reader, const struct code *code,
                              unsigned offset)
{
    const uintptr_t *word = &code->words[offset / WORD];
    python_trace(reader, code->address + offset - offset % WORD, word, 1);
    return *word;
}

/* By its name, since a program that embeds Python may have moved the type to a copy of its own. */
static bool is_code_type(struct python_reader *reader, uintptr_t type)
{
    static const char wanted[] = "code";
    char name[sizeof wanted];
    uintptr_t name_address;
    if (type != reader->interpreter->code_type &&
        python_read(reader, type + TYPE_NAME, &name_address, WORD, false) &&
        python_read(reader, name_address, name, sizeof name, false) &&
        __builtin_memcmp(name, wanted, sizeof name) == 0)
        reader->interpreter->code_type = type;
    return type && type == reader->interpreter->code_type;
}

/* A freed object keeps its type, but its count of references is 0 or has become a pointer. */
static bool read_live_code(struct python_reader *reader, struct code *code)
{
    size_t size = reader->layout->code_instructions ?: reader->layout->code_lines + WORD;
    reader->has_failed |=
        !python_read(reader, code->address, code->words, size, reader->is_frame_sure) ||
        (uint32_t)code->words[0] == 0 || (uint16_t)(code->words[0] >> 32) != 0 ||
        !is_code_type(reader, code->words[OBJECT_TYPE / WORD]);
    return !reader->has_failed;
}

/* libc's conversion may not be called at signal time. */
static uint8_t *put_utf8(uint8_t *out, uint32_t character)
{
    if (character < 0x80 || character - (ESCAPED_BYTE + 0x80) < 0x80) {
        *out++ = (uint8_t)character;
        return out;
    }
    int more = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
    *out++ = (uint8_t)(0xff80 >> more | character >> 6 * more);
    while (more-- > 0)
        *out++ = 0x80 | (character >> 6 * more & 0x3f);
    return out;
}

/* Returns the size of the text. That of an instance of a subclass of str is taken as empty. */
static size_t read_text(struct python_reader *reader, struct code_scratch *scratch,
                        uintptr_t object, uint8_t *text)
{
    uintptr_t header[TEXT_STATE / WORD + 1];
    if (!python_read(reader, object, header, sizeof header, true))
        return 0;
    uintptr_t state = header[TEXT_STATE / WORD], length = header[OBJECT_SIZE / WORD];
    size_t width = state >> TEXT_WIDTH_SHIFT & TEXT_WIDTH_MASK;
    if (!(state & TEXT_IS_COMPACT) || width > sizeof(uint32_t))
        return 0;
    python_trace(reader, object + OBJECT_SIZE, &length, 1);
    size_t size = width * (length < TEXT_LIMIT ? length : TEXT_LIMIT);
    size_t words = (size + WORD - 1) / WORD;
    uintptr_t data = object + (state & TEXT_IS_ASCII ? reader->layout->ascii_text_data
                                                     : reader->layout->other_text_data);
    const void *bytes = python_view(reader, data, scratch->characters, words * WORD, true);
    if (!bytes)
        return 0;
    python_trace(reader, data, bytes, words);
    if (state & TEXT_IS_ASCII) {
        __builtin_memcpy(text, bytes, size);
        return size;
    }
    struct byte_reader characters = bytes_reader(bytes, size);
    uint8_t *end = text;
    while (bytes_left(&characters) > 0)
        end = put_utf8(end,
                       width == 1 ? *characters.next++ : (uint32_t)bytes_fixed(&characters, width));
    return (size_t)(end - text);
}

static struct byte_span read_line_table(struct python_reader *reader, struct code_scratch *scratch,
                                        uintptr_t object)
{
    uintptr_t size = 0;
    python_read(reader, object + OBJECT_SIZE, &size, WORD, true);
    python_trace(reader, object + OBJECT_SIZE, &size, 1);
    size = size < LINE_TABLE_LIMIT ? size : LINE_TABLE_LIMIT;
    const uint8_t *table =
        python_view(reader, object + BYTES_DATA, scratch->line_table, size, true);
    return (struct byte_span){table, table ? size : 0};
}

/* In bytes. Negative in a frame that has not begun, except that a generator's always has. */
static int64_t instruction_offset(struct python_reader *reader, const struct code *code,
                                  uintptr_t frame, uintptr_t instruction)
{
    const struct python_layout *layout = reader->layout;
    if (!layout->code_instructions) {
        int64_t index = (int32_t)instruction < 0 ? 0 : (int32_t)instruction;
        return layout->minor == 9 ? index : INSTRUCTION_SIZE * index;
    }
    int64_t offset = (int64_t)(instruction - code->address - layout->code_instructions);
    int64_t index = offset / INSTRUCTION_SIZE;
    reader->has_failed |= index < -1 || index > (int64_t)code->words[OBJECT_SIZE / WORD];
    bool has_begun = index >= integer_field(code, layout->code_prologue) ||
                     python_read_byte(reader, frame + layout->frame_owner) == OWNER_GENERATOR;
    return has_begun ? offset : -1;
}

static uint64_t describe(struct python_reader *reader, struct code_scratch *scratch,
                         struct python_functions *functions, const struct code *code,
                         uint64_t offset)
{
    const struct python_layout *layout = reader->layout;
    uintptr_t file = traced_field(reader, code, layout->code_file);
    if (file != scratch->file_object)
        scratch->file_size = read_text(reader, scratch, file, scratch->file);
    scratch->file_object = file;
    uintptr_t name = traced_field(reader, code, layout->code_name);
    traced_field(reader, code, layout->code_first_line);
    struct python_function function = {
        {scratch->name, read_text(reader, scratch, name, scratch->name)},
        {scratch->file, scratch->file_size},
        (uint32_t)integer_field(code, layout->code_first_line),
        layout->minor >= 11};
    struct byte_span table =
        read_line_table(reader, scratch, traced_field(reader, code, layout->code_lines));
    if (reader->has_failed)
        return 0;
    return python_address(python_functions_add(functions, &function),
                          python_line_of(layout->minor, table, function.first_line, offset));
}

uint64_t python_frame_address(struct python_reader *reader, struct code_scratch *scratch,
                              struct python_functions *functions, uintptr_t frame)
{
    struct code code;
    code.address = python_read_word(reader, frame + reader->layout->frame_code) & ~REFERENCE_TAG;
    uintptr_t instruction = python_read_word(reader, frame + reader->layout->frame_instruction);
    /* Recursion meets the same places again and again. */
    struct remembered_place *place =
        &scratch->places[scramble(code.address ^ instruction << 16) % REMEMBERED_PLACES];
    if (code.address && place->code == code.address && place->instruction == instruction)
        return place->address;
    if (!read_live_code(reader, &code))
        return 0;
    int64_t offset = instruction_offset(reader, &code, frame, instruction);
    uint64_t address =
        offset < 0 ? 0 : describe(reader, scratch, functions, &code, (uint64_t)offset);
    *place = (struct remembered_place){code.address, instruction, address};
    return address;
}
