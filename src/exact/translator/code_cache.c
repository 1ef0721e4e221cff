#include "exact/translator/code_cache.h"

#include <sys/mman.h>

#include "base/syscall.h"
#include "exact/runtime/arch/processor.h"
#include "exact/runtime/arch/switch.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/world.h"

enum {
    HOT_SIZE = 256 << 20,
    COLD_SIZE = 128 << 20,
    DATA_SIZE = 64 << 20,
    CODE_SIZE = HOT_SIZE + COLD_SIZE,
    HEADROOM = 16 << 20,
};

struct code_cache code_cache;

enum code_variant own_variant(void)
{
    return variant_of(current_thread());
}

void translation_begin(void)
{
    lock_take(&translator_lock);
    code_cache.hot.owner = own_variant() == FOR_FIRST_THREAD ? current_thread() : NULL;
}

static void prefault_code(uint8_t *start, size_t size, const struct emitter *code, size_t *used)
{
    pages_prefault_growth(start, size, *used, (size_t)(code->next - start));
    *used = (size_t)(code->next - start);
}

void translation_end(void)
{
    static size_t hot_used, cold_used;
    prefault_code(code_cache.start, HOT_SIZE, &code_cache.hot, &hot_used);
    prefault_code(code_cache.start + HOT_SIZE, COLD_SIZE, &code_cache.cold, &cold_used);
    library_calls_end();
    lock_release(&translator_lock);
}

void code_cache_init(void)
{
    code_cache.start = must_map(CODE_SIZE + DATA_SIZE);
    struct thread *first = current_thread();
    first->has_own_code = !settings.keeps_code_far &&
                          fits_32_bits((uint8_t *)(first + 1) - code_cache.start) &&
                          fits_32_bits((uint8_t *)first - (code_cache.start + CODE_SIZE));
    if (raw_syscall(SYS_mprotect, code_cache.start, CODE_SIZE,
                    PROT_READ | PROT_WRITE | PROT_EXEC)) {
        give_up("this system forbids memory that is both writable and executable, which --exact "
                "needs.\nRecord without --exact.");
    }
    code_cache_clear();
}

void *code_cache_data(size_t size)
{
    void *data = code_cache.data_next;
    code_cache.data_next += (size + sizeof(uint64_t) - 1) & ~(sizeof(uint64_t) - 1);
    return data;
}

struct operand code_cache_literal(uint64_t value)
{
    uint64_t *place = code_cache_data(sizeof value);
    *place = value;
    return nearby(place);
}

void *code_cache_record(size_t size)
{
    return must_allocate(&code_cache.records, size);
}

bool code_cache_holds(const void *address)
{
    return (uintptr_t)address - (uintptr_t)code_cache.start < CODE_SIZE;
}

bool code_cache_is_full(void)
{
    size_t hot_used = (size_t)(code_cache.hot.next - code_cache.start);
    return hot_used > HOT_SIZE - HEADROOM || hot_used > settings.code_cache_size ||
           code_cache.cold.next > code_cache.start + CODE_SIZE - HEADROOM ||
           code_cache.data_next > code_cache.start + CODE_SIZE + DATA_SIZE - HEADROOM;
}

void code_cache_clear(void)
{
    raw_syscall(SYS_madvise, code_cache.start, CODE_SIZE + DATA_SIZE, MADV_DONTNEED);
    code_cache.hot.next = code_cache.start;
    code_cache.cold.next = code_cache.start + HOT_SIZE;
    code_cache.data_next = code_cache.start + CODE_SIZE;
    code_cache.guess_count = 0;
    arena_deinit(&code_cache.records);
}
