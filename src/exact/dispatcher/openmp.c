#include "exact/dispatcher/openmp.h"

#include "exact/counting/calls.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/tool.h"
#include "exact/runtime/world.h"

enum {
    FORK_LIMIT = 1 << 16
};

/* A region that is running. */
struct fork {
    const struct thread *master;
    const struct openmp_entry *entry;
    uint64_t body;
    uint64_t data;
    uint64_t stack_pointer; /* Of the master's frame. */
    uint32_t node;
    uint32_t master_number;
};

/* The translator lock guards these. */
static struct fork *forks;
static uint32_t fork_count;
static struct id_map bodies; /* From an address to whether it is a task's. */

static const struct openmp_entry *entry_called_by(const struct edge *edge)
{
    const struct function_map *functions = &edge->target.module->functions;
    for (unsigned index = 0; functions->has_openmp && index < OPENMP_ENTRY_COUNT; index++) {
        if (functions->openmp_addresses[index] == edge->target.address)
            return &openmp_entries[index];
    }
    return NULL;
}

static uint64_t address_called_by(const struct edge *edge)
{
    return edge->target.module->bias + edge->target.address;
}

static bool observes(struct edge *edge)
{
    return entry_called_by(edge) || (edge->site.module->functions.has_openmp &&
                                     id_map_find(&bodies, address_called_by(edge)) != NO_ID);
}

static uint64_t argument(const struct thread *thread, unsigned index)
{
    return registers_argument(&thread->machine.registers, index);
}

static void note_fork(const struct thread *thread, const struct openmp_entry *entry)
{
    uint64_t body = argument(thread, entry->body);
    must_intern(&bodies, body, entry->is_task);
    if (!forks)
        forks = must_map(FORK_LIMIT * sizeof *forks);
    if (!entry->is_task && fork_count < FORK_LIMIT) {
        forks[fork_count++] = (struct fork){thread,
                                            entry,
                                            body,
                                            argument(thread, entry->data),
                                            thread->top->stack_pointer,
                                            node_of(thread->top),
                                            thread->number};
    }
}

/* Several threads may run one region at once. Its data tells them apart; failing that, a worker
 * most likely serves the thread that made it. */
static const struct fork *fork_of_body(const struct thread *thread, uint64_t body)
{
    const struct fork *best = NULL;
    unsigned best_score = 0;
    for (const struct fork *fork = forks; fork < forks + fork_count; fork++) {
        if (fork->body != body)
            continue;
        if (fork->master == thread)
            return NULL;
        unsigned score = 2 * (fork->data == argument(thread, fork->entry->body_data)) +
                         (fork->master_number == thread->creator);
        if (score >= best_score) {
            best = fork;
            best_score = score;
        }
    }
    return best;
}

/* A worker runs tasks at the barrier after its body has returned. */
static const struct fork *fork_of_task(const struct thread *thread)
{
    for (const struct frame *frame = thread->top - 1; frame > thread->frames; frame--) {
        if (edge_of(frame)->is_observed)
            return NULL;
    }
    for (const struct fork *fork = forks; fork < forks + fork_count; fork++) {
        if (fork->node == thread->last_fork)
            return fork;
    }
    return NULL;
}

static void entered(struct thread *thread, struct frame *frame)
{
    const struct edge *edge = edge_of(frame);
    const struct openmp_entry *entry = entry_called_by(edge);
    if (!entry && !edge->site.module->functions.has_openmp)
        return;
    lock_take(&translator_lock);
    const struct fork *fork = NULL;
    if (entry)
        note_fork(thread, entry);
    else if (id_map_find(&bodies, address_called_by(edge)) == true)
        fork = fork_of_task(thread);
    else
        fork = fork_of_body(thread, address_called_by(edge));
    if (fork) {
        thread->last_fork = fork->node;
        calls_hand_over(thread, fork->node);
    }
    lock_release(&translator_lock);
}

static void leaving(struct thread *thread, struct frame *frame)
{
    const struct openmp_entry *entry = entry_called_by(edge_of(frame));
    if (!entry || entry->is_task)
        return;
    lock_take(&translator_lock);
    uint32_t kept = 0;
    for (uint32_t index = 0; index < fork_count; index++) {
        if (forks[index].master != thread || forks[index].stack_pointer > frame->stack_pointer)
            forks[kept++] = forks[index];
    }
    fork_count = kept;
    lock_release(&translator_lock);
}

void openmp_tool_add(void)
{
    static struct tool tool = {.observes = observes, .entered = entered, .leaving = leaving};
    /* Callgrind's threads each start at their own root. */
    if (!settings.dump_writer)
        tool_add(&tool);
}
