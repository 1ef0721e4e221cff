#include "stacks/continuation.h"

static bool read_fork_point(const struct unwind_target *target, uintptr_t address,
                            uint32_t sequence, struct fork_point *fork)
{
    return target->read(target->context, address, fork, sizeof *fork) && fork->sequence == sequence;
}

static bool append_forker(struct unwinder *unwinder, const struct python_finder *python,
                          const struct unwind_target *target, const struct fork_point *fork,
                          struct unwind_stack *stack, size_t limit)
{
    if (limit - stack->count < 3 || fork->call.return_address == 0)
        return false;
    stack->frames[stack->count++] =
        (struct unwind_frame){.address = MARKER_OPENMP_FORK, .module = MARKER_MODULE};
    struct unwind_stack outer = {.frames = stack->frames + stack->count,
                                 .capacity = limit - stack->count};
    struct unwind_registers registers;
    unwind_registers_from_call(&registers, &fork->call);
    enum unwind_verdict verdict = unwind(unwinder, target, &registers, &outer);
    find_python_frames(
        python, (struct python_thread){fork->tid, STACK_OF_FORKER, verdict == UNWIND_ROOT}, &outer);
    if (outer.omitted > 0)
        outer.frames[outer.capacity / 2] =
            (struct unwind_frame){.address = MARKER_SKIPPED_FRAMES, .module = MARKER_MODULE};
    stack->count += outer.count;
    return verdict == UNWIND_ROOT;
}

/* A blocked thread shows no frame pointer, without which that frame cannot be passed. Only the
 * runtime's frames lie between it and the fork. */
static bool ends_at_call_of_body(const struct unwind_target *target, const struct fork_point *fork,
                                 const struct unwind_stack *stack)
{
    struct unwind_module runtime;
    return fork->runtime_code && stack->count >= 2 &&
           target->find_module(target->context, fork->runtime_code, &runtime) &&
           stack->frames[stack->count - 1].module == runtime.id &&
           stack->frames[stack->count - 2].module != runtime.id;
}

enum continued continue_stack(struct unwinder *unwinder, const struct python_finder *python,
                              const struct unwind_target *target,
                              const struct thread_status *status, struct unwind_stack *stack,
                              size_t room, bool is_complete)
{
    size_t own_count = stack->count;
    bool is_own = !is_complete && status->own_fork;
    uintptr_t address = is_own ? status->own_fork : status->continuation;
    uint32_t sequence = is_own ? status->own_fork_sequence : status->continuation_sequence;
    struct fork_point fork;
    if (!address)
        return is_complete ? CONTINUED_TO_ROOT : CONTINUED_PARTLY;
    if (!read_fork_point(target, address, sequence, &fork))
        return is_complete ? CONTINUED_TOO_LATE : CONTINUED_PARTLY;
    if (!is_complete && !ends_at_call_of_body(target, &fork, stack))
        return CONTINUED_PARTLY;

    bool has_root = append_forker(unwinder, python, target, &fork, stack, own_count + room);
    while (has_root && fork.outer)
        has_root = read_fork_point(target, fork.outer, fork.outer_sequence, &fork) &&
                   append_forker(unwinder, python, target, &fork, stack, own_count + room);

    /* A worker that only waits does not keep the region from ending during the walk. */
    if (read_fork_point(target, address, sequence, &fork))
        return has_root ? CONTINUED_TO_ROOT : CONTINUED_PARTLY;
    stack->count = own_count;
    return is_complete ? CONTINUED_TOO_LATE : CONTINUED_PARTLY;
}
