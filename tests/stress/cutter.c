/* cutter PROFILE STRIDE: cuts each file of the profile at every STRIDE-th offset, and opens what is
 * left. That must fail with a message, or show no more than the whole and own up to any loss.
 * Prints the number of cuts and of refusals, and leaves the profile as it was. Needs the right to
 * chroot. */
#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/view/quality.h"
#include "formats/input.h"

struct reading {
    GHashTable *totals; /* By the metric's name. */
    bool admits_loss;
};

static void reading_destroy(struct reading *reading)
{
    g_hash_table_unref(reading->totals);
    g_free(reading);
}
DEFINE_CLEANUP(reading, reading_destroy)

static bool admits_loss(const struct view *view)
{
    g_autoptr(GPtrArray) warnings = view_warnings(view);
    for (unsigned index = 0; index < warnings->len; index++) {
        const char *text = warnings->pdata[index];
        if (strstr(text, "cut short") || strstr(text, "ends inside") || strstr(text, "missing"))
            return true;
    }
    /* A child that is cut between two records looks like a helper that its program killed. That
     * gets no warning, but `sonde info` lists it as unfinished. */
    for (uint32_t id = 1; id < view->profile->process_count; id++) {
        const struct process *process = &view->profile->processes[id];
        if (process->ending == ENDING_NONE && process->rank == NO_ID &&
            process->pid != view->profile->processes[0].pid)
            return true;
    }
    return false;
}

static struct reading *read_profile(const char *folder, GError **error)
{
    OWNED(profile) *profile = profile_create();
    if (!profile_open(profile, (const char *[]){folder, NULL}, NULL, error))
        return NULL;
    OWNED(view) *view = view_create(profile, &(struct selection){0}, error);
    if (!view)
        return NULL;
    struct reading *reading = g_new(struct reading, 1);
    reading->totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    reading->admits_loss = admits_loss(view);
    for (uint32_t id = 0; id < profile->metric_count; id++) {
        const char *name = profile->metrics[id].name;
        struct measure measure;
        g_assert_true(measure_find(&measure, profile, name, NULL));
        uint64_t total = view_measure_total(view, &measure).amount;
        g_hash_table_insert(reading->totals, g_strdup(name), g_memdup2(&total, sizeof total));
    }
    return reading;
}

/* NULL if nothing is wrong. */
static char *find_fault(const struct reading *part, const struct reading *whole)
{
    GHashTableIter metrics;
    g_hash_table_iter_init(&metrics, whole->totals);
    for (void *name, *total; g_hash_table_iter_next(&metrics, &name, &total);) {
        const uint64_t *found = g_hash_table_lookup(part->totals, name);
        uint64_t shown = found ? *found : 0, all = *(uint64_t *)total;
        if (shown > all || (shown < all && !part->admits_loss))
            return g_strdup_printf("%s is %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT "%s",
                                   (char *)name, shown, all, shown < all ? ", unannounced" : "");
    }
    return NULL;
}

static GPtrArray *list_files(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(entries));)
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    return paths;
}

/* A reader saves the names that it had to find again, which would hide the next cut. */
static void remove_other_files(const char *folder, GPtrArray *originals)
{
    g_autoptr(GPtrArray) paths = list_files(folder);
    for (unsigned index = 0; index < paths->len; index++) {
        if (!g_ptr_array_find_with_equal_func(originals, paths->pdata[index], g_str_equal, NULL))
            g_unlink(paths->pdata[index]);
    }
}

struct trial {
    const char *folder;
    GPtrArray *files;
    const struct reading *whole;
    long stride;
    unsigned cuts, refusals, faults;
};

static void cut_everywhere(struct trial *trial, const char *path)
{
    g_autofree char *contents = NULL;
    size_t size;
    g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
    for (long offset = (long)size - 1; offset >= 0; offset -= trial->stride) {
        g_assert_no_errno(truncate(path, offset));
        g_autoptr(GError) error = NULL;
        OWNED(reading) *part = read_profile(trial->folder, &error);
        g_assert_true(part || error);
        g_autofree char *fault = part ? find_fault(part, trial->whole) : NULL;
        if (fault)
            g_printerr("%s cut to %ld of %zu bytes: %s\n", path, offset, size, fault);
        trial->cuts++;
        trial->refusals += !part;
        trial->faults += fault != NULL;
        remove_other_files(trial->folder, trial->files);
    }
    g_assert_true(g_file_set_contents(path, contents, (gssize)size, NULL));
}

int main(int count, char **arguments)
{
    g_assert_cmpint(count, ==, 3);
    /* As on another machine. Naming from the binaries after each cut would take hours. */
    g_assert_no_errno(chroot("."));
    OWNED(reading) *whole = read_profile(arguments[1], NULL);
    g_assert_true(whole && !whole->admits_loss);
    g_autoptr(GPtrArray) files = list_files(arguments[1]);
    struct trial trial = {arguments[1], files, whole, .stride = atol(arguments[2])};
    for (unsigned index = 0; index < files->len; index++)
        cut_everywhere(&trial, files->pdata[index]);
    g_print("%u %u\n", trial.cuts, trial.refusals);
    return trial.faults > 0;
}
