#include "sampler/unwind/memory.h"

#include <string.h>

enum {
    NO_BLOCK = 1
}; /* not aligned, so it equals no block's address */

static const uint8_t *block_at(struct target_memory *memory, uintptr_t address)
{
    for (unsigned slot = 0; slot < MEMORY_BLOCK_COUNT && slot < memory->loads; slot++)
        if (memory->block_address[slot] == address)
            return memory->block[slot];

    const struct unwind_target *target = memory->target;
    unsigned slot = memory->loads++ % MEMORY_BLOCK_COUNT;
    bool loaded = target->read(target->context, address, memory->block[slot], MEMORY_BLOCK_SIZE);
    memory->block_address[slot] = loaded ? address : NO_BLOCK;
    return loaded ? memory->block[slot] : NULL;
}

size_t target_read_some(struct target_memory *memory, uintptr_t address, void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        size_t offset = (address + done) % MEMORY_BLOCK_SIZE;
        const uint8_t *block = block_at(memory, address + done - offset);
        if (!block)
            break;
        size_t part = MEMORY_BLOCK_SIZE - offset;
        if (part > size - done)
            part = size - done;
        memcpy((uint8_t *)bytes + done, block + offset, part);
        done += part;
    }
    return done;
}
