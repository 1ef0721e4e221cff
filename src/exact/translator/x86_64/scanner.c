#include "exact/translator/x86_64/scanner.h"

#include "exact/runtime/settings.h"
#include "exact/translator/blocks.h"
#include "exact/translator/stops.h"
#include "exact/translator/x86_64/forms.h"

enum {
    /* Code after many untaken branches is seldom reached, and translating it is not free. */
    BRANCH_LIMIT = 4,
    LOOKAHEAD_LIMIT = 8 * SCAN_LIMIT,
};

static bool is_branch(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_BRANCH ||
           instruction->kind == INSTRUCTION_COUNTED_BRANCH;
}

/* Only the next instruction's check notices if one rewrites it, so a store ends volatile code. */
static bool ends_block(const struct scan *scan, const struct instruction *last, unsigned branches)
{
    if (last->kind >= INSTRUCTION_DEAD_END)
        return true;
    if (is_branch(last))
        return scan->is_volatile || last->target <= last->address || branches == BRANCH_LIMIT;
    return scan->is_volatile && may_change_code(last);
}

/* Branches reach the predictor when their block is left, but a repeat's tests do at once. */
static bool must_start_block(const struct instruction *instruction)
{
    return settings.simulates_branches && (instruction->kind == INSTRUCTION_REPEATED ||
                                           instruction->kind == INSTRUCTION_REPEATED_IRREGULARLY);
}

static void decode_run(struct scan *scan, uint64_t address, uint64_t limit, unsigned length_limit)
{
    for (unsigned branches = 0; scan->length < length_limit;) {
        struct instruction *next = &scan->instructions[scan->length];
        decode(address, limit, next);
        if (settings.phase_finder && stop_at(place_in(scan->module, address)))
            next->kind = INSTRUCTION_STOP;
        if (next->kind >= INSTRUCTION_UNSUPPORTED || (scan->length > 0 && must_start_block(next)))
            return;
        scan->length++;
        scan->switches_stack |= next->switches_stack;
        scan->has_odd_branch |=
            next->kind == INSTRUCTION_COUNTED_BRANCH || next->kind == INSTRUCTION_TRANSACTION;
        branches += is_branch(next);
        if (ends_block(scan, next, branches))
            return;
        address += next->length;
    }
}

/* A block in the same region lasts as long as this one, so what it does with the flags is known. */
static bool target_reads_flags(const struct instruction *transfer, struct address_range code)
{
    if ((transfer->kind != INSTRUCTION_CALL && transfer->kind != INSTRUCTION_JUMP) ||
        !range_holds(code, transfer->target))
        return true;
    const struct block *target = block_find(transfer->target);
    return !target || target->reads_flags;
}

/* Long vector code seldom touches the flags, so a block that was cut off in it looks further. */
static unsigned flags_read_after(const struct scan *scan, struct address_range code)
{
    if (scan->length < SCAN_LIMIT || scan->is_volatile)
        return STATUS_FLAGS;
    unsigned read = 0, undecided = STATUS_FLAGS;
    struct instruction next = scan->instructions[SCAN_LIMIT - 1];
    for (unsigned count = 0; count < LOOKAHEAD_LIMIT && undecided && next.kind < INSTRUCTION_BRANCH;
         count++) {
        decode(instruction_end(&next), code.start + code.size, &next);
        if (next.kind < INSTRUCTION_BRANCH) {
            read |= next.flags_read & undecided;
            undecided &= ~next.flags_overwritten;
        }
    }
    return read | undecided;
}

static void find_live_flags(struct scan *scan, struct address_range code)
{
    unsigned live = flags_read_after(scan, code);
    scan->flags_are_live[scan->length] = live != 0;
    for (unsigned index = scan->length; index-- > 0;) {
        const struct instruction *instruction = &scan->instructions[index];
        if (instruction->kind >= INSTRUCTION_BRANCH)
            live = target_reads_flags(instruction, code) ? STATUS_FLAGS : 0;
        else
            live = (live & ~instruction->flags_overwritten) | instruction->flags_read;
        scan->flags_are_live[index] = live != 0;
    }
    /* If the code has changed, what runs instead may read them. */
    scan->flags_are_live[0] |= scan->is_volatile;
}

/* Some programs, such as Node.js, have their stubs in a segment of their own. */
static bool is_lasting_stub(const struct module *module, uint64_t address)
{
    if (!is_in_stubs(&module->functions, address - module->bias))
        return false;
    const struct region *region = region_at(address);
    return region && region->module == module && !region->is_volatile;
}

void scan_block(struct scan *scan, uint64_t address, unsigned length_limit)
{
    const struct region *region = region_at(address);
    scan->length = scan->stub.length = 0;
    scan->switches_stack = scan->has_odd_branch = false;
    scan->module = region ? region->module : &generated_code;
    scan->is_volatile = region && region->is_volatile;
    const struct address_range code = region ? region->range : (struct address_range){address, 0};
    uint64_t limit = code.start + code.size;
    decode_run(scan, address, limit, length_limit);

    bool is_cut_short = scan->length == 0 && scan->instructions[0].kind == INSTRUCTION_CUT_SHORT;
    if (region && is_cut_short && region_at(limit)) {
        /* It lies in two regions, and only the first will know of it. */
        scan->is_volatile = true;
        decode_run(scan, address, address + LONGEST_INSTRUCTION, length_limit);
    }
    find_live_flags(scan, code);

    const struct instruction *last = &scan->instructions[scan->length > 0 ? scan->length - 1 : 0];
    if ((last->kind == INSTRUCTION_CALL || last->kind == INSTRUCTION_JUMP) && !scan->is_volatile &&
        is_lasting_stub(scan->module, last->target))
        plt_decode_stub(scan->module, last->target, &scan->stub);
}

struct stack_use scan_stack_use(const struct scan *scan)
{
    struct stack_use use = {.is_known = true};
    for (const struct instruction *next = scan->instructions;
         next < scan->instructions + scan->length; next++) {
        bool only_pushes = next->kind == INSTRUCTION_CALL && next->target == instruction_end(next);
        use.is_known &= !next->disturbs_stack && !only_pushes;
        use.change += use.is_known ? next->stack_change : 0;
        use.highest = use.change > use.highest ? use.change : use.highest;
    }
    return use;
}
