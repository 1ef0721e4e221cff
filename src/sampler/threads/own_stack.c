#include "sampler/threads/own_stack.h"

#include "base/pages.h"
#include "sampler/arch/calls.h"
#include "sampler/kernel.h"
#include "sampler/process/image.h"
#include "sampler/threads/thread.h"
#include "sampler/ticks.h"

/* Recursion can make each call's stack a new one. These keep the profile small, and the walks to
 * about a hundredth of the time. */
enum {
    WALKS_WITH_RECURSION = 4000,
    FREE_WALKS = 20000,
    TICKS_PER_FURTHER_WALK = 1 << 20,
};

uint32_t walk_own_stack(struct thread *thread, struct capture *capture)
{
    uintptr_t sp = capture->registers.value[UNWIND_SP];
    if (sp >= thread->stack_start && sp < thread->stack_end) {
        capture->direct_start = sp;
        capture->direct_end = thread->stack_end;
    }
    capture->status = &thread->shared.status;
    return capture_stack(&image.stacks, thread->walker, capture);
}

struct walk {
    struct thread *thread;
    struct capture *capture;
    uint32_t stack;
};

/* The caller's own stack may be the smallest that there is. */
static void walk_on_work_stack(void *argument)
{
    struct walk *walk = argument;
    walk->stack = walk_own_stack(walk->thread, walk->capture);
}

/* `frame` is the frame pointer of a function that has not returned. */
static uint32_t walk_from_frame(struct thread *thread, const void *frame, struct capture *capture)
{
    struct unwind_call call = unwind_call_of_frame(frame);
    unwind_registers_from_call(&capture->registers, &call);
    /* A sample would find the walker busy, and be lost. */
    uint64_t mask = block_all_signals();
    struct walk walk = {thread, capture, NO_STACK};
    if (take_flag(&thread->is_busy, SECOND)) {
        call_on_stack(&walk, walk_on_work_stack, thread->work_stack_end);
        drop_flag(&thread->is_busy);
    } else {
        walk.stack = sampler_lone_call_stack(capture->innermost_call + 1);
    }
    change_signal_mask(SIG_SETMASK, mask);
    return walk.stack;
}

static bool may_walk(struct thread_contexts *contexts)
{
    uint64_t now = ticks_now();
    contexts->first_walk = contexts->first_walk ?: now;
    uint64_t further = ticks_between(contexts->first_walk, now) / TICKS_PER_FURTHER_WALK;
    return contexts->walks < FREE_WALKS + further;
}

static __attribute__((cold, noinline)) struct call_context *
learn_context(struct thread *thread, struct call_key key, bool is_rationed)
{
    struct thread_contexts *contexts = &thread->contexts;
    contexts->trace = contexts->trace ?: pages_allocate(sizeof *contexts->trace);
    if (!contexts->trace || !image.is_recording || (is_rationed && !may_walk(contexts))) {
        contexts->passing =
            (struct call_context){NULL, sampler_lone_call_stack(key.return_address)};
        return &contexts->passing;
    }
    struct unwind_trace *trace = contexts->trace;
    trace->first_frame_pointer = key.sp;
    struct capture capture = {.innermost_call = key.return_address - 1,
                              .shortens_recursion =
                                  is_rationed && ++contexts->walks > WALKS_WITH_RECURSION,
                              .trace = trace};
    uint32_t stack = walk_from_frame(thread, (const void *)key.sp, &capture);
    contexts->passing = (struct call_context){NULL, stack};
    return (capture.is_traced ? known_stacks_add(&contexts->known, key, trace, stack) : NULL)
               ?: &contexts->passing;
}

/* The key and the walk start from the frame of the function that this is inlined in. */
static inline __attribute__((always_inline)) struct call_context *
find_context(struct thread *thread, uintptr_t return_address, bool is_rationed)
{
    struct thread_contexts *contexts = &thread->contexts;
    if (__builtin_expect(contexts->is_in_use, 0)) {
        contexts->of_handler = (struct call_context){NULL, sampler_lone_call_stack(return_address)};
        return &contexts->of_handler;
    }
    contexts->is_in_use = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    /* A new library may have the addresses of one that is gone. */
    uint64_t loads = __atomic_load_n(&image.status.loads, __ATOMIC_RELAXED);
    if (__builtin_expect(contexts->loads != loads, 0)) {
        known_stacks_clear(&contexts->known);
        contexts->loads = loads;
    }
    struct call_key key = {return_address, (uintptr_t)__builtin_frame_address(0),
                           thread->shared.status.region};
    struct call_context *context =
        known_stacks_find(&contexts->known, key) ?: learn_context(thread, key, is_rationed);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    contexts->is_in_use = false;
    return context;
}

__attribute__((noinline)) uint32_t sampler_present_stack(uintptr_t return_address)
{
    struct thread *thread = this_thread();
    return thread && image.is_recording ? find_context(thread, return_address, false)->stack
                                        : sampler_address_stack(return_address - 1);
}

__attribute__((noinline)) struct call_context *sampler_call_context(uintptr_t return_address)
{
    return find_context(this_thread(), return_address, true);
}

uint32_t sampler_address_stack(uintptr_t address)
{
    return sampler_extend_stack(NO_STACK, address);
}

uint32_t sampler_extend_stack(uint32_t callers, uintptr_t address)
{
    return image.is_recording ? capture_address(&image.stacks, callers, address) : NO_STACK;
}

uint32_t sampler_lone_call_stack(uintptr_t return_address)
{
    if (!image.is_recording)
        return NO_STACK;
    return sampler_extend_stack(
        stack_tree_intern(&image.stacks.tree, NO_STACK, MARKER_MODULE, MARKER_SKIPPED_FRAMES),
        return_address - 1);
}

void thread_contexts_forget(struct thread_contexts *contexts)
{
    known_stacks_clear(&contexts->known);
    contexts->first_walk = contexts->walks = 0;
    contexts->is_in_use = false;
}
