#include "exact/translator/x86_64/builder.h"

#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/x86_64/processor.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/x86_64/masked_lanes.h"
#include "exact/translator/x86_64/path_code.h"
#include "exact/translator/x86_64/relocate.h"
#include "exact/translator/x86_64/repeats.h"
#include "exact/translator/x86_64/scanner.h"

static struct scan scan;
static const struct path *followed; /* While a block is copied: the way out that its trace takes. */
static bool return_is_sure;         /* In that copy. */
static struct emitter *const out = &code_cache.hot;

static struct exit *add_exit(struct block *block, enum exit_kind kind, unsigned length,
                             uint64_t target)
{
    struct exit *exit = exit_create(block);
    exit->kind = kind;
    exit->length = length;
    exit->target = target;
    exit->unlinked_code = emit_dispatch(&code_cache.cold, exit_index(exit));
    return exit;
}

/* In a copy, the trace decides what follows. */
static void emit_last_exit(struct exit *exit)
{
    if (!followed)
        emit_exit_jump(exit, ALWAYS);
}

/* Code in writable memory is compared with what was translated, each time that it runs. */
static void emit_staleness_check(struct block *block, const uint8_t *bytes, size_t size)
{
    struct exit *stale = add_exit(block, EXIT_STALE, 0, block->address);
    stale->borrows = true;
    emit_spill(out, RCX);
    emit_spill(out, RAX);
    emit_save_flags(out);
    emit_constant(out, RCX, block->address);
    for (struct byte_reader rest = bytes_reader(bytes, size); bytes_left(&rest) > 0;) {
        struct operand original = at(RCX, rest.next - bytes);
        /* The program may have turned alignment checks on. */
        if (bytes_left(&rest) >= sizeof(uint32_t) && (uintptr_t)rest.next % sizeof(uint32_t) == 0)
            emit_compare_32(out, original, bytes_fixed(&rest, sizeof(uint32_t)));
        else
            emit_compare_8(out, original, bytes_fixed(&rest, 1));
        emit_jump(out, IF_NOT_EQUAL, stale->unlinked_code);
    }
    emit_restore_flags(out);
    emit_unspill(out, RAX);
    emit_unspill(out, RCX);
}

static bool is_usually_taken(const struct site *site)
{
    if (followed && site->following_count == 0)
        return followed->exit->kind == EXIT_JUMP;
    return site->instruction->target <= site->instruction->address;
}

/* A branch that is usually taken is turned around, so that its path can follow without a jump. */
static bool emit_branch(const struct site *site)
{
    const struct instruction *branch = site->instruction;
    unsigned length = site->index + 1;
    if (branch->kind == INSTRUCTION_BRANCH && is_usually_taken(site)) {
        emit_exit_jump(add_exit(site->block, EXIT_FALL, length, instruction_end(branch)),
                       branch->condition ^ 1);
        emit_last_exit(add_exit(site->block, EXIT_JUMP, length, branch->target));
        return false;
    }
    struct exit *taken = add_exit(site->block, EXIT_JUMP, length, branch->target);
    if (branch->kind == INSTRUCTION_BRANCH)
        emit_exit_jump(taken, branch->condition);
    else
        taken->jump_end = emit_counted_jump(out, instruction_bytes(branch), branch->length - 1,
                                            taken->unlinked_code);
    return true;
}

/* Outside traces, a literal would mostly miss the processor's caches. rax must be spilled there. */
static void emit_return_address(const struct instruction *call)
{
    if (followed) {
        emit_push(out, code_cache_literal(instruction_end(call)));
    } else {
        emit_constant(out, RAX, instruction_end(call));
        emit_push(out, in_register(RAX));
    }
}

static unsigned emit_direct_call(const struct site *site)
{
    const struct instruction *call = site->instruction;
    /* A call to the next instruction only asks for its address. */
    enum exit_kind kind = call->target == instruction_end(call) ? EXIT_FALL : EXIT_CALL;
    bool borrows_rax = !followed;
    if (borrows_rax)
        emit_spill(out, RAX);
    emit_return_address(call);
    if (borrows_rax)
        emit_unspill(out, RAX);
    emit_last_exit(add_exit(site->block, kind, site->index + 1, call->target));
    return borrows_rax ? 1U << RAX : 0;
}

