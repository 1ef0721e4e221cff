#include "profile/loading/count_definitions.h"

#include "support/array.h"

static struct counted_place read_place(const struct image *image, struct byte_reader *fields)
{
    uint32_t module = image_module(image, bytes_number(fields), fields);
    return (struct counted_place){bytes_number(fields), module};
}

static uint64_t read_below(struct byte_reader *fields, uint64_t limit)
{
    uint64_t value = bytes_number(fields);
    if (value < limit)
        return value;
    bytes_fail(fields);
    return 0;
}

static uint8_t read_metric(const struct image *image, struct byte_reader *fields)
{
    return (uint8_t)image->metrics[read_below(fields, image->metric_count)];
}

static void read_block(struct count_definitions *definitions, const struct image *image,
                       struct byte_reader *fields)
{
    uint64_t id = bytes_number(fields);
    struct counted_block block = {.start = read_place(image, fields),
                                  .first_step = definitions->shapes->len,
                                  .first_charge = definitions->charge_count};
    struct byte_span shapes = bytes_span(fields);
    struct byte_span code = bytes_span(fields);
    for (uint32_t amount; (amount = read_below(fields, UINT32_MAX)) > 0; block.charge_count++) {
        struct block_charge charge = {amount, read_metric(image, fields), 0};
        charge.index = read_below(fields, shapes.size + 1);
        array_append(definitions->charges, definitions->charge_count, charge);
    }
    if (shapes.size == 0 || shapes.size > BLOCK_LENGTH_LIMIT || code.size > GENERATED_BLOCK_LIMIT)
        bytes_fail(fields);
    if (fields->failed)
        return;
    block.length = shapes.size;
    if (code.size > 0)
        block.version = generated_code_add(&definitions->generated, block.start.address, code);
    g_byte_array_append(definitions->shapes, shapes.data, shapes.size);
    block.size = counted_steps_size(definitions, &block, block.length);
    run_map_intern(&definitions->block_ids, id, definitions->block_count);
    array_append(definitions->blocks, definitions->block_count, block);
}

void count_definitions_read_blocks(struct count_definitions *definitions, const struct image *image,
                                   struct byte_reader *fields)
{
    if (!definitions->shapes)
        definitions->shapes = g_byte_array_new();
    while (bytes_left(fields) > 0)
        read_block(definitions, image, fields);
}

static void read_path(struct count_definitions *definitions, const struct image *image,
                      struct counter_definition *counter, struct byte_reader *fields)
{
    counter->block = run_map_find(&definitions->block_ids, bytes_number(fields));
    unsigned longest = counter->block == NO_ID ? 0 : definitions->blocks[counter->block].length;
    counter->length = read_below(fields, longest + 1);
    counter->transfer = read_below(fields, UINT8_MAX);
    if (counter->transfer != 0)
        counter->target = read_place(image, fields);
    if (counter->length == 0 || image->metric_count == 0)
        bytes_fail(fields);
}

void count_definitions_read_counters(struct count_definitions *definitions,
                                     const struct image *image, struct byte_reader *fields)
{
    for (uint64_t id = 0; bytes_left(fields) > 0;) {
        id += bytes_number(fields);
        struct counter_definition counter = {.kind = read_below(fields, COUNTER_MASKED + 1)};
        if (counter.kind == COUNTER_PATH) {
            read_path(definitions, image, &counter, fields);
        } else {
            counter.metric = read_metric(image, fields);
            counter.site = read_place(image, fields);
            if (counter.kind == COUNTER_INCLUSIVE || counter.kind == COUNTER_CALLS)
                counter.target = read_place(image, fields);
        }
        if (fields->failed)
            return;
        run_map_intern(&definitions->counter_ids, id, definitions->counter_count);
        array_append(definitions->counters, definitions->counter_count, counter);
    }
}

static uint32_t earlier_context(const struct count_definitions *definitions, uint64_t distance,
                                struct byte_reader *fields)
{
    uint32_t id = definitions->context_count - (uint32_t)distance;
    if (distance == 0 || distance >= definitions->context_count ||
        definitions->contexts[id].continues_in != id)
        bytes_fail(fields);
    return id;
}

void count_definitions_read_contexts(struct count_definitions *definitions,
                                     const struct image *image, struct byte_reader *fields)
{
    if (definitions->context_count == 0)
        array_append(definitions->contexts, definitions->context_count,
                     (struct counted_context){0});
    for (uint64_t counter = 0; bytes_left(fields) > 0;) {
        struct counted_context context = {0, definitions->context_count,
                                          definitions->counter_count};
        uint64_t link = bytes_number(fields);
        if (link == 0) {
            struct counter_definition start = {.kind = COUNTER_INCLUSIVE,
                                               .site.module = NO_ID,
                                               .target = read_place(image, fields)};
            if (!fields->failed)
                array_append(definitions->counters, definitions->counter_count, start);
        } else {
            context.parent = earlier_context(definitions, link / 2, fields);
            counter += (uint64_t)bytes_signed(fields);
            context.edge = run_map_find(&definitions->counter_ids, counter);
            if (context.edge == NO_ID ||
                definitions->counters[context.edge].kind != COUNTER_INCLUSIVE)
                bytes_fail(fields);
            if (link % 2)
                context.continues_in = earlier_context(definitions, bytes_number(fields), fields);
        }
        if (fields->failed)
            return;
        array_append(definitions->contexts, definitions->context_count, context);
    }
}

void count_definitions_deinit(struct count_definitions *definitions)
{
    g_free(definitions->blocks);
    g_free(definitions->charges);
    g_free(definitions->counters);
    g_free(definitions->contexts);
    if (definitions->shapes)
        g_byte_array_unref(definitions->shapes);
    run_map_deinit(&definitions->block_ids);
    run_map_deinit(&definitions->counter_ids);
    generated_code_deinit(&definitions->generated);
}
