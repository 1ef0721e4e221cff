#include "sampler/stacks/continuation.h"

static bool read_fork_point(const struct unwind_target *target, uintptr_t address,
                            uint32_t sequence, struct fork_point *fork)
{
    return target->read(target->context, address, fork, sizeof *fork) && fork->sequence == sequence;
}

static bool append_forker(struct unwinder *unwinder, const struct unwind_target *target,
                          const struct fork_point *fork, struct unwind_stack *stack, size_t limit)
{
    if (limit - stack->count < 3 || fork->call.return_address == 0)
        return false;
    stack->frames[stack->count++] = (struct unwind_frame){MARKER_OPENMP_FORK, MARKER_MODULE};
    struct unwind_stack outer = {stack->frames + stack->count, limit - stack->count, 0, 0};
    struct unwind_registers registers;
    unwind_registers_from_call(&registers, &fork->call);
    enum unwind_verdict verdict = unwind(unwinder, target, &registers, &outer);
    if (outer.omitted > 0)
        outer.frames[outer.capacity / 2] =
            (struct unwind_frame){MARKER_SKIPPED_FRAMES, MARKER_MODULE};
    stack->count += outer.count;
    return verdict == UNWIND_ROOT;
}

enum continued continue_stack(struct unwinder *unwinder, const struct unwind_target *target,
                              const struct thread_status *status, struct unwind_stack *stack,
                              size_t room)
{
    size_t own_count = stack->count;
    struct fork_point fork;
    if (!read_fork_point(target, status->continuation, status->continuation_sequence, &fork))
        return CONTINUED_TOO_LATE;

    bool is_complete = append_forker(unwinder, target, &fork, stack, own_count + room);
    while (is_complete && fork.outer)
        is_complete = read_fork_point(target, fork.outer, fork.outer_sequence, &fork) &&
                      append_forker(unwinder, target, &fork, stack, own_count + room);

    /* A worker that only waits does not keep the region from ending during the walk. */
    if (read_fork_point(target, status->continuation, status->continuation_sequence, &fork))
        return is_complete ? CONTINUED_TO_ROOT : CONTINUED_PARTLY;
    stack->count = own_count;
    return CONTINUED_TOO_LATE;
}
