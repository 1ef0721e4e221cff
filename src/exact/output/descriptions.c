#include "exact/output/descriptions.h"

#include "base/pages.h"
#include "exact/counting/calls.h"
#include "exact/runtime/failure.h"

struct described_marks {
    bool counters[COUNTER_LIMIT];
    bool blocks[BLOCK_LIMIT];
};

void describe_module(struct descriptions *descriptions, struct record_buffer *buffer,
                     const struct module *module)
{
    if (module == descriptions->last_module)
        return;
    descriptions->last_module = module;
    uint32_t fresh = descriptions->modules.count;
    if (must_intern(&descriptions->modules, module->record.id, fresh) == fresh)
        record_module(buffer, &module->record);
}

/* A call's target may lie in a module where nothing has been counted yet. */
static void describe_modules_of(struct descriptions *descriptions, struct record_buffer *buffer,
                                const struct counter *counter)
{
    if (counter->kind == COUNTER_PATH) {
        const struct path *path = counter->path;
        describe_module(descriptions, buffer, path->block->module);
        if (path->target && path->target->module != path->block->module)
            describe_module(descriptions, buffer, path->target->module);
    } else if (counter->kind == COUNTER_INCLUSIVE || counter->kind == COUNTER_CALLS) {
        describe_module(descriptions, buffer, counter->edge->site.module);
        describe_module(descriptions, buffer, counter->edge->target.module);
    } else {
        describe_module(descriptions, buffer, counter->place.module);
    }
}

void put_place(struct record_buffer *buffer, struct place place)
{
    record_put_number(buffer, place.module->record.id);
    record_put_number(buffer, place.address);
}

static void put_block(struct record_buffer *buffer, const struct block *block)
{
    uint8_t shapes[BLOCK_LENGTH_LIMIT];
    size_t size = 0;
    for (unsigned index = 0; index < block->length; index++) {
        shapes[index] = block->steps[index].shape;
        size += shapes[index] & SHAPE_LENGTH;
    }
    record_put_number(buffer, blocks_base() + block_index(block));
    put_place(buffer, place_in(block->module, block->address));
    record_put_span(buffer, shapes, block->length);
    record_put_span(buffer, block->saved_bytes, block->saved_bytes ? size : 0);
    for (unsigned index = block->charge_count; index-- > 0;) {
        record_put_number(buffer, block->charges[index].amount);
        record_put_number(buffer, block->charges[index].event);
        record_put_number(buffer, block->charges[index].index);
    }
    record_put_number(buffer, 0);
}

static void put_counter(struct record_buffer *buffer, uint32_t slot)
{
    const struct counter *counter = counter_meaning(slot);
    record_put_number(buffer, counter->kind);
    if (counter->kind == COUNTER_PATH) {
        const struct path *path = counter->path;
        record_put_number(buffer, blocks_base() + block_index(path->block));
        record_put_number(buffer, path->length);
        record_put_number(buffer, path->transfer);
        if (path->transfer != 0)
            put_place(buffer, place_in(path->target->module, path->target->address));
        return;
    }
    record_put_number(buffer, counter_event(slot));
    if (counter->kind == COUNTER_INCLUSIVE || counter->kind == COUNTER_CALLS) {
        put_place(buffer, counter->edge->site);
        put_place(buffer, counter->edge->target);
    } else {
        put_place(buffer, counter->place);
    }
}

static void put_fresh_blocks(struct described_marks *marks, struct record_buffer *buffer,
                             const struct batch *batch)
{
    record_begin(buffer, RECORD_BLOCKS);
    for (uint32_t index = 0; index < batch->count; index++) {
        const struct counter *counter = counter_meaning(batch->slots[index]);
        if (counter->kind == COUNTER_PATH && !marks->blocks[block_index(counter->path->block)]) {
            marks->blocks[block_index(counter->path->block)] = true;
            put_block(buffer, counter->path->block);
        }
    }
    record_end(buffer);
}

void describe_waiting_counters(struct descriptions *descriptions, struct record_buffer *buffer)
{
    struct batch *batch = &descriptions->waiting;
    if (batch->count == 0)
        return;
    for (uint32_t index = 0; index < batch->count; index++)
        describe_modules_of(descriptions, buffer, counter_meaning(batch->slots[index]));
    put_fresh_blocks(descriptions->marks, buffer, batch);
    record_begin(buffer, RECORD_COUNTERS);
    uint64_t last_id = 0;
    for (uint32_t index = 0; index < batch->count; index++) {
        uint64_t id = counters_base() + batch->slots[index];
        /* Ids rise within a record. */
        if (id < last_id) {
            record_end(buffer);
            record_begin(buffer, RECORD_COUNTERS);
            last_id = 0;
        }
        record_put_number(buffer, id - last_id);
        put_counter(buffer, batch->slots[index]);
        last_id = id;
    }
    record_end(buffer);
    batch->count = 0;
}

static bool *described_counters(struct descriptions *descriptions)
{
    if (!descriptions->marks || descriptions->counters_base != counters_base()) {
        pages_free(descriptions->marks, sizeof *descriptions->marks);
        descriptions->marks = must_map(sizeof *descriptions->marks);
        descriptions->counters_base = counters_base();
    }
    return descriptions->marks->counters;
}

void describe_counter(struct descriptions *descriptions, struct record_buffer *buffer,
                      uint32_t slot)
{
    bool *is_described = described_counters(descriptions);
    if (is_described[slot])
        return;
    is_described[slot] = true;
    descriptions->waiting.slots[descriptions->waiting.count++] = slot;
    if (descriptions->waiting.count == BATCH_SIZE)
        describe_waiting_counters(descriptions, buffer);
}

void describe_counters(struct descriptions *descriptions, struct record_buffer *buffer,
                       const uint64_t *values, uint32_t slot_count)
{
    const bool *is_described = described_counters(descriptions);
    for (uint32_t slot = 0; (slot = next_counted(values, slot, slot_count)) < slot_count; slot++) {
        if (!is_described[slot])
            describe_counter(descriptions, buffer, slot);
    }
    describe_waiting_counters(descriptions, buffer);
}

void descriptions_deinit(struct descriptions *descriptions)
{
    id_map_deinit(&descriptions->modules);
    id_map_deinit(&descriptions->owners);
    pages_free(descriptions->marks, sizeof *descriptions->marks);
}