/* `jump` holds the operand: it is the instruction itself, or the end of its PLT stub. */
static unsigned emit_indirect(const struct site *site, enum exit_kind kind,
                              const struct instruction *jump)
{
    struct exit *exit = add_exit(site->block, kind, site->index + 1, site->instruction->target);
    exit->is_indirect = kind != EXIT_RETURN;
    exit->passes_stub = jump != site->instruction;
    exit->may_unwind = kind == EXIT_JUMP && !exit->passes_stub && scan.switches_stack;
    emit_spill(out, RCX);
    emit_spill(out, RAX);
    if (kind == EXIT_RETURN)
        emit_load(out, RCX, at(RSP, 0));
    else
        emit_load_target(out, RCX, jump, settings.keeps_code_far);
    if (kind == EXIT_CALL)
        emit_return_address(site->instruction);
    emit_save_flags(out);
    exit->borrows = true;
    emit_last_exit(exit);
    return 1U << RCX | 1U << RAX;
}

static unsigned emit_through_stub(const struct site *site, enum exit_kind kind)
{
    struct site stub = *site;
    stub.is_stub = true;
    site_charge(&stub, EVENT_INSTRUCTIONS, scan.stub.work.instructions);
    for (unsigned index = 0; index < scan.stub.length; index++) {
        stub.instruction = &scan.stub.instructions[index];
        tell_tools(instrument, &stub);
    }
    if (scan.stub.sets_r11 == stub.instruction)
        emit_load_target(out, R11, stub.instruction, settings.keeps_code_far);
    else if (scan.stub.sets_r11)
        emit_constant(out, R11, scan.stub.sets_r11->target);
    return emit_indirect(site, kind, stub.instruction);
}

static void emit_plain_exit(struct block *block, enum exit_kind kind, uint64_t target)
{
    emit_last_exit(add_exit(block, kind, block->length, target));
}

/* Returns whether the code goes on to the next instruction. */
static bool emit_instruction(const struct site *site, struct step *step)
{
    const struct instruction *instruction = site->instruction;
    switch (instruction->kind) {
    case INSTRUCTION_REPEATED:
    case INSTRUCTION_REPEATED_IRREGULARLY:
        emit_repeated(site, scan.flags_are_live[site->index + 1]);
        return true;
    case INSTRUCTION_BRANCH:
    case INSTRUCTION_COUNTED_BRANCH:
        step->shape |= SHAPE_CONDITIONAL;
        return emit_branch(site);
    case INSTRUCTION_JUMP:
        if (scan.stub.length > 0)
            step->spilled = emit_through_stub(site, EXIT_JUMP);
        else
            emit_plain_exit(site->block, EXIT_JUMP, instruction->target);
        return false;
    case INSTRUCTION_CALL:
        step->spilled =
            scan.stub.length > 0 ? emit_through_stub(site, EXIT_CALL) : emit_direct_call(site);
        return false;
    case INSTRUCTION_INDIRECT_JUMP:
        step->spilled = emit_indirect(site, EXIT_JUMP, instruction);
        return false;
    case INSTRUCTION_INDIRECT_CALL:
        step->spilled = emit_indirect(site, EXIT_CALL, instruction);
        return false;
    case INSTRUCTION_RETURN:
        if (return_is_sure)
            emit_plain_exit(site->block, EXIT_RETURN, 0);
        else
            step->spilled = emit_indirect(site, EXIT_RETURN, instruction);
        return false;
    case INSTRUCTION_SYSTEM_CALL:
        emit_plain_exit(site->block, EXIT_SYSTEM_CALL, instruction_end(instruction));
        return false;
    case INSTRUCTION_TRANSACTION:
        /* Any transaction may abort at once, and an abort would undo the counts. */
        emit_constant(out, RAX, 0);
        emit_plain_exit(site->block, EXIT_JUMP, instruction->target);
        return false;
    default:
        step->spilled = emit_relocated(out, instruction, settings.keeps_code_far);
        return true;
    }
}

