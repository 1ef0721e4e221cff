/* Thousands of ranks define the same stacks again and again, and all of them together outgrow the
 * caches. So a stack is looked up once, by a digest that needs no other look-up, and in batches
 * whose misses overlap. Among a million stacks, two have the same digest once in 30 million runs.
 */
#include "profile/loading/stack_table.h"

#include "recording/sample_records.h"
#include "support/array.h"

#define NODES_BY_DIGEST "nodes by digest"

enum {
    BATCH_SIZE = 64
};

struct frame_entry {
    uint64_t address;
    uint32_t module;
    uint32_t parent;
};

struct stack find_stack(const struct stack_table *table, uint64_t id, struct byte_reader *fields)
{
    if (id != NO_STACK && id <= table->count && table->stacks[id - 1].digest != 0)
        return table->stacks[id - 1];
    if (id != NO_STACK)
        bytes_fail(fields);
    return (struct stack){.node = NO_ID, .is_complete = id == NO_STACK};
}

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 32) * 0xff51afd7ed558ccd;
    value = (value ^ value >> 29) * 0xc4ceb9fe1a85ec53;
    return value ^ value >> 32;
}

/* Leaves the stack without its node. */
static struct stack read_frame(struct image *image, const struct stack_table *table, uint64_t id,
                               struct frame_entry *entry, struct byte_reader *fields)
{
    uint64_t distance = bytes_number(fields);
    if (distance > id)
        bytes_fail(fields);
    if (distance == 0 || fields->failed)
        return (struct stack){0};
    entry->parent = (uint32_t)(id - distance);
    struct stack parent = find_stack(table, entry->parent, fields);
    entry->module = image_module(image, bytes_number(fields), fields);
    entry->address = bytes_number(fields);
    if (fields->failed)
        return (struct stack){0};
    image_place_unknown_code(image, &entry->module, &entry->address);
    uint64_t digest = scramble(scramble(parent.digest + entry->module + 1) + entry->address);
    bool is_broken = entry->module == MARKER_MODULE && (entry->address == MARKER_INCOMPLETE_STACK ||
                                                        entry->address == MARKER_CUT_STACK);
    return (struct stack){MAX(digest, 1), NO_ID, parent.is_complete && !is_broken};
}

static void destroy_map(void *map)
{
    id_map_deinit(map);
    g_free(map);
}

static struct id_map *nodes_by_digest(struct profile *profile)
{
    if (!profile_attachment(profile, NODES_BY_DIGEST))
        profile_attach(profile, NODES_BY_DIGEST, g_new0(struct id_map, 1), destroy_map);
    return profile_attachment(profile, NODES_BY_DIGEST);
}

static void find_node(struct profile *profile, struct id_map *known, struct stack_table *table,
                      struct stack *stack, const struct frame_entry *entry)
{
    if (stack->digest == 0 || (stack->node = id_map_find(known, stack->digest)) != NO_ID)
        return;
    uint32_t parent = entry->parent == NO_STACK ? NO_ID : table->stacks[entry->parent - 1].node;
    uint32_t location = profile_intern_address(profile, entry->module, entry->address);
    stack->node = profile_intern_node(profile, parent, location);
    id_map_intern(known, stack->digest, stack->node);
}

void read_stacks(struct image *image, struct stack_table *table, struct byte_reader *fields)
{
    struct id_map *known = nodes_by_digest(image->profile);
    uint64_t id = bytes_number(fields);
    uint64_t left = bytes_number(fields);
    if (id == NO_STACK || id > (uint64_t)table->count + 1)
        bytes_fail(fields);
    while (left > 0 && !fields->failed) {
        struct frame_entry entries[BATCH_SIZE];
        uint64_t first = id;
        for (; id - first < BATCH_SIZE && left > 0 && !fields->failed; id++, left--) {
            struct stack stack = read_frame(image, table, id, &entries[id - first], fields);
            id_map_prefetch(known, stack.digest);
            if (id > table->count)
                array_append(table->stacks, table->count, stack);
            else
                table->stacks[id - 1] = stack;
        }
        for (uint64_t each = first; each < id; each++)
            find_node(image->profile, known, table, &table->stacks[each - 1],
                      &entries[each - first]);
    }
}
