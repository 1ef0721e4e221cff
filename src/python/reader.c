#include "python/reader.h"

#include "unwind/trace.h"

uintptr_t python_read_word(struct python_reader *reader, uintptr_t address)
{
    uintptr_t word = 0;
    reader->has_failed = reader->has_failed || !target_read_word(reader->memory, address, &word);
    python_trace(reader, address, &word, 1);
    return reader->has_failed ? 0 : word;
}

uint8_t python_read_byte(struct python_reader *reader, uintptr_t address)
{
    uintptr_t word = 0, place = address % sizeof word;
    reader->has_failed =
        reader->has_failed || !target_read_word(reader->memory, address - place, &word);
    return reader->has_failed ? 0 : ((const uint8_t *)&word)[place];
}

bool python_read(struct python_reader *reader, uintptr_t address, void *bytes, size_t size,
                 bool is_held)
{
    const struct unwind_target *target = reader->memory->target;
    if (reader->has_failed)
        return false;
    if (is_held && reader->is_own_thread)
        __builtin_memcpy(bytes, (const void *)address, size);
    else
        reader->has_failed = !target->read(target->context, address, bytes, size);
    return !reader->has_failed;
}

void python_trace(struct python_reader *reader, uintptr_t address, const uintptr_t *words,
                  size_t count)
{
    for (size_t index = 0; reader->trace && index < count; index++)
        trace_add_word(reader->trace, address + index * sizeof *words, words[index]);
}
