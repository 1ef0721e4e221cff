#include "exact/simulation/x86_64/lanes.h"

#include "exact/simulation/misses.h"
#include "exact/simulation/x86_64/effects.h"
#include "exact/translator/code_cache.h"

enum {
    LARGEST_VECTOR = 64
};

/* vectors.S. `kind` is 0 for ymm and 1 for zmm. */
void read_vector_register(unsigned number, unsigned kind, void *bytes);
uint64_t read_mask_register(unsigned number, bool is_wide);

enum lane_layout {
    LANES_INDEXED,
    LANES_APART,
    LANES_TOGETHER,
    LANES_PACKED, /* Compress and expand use as many as are active, from the first on. */
};

struct lane_site {
    const struct block *block;
    struct operand address;
    struct access access;
    uint32_t count_slot;
    uint8_t layout, lane_count, lane_size;
    uint8_t index_register, index_size, mask_register;
    bool is_evex;
};

static const ZydisDecodedOperand *memory_operand(const struct full_instruction *full)
{
    for (unsigned index = 0; index < full->details.operand_count; index++) {
        if (full->operands[index].type == ZYDIS_OPERAND_TYPE_MEMORY)
            return &full->operands[index];
    }
    return NULL;
}

static bool is_avx_masked_move(ZydisMnemonic mnemonic)
{
    return mnemonic == ZYDIS_MNEMONIC_VMASKMOVPS || mnemonic == ZYDIS_MNEMONIC_VMASKMOVPD ||
           mnemonic == ZYDIS_MNEMONIC_VPMASKMOVD || mnemonic == ZYDIS_MNEMONIC_VPMASKMOVQ;
}

static bool is_packing(const ZydisDecodedInstruction *details)
{
    return details->meta.category == ZYDIS_CATEGORY_COMPRESS ||
           details->meta.category == ZYDIS_CATEGORY_EXPAND;
}

bool has_lanes(const struct full_instruction *full)
{
    const ZydisDecodedInstruction *details = &full->details;
    const ZydisDecodedOperand *memory =
        details->encoding >= ZYDIS_INSTRUCTION_ENCODING_VEX ? memory_operand(full) : NULL;
    if (!memory)
        return false;
    bool is_masked =
        details->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX && details->raw.evex.aaa != 0;
    bool is_move = details->meta.category == ZYDIS_CATEGORY_DATAXFER &&
                   details->mnemonic != ZYDIS_MNEMONIC_VMOVDDUP;
    return memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB || is_avx_masked_move(details->mnemonic) ||
           (is_masked && (is_move || is_packing(details)));
}

static uint64_t active_lanes(const struct lane_site *site)
{
    uint64_t active = 0;
    if (site->is_evex) {
        active = read_mask_register(site->mask_register, site->lane_count > 16);
    } else {
        uint8_t mask[LARGEST_VECTOR];
        read_vector_register(site->mask_register, 0, mask);
        for (unsigned lane = 0; lane < site->lane_count; lane++)
            active |= (uint64_t)(mask[(lane + 1) * site->lane_size - 1] >> 7) << lane;
    }
    return active & UINT64_MAX >> (64 - site->lane_count);
}

static uint64_t first_address(struct thread *thread, struct operand address)
{
    const uint64_t *registers = thread->machine.registers.general;
    uint64_t sum = (uint64_t)address.displacement;
    sum += address.base == NO_REGISTER ? 0 : registers[address.base];
    sum += address.index == NO_REGISTER ? 0 : registers[address.index] << address.scale_shift;
    return (address.has_short_address ? (uint32_t)sum : sum) +
           (address.segment ? core_of(thread)->thread_pointer : 0);
}

static void simulate_lane(struct thread *thread, struct lane_site *site, uint64_t address,
                          unsigned size)
{
    struct access *access = &site->access;
    size = simulated_size(size);
    if (simulates_caches(thread))
        simulate_access(thread, site->block, access, (struct address_range){address, size},
                        moment_of(site->block, access->index) + MOMENTS_PER_INSTRUCTION - 1);
    count_lazily(thread, &site->count_slot, (struct origin){site->block, access->index},
                 simulation.accesses[access->kind], 1);
}

static void simulate_lanes(struct thread *thread, void *argument)
{
    struct lane_site *site = argument;
    uint64_t active = active_lanes(site), address = first_address(thread, site->address);
    if (active != 0 && site->layout >= LANES_TOGETHER) {
        unsigned first = 0, count = 0;
        if (site->layout == LANES_TOGETHER) {
            first = __builtin_ctzl(active);
            count = 64 - __builtin_clzl(active) - first;
        }
        for (; site->layout == LANES_PACKED && active != 0; active &= active - 1)
            count++;
        simulate_lane(thread, site, address + first * site->lane_size, count * site->lane_size);
        return;
    }
    union {
        int32_t narrow[LARGEST_VECTOR / 4];
        int64_t wide[LARGEST_VECTOR / 8];
    } indexes;
    if (site->layout == LANES_INDEXED)
        read_vector_register(site->index_register, site->is_evex, &indexes);
    for (; active != 0; active &= active - 1) {
        unsigned lane = __builtin_ctzl(active);
        uint64_t offset = (uint64_t)lane * site->lane_size;
        if (site->layout == LANES_INDEXED)
            offset = (uint64_t)(site->index_size == 4 ? indexes.narrow[lane] : indexes.wide[lane])
                     << site->address.scale_shift;
        simulate_lane(thread, site, address + offset, site->lane_size);
    }
}

static void describe_lanes(struct lane_site *site, const struct full_instruction *full,
                           const ZydisDecodedOperand *memory)
{
    const ZydisDecodedInstruction *details = &full->details;
    site->is_evex = details->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    site->mask_register = site->is_evex ? details->raw.evex.aaa : ~details->raw.vex.vvvv & 0xf;
    site->lane_size = memory->element_size / 8;
    site->lane_count = memory->element_count;
    site->layout = !site->is_evex        ? LANES_APART
                   : is_packing(details) ? LANES_PACKED
                                         : LANES_TOGETHER;
    if (memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB) {
        /* In all of these opcodes the low bit says that the indexes have 64 bits. */
        site->index_size = details->opcode & 1 ? 8 : 4;
        site->index_register = ZydisRegisterGetId(memory->mem.index);
        site->layout = LANES_INDEXED;
        site->lane_count =
            details->avx.vector_length / 8 /
            (site->index_size > site->lane_size ? site->index_size : site->lane_size);
    }
}

void emit_lane_accesses(const struct site *site)
{
    struct full_instruction full;
    decode_fully(site->instruction, &full);
    const ZydisDecodedOperand *memory = memory_operand(&full);
    enum access_kind kind =
        memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE ? ACCESS_WRITE : ACCESS_READ;
    struct lane_site *lanes = code_cache_record(sizeof *lanes);
    *lanes = (struct lane_site){.block = site->block,
                                .address = address_of(site->instruction, &full, memory),
                                .access = access_of(kind, 1, site->index),
                                .count_slot = NO_ID};
    describe_lanes(lanes, &full, memory);
    site->block->has_varying_cost = true;
    emit_helper_call(site->out, simulate_lanes, lanes);
}
