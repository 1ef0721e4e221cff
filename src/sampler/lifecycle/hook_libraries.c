#include "sampler/lifecycle/hook_libraries.h"

#include "sampler/arch/calls.h"
#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/lifecycle/flush.h"
#include "sampler/lifecycle/hook_library.h"
#include "sampler/process/image.h"
#include "sampler/threads/thread.h"

#define DECLARE(name)                                                                              \
    extern const struct hook_library sonde_##name##_hooks                                          \
        __attribute__((weak, visibility("default")));
#define ADDRESS(name) &sonde_##name##_hooks,

HOOK_LIBRARIES(DECLARE)

/* NULL for one that is not loaded. */
static const struct hook_library *const libraries[] = {HOOK_LIBRARIES(ADDRESS)};

static uint32_t thread_number(void)
{
    return current_thread ? current_thread->status.id : NO_ID;
}

static uint32_t data_stack(const void *address)
{
    const struct unwind_module *module =
        image.is_recording ? module_table_find_data(&image.stacks.modules, (uintptr_t)address)
                           : NULL;
    return module ? stack_tree_intern(&image.stacks.tree, NO_STACK, module->id,
                                      (uintptr_t)address - module->bias)
                  : NO_STACK;
}

/* A thread that wakes after --duration makes calls before a sample ends the recording. */
static void add_until_deadline(struct tally *tally, struct sums sums, uint64_t began, uint64_t now)
{
    uint64_t end = is_past_deadline() ? least(tick_mark_now().ticks, now) : now;
    if (end < now && began >= end)
        return;
    if (end < now)
        sums.values[0] =
            (uint64_t)((double)sums.values[0] * (double)(end - began) / (double)(now - began));
    tally_add_lasting(tally, sums, began, end);
}

static double tick_length(void)
{
    return nanoseconds_per_tick(image.first_mark, tick_mark_now());
}

static void flush_on_work_stack(void *unused)
{
    (void)unused;
    flush_early(sampler_elapsed());
}

static void flush_now(void)
{
    struct thread *thread = this_thread();
    uint64_t mask = block_all_signals();
    if (thread && is_recorded_process() && take_flag(&thread->is_busy, 0)) {
        call_on_stack(NULL, flush_on_work_stack, thread->work_stack_end);
        drop_flag(&thread->is_busy);
    }
    change_signal_mask(SIG_SETMASK, mask);
}

void hook_libraries_locate(struct object_roots *roots)
{
    for (int index = 0; index < HOOK_LIBRARY_COUNT; index++)
        roots->own_code[1 + index] = libraries[index] ? (uintptr_t)libraries[index]->flush : 0;
}

void hook_libraries_start_image(bool is_forked)
{
    static const struct sampler_services services = {
        .present_stack = sampler_present_stack,
        .call_context = sampler_call_context,
        .address_stack = sampler_address_stack,
        .data_stack = data_stack,
        .tally_init = tally_init,
        .tally_add_lasting = add_until_deadline,
        .tallies_put = tallies_put,
        .period_now = period_now,
        .tick_length = tick_length,
        .elapsed = sampler_elapsed,
        .is_past_deadline = is_past_deadline,
        .note = sampler_note,
        .thread_number = thread_number,
        .flush_now = flush_now,
        .has_own_filter = has_own_filter,
    };
    for (int index = 0; index < HOOK_LIBRARY_COUNT; index++) {
        if (libraries[index])
            libraries[index]->start_image(&services, is_forked);
    }
}

void hook_libraries_end_thread(void)
{
    for (int index = 0; index < HOOK_LIBRARY_COUNT; index++) {
        if (libraries[index] && libraries[index]->end_thread)
            libraries[index]->end_thread();
    }
}

void hook_libraries_before_exit(void)
{
    for (int index = 0; image.is_recording && index < HOOK_LIBRARY_COUNT; index++) {
        if (libraries[index] && libraries[index]->before_exit)
            libraries[index]->before_exit();
    }
}

void hook_libraries_flush(const struct flush *flush)
{
    for (int index = 0; index < HOOK_LIBRARY_COUNT; index++) {
        if (libraries[index])
            libraries[index]->flush(flush);
    }
}
