#include "analysis/memory/stack_names.h"

#include "analysis/variables/allocated.h"
#include "profile/loading/load_memory.h"
#include "support/array.h"

/* By node. */
static uint32_t *find_sites(struct allocation_sites *sites, const struct profile *profile)
{
    uint32_t *found = id_array_create(profile->node_count);
    for (uint32_t process = 0; process < profile->process_count; process++) {
        const struct process_heap *heap = process_heap(profile, process);
        for (uint32_t index = 0; heap && index < heap->stack_count; index++) {
            uint32_t node = heap->stacks[index].node, *site = &found[node];
            if (*site != NO_ID)
                continue;
            while (node != NO_ID &&
                   allocation_site_climb(sites, site, profile, profile->nodes[node].location))
                node = profile->nodes[node].parent;
            allocation_site_finish(sites, *site, profile);
        }
    }
    return found;
}

struct stack_names *stack_names_create(const struct profile *profile)
{
    struct allocation_sites sites = {0};
    g_autofree uint32_t *found = find_sites(&sites, profile);
    struct stack_names *names = g_new(struct stack_names, 1);
    *names = (struct stack_names){g_new0(const char *, profile->node_count + 1),
                                  g_new0(bool, profile->location_count + 1)};
    struct id_map firsts = {0};
    for (uint32_t node = 0; node < profile->node_count; node++) {
        if (found[node] == NO_ID)
            continue;
        uint32_t location = profile->nodes[node].location;
        names->variables[node] = allocation_site_name(&sites, found[node]).variable;
        names->has_several[location] |=
            names->variables[node] != names->variables[id_map_intern(&firsts, location, node)];
    }
    id_map_deinit(&firsts);
    allocation_sites_deinit(&sites);
    return names;
}

void stack_names_destroy(struct stack_names *names)
{
    g_free(names->variables);
    g_free(names->has_several);
    g_free(names);
}
