#include "exact/dispatcher/transfers.h"

#include "exact/counting/stacks.h"
#include "exact/program/regions.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"
#include "exact/translator/linker.h"
#include "exact/translator/x86_64/plt.h"

void count_path(struct thread *thread, const struct path *path, int64_t times)
{
    uint32_t costs[EVENT_LIMIT];
    path_costs(path, costs);
    add_to_counter(thread, path->counter, (uint64_t)times);
    for (unsigned event = 0; event < event_count; event++)
        thread->events[event] += (uint64_t)times * costs[event];
    if (times > 0)
        tell_tools(path_taken, thread, path);
}

static bool is_at_top_frame(const struct thread *thread)
{
    return thread->top->stack_pointer == STACK_POINTER(thread);
}

/* Counts and enters a call to the thread's pc, from the site of `like`. */
static void call_from(struct thread *thread, struct edge like)
{
    const struct block *target = link_block(PROGRAM_COUNTER(thread));
    like.target = place_in(target->module, target->address);
    like.is_binding = like.is_observed = false;
    lock_take(&translator_lock);
    struct edge *edge = edge_intern(like);
    lock_release(&translator_lock);
    calls_count_and_enter(thread, edge);
}

/* The first call through a stub goes to the dynamic linker, which then jumps to the function. The
 * profile gets two calls from the site, so that all calls of the function are in one place. */
static bool begin_binding(struct thread *thread, struct exit *exit)
{
    uint64_t stack_pointer = STACK_POINTER(thread);
    unsigned instructions = plt_run_lazy_stub(exit->block->module, &thread->machine.registers);
    if (instructions == 0)
        return false;
    const struct path *path = link_exit(thread, exit, true);
    struct counter at_site = {COUNTER_SELF, EVENT_INSTRUCTIONS, .place = path->edge->site};
    count_event(thread, counter_create(at_site), instructions);
    count_path(thread, path, 1);
    calls_enter(thread, path->edge);
    thread->top->stack_pointer = stack_pointer;
    return true;
}

void transfer_through(struct thread *thread, struct exit *exit)
{
    if (exit->passes_stub && begin_binding(thread, exit))
        return;
    if (exit->kind != EXIT_JUMP || !exit->is_indirect || exit->passes_stub) {
        const struct path *path = link_exit(thread, exit, false);
        count_path(thread, path, 1);
        if (path->edge)
            calls_enter(thread, path->edge);
        return;
    }

    bool ends_binding = is_at_top_frame(thread) && edge_of(thread->top)->is_binding;
    if (!exit->may_unwind && (ends_binding || STACK_POINTER(thread) > thread->top->stack_pointer))
        unlink_unwinding_exit(exit);
    const struct path *path = link_exit(thread, exit, false);
    count_path(thread, path, 1);
    if (exit->may_unwind)
        stacks_follow(thread, false);
    if (ends_binding)
        call_from(thread, *calls_leave(thread));
    else if (path->edge)
        calls_enter(thread, path->edge);
}

static bool starts_function(uint64_t address)
{
    lock_take(&translator_lock);
    const struct region *region = region_at(address);
    bool starts =
        region && function_starts_at(&region->module->functions, address - region->module->bias);
    lock_release(&translator_lock);
    return starts;
}

void transfer_by_return(struct thread *thread, uint64_t popped_arguments)
{
    uint64_t stack_pointer = STACK_POINTER(thread);
    uint64_t target = *(const uint64_t *)stack_pointer;
    PROGRAM_COUNTER(thread) = target;
    STACK_POINTER(thread) += RETURN_ADDRESS_SIZE + popped_arguments;

    while (thread->top->stack_pointer == stack_pointer) {
        struct edge *edge = calls_leave(thread);
        if (edge->is_tail || edge->return_address == target) {
            link_return(edge);
        } else if (is_at_top_frame(thread) && starts_function(target)) {
            /* A retpoline: it replaced its return address in order to jump. */
            call_from(thread, (struct edge){.site = edge->site, .is_tail = true});
        }
        if (!edge->is_tail)
            return;
    }
    stacks_follow(thread, starts_function(target));
}
