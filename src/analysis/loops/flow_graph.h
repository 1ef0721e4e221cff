/* The basic blocks of one function, and the ways between them. */
#pragma once

#include "profile/naming/code.h"
#include "symbols/instruction.h"

/* What a profile saw of the code. */
struct observed_code {
    const struct profile *profile;
    struct code_extent extent;
    struct code_extent cold;   /* Its other piece, or all zero. */
    const uint32_t *locations; /* Those in the extents. */
    uint32_t location_count;
    bool is_counted; /* Every instruction that ran is among the locations. */
    GArray *jumps;   /* Ids of the profile's jumps that start here; NULL if it records none. */
    struct id_map *returning; /* Remembers, by a callee's address, whether it can return. */
};

struct block {
    uint32_t first; /* Its instructions are those from `first` up to `end`. */
    uint32_t end;
    bool falls_through;
};

struct flow_graph {
    struct instruction *instructions;
    struct block *blocks; /* In order of address. */
    uint32_t *tails;      /* Arc N leads from block tails[N] to block heads[N]. */
    uint32_t *heads;
    uint32_t entry; /* The block at which the function starts. */
    uint32_t instruction_count, block_count, arc_count;
};

/* Fills in the extents of the function that holds an address. Returns false if it is unknown. */
bool find_extents(struct observed_code *code, uint32_t module, uint64_t address);

/* Returns false, with nothing to free, if the code is not at hand or is not what was counted. */
bool flow_graph_init(struct flow_graph *graph, const struct observed_code *code);
void flow_graph_deinit(struct flow_graph *graph);

/* The block, or the instruction, that holds `address`; or NO_ID. */
uint32_t flow_graph_block_at(const struct flow_graph *graph, uint64_t address);
uint32_t flow_graph_instruction_at(const struct flow_graph *graph, uint64_t address);

static inline const struct instruction *block_last(const struct flow_graph *graph, uint32_t block)
{
    return &graph->instructions[graph->blocks[block].end - 1];
}

static inline uint64_t block_address(const struct flow_graph *graph, uint32_t block)
{
    return graph->instructions[graph->blocks[block].first].address;
}
