#include "launch/relay_launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "launch/forwarding.h"
#include "launch/job_identity.h"
#include "launch/launcher_line.h"
#include "launch/origin.h"
#include "launch/program.h"
#include "observer/keeper.h"
#include "profile/loading/load.h"
#include "recording/rank.h"
#include "recording/relay.h"
#include "support/error.h"

/* This process's own command line, with a full path and without the program's `word_count` words.
 */
static GString *own_command(unsigned word_count, GError **error)
{
    g_autofree char *executable = find_sonde();
    g_autofree char *words = NULL;
    size_t size;
    if (!g_file_get_contents("/proc/self/cmdline", &words, &size, error))
        return NULL;
    for (; word_count > 0; word_count--)
        size = (size_t)((char *)memrchr(words, '\0', size - 1) + 1 - words);
    size_t name_length = strlen(words);
    return g_string_append_len(g_string_new(executable), words + name_length,
                               (gssize)(size - name_length));
}

bool relay_open(const char *profile, unsigned word_count, GError **error)
{
    g_autofree char *path = g_build_filename(profile, RELAY_FILE, NULL);
    g_autoptr(GString) command = own_command(word_count, error);
    if (!command)
        return false;
    FILE *file = fopen(path, "we");
    if (file)
        fwrite(command->str, command->len, 1, file);
    if (file && (ferror(file) | fclose(file)) == 0)
        return true;
    int cause = errno;
    unlink(path);
    return fail(error, "cannot write to %s: %s.\nChoose another place with -o.", profile,
                g_strerror(cause));
}

void relay_close(const char *profile)
{
    g_autofree char *path = g_build_filename(profile, RELAY_FILE, NULL);
    unlink(path);
    job_numbers_remove(profile);
    origin_remove(profile);
}

static bool prepare_program(struct launch_plan *plan, unsigned index, const char *inside_option,
                            GError **error)
{
    const char *name = plan->arguments[index];
    g_autofree char *path = name ? find_launched_file(name) : NULL;
    if (!path)
        return true;
    /* Some launchers run a copy, and remove it before the names are saved. */
    keeper_add_file(path);
    if (!program_is_static(path))
        return true;
    if (!program_check_option(name, path, inside_option, error))
        return false;
    /* The relay needs a dynamic linker. */
    g_free(plan->arguments[index]);
    plan->arguments[index] = g_steal_pointer(&path);
    launch_plan_insert(plan, index, "/usr/bin/env");
    return true;
}

bool relay_prepare(struct launch_plan *plan, const char *inside_option, GError **error)
{
    g_autofree char *library = find_engine(RELAY_LIBRARY, error);
    if (!library)
        return false;
    if (strchr(library, ':'))
        return fail(error,
                    "the dynamic linker cannot load %s, because of its colon.\n"
                    "Move sonde to a path without one.",
                    library);
    launch_plan_put_first(plan, "LD_AUDIT", library);
    unsigned section = 0;
    while (
        prepare_program(plan, find_program_word(plan->arguments, section), inside_option, error)) {
        if (!(section = next_section(plan->arguments, section)))
            return true;
    }
    return false;
}

static bool is_script(const char *path)
{
    char start[2];
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool is_marked = read(descriptor, start, 2) == 2 && memcmp(start, "#!", 2) == 0;
    close(descriptor);
    return is_marked;
}

void relay_direct(struct launch_plan *plan, const char *profile)
{
    g_autofree char *launch = g_uuid_string_random();
    struct rank own;
    find_rank((const char *const *)environ, NULL, &own);
    launch_plan_set(plan, RELAY_VARIABLE, profile);
    launch_plan_set(plan, LAUNCH_VARIABLE, launch);
    launch_plan_set(plan, WRAPPED_VARIABLE, is_script(plan->file) ? "1" : NULL);
    launch_plan_set(plan, OUTER_JOB_VARIABLE, *own.job_name ? own.job_name : NULL);
    forward_to_ranks(plan, (const char *[]){"LD_AUDIT", RELAY_VARIABLE, LAUNCH_VARIABLE, NULL});
}

bool relay_check_ranks(const char *profile, GError **error)
{
    g_autoptr(GPtrArray) files = profile_list_process_files(profile, error);
    return files && (files->len > 0 ||
                     fail(error, "no rank was recorded. None started, or they cannot reach sonde "
                                 "or the profile's folder.\n"
                                 "If they ran, put sonde last: mpirun sonde record PROGRAM"));
}

/* What MPI_Comm_spawn starts is a job of its own within the launch. */
static void number_job(struct launch_plan *plan, const char *profile)
{
    struct rank rank;
    find_rank((const char *const *)environ, NULL, &rank);
    bool is_spawned = g_getenv("OMPI_PARENT_PORT") || g_strcmp0(g_getenv("PMI_SPAWNED"), "1") == 0;
    g_autofree char *spawn = is_spawned ? job_identity(&rank) : NULL;
    g_autofree char *identity = g_strconcat("launch ", g_getenv(LAUNCH_VARIABLE), spawn, NULL);
    uint32_t number = job_number_claim(profile, identity);
    g_autofree char *text = number > 1 ? g_strdup_printf("%u", number) : NULL;
    launch_plan_set(plan, JOB_VARIABLE, text);
}

/* Programs look at it: Open MPI takes a full path there as its prefix on other hosts. */
static void restore_first_word(struct launch_plan *plan)
{
    const char *word = g_getenv(FIRST_WORD_VARIABLE);
    int status;
    g_autofree char *path = word ? program_find(word, &status, NULL) : NULL;
    if (g_strcmp0(path, plan->file) == 0) {
        g_free(plan->arguments[0]);
        plan->arguments[0] = g_strdup(word);
    }
}

char *relay_arrive(struct launch_plan *plan)
{
    static const char *const variables[] = {LAUNCH_VARIABLE, WRAPPED_VARIABLE, OUTER_JOB_VARIABLE,
                                            RELAYED_VARIABLE, FIRST_WORD_VARIABLE};
    const char *profile = g_getenv(RELAYED_VARIABLE);
    if (!profile)
        return NULL;
    g_autofree char *library = find_engine(RELAY_LIBRARY, NULL);
    launch_plan_take_out(plan, "LD_AUDIT", library);
    for (size_t index = 0; index < G_N_ELEMENTS(variables); index++)
        launch_plan_set(plan, variables[index], NULL);
    restore_first_word(plan);
    if (!starts_job((const char *const *)plan->arguments))
        number_job(plan, profile);
    return g_strdup(profile);
}
