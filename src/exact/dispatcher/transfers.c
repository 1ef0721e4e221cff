#include "exact/dispatcher/transfers.h"

#include "exact/counting/stacks.h"
#include "exact/program/regions.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"
#include "exact/translator/arch/plt.h"
#include "exact/translator/code_cache.h"
#include "exact/translator/linker.h"
#include "exact/translator/replay.h"

void count_path(struct thread *thread, const struct path *path, int64_t times)
{
    uint32_t costs[EVENT_LIMIT];
    path_costs(path, costs);
    add_to_counter(thread, path->counter, (uint64_t)times);
    replay_path(thread, thread->top->tally, path, (uint64_t)times);
    for (unsigned event = 0; event < event_count; event++)
        thread->events[event] += (uint64_t)times * costs[event];
    thread->countdown -= times * costs[EVENT_INSTRUCTIONS];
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
    like.is_binding = like.is_observed = like.is_skipped = false;
    lock_take(&translator_lock);
    struct edge *edge = edge_intern(like);
    lock_release(&translator_lock);
    calls_count_and_enter(thread, edge);
}

static void count_stub_work(struct thread *thread, struct exit *exit, const struct stub_work *work)
{
    uint32_t *counters = __atomic_load_n(&exit->stub_counters, __ATOMIC_ACQUIRE);
    if (!counters) {
        const struct block *block = exit->block;
        struct place site = place_in(block->module, block_address_of(block, exit->length - 1));
        lock_take(&translator_lock);
        counters = code_cache_record(event_count * sizeof *counters);
        for (unsigned event = 0; event < event_count; event++)
            counters[event] = counter_create((struct counter){COUNTER_SELF, event, .place = site});
        lock_release(&translator_lock);
        __atomic_store_n(&exit->stub_counters, counters, __ATOMIC_RELEASE);
    }
    uint32_t costs[EVENT_LIMIT] = {[EVENT_INSTRUCTIONS] = work->instructions};
    tell_tools(price_stub, work, costs);
    for (unsigned event = 0; event < event_count; event++)
        count_event(thread, counters[event], costs[event]);
}

/* The first call through a stub goes to the dynamic linker, which then jumps to the function. The
 * profile gets two calls from the site, so that all calls of the function are in one place. */
static bool begin_binding(struct thread *thread, struct exit *exit, const struct module *module)
{
    uint64_t stack_pointer = STACK_POINTER(thread);
    struct stub_work work;
    if (!plt_run_lazy_stub(module, &thread->machine.registers, &work))
        return false;
    const struct path *path = link_exit(thread, exit, true);
    count_stub_work(thread, exit, &work);
    count_path(thread, path, 1);
    calls_enter(thread, path->edge);
    thread->top->stack_pointer = stack_pointer;
    return true;
}

/* A call through a pointer, as all are in the large code model, may lead to a stub. Returns the
 * stub's module after running it, or NULL. Its slot may change, so it is never linked past. */
static const struct module *run_pointed_stub(struct thread *thread, struct exit *exit)
{
    const struct module *own = exit->block->module;
    if (!exit->is_indirect || exit->may_unwind ||
        is_in_stubs(&own->functions, exit->block->address - own->bias))
        return NULL;
    const struct module *module = link_block(PROGRAM_COUNTER(thread))->module;
    struct stub_work work;
    if (!plt_run_stub(module, &thread->machine.registers, &work))
        return NULL;
    count_stub_work(thread, exit, &work);
    return module;
}

void transfer_through(struct thread *thread, struct exit *exit)
{
    const struct module *stubs =
        exit->passes_stub ? exit->block->module : run_pointed_stub(thread, exit);
    if (stubs && begin_binding(thread, exit, stubs))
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

/* A signal handler or a coroutine has returned to code that never called it. */
static void restart(struct thread *thread)
{
    lock_take(&translator_lock);
    calls_restart(thread);
    lock_release(&translator_lock);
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
    if (!has_open_call(thread))
        restart(thread);
}
