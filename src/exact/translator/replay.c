#include "exact/translator/replay.h"

#include "exact/counting/calls.h"
#include "exact/translator/routes.h"

bool path_is_replayed(const struct path *path)
{
    const struct deferred_counts *deferred = path->block->deferred;
    if (!deferred)
        return false;
    struct flops flops = path_flops(path, deferred->flops);
    bool has_own_counts = flops.scalar + flops.vector > 0 || path->block->module->splits_lines;
    return deferred->needs_replay || (deferred->innermost && has_own_counts);
}

static void add_flops(struct tally *tally, struct flops from, struct flops to, uint64_t times)
{
    tally->amounts[COLUMN_SCALAR_FLOPS] += times * (to.scalar - from.scalar);
    tally->amounts[COLUMN_VECTOR_FLOPS] += times * (to.vector - from.vector);
}

void replay_path(struct thread *thread, struct tally *tally, const struct path *path,
                 uint64_t times)
{
    const struct flops none = {0};
    if (path->block->has_flops)
        add_flops(tally, none, path_flops(path, none), times);
    if (path->block->module->splits_lines)
        count_share(thread, tally, path->counter, times);
}

/* Returns the tally that it ends in. The calls that stay open are counted by their frames. */
static struct tally *replay(struct thread *thread, struct tally *start,
                            const struct deferred_counts *last, uint64_t times)
{
    const struct deferred_counts *steps[ROUTE_LIMIT];
    unsigned count = 0;
    for (; last; last = last->earlier_step)
        steps[count++] = last;

    struct tally *stack[OPEN_CALL_LIMIT + 1] = {start};
    struct tally **top = stack;
    struct flops flops = {0};
    for (const struct open_call *open = NULL; count-- > 0; open = steps[count]->innermost) {
        const struct deferred_counts *step = steps[count];
        add_flops(*top, flops, step->flops, times);
        flops = step->flops;
        if (step->splits_lines)
            count_share(thread, *top, step->trace_edge->counter, times);
        if (step->innermost && step->innermost->outer == open) {
            top[1] = context_child(thread, *top, call_key(step->innermost->edge));
            top++;
            continue;
        }
        for (; open && open != step->innermost; open = open->outer, top--) {
            (*top)->amounts[COLUMN_CALLS] += times;
            for (unsigned event = 0; event < event_count; event++)
                (*top)->amounts[COLUMN_EVENTS + event] +=
                    times * (step->costs[event] - open->costs[event]);
        }
    }
    return *top;
}

void replay_once(struct thread *thread, const struct deferred_counts *deferred)
{
    replay(thread, thread->top->tally, deferred, 1);
}

static void replay_exit(struct thread *thread, struct tally *start, uint32_t key, uint64_t times)
{
    const struct path *path = counter_meaning(key_number(key))->path;
    replay_path(thread, replay(thread, start, path->block->deferred, times), path, times);
}

struct tally *replay_leaf(struct thread *thread, struct tally *start, uint32_t key)
{
    const size_t count_before = thread->contexts.all.count;
    struct tally *leaf = context_child(thread, start, key);
    /* The nodes are made now, since there may be no room for many when counts are saved. */
    if (thread->contexts.all.count > count_before)
        replay_exit(thread, start, key, 0);
    return leaf;
}

void replay_all(struct thread *thread)
{
    struct context_counts *counts = &thread->contexts;
    for (size_t index = 0; index < counts->all.count; index++) {
        const struct node *node = &nodes[counts->all.nodes[index]];
        tally_prefetch(counts, &counts->all, index + FETCH_DISTANCE);
        if (key_kind(node->key) != KEY_TRACE_EXIT)
            continue;
        uint64_t *times = &counts->by_node[counts->all.nodes[index]]->amounts[COLUMN_CALLS];
        if (*times != 0)
            replay_exit(thread, counts->by_node[node->parent], node->key, *times);
        *times = 0;
    }
}
