#include "support/components.h"

#include "base/id_map.h"
#include "support/array.h"
#include "support/grouping.h"

/* Tarjan's algorithm, with the recursion kept in `path`. */
struct search {
    struct grouping arcs;
    const uint32_t *heads;
    uint32_t *components, *order, *lowest, *next_arc, *path, *waiting;
    uint32_t component_count, visited_count, path_size, waiting_count;
};

static void enter(struct search *search, uint32_t vertex)
{
    search->order[vertex] = search->lowest[vertex] = search->visited_count++;
    search->next_arc[vertex] = search->arcs.starts[vertex];
    search->path[search->path_size++] = search->waiting[search->waiting_count++] = vertex;
}

static void leave(struct search *search, uint32_t vertex)
{
    if (--search->path_size > 0) {
        uint32_t *lowest = &search->lowest[search->path[search->path_size - 1]];
        *lowest = MIN(*lowest, search->lowest[vertex]);
    }
    if (search->lowest[vertex] != search->order[vertex])
        return;
    while (search->components[vertex] == NO_ID)
        search->components[search->waiting[--search->waiting_count]] = search->component_count;
    search->component_count++;
}

static void explore(struct search *search, uint32_t start)
{
    enter(search, start);
    while (search->path_size > 0) {
        uint32_t vertex = search->path[search->path_size - 1];
        if (search->next_arc[vertex] == search->arcs.starts[vertex + 1]) {
            leave(search, vertex);
            continue;
        }
        uint32_t head = search->heads[search->arcs.members[search->next_arc[vertex]++]];
        if (search->order[head] == NO_ID)
            enter(search, head);
        else if (search->components[head] == NO_ID)
            search->lowest[vertex] = MIN(search->lowest[vertex], search->order[head]);
    }
}

uint32_t *find_components(uint32_t vertex_count, const uint32_t *tails, const uint32_t *heads,
                          uint32_t arc_count, uint32_t *component_count)
{
    size_t stride = vertex_count;
    g_autofree uint32_t *scratch = id_array_create(5 * stride);
    struct search search = {
        .arcs = grouping_create(tails, arc_count, vertex_count),
        .heads = heads,
        .components = id_array_create(vertex_count),
        .order = scratch,
        .lowest = scratch + stride,
        .next_arc = scratch + 2 * stride,
        .path = scratch + 3 * stride,
        .waiting = scratch + 4 * stride,
    };
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
        if (search.order[vertex] == NO_ID)
            explore(&search, vertex);
    }
    grouping_deinit(&search.arcs);
    *component_count = search.component_count;
    return search.components;
}
