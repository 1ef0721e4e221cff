#include "exact/translator/x86_64/loans.h"

#include "exact/translator/code_cache.h"
#include "exact/translator/deferred_counts.h"

static unsigned loans_after(const struct block *block, unsigned length)
{
    return block->loans ? block->loans[length] : 0;
}

void loans_begin_step(const struct site *site)
{
    struct block *block = site->block;
    if (!block->loans) {
        block->loans = code_cache_record((block->length + 1) * sizeof *block->loans);
        const struct block *before = block->deferred ? block->deferred->trace_edge->block : NULL;
        block->loans[0] = before ? loans_after(before, before->length) : 0;
    }
    block->loans[site->index + 1] = block->loans[site->index];
}

void emit_take_loan(const struct site *site, enum gpr gpr)
{
    emit_store(site->out, THREAD_FIELD(machine.lent[gpr]), gpr);
    site->block->loans[site->index + 1] |= 1U << gpr;
}

static void emit_loads(struct emitter *out, unsigned registers)
{
    for (; registers != 0; registers &= registers - 1) {
        const enum gpr gpr = __builtin_ctz(registers);
        emit_load(out, gpr, THREAD_FIELD(machine.lent[gpr]));
    }
}

void emit_repay_loans(const struct site *site, unsigned registers)
{
    uint16_t *loans = &site->block->loans[site->index + 1];
    emit_loads(site->out, *loans & registers);
    *loans &= ~registers;
}

void emit_end_of_loans(struct emitter *out, const struct block *block, unsigned length)
{
    emit_loads(out, loans_after(block, length));
}

void end_loans(struct thread *thread, const struct block *block, unsigned length)
{
    for (unsigned rest = loans_after(block, length); rest != 0; rest &= rest - 1) {
        const enum gpr gpr = __builtin_ctz(rest);
        thread->machine.registers.general[gpr] = thread->machine.lent[gpr];
    }
}
