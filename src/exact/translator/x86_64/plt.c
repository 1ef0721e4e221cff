#include "exact/translator/x86_64/plt.h"

#include <string.h>

#include "exact/runtime/settings.h"
#include "exact/runtime/x86_64/switch.h"

enum {
    STUB_SIZE = 16
};

static const uint8_t endbr64[] = {0xf3, 0x0f, 0x1e, 0xfa};
static const uint8_t bnd[] = {0xf2};
static const uint8_t push_constant[] = {0x68};
static const uint8_t jump[] = {0xe9};
static const uint8_t push_relative[] = {0xff, 0x35};
static const uint8_t jump_through_relative[] = {0xff, 0x25};

#define skip(code, bytes) skip_bytes(code, bytes, sizeof(bytes))

static bool skip_bytes(struct byte_reader *code, const uint8_t *bytes, size_t size)
{
    return size <= bytes_left(code) && memcmp(code->next, bytes, size) == 0 &&
           bytes_take(code, size);
}

static uint64_t take_relative(struct byte_reader *code)
{
    int32_t distance = (int32_t)bytes_fixed(code, sizeof distance);
    return (uint64_t)code->next + distance;
}

static struct byte_reader stub_at(const struct module *module, uint64_t address)
{
    bool is_stub = settings.folds_stubs && is_in_stubs(&module->functions, address - module->bias);
    return bytes_reader((const void *)address, is_stub ? STUB_SIZE : 0);
}

unsigned plt_decode_stub(const struct module *module, uint64_t address,
                         struct instruction stub[STUB_LENGTH_LIMIT])
{
    struct byte_reader code = stub_at(module, address);
    unsigned length = 0;
    if (skip(&code, endbr64))
        stub[length++] = (struct instruction){.address = address, .length = sizeof endbr64};
    struct instruction *last = &stub[length++];
    *last = (struct instruction){.address = (uint64_t)code.next, .kind = INSTRUCTION_INDIRECT_JUMP};
    skip(&code, bnd);
    if (!skip(&code, jump_through_relative))
        return 0;
    last->relative_modrm = (uint8_t)((uint64_t)code.next - last->address - 1);
    last->target = take_relative(&code);
    last->length = (uint8_t)((uint64_t)code.next - last->address);
    return length;
}

unsigned plt_run_lazy_stub(const struct module *module, struct registers *registers)
{
    uint64_t pushed[2];
    struct byte_reader code = stub_at(module, registers->pc);
    unsigned length = skip(&code, endbr64) ? 5 : 4;
    if (!skip(&code, push_constant))
        return 0;
    pushed[1] = (uint64_t)(int32_t)bytes_fixed(&code, sizeof(int32_t));
    skip(&code, bnd);
    if (!skip(&code, jump))
        return 0;

    code = stub_at(module, take_relative(&code));
    if (!skip(&code, push_relative))
        return 0;
    pushed[0] = *(const uint64_t *)take_relative(&code);
    skip(&code, bnd);
    if (!skip(&code, jump_through_relative) ||
        !guarded_copy((void *)(registers->general[RSP] - sizeof pushed), pushed, sizeof pushed))
        return 0;
    registers->general[RSP] -= sizeof pushed;
    registers->pc = *(const uint64_t *)take_relative(&code);
    return length;
}
