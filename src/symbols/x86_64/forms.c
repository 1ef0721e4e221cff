#include "symbols/x86_64/forms.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

#include "symbols/x86_64/operands.h"

enum {
    LONGEST_HEAD = 6
};

/* A newcomer takes over the slot of any other. */
static _Atomic struct form slots[FORM_SLOT_COUNT];
/* By the first byte or two: a bit for each size of head that is known to start so. */
static atomic_uchar sizes_by_byte[1 << 8], sizes_by_pair[1 << 16];

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_CALL:
        return FLOW_CALL;
    case ZYDIS_CATEGORY_COND_BR:
        return FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return decoded->mnemonic == ZYDIS_MNEMONIC_JMP ? FLOW_JUMP : FLOW_NEXT;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURN;
    default:
        return decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_HLT ||
                       decoded->mnemonic == ZYDIS_MNEMONIC_INT3
                   ? FLOW_TRAP
                   : FLOW_NEXT;
    }
}

/* `is_whole` says whether the head alone decides the form. */
static struct form decode_form(struct byte_span code, bool *is_whole)
{
    ZydisDecoder decoder = new_decoder();
    ZydisDecodedInstruction decoded;
    *is_whole = false;
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeInstruction(&decoder, NULL, code.data, code.size, &decoded)))
        return (struct form){0};
    const ZydisDecodedInstructionRaw *raw = &decoded.raw;
    unsigned constant_size = raw->imm[1].size ? 0 : raw->imm[0].size / 8;
    unsigned head_size = raw->disp.size     ? raw->disp.offset
                         : raw->imm[0].size ? raw->imm[0].offset
                                            : decoded.length;
    *is_whole = head_size + raw->disp.size / 8 + constant_size == decoded.length;
    return (struct form){.size = decoded.length,
                         .flow = flow_of(&decoded),
                         .head_size = head_size,
                         .constant_order = constant_size ? g_bit_storage(constant_size) : 0,
                         .is_signed = raw->imm[0].is_signed,
                         .is_relative = (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0};
}

static uint64_t head_of(uint64_t bytes, unsigned size)
{
    return bytes & ((UINT64_C(1) << 8 * size) - 1);
}

struct form form_of(struct byte_span code)
{
    uint64_t bytes = 0;
    if (code.size >= sizeof bytes)
        memcpy(&bytes, code.data, sizeof bytes);
    else
        memcpy(&bytes, code.data, code.size);
    atomic_uchar *by_byte = &sizes_by_byte[(uint8_t)bytes],
                 *by_pair = &sizes_by_pair[(uint16_t)bytes];
    for (unsigned sizes = *by_byte | *by_pair; sizes; sizes &= sizes - 1) {
        unsigned size = (unsigned)__builtin_ctz(sizes);
        struct form known = slots[form_slot(head_of(bytes, size))];
        if (known.head == head_of(bytes, size) && known.head_size == size &&
            known.size <= code.size)
            return known;
    }
    bool is_whole;
    struct form form = decode_form(code, &is_whole);
    if (is_whole && form.head_size <= LONGEST_HEAD) {
        form.head = head_of(bytes, form.head_size);
        slots[form_slot(form.head)] = form;
        *(form.head_size == 1 ? by_byte : by_pair) |= 1U << form.head_size;
    }
    return form;
}
