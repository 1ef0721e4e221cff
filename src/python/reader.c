#include "python/reader.h"

#include "base/arch/architecture.h"
#include "base/probe.h"
#include "unwind/trace.h"

static bool may_load(struct python_reader *reader, uintptr_t address, size_t size)
{
    for (uintptr_t page = address & -SMALLEST_PAGE; page < address + size; page += SMALLEST_PAGE) {
        uintptr_t *known = &reader->pages[page / SMALLEST_PAGE % REMEMBERED_PAGES];
        if (!page || (*known != page && !is_page_readable(page)))
            return false;
        *known = page;
    }
    return address + size >= address;
}

bool python_try_word(struct python_reader *reader, uintptr_t address, uintptr_t *word)
{
    if (!reader->is_own_thread)
        return target_read_word(reader->memory, address, word);
    if (!may_load(reader, address, sizeof *word))
        return false;
    __builtin_memcpy(word, (const void *)address, sizeof *word);
    return true;
}

uintptr_t python_read_word(struct python_reader *reader, uintptr_t address)
{
    uintptr_t word = 0;
    reader->has_failed = reader->has_failed || !python_try_word(reader, address, &word);
    python_trace(reader, address, &word, 1);
    return reader->has_failed ? 0 : word;
}

uint8_t python_read_byte(struct python_reader *reader, uintptr_t address)
{
    uintptr_t word = 0, place = address % sizeof word;
    reader->has_failed = reader->has_failed || !python_try_word(reader, address - place, &word);
    return reader->has_failed ? 0 : ((const uint8_t *)&word)[place];
}

const void *python_view(struct python_reader *reader, uintptr_t address, void *room, size_t size,
                        bool is_held)
{
    const struct unwind_target *target = reader->memory->target;
    reader->has_failed =
        reader->has_failed ||
        !(reader->is_own_thread ? is_held || may_load(reader, address, size)
                                : target->read(target->context, address, room, size));
    return reader->has_failed ? NULL : reader->is_own_thread ? (const void *)address : room;
}

bool python_read(struct python_reader *reader, uintptr_t address, void *bytes, size_t size,
                 bool is_held)
{
    const void *found = python_view(reader, address, bytes, size, is_held);
    if (found && found != bytes)
        __builtin_memcpy(bytes, found, size);
    return found != NULL;
}

void python_trace(struct python_reader *reader, uintptr_t address, const uintptr_t *words,
                  size_t count)
{
    for (size_t index = 0; reader->trace && index < count; index++)
        trace_add_word(reader->trace, address + index * sizeof *words, words[index]);
}
