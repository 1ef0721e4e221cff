#include "launch/exact_launch.h"

#include "recording/count_records.h"

static void add_words(GPtrArray *line, const char *const *words)
{
    for (; words && *words; words++)
        g_ptr_array_add(line, g_strdup(*words));
}

char **exact_command_line(const char *engine, const struct directions *directions,
                          const char *const *settings, const char *const *program)
{
    /* For the switches that stress the engine's rare paths. */
    const char *stress = g_getenv("SONDE_EXACT_SETTINGS");
    g_auto(GStrv) stress_settings = stress ? g_strsplit(stress, ",", 0) : NULL;

    GPtrArray *line = g_ptr_array_new();
    g_ptr_array_add(line, g_strdup(engine));
    g_ptr_array_add(line, g_strconcat("profile=", directions->profile, NULL));
    if (directions->keeper)
        g_ptr_array_add(line, g_strconcat("keeper=", directions->keeper, NULL));
    if (directions->phase_finder)
        g_ptr_array_add(line, g_strconcat("phase-finder=", directions->phase_finder, NULL));
    if (directions->duration)
        g_ptr_array_add(line, g_strdup_printf("deadline=%" G_GUINT64_FORMAT,
                                              directions->origin + directions->duration));
    add_words(line, settings);
    add_words(line, (const char *const *)stress_settings);
    g_ptr_array_add(line, g_strdup("--"));
    add_words(line, program);
    g_ptr_array_add(line, NULL);
    return (char **)g_ptr_array_free(line, false);
}

int exact_write_failure(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (g_str_has_prefix(name, WRITE_FAILURE_PREFIX))
            return (int)g_ascii_strtoull(name + strlen(WRITE_FAILURE_PREFIX), NULL, 10);
    }
    return 0;
}
