#include "exact/callgrind/instrumentation.h"

#include <string.h>

#include "exact/callgrind/client_requests.h"
#include "exact/callgrind/periodic_dumps.h"
#include "exact/runtime/x86_64/switch.h"
#include "exact/translator/code_cache.h"

void emit_touch_listing(struct emitter *out, const struct path *path)
{
    struct emitter *cold = &code_cache.cold;
    emit_arithmetic_constant(out, CMP, counter_operand(path->counter), 1);
    emit_jump(out, IF_EQUAL, cold->next);
    emit_load(cold, RCX, THREAD_FIELD(touched_end));
    emit_store_constant_32(cold, at(RCX, 0), path->counter);
    emit_arithmetic_constant(cold, ADD, THREAD_FIELD(touched_end), sizeof(uint32_t));
    emit_jump(cold, ALWAYS, out->next);
}

void emit_block_countdown(struct emitter *out, const struct path *path)
{
    struct emitter *cold = &code_cache.cold;
    emit_arithmetic_constant(out, SUB, THREAD_FIELD(block_grant), (int32_t)basic_blocks_of(path));
    emit_jump(out, IF_BELOW, cold->next);
    emit_helper_call(cold, renew_block_grant, NULL);
    emit_jump(cold, ALWAYS, out->next);
}

/* rax points at the request, and rdx holds the answer that it gets without Valgrind. */
static void serve_request_in_registers(struct thread *thread, void *unused)
{
    (void)unused;
    uint64_t *general = thread->machine.registers.general;
    struct client_request request;
    if (guarded_copy(&request, (const void *)general[RAX], sizeof request))
        serve_client_request(thread, request, &general[RDX]);
}

void emit_client_request(const struct site *site)
{
    /* rol rdi by 3, 13, 61 and 51, which is twice around; then xchg rbx, rbx. */
    static const uint8_t preamble[] = {0x48, 0xc1, 0xc7, 3,  0x48, 0xc1, 0xc7, 13,
                                       0x48, 0xc1, 0xc7, 61, 0x48, 0xc1, 0xc7, 51};
    static const uint8_t exchange[] = {0x48, 0x87, 0xdb};
    const uint8_t *bytes = instruction_bytes(site->instruction);
    uint8_t before[sizeof preamble];
    if (site->instruction->length == sizeof exchange &&
        memcmp(bytes, exchange, sizeof exchange) == 0 &&
        guarded_copy(before, bytes - sizeof before, sizeof before) &&
        memcmp(before, preamble, sizeof preamble) == 0)
        emit_helper_call(site->out, serve_request_in_registers, NULL);
}

bool locks_bus(const struct instruction *instruction)
{
    struct full_instruction full;
    decode_fully(instruction, &full);
    bool exchanges_with_memory = full.details.mnemonic == ZYDIS_MNEMONIC_XCHG &&
                                 full.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY;
    return exchanges_with_memory || (full.details.attributes & ZYDIS_ATTRIB_HAS_LOCK);
}
