#include "exact/translator/x86_64/instrument.h"

#include "exact/translator/blocks.h"
#include "exact/translator/code_cache.h"

struct place site_place(const struct site *site)
{
    const struct block *block = site->block;
    return place_in(block->module, block_address_of(block, site->index));
}

/* Of the block that is being made. */
static struct charge charges[BLOCK_LENGTH_LIMIT * EVENT_LIMIT];

void site_charge(const struct site *site, unsigned event, unsigned amount)
{
    if (amount > 0) {
        charges[site->block->charge_count++] =
            (struct charge){amount, site->index + site->is_stub, event};
    }
}

void keep_charges(struct block *block)
{
    const size_t size = block->charge_count * sizeof *charges;
    if (size > 0)
        block->charges = __builtin_memcpy(code_cache_record(size), charges, size);
}

void emit_helper_call(struct emitter *out, helper_function *function, void *argument)
{
    /* It follows the jump, so that both come into the processor's caches together. */
    struct emitter start = *out;
    emit_store_constant_32(out, THREAD_FIELD(machine.argument), 0);
    emit_jump_to(out, THREAD_FIELD(machine.enter_helper));
    struct helper *helper = (struct helper *)(out->next + -(uintptr_t)out->next % sizeof(void *));
    out->next = (uint8_t *)(helper + 1);
    *helper = (struct helper){function, argument};
    emit_store_constant_32(&start, THREAD_FIELD(machine.argument),
                           (uint32_t)((uint8_t *)helper - code_cache.start));
}

void emit_helper_call_if_zero(helper_function *function, void *argument)
{
    emit_jump(&code_cache.hot, IF_EQUAL, code_cache.cold.next);
    emit_helper_call(&code_cache.cold, function, argument);
    emit_jump(&code_cache.cold, ALWAYS, code_cache.hot.next);
}

const uint8_t *emit_dispatch(struct emitter *out, uint32_t argument)
{
    const uint8_t *start = out->next;
    emit_store_constant_32(out, THREAD_FIELD(machine.argument), argument);
    emit_jump_to(out, THREAD_FIELD(machine.enter_dispatcher));
    return start;
}
