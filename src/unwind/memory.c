#include "unwind/memory.h"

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

static const uint8_t *table_block_at(struct target_memory *memory, uint32_t module,
                                     uintptr_t address)
{
    size_t slot = address * 0x9e3779b97f4a7c15 >> (64 - TABLE_BLOCK_BITS);
    struct table_key *key = &memory->table_key[slot];
    uint8_t *block = memory->table_block[slot];
    if (key->address == address && key->module == module)
        return block;
    const struct unwind_target *target = memory->target;
    bool loaded = target->read(target->context, address, block, MEMORY_BLOCK_SIZE);
    *key = (struct table_key){loaded ? address : NO_BLOCK, module};
    return loaded ? block : NULL;
}

size_t target_read_table(struct target_memory *memory, uint32_t module, uintptr_t address,
                         void *bytes, size_t size)
{
    size_t done = 0;
    while (done < size) {
        size_t offset = (address + done) % MEMORY_BLOCK_SIZE;
        uintptr_t start = address + done - offset;
        const uint8_t *block = module == UNWIND_NO_MODULE ? block_at(memory, start)
                                                          : table_block_at(memory, module, start);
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

size_t target_read_some(struct target_memory *memory, uintptr_t address, void *bytes, size_t size)
{
    return target_read_table(memory, UNWIND_NO_MODULE, address, bytes, size);
}

bool target_read_stack(struct target_memory *memory, uintptr_t address, void *bytes, size_t size)
{
    const struct unwind_target *target = memory->target;
    if (target->copy && is_direct(target, address, size)) {
        memcpy(bytes, target->copy + (address - target->direct_start), size);
        return true;
    }
    if (target_read(memory, address, bytes, size))
        return true;
    memory->has_passed_copy |= target->copy && address >= target->direct_start;
    return false;
}
