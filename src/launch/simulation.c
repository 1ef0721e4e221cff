#include "launch/simulation.h"

#include <inttypes.h>
#include <string.h>

#include "launch/machine_caches.h"
#include "support/error.h"

static bool is_power_of_two(uint64_t value)
{
    return value != 0 && (value & (value - 1)) == 0;
}

/* The model needs a power of two of sets. As in Cachegrind, fewer sets get more ways. */
static struct geometry fit_sets(struct geometry geometry)
{
    uint64_t sets = geometry_sets(geometry), line_size = geometry.line_size;
    uint64_t fitted_sets = UINT64_C(1) << (g_bit_storage(sets) - 1);
    uint64_t fitted_ways = (geometry.ways * sets + fitted_sets / 2) / fitted_sets;
    return (struct geometry){fitted_sets * fitted_ways * line_size, fitted_ways, line_size};
}

static void detect(struct geometry geometries[CACHE_LEVELS])
{
    struct machine_caches caches = caches_of_processor(0);
    const struct geometry found[CACHE_LEVELS] = {caches.instructions.geometry, caches.data.geometry,
                                                 caches.last.geometry};
    for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
        if (found[level].size > 0)
            geometries[level] = fit_sets(found[level]);
    }
}

static const char *objection_to(struct geometry geometry, enum cache_level level)
{
    if (!is_power_of_two(geometry.line_size) || geometry.line_size < SHORTEST_LINE ||
        geometry.line_size > LONGEST_LINE)
        return "the line size must be a power of two from 16 to 4096";
    if (geometry.size / geometry.line_size >
        (level == CACHE_LL ? LAST_LEVEL_LINE_LIMIT : FIRST_LEVEL_LINE_LIMIT))
        return level == CACHE_LL ? "it may have at most 134,217,728 lines"
                                 : "it may have at most 16,384 lines";
    if (!is_power_of_two(geometry_sets(geometry)) ||
        geometry_sets(geometry) * geometry.ways * geometry.line_size != geometry.size)
        return "the number of sets, SIZE / (WAYS × LINE), must be a power of two";
    return NULL;
}

static bool parse(const char *text, enum cache_level level, struct geometry *geometry,
                  GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    uint64_t *numbers[] = {&geometry->size, &geometry->ways, &geometry->line_size};
    bool is_read = g_strv_length(words) == G_N_ELEMENTS(numbers);
    for (size_t index = 0; is_read && index < G_N_ELEMENTS(numbers); index++)
        is_read = g_ascii_string_to_unsigned(words[index], 10, 1, UINT64_C(1) << 40, numbers[index],
                                             NULL);
    const char *objection =
        is_read ? objection_to(*geometry, level) : "it takes SIZE,WAYS,LINE, with sizes in bytes";
    return !objection ||
           fail_usage(error, "--%s=%s cannot be simulated: %s.\nFor example: --%s=%s",
                      cache_level_name(level), text, objection, cache_level_name(level),
                      level == CACHE_LL ? "8388608,16,64" : "32768,8,64");
}

static char *describe(struct geometry geometry, enum cache_level level)
{
    g_autofree char *ways = geometry.ways == 1
                                ? g_strdup("direct-mapped")
                                : g_strdup_printf("%" PRIu64 "-way associative", geometry.ways);
    return g_strdup_printf("%s cache: %" PRIu64 " B, %" PRIu64 " B, %s", cache_level_name(level),
                           geometry.size, geometry.line_size, ways);
}

static char *setting_for(const char *name, struct geometry geometry)
{
    return g_strdup_printf("%s=%" PRIu64 ",%" PRIu64 ",%" PRIu64, name, geometry.size,
                           geometry.ways, geometry.line_size);
}

/* Each process is simulated alone, so it gets only its share. What fits in the middle level
 * needs no room in the last. */
static struct geometry share_of_last_level(const struct machine_caches *caches)
{
    struct geometry share = caches->last.geometry;
    uint64_t way_set = share.ways * share.line_size;
    uint64_t size = share.size / ranks_sharing(&caches->last) + caches->middle.geometry.size;
    share.size = CLAMP(size / way_set * way_set, way_set, share.size);
    return fit_sets(share);
}

/* Traffic is set against what this machine's own caches can do, so it must be theirs. */
static bool add_roofline(const struct simulation_request *request, GPtrArray *settings,
                         struct geometry *last_level, GError **error)
{
    for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
        if (request->geometries[level])
            return fail_usage(error,
                              "--roofline measures this machine, so it cannot simulate other "
                              "caches.\nLeave out --%s.",
                              cache_level_name(level));
    }
    struct machine_caches caches = caches_of_processor(0);
    if (caches.data.geometry.size == 0 || caches.last.geometry.size == 0)
        return fail(error, "--roofline needs the sizes of the caches, and /sys/devices/system/cpu "
                           "does not give them.\nRecord where /sys is mounted, or use --cache.");
    g_ptr_array_add(settings, g_strdup("traffic=1"));
    if (caches.middle.geometry.size > 0)
        g_ptr_array_add(settings, setting_for("L2", fit_sets(caches.middle.geometry)));
    *last_level = share_of_last_level(&caches);
    return true;
}

bool simulation_settings(const struct simulation_request *request, GPtrArray *settings,
                         char ***descriptions, GError **error)
{
    if (request->bursts && (request->branches || request->roofline))
        return fail_usage(error,
                          "--cache-sample cannot go with --%s, which needs the whole run.\nRecord "
                          "twice, or use --cache.",
                          request->branches ? "branches" : "roofline");
    if (request->bursts)
        g_ptr_array_add(settings, g_strdup("bursts=1"));
    if (request->branches)
        g_ptr_array_add(settings, g_strdup("branches=1"));
    if (!request->caches)
        return true;
    /* Cachegrind's, for a machine that does not describe its own. */
    struct geometry geometries[CACHE_LEVELS] = {{65536, 2, 64}, {65536, 2, 64}, {262144, 8, 64}};
    detect(geometries);
    if (request->roofline && !add_roofline(request, settings, &geometries[CACHE_LL], error))
        return false;
    g_auto(GStrv) lines = g_new0(char *, CACHE_LEVELS + 1);
    for (enum cache_level level = 0; level < CACHE_LEVELS; level++) {
        struct geometry *geometry = &geometries[level];
        if (request->geometries[level] &&
            !parse(request->geometries[level], level, geometry, error))
            return false;
        g_ptr_array_add(settings, setting_for(cache_level_name(level), *geometry));
        lines[level] = describe(*geometry, level);
    }
    if (request->modify_is_read)
        g_ptr_array_add(settings, g_strdup("modify-is-read=1"));
    if (descriptions)
        *descriptions = g_steal_pointer(&lines);
    return true;
}
