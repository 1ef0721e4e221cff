#include "profile/loading/openmp_stacks.h"

#include "support/array.h"
#include "support/prefixes.h"
#include "symbols/routines.h"

#define ATTACHMENT "openmp stacks"

struct tidier {
    struct id_map results; /* By node and marker. */
    enum frame_kind *module_kinds;
    uint32_t module_count;
    bool *is_plain; /* By node: its stack has no fork and nothing of the runtime. */
    uint32_t node_count;
};

static void destroy_tidier(void *argument)
{
    struct tidier *tidier = argument;
    id_map_deinit(&tidier->results);
    g_free(tidier->module_kinds);
    g_free(tidier->is_plain);
    g_free(tidier);
}

enum frame_kind openmp_frame_kind(const struct module *module)
{
    static const char *const system[] = {"libc.", "libc-", "libpthread", "ld-", NULL};
    const char *name = module->name ? module->name : "";
    if (is_openmp_library(name) || g_str_has_prefix(name, "libsonde-sampler"))
        return FRAME_RUNTIME;
    if (has_any_prefix(name, system))
        return FRAME_SYSTEM;
    return module->kind == MODULE_VDSO ? FRAME_SYSTEM : FRAME_PROGRAM;
}

bool is_in_openmp_runtime(const struct profile *profile, uint32_t location)
{
    return openmp_frame_kind(&profile->modules[profile->locations[location].module]) ==
           FRAME_RUNTIME;
}

static struct tidier *tidier_of(struct profile *profile)
{
    struct tidier *tidier = profile_attachment(profile, ATTACHMENT);
    if (!tidier) {
        tidier = g_new0(struct tidier, 1);
        profile_attach(profile, ATTACHMENT, tidier, destroy_tidier);
    }
    while (tidier->module_count < profile->module_count)
        array_append(tidier->module_kinds, tidier->module_count,
                     openmp_frame_kind(&profile->modules[tidier->module_count]));
    return tidier;
}

static enum frame_kind frame_kind(const struct profile *profile, const struct tidier *tidier,
                                  uint32_t id)
{
    const struct location *location = &profile->locations[id];
    bool is_fork = location->module == MARKER_MODULE && location->address == MARKER_OPENMP_FORK;
    return is_fork ? FRAME_FORK : tidier->module_kinds[location->module];
}

static bool is_plain(const struct profile *profile, struct tidier *tidier, uint32_t node)
{
    while (tidier->node_count <= node) {
        struct node next = profile->nodes[tidier->node_count];
        enum frame_kind kind = frame_kind(profile, tidier, next.location);
        array_append(tidier->is_plain, tidier->node_count,
                     kind != FRAME_FORK && kind != FRAME_RUNTIME &&
                         (next.parent == NO_ID || tidier->is_plain[next.parent]));
    }
    return tidier->is_plain[node];
}

/* Innermost first. */
static GArray *kept_locations(const struct profile *profile, const struct tidier *tidier,
                              uint32_t node, bool has_marker)
{
    GArray *kept = g_array_new(false, false, sizeof(uint32_t));
    bool is_above_program = false;
    unsigned before_system = 0; /* How many were kept before the latest run of system frames. */
    for (; node != NO_ID; node = profile->nodes[node].parent) {
        uint32_t location = profile->nodes[node].location;
        enum frame_kind kind = frame_kind(profile, tidier, location);
        if (kind == FRAME_FORK)
            g_array_set_size(kept, before_system);
        else if (!(is_above_program ? kind == FRAME_RUNTIME : has_marker && kind != FRAME_PROGRAM))
            g_array_append_val(kept, location);
        if (kind != FRAME_SYSTEM)
            before_system = kept->len;
        is_above_program |= kind == FRAME_PROGRAM || kind == FRAME_FORK;
    }
    return kept;
}

static enum marker marker_for(enum activity activity)
{
    switch (activity) {
    case ACTIVITY_OPENMP_WAIT:
        return MARKER_OPENMP_WAIT;
    case ACTIVITY_OPENMP_IDLE:
        return MARKER_OPENMP_IDLE;
    case ACTIVITY_OPENMP_LOCK_WAIT:
        return MARKER_OPENMP_LOCK_WAIT;
    case ACTIVITY_OPENMP_RUNTIME:
        return MARKER_OPENMP_RUNTIME;
    default:
        return 0;
    }
}

uint32_t openmp_tidy_stack(struct profile *profile, uint32_t node, enum activity activity,
                           bool is_in_region)
{
    enum marker marker = marker_for(activity);
    if (!marker && !is_in_region)
        return node;
    if (marker == MARKER_OPENMP_IDLE)
        node = NO_ID;
    struct tidier *tidier = tidier_of(profile);
    if (!marker && (node == NO_ID || is_plain(profile, tidier, node)))
        return node;
    uint32_t result = id_map_find(&tidier->results, id_pair(marker, node));
    if (result != NO_ID)
        return result;

    g_autoptr(GArray) kept = kept_locations(profile, tidier, node, marker != 0);
    for (unsigned index = kept->len; index-- > 0;)
        result = profile_intern_node(profile, result, g_array_index(kept, uint32_t, index));
    if (marker)
        result = profile_intern_node(profile, result,
                                     profile_intern_address(profile, MARKER_MODULE, marker));
    return result == NO_ID ? node : id_map_intern(&tidier->results, id_pair(marker, node), result);
}