/* Callgrind's files have no place for them. */
static bool counts_masked_lanes(const struct instruction *instruction)
{
    return instruction->mask_register != 0 && !settings.dump_writer;
}

static void emit_instructions(struct block *block)
{
    bool goes_on = true;
    for (unsigned index = 0; index < block->length; index++) {
        const struct site site = {
            .out = out,
            .block = block,
            .instruction = &scan.instructions[index],
            .following = &scan.instructions[index + 1],
            .following_count = block->length - index - 1,
            .stub = scan.stub.instructions,
            .stub_length = scan.stub.length,
            .live_flags = scan.flags_are_live,
            .index = index,
            .flags_are_live = scan.flags_are_live[index],
        };
        block->steps[index].code_offset = (uint32_t)(out->next - block->code);
        block->steps[index].shape = site.instruction->length;
        block->steps[index].flops = site.instruction->flops;
        block->steps[index].is_vector = site.instruction->is_vector;
        block->has_flops |= site.instruction->flops > 0 && !settings.dump_writer;
        tell_tools(instrument, &site);
        if (counts_masked_lanes(site.instruction))
            emit_masked_count(&site);
        goes_on = emit_instruction(&site, &block->steps[index]);
    }
    block->steps[block->length].code_offset = (uint32_t)(out->next - block->code);
    if (goes_on)
        emit_plain_exit(block, EXIT_FALL, instruction_end(&scan.instructions[block->length - 1]));
}

static struct block *begin(uint64_t address, unsigned length_limit)
{
    if (some_tool_has(instrument))
        library_calls_begin();
    scan_block(&scan, address, length_limit);
    struct block *block = block_create(address, scan.module);
    block->length = scan.length;
    block->reads_flags = scan.flags_are_live[0];
    return block;
}

/* A trace edge has no code for tools. */
static bool allows_traces(void)
{
    return settings.hot_count > 0 && !some_tool_has(instrument_path);
}

struct block *block_begin(uint64_t address)
{
    struct block *block = begin(address, SCAN_LIMIT);
    block->can_be_copied = allows_traces() && scan.module != &generated_code && !scan.is_volatile &&
                           !scan.has_odd_branch;
    for (unsigned index = 0; index < scan.length; index++)
        block->can_be_copied &= !counts_masked_lanes(&scan.instructions[index]);
    return block;
}

void block_finish(struct block *block)
{
    block->code = out->next;
    block->steps = code_cache_record((block->length + 1) * sizeof *block->steps);
    if (block->length == 0) {
        emit_plain_exit(block, EXIT_IMPOSSIBLE, scan.instructions[0].kind);
    } else {
        const uint8_t *bytes = (const uint8_t *)block->address;
        size_t size = instruction_end(&scan.instructions[block->length - 1]) - block->address;
        if (block->module == &generated_code)
            block->saved_bytes = __builtin_memcpy(code_cache_record(size), bytes, size);
        if (scan.is_volatile)
            emit_staleness_check(block, bytes, size);
        emit_instructions(block);
        keep_charges(block);

        struct region *region = region_at(block->address);
        block->next_in_region = region->blocks;
        region->blocks = block;
    }
    block->code_size = (uint32_t)(out->next - block->code);
    block_publish(block);
}

struct copy block_copy(const struct path *model, const struct deferred_counts *deferred,
                       bool goes_on)
{
    struct block *block = begin(model->block->address, model->length);
    block->is_copy = true;
    block->deferred = deferred;
    model->block->reads_flags &= block->reads_flags; /* More may be known by now. */
    struct stack_use use = scan_stack_use(&scan);
    followed = model;
    return_is_sure =
        goes_on && model->exit->kind == EXIT_RETURN && deferred_proves_return(deferred, use);
    block_finish(block);
    followed = NULL;
    return_is_sure = false;
    return (struct copy){exit_at(block->first_exit + block->exit_count - 1), use};
}
