#include "analysis/view/forks.h"

#include <string.h>

#include "profile/loading/load_openmp.h"
#include "symbols/names.h"

struct forks *forks_create(const struct profile *profile)
{
    struct forks *forks = g_new0(struct forks, 1);
    forks->is_forked = g_new0(bool, profile->function_count + 1);
    const struct openmp_data *data = profile_openmp(profile);
    for (uint32_t index = 0; data && index < data->site_count; index++) {
        const struct openmp_site *site = &data->sites[index];
        if (site->kind != OPENMP_FORK || site->call == NO_ID || site->call == site->region)
            continue;
        id_map_intern(&forks->bodies, site->call, profile_outermost(profile, site->region));
        forks->is_forked[region_function(profile, site->region)] = true;
    }
    return forks;
}

void forks_destroy(struct forks *forks)
{
    id_map_deinit(&forks->bodies);
    g_free(forks->is_forked);
    g_free(forks);
}

bool holds_directive(const struct function *function, const struct function *body)
{
    size_t length = openmp_parent_length(body->name);
    return strlen(function->name) == length && strncmp(function->name, body->name, length) == 0;
}

uint32_t missing_body(const struct profile *profile, const struct forks *forks,
                      const struct node *node)
{
    if (node->parent == NO_ID)
        return NO_ID;
    uint32_t body = id_map_find(&forks->bodies, profile->nodes[node->parent].location);
    if (body == NO_ID)
        return NO_ID;
    /* Where the fork itself was a jump, the call that seems to be it also leads to its function. */
    uint32_t callee = region_function(profile, node->location);
    bool is_holder = holds_directive(&profile->functions[callee],
                                     &profile->functions[region_function(profile, body)]);
    return forks->is_forked[callee] || is_holder ? NO_ID : body;
}
