#include "exact/translator/routes.h"

#include "exact/counting/calls.h"
#include "exact/program/regions.h"

enum {
    CERTAIN = 255,
    /* Code that fewer passes reach is not worth its room in the processor's caches. */
    LEAST_CHANCE = CERTAIN / 8,
    INSTRUCTION_LIMIT = 400,
    /* Rounds of fewer instructions would wait for each other's update of the counter. */
    SHORTEST_ROUND = 64,
};

struct walk {
    struct route *route;
    unsigned chance; /* Of getting this far. */
    unsigned instructions;
    const struct edge *open_calls[OPEN_CALL_LIMIT];
    unsigned depth;
    const struct edge *callers[ROUTE_LIMIT]; /* Of each trace edge's block, within the route. */
};

static bool returns_at_once(const struct block *block)
{
    return block && block->exit_count == 1 && exit_at(block->first_exit)->kind == EXIT_RETURN;
}

/* Counts stop growing once the block has a trace, and checkpoints clear them. */
static void update_usual_path(const struct thread *thread, struct block *block)
{
    uint64_t total = 0;
    uint64_t best = 0;
    for (const struct path *path = block->outgoing; path; path = path->next_outgoing) {
        uint64_t count = path->exit ? thread->counters[path->counter] : 0;
        /* A trace gains most from the calls that it makes whole. */
        uint64_t worth = returns_at_once(path->target) ? 2 * count : count;
        total += count;
        if (worth > best && !path->stays_unlinked) {
            best = worth;
            block->usual_path = path;
        }
    }
    if (best > 0)
        block->usual_chance = thread->counters[block->usual_path->counter] * CERTAIN / total;
}

static const struct path *usual_path(const struct thread *thread, struct block *block)
{
    if (!block->trace)
        update_usual_path(thread, block);
    const struct path *path = block->usual_path;
    return path && !path->exit->may_unwind && !(path->target && path->target->is_dead) ? path
                                                                                       : NULL;
}

/* How many calls stay open below the innermost that has a return address of its own, plus one. */
static unsigned depth_of_caller(const struct walk *walk)
{
    unsigned depth = walk->depth;
    while (depth > 0 && walk->open_calls[depth - 1]->is_tail)
        depth--;
    return depth;
}

static const struct edge *caller_of(const struct walk *walk)
{
    unsigned depth = depth_of_caller(walk);
    return depth > 0 ? walk->open_calls[depth - 1] : NULL;
}

/* Returns the block that comes next, if the trace could go on there. */
static struct block *take(struct walk *walk, const struct path *path)
{
    const struct edge *caller = caller_of(walk);
    struct block *next = path->target;
    if (path->exit->kind == EXIT_RETURN && caller) {
        next = block_find(caller->return_address);
        walk->depth = depth_of_caller(walk) - 1;
    }
    walk->callers[walk->route->count] = caller;
    walk->route->steps[walk->route->count++] = (struct route_step){path, next};
    walk->chance = walk->chance * path->block->usual_chance / CERTAIN;
    walk->instructions += path->length;
    if (path->edge && walk->depth == OPEN_CALL_LIMIT)
        return NULL;
    if (path->edge)
        walk->open_calls[walk->depth++] = path->edge;
    return next;
}

static bool has_passed(const struct walk *walk, const struct block *block)
{
    for (unsigned index = 0; index < walk->route->count; index++) {
        if (walk->route->steps[index].path->block == block &&
            walk->callers[index] == caller_of(walk))
            return true;
    }
    return false;
}

static bool may_enter(const struct walk *walk, const struct path *path, const struct block *next)
{
    /* A trace edge through a pointer can be cut when its target's mapping goes away, and a return
     * leads to code that is still running. */
    bool may_leave_region = path->exit->is_indirect || path->exit->kind == EXIT_RETURN;
    if (!next->can_be_copied ||
        (!may_leave_region && region_at(next->address) != region_at(path->block->address)))
        return false;
    /* The cost of a call within a trace must be a constant. */
    return !(next->has_varying_cost && walk->depth > 0) && !next->starts_loop &&
           !has_passed(walk, next);
}

static bool has_room(const struct walk *walk, unsigned steps)
{
    return walk->route->count + steps <= ROUTE_LIMIT && walk->chance >= LEAST_CHANCE &&
           walk->instructions < INSTRUCTION_LIMIT;
}

static void unroll(struct walk *walk)
{
    const unsigned round = walk->route->count;
    while (walk->instructions < SHORTEST_ROUND && has_room(walk, round)) {
        for (unsigned index = 0; index < round; index++)
            take(walk, walk->route->steps[index].path);
    }
}

void route_choose(struct route *route, const struct thread *thread, struct block *head)
{
    struct walk walk = {.route = route, .chance = CERTAIN};
    route->count = 0;
    struct block *block = head;
    for (const struct path *path; (path = usual_path(thread, block));) {
        block->was_routed = true;
        block = take(&walk, path);
        if (block == head && walk.depth == 0) {
            head->starts_loop = true;
            unroll(&walk);
            return;
        }
        if (!block || !has_room(&walk, 1) || !may_enter(&walk, path, block))
            return;
    }
}
