#include "exact/runtime/x86_64/processor.h"

#include <asm/sigcontext.h>
#include <cpuid.h>
#include <string.h>
#include <sys/auxv.h>

#include "exact/runtime/failure.h"
#include "exact/runtime/x86_64/switch.h"

enum {
    LEAF_FEATURES = 1,
    LEAF_XSAVE = 0xd,
    HAS_FSGSBASE = 1 << 1, /* In AT_HWCAP2: the kernel allows wrfsbase. */

    /* Sets of state components. */
    LEGACY_STATE = 0x3,
    VECTOR_REGISTERS = 0xe6,
    PROTECTION_KEYS = 1 << 9,
    TILE_DATA_COMPONENT = 18,
    TILE_DATA = 1 << TILE_DATA_COMPONENT,

    DEFAULT_MXCSR = 0x1f80,
};

static uint64_t features;
static uint32_t full_size;
static uint32_t size_without_tiles;
static bool has_fsgsbase;
bool has_bmi2;
static bool is_in_library;
static uint64_t engine_fs;
static uint64_t program_fs;
static _Alignas(VECTOR_STATE_ALIGNMENT) uint8_t program_vectors[VECTOR_STATE_LIMIT];

static uint64_t read_xcr(uint32_t number)
{
    uint32_t low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(number));
    return (uint64_t)high << 32 | low;
}

static void xsave(void *area, uint64_t wanted)
{
    __asm__ volatile("xsave64 (%0)" : : "r"(area), "a"(wanted), "d"(wanted >> 32) : "memory");
}

static uint64_t read_fs(void)
{
    uint64_t base = 0;
    if (has_fsgsbase)
        __asm__ volatile("rdfsbase %0" : "=r"(base));
    else
        raw_syscall(SYS_arch_prctl, ARCH_GET_FS, &base);
    return base;
}

static void write_fs(uint64_t base)
{
    if (has_fsgsbase)
        __asm__ volatile("wrfsbase %0" : : "r"(base) : "memory");
    else
        raw_syscall(SYS_arch_prctl, ARCH_SET_FS, base);
}

static bool supports_bmi2(void)
{
    unsigned eax, ebx, ecx, edx;
    return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && (ebx & bit_BMI2);
}

void processor_init(void)
{
    uint32_t eax, ebx, ecx, edx;
    __cpuid(LEAF_FEATURES, eax, ebx, ecx, edx);
    if (!(ecx & bit_OSXSAVE))
        give_up("this processor has no XSAVE, which --exact needs.\nRecord without --exact.");
    features = read_xcr(0);
    __cpuid_count(LEAF_XSAVE, 0, eax, full_size, ecx, edx);
    size_without_tiles = full_size;
    if (features & TILE_DATA)
        __cpuid_count(LEAF_XSAVE, TILE_DATA_COMPONENT, eax, size_without_tiles, ecx, edx);
    if (full_size + FP_XSTATE_MAGIC2_SIZE > VECTOR_STATE_LIMIT)
        give_up("this processor has more registers than --exact knows.\nRecord without --exact.");
    has_bmi2 = supports_bmi2();
    has_fsgsbase = getauxval(AT_HWCAP2) & HAS_FSGSBASE;
    engine_fs = read_fs();
}

void library_calls_begin(void)
{
    if (is_in_library)
        return;
    is_in_library = true;
    xsave(program_vectors, features & VECTOR_REGISTERS);
    program_fs = read_fs();
    write_fs(engine_fs);
}

void library_calls_end(void)
{
    if (!is_in_library)
        return;
    is_in_library = false;
    write_fs(program_fs);
    guarded_xrstor(program_vectors, features & VECTOR_REGISTERS);
}

void processor_reset(void)
{
    write_fs(0);
    vector_state_restore(NULL);
}

/* Tiles are 8 KB that the kernel leaves out for programs that do not use them. */
static uint64_t features_in_use(void)
{
    bool has_tiles = (features & TILE_DATA) && (read_xcr(1) & TILE_DATA);
    return has_tiles ? features : features & ~(uint64_t)TILE_DATA;
}

size_t vector_state_save(uint8_t area[VECTOR_STATE_LIMIT])
{
    const uint32_t end_mark = FP_XSTATE_MAGIC2;
    uint64_t saved = features_in_use();
    uint32_t size = saved & TILE_DATA ? full_size : size_without_tiles;
    memset(area, 0, size);
    xsave(area, saved);
    ((struct _fpstate_64 *)area)->sw_reserved = (struct _fpx_sw_bytes){
        .magic1 = FP_XSTATE_MAGIC1,
        .extended_size = size + sizeof end_mark,
        .xfeatures = saved,
        .xstate_size = size,
    };
    memcpy(area + size, &end_mark, sizeof end_mark);
    return size + sizeof end_mark;
}

bool vector_state_restore(const void *area)
{
    /* xrstor may touch all of the area, even for components that it only resets. */
    static _Alignas(VECTOR_STATE_ALIGNMENT) union {
        struct _xstate state;
        uint8_t bytes[VECTOR_STATE_LIMIT];
    } initial = {.state.fpstate.mxcsr = DEFAULT_MXCSR};
    if (!area)
        return guarded_xrstor(&initial, features_in_use() & ~(uint64_t)PROTECTION_KEYS);

    _Alignas(VECTOR_STATE_ALIGNMENT) struct _xstate legacy = {.xstate_hdr.xfeatures = LEGACY_STATE};
    if (!guarded_copy(&legacy.fpstate, area, sizeof legacy.fpstate))
        return false;
    const struct _fpx_sw_bytes *description = &legacy.fpstate.sw_reserved;
    if (description->magic1 == FP_XSTATE_MAGIC1)
        return guarded_xrstor(area, description->xfeatures & features);
    return vector_state_restore(NULL) && guarded_xrstor(&legacy, LEGACY_STATE);
}
