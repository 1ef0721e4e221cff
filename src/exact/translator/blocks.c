#include "exact/translator/blocks.h"

#include "exact/runtime/failure.h"
#include "exact/runtime/tool.h"
#include "exact/translator/code_cache.h"

enum {
    EXIT_LIMIT = 3 << 20,
    BUCKET_BITS = 18,
    BUCKETS_SIZE = sizeof(uint32_t) << BUCKET_BITS,
};

/* A block's place in its bucket. Most searches fail, and these let them do so without a miss in the
 * processor's caches. A block's number here is its index plus one. */
struct bucket_link {
    uint32_t short_address;
    uint32_t next;
};

static struct block *blocks; /* In the order of their code. */
static struct exit *exits;
static uint32_t *buckets;
static struct bucket_link *links;
static uint32_t block_count;
static uint32_t exit_count;
static uint64_t flushed_count;

void blocks_init(void)
{
    blocks = must_map(BLOCK_LIMIT * sizeof *blocks);
    exits = must_map(EXIT_LIMIT * sizeof *exits);
    buckets = must_map(BUCKETS_SIZE);
    links = must_map(BLOCK_LIMIT * sizeof *links);
}

/* Neighbours in the program stay neighbours here. */
static uint32_t *bucket_of(uint64_t address)
{
    return &buckets[((address >> 4) + (address >> (BUCKET_BITS + 4)) * 40503) % (1 << BUCKET_BITS)];
}

struct block *block_find(uint64_t address)
{
    enum code_variant variant = own_variant();
    for (uint32_t number = __atomic_load_n(bucket_of(address), __ATOMIC_ACQUIRE); number > 0;
         number = __atomic_load_n(&links[number].next, __ATOMIC_ACQUIRE)) {
        struct block *block = &blocks[number - 1];
        if (links[number].short_address == (uint32_t)address && block->address == address &&
            block->variant == variant)
            return block;
    }
    return NULL;
}

struct block *block_create(uint64_t address, const struct module *module)
{
    table_prefault(blocks, BLOCK_LIMIT, block_count, 1);
    blocks[block_count] = (struct block){
        .address = address, .module = module, .first_exit = exit_count, .variant = own_variant()};
    return &blocks[block_count];
}

const struct block *block_to_come(void)
{
    return &blocks[block_count];
}

void block_publish(struct block *block)
{
    __atomic_store_n(&block_count, block_count + 1, __ATOMIC_RELEASE);
    if (block->length == 0 || block->is_copy)
        return;
    uint32_t *bucket = bucket_of(block->address);
    links[block_count] = (struct bucket_link){(uint32_t)block->address, *bucket};
    __atomic_store_n(bucket, block_count, __ATOMIC_RELEASE);
}

void block_withdraw(struct block *block)
{
    uint32_t *link = bucket_of(block->address);
    while (*link > 0 && *link != block_index(block) + 1)
        link = &links[*link].next;
    if (*link > 0)
        __atomic_store_n(link, links[*link].next, __ATOMIC_RELEASE);
    block->is_dead = true;
}

struct block *block_holding(const uint8_t *code)
{
    uint32_t low = 0;
    for (uint32_t high = __atomic_load_n(&block_count, __ATOMIC_ACQUIRE); low < high;) {
        uint32_t middle = (low + high) / 2;
        if (code < blocks[middle].code)
            high = middle;
        else if (code >= blocks[middle].code + blocks[middle].code_size)
            low = middle + 1;
        else
            return &blocks[middle];
    }
    return NULL;
}

uint64_t block_address_of(const struct block *block, unsigned index)
{
    uint64_t address = block->address;
    while (index-- > 0)
        address += block->steps[index].shape & SHAPE_LENGTH;
    return address;
}

struct exit *exit_create(struct block *block)
{
    block->exit_count++;
    table_prefault(exits, EXIT_LIMIT, exit_count, 1);
    exits[exit_count] = (struct exit){.block = block};
    return &exits[exit_count++];
}

uint32_t block_index(const struct block *block)
{
    return (uint32_t)(block - blocks);
}

uint64_t blocks_base(void)
{
    return flushed_count;
}

uint32_t exit_index(const struct exit *exit)
{
    return (uint32_t)(exit - exits);
}

struct exit *exit_at(uint32_t index)
{
    return &exits[index];
}

void path_costs(const struct path *path, uint32_t costs[EVENT_LIMIT])
{
    costs[EVENT_INSTRUCTIONS] = path->length;
    for (unsigned event = 1; event < event_count; event++)
        costs[event] = 0;
    unsigned end = path->length + (path->transfer & TRANSFER_THROUGH_STUB ? 1 : 0);
    for (unsigned index = 0; index < path->block->charge_count; index++) {
        const struct charge *charge = &path->block->charges[index];
        if (charge->index < end && is_running_event(charge->event))
            costs[charge->event] += charge->amount;
    }
}

struct flops path_flops(const struct path *path, struct flops before)
{
    for (unsigned index = 0; path->block->has_flops && index < path->length; index++) {
        const struct step *step = &path->block->steps[index];
        *(step->is_vector ? &before.vector : &before.scalar) += step->flops;
    }
    return before;
}

bool blocks_are_full(void)
{
    return block_count > BLOCK_LIMIT / 8 * 7 || exit_count > EXIT_LIMIT / 8 * 7;
}

void blocks_clear(void)
{
    pages_clear(blocks, block_count * sizeof *blocks);
    flushed_count += block_count;
    block_count = exit_count = 0;
    pages_clear(buckets, BUCKETS_SIZE);
}
