#include "analysis/loops/pieces.h"

#include "symbols/instruction.h"
#include "symbols/pieces.h"

static bool holds(const struct code_extent *extent, uint64_t address)
{
    return address >= extent->start && address < extent->end;
}

static bool is_jump(const struct instruction *instruction)
{
    return instruction->target && instruction->flow != FLOW_CALL;
}

/* A jump to the start of a function is a call, so one of the two must go elsewhere. */
static bool jumps_back(const struct profile *profile, const struct code_extent *other,
                       const struct code_extent *piece, bool may_go_to_start)
{
    struct code_reader reader = {profile_extent_code(profile, other), other->start};
    for (struct instruction next; instruction_read(&reader, &next);) {
        if (is_jump(&next) && holds(piece, next.target) &&
            (may_go_to_start || next.target != piece->start))
            return true;
    }
    return false;
}

bool find_other_piece(const struct profile *profile, const struct code_extent *piece,
                      struct code_extent *other)
{
    struct code_extent tried = {0};
    struct code_reader reader = {profile_extent_code(profile, piece), piece->start};
    for (struct instruction next; instruction_read(&reader, &next);) {
        if (!is_jump(&next) || holds(piece, next.target) || holds(&tried, next.target) ||
            !profile_extent_at(profile, piece->module, next.target, &tried) ||
            holds(&tried, piece->start))
            continue;
        if (jumps_back(profile, &tried, piece, next.target != tried.start)) {
            *other = tried;
            return true;
        }
    }
    return false;
}

bool is_main_piece(const struct code_extent *piece, const struct code_extent *other)
{
    if (piece->symbol && other->symbol &&
        symbol_piece(piece->symbol) != symbol_piece(other->symbol))
        return symbol_piece(other->symbol) == PIECE_BLOCKS;
    /* Linkers put the unlikely code first. */
    return piece->start > other->start;
}
