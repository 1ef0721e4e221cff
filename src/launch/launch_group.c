#include "launch/launch_group.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "launch/job_identity.h"
#include "launch/rank_registry.h"
#include "recording/reader.h"
#include "recording/writer.h"
#include "support/error.h"

enum {
    /* How long another rank may take between creating the launch file and filling it. */
    WRITING_SECONDS = 20,
    POLL_MICROSECONDS = 5000,
};

enum claim {
    CLAIM_JOINED,
    CLAIM_TAKEN,  /* Something else is at the path. */
    CLAIM_FAILED, /* errno says why. */
};

static char *launch_file(const char *folder)
{
    return g_build_filename(folder, RECORDING_LAUNCH_FILE, NULL);
}

/* NULL unless the file is whole. */
static char *read_identity(const char *path)
{
    g_autofree char *contents = NULL;
    size_t size;
    if (!g_file_get_contents(path, &contents, &size, NULL))
        return NULL;
    struct byte_reader file = bytes_reader(contents, size);
    uint32_t version;
    struct record record;
    if (recording_read_header(&file, &version) != HEADER_GOOD ||
        recording_read_record(&file, &record) != RECORD_GOOD)
        return NULL;
    struct byte_span identity = bytes_span(&record.fields);
    return g_strndup((const char *)identity.data, identity.size);
}

/* NFS keeps a token in the modification time of a file that was just created exclusively, and the
 * server's clock may be off. So an old file only shortens the wait. */
static bool belongs_to(const char *folder, const char *identity)
{
    g_autofree char *path = launch_file(folder);
    gint64 start = g_get_monotonic_time();
    for (struct stat status; stat(path, &status) == 0; g_usleep(POLL_MICROSECONDS)) {
        g_autofree char *found = read_identity(path);
        if (found)
            return strcmp(found, identity) == 0;
        bool looks_abandoned = time(NULL) - status.st_ctime > 10 * WRITING_SECONDS;
        gint64 patience = looks_abandoned ? WRITING_SECONDS / 10 : WRITING_SECONDS;
        if (g_get_monotonic_time() - start > patience * G_USEC_PER_SEC)
            break;
    }
    return false;
}

static bool is_empty_folder(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    return entries && !g_dir_read_name(entries);
}

/* Creating the launch file decides who owns the folder, and filling it lets the others in. */
static enum claim found_profile(const char *folder, const struct launch_record *launch,
                                bool has_registry)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return CLAIM_FAILED;
    if (!is_empty_folder(folder))
        return CLAIM_TAKEN;
    g_autofree char *path = launch_file(folder);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno == EEXIST ? CLAIM_TAKEN : CLAIM_FAILED;
    struct record_buffer buffer = {0};
    recording_put_header(&buffer);
    record_launch(&buffer, launch);
    int failure = has_registry && !rank_registry_create(folder)
                      ? errno
                      : -record_buffer_write(&buffer, descriptor);
    record_buffer_deinit(&buffer);
    if (close(descriptor) != 0 && !failure)
        failure = errno;
    if (!failure)
        return CLAIM_JOINED;
    rank_registry_remove(folder);
    unlink(path);
    rmdir(folder);
    errno = failure;
    return CLAIM_FAILED;
}

bool launch_group_has_company(const struct launch_group *group)
{
    return group->is_rank && group->rank.world_size != 1;
}

static enum claim claim_folder(const struct launch_group *group, const struct launch_record *launch)
{
    enum claim claim = found_profile(group->path, launch, launch_group_has_company(group));
    if (claim == CLAIM_FAILED || !launch_group_has_company(group))
        return claim;
    bool is_ours = claim == CLAIM_JOINED || belongs_to(group->path, launch->identity);
    return is_ours && rank_registry_take(group->path, group->rank) ? CLAIM_JOINED : CLAIM_TAKEN;
}

/* The ranks of one job may run different programs, so a job is not named after any. */
static char *default_stem(const struct launch_group *group, const char *const *command)
{
    if (!launch_group_has_company(group) && !starts_job(command))
        return g_path_get_basename(command[0]);
    return g_strdup("mpi");
}

static enum claim claim_new_name(struct launch_group *group, const struct launch_record *launch)
{
    g_autofree char *stem = default_stem(group, launch->arguments);
    enum claim claim = CLAIM_TAKEN;
    for (unsigned number = 1; claim == CLAIM_TAKEN; number++) {
        g_free(group->path);
        group->path = g_strdup_printf("%.200s.%u.sonde", stem, number);
        claim = claim_folder(group, launch);
    }
    return claim;
}

static struct launch_group *join(const char *path, struct launch_record launch, bool is_copy,
                                 GError **error)
{
    OWNED(launch_group) *group = g_new0(struct launch_group, 1);
    group->path = g_strdup(path);
    group->is_rank =
        !is_copy && find_rank((const char *const *)environ, launch.arguments[0], &group->rank);
    g_autofree char *identity =
        launch_group_has_company(group) ? job_identity(&group->rank) : g_uuid_string_random();
    g_autofree char *directory = g_get_current_dir();
    launch.identity = identity;
    launch.user = geteuid();
    launch.sonde_version = SONDE_VERSION;
    if (!is_copy) {
        launch.directory = directory;
        launch.start = (uint64_t)g_get_real_time() * 1000;
    }

    enum claim claim = path ? claim_folder(group, &launch) : claim_new_name(group, &launch);
    if (claim == CLAIM_FAILED) {
        (void)fail(error,
                   "cannot write the profile %s: %s.\nName a place that you can write to with -o.",
                   group->path, g_strerror(errno));
        return NULL;
    }
    if (claim == CLAIM_TAKEN) {
        (void)fail(error,
                   "%s already exists, and sonde never overwrites or adds to it.\n"
                   "Remove it, or choose another path with -o.",
                   group->path);
        return NULL;
    }
    group->absolute_path = g_path_is_absolute(group->path)
                               ? g_strdup(group->path)
                               : g_build_filename(directory, group->path, NULL);
    return g_steal_pointer(&group);
}

struct launch_group *launch_group_join(const char *path, struct launch_record launch,
                                       GError **error)
{
    return join(path, launch, false, error);
}

bool create_profile_folder(const char *path, struct launch_record launch, GError **error)
{
    OWNED(launch_group) *group = join(path, launch, true, error);
    return group != NULL;
}

struct launch_group *launch_group_visit(const char *absolute_path)
{
    struct launch_group *group = g_new(struct launch_group, 1);
    *group =
        (struct launch_group){g_strdup(absolute_path), g_strdup(absolute_path), .is_guest = true};
    return group;
}

bool launch_group_leave(struct launch_group *group)
{
    if (group->is_guest)
        return false;
    return !launch_group_has_company(group) ||
           rank_registry_leave(group->absolute_path, group->rank);
}

static bool holds_only_launch(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (name[0] != '.' && strcmp(name, RECORDING_LAUNCH_FILE) != 0)
            return false;
    }
    return true;
}

void launch_group_abandon(struct launch_group *group)
{
    if (!launch_group_leave(group) || !holds_only_launch(group->absolute_path))
        return;
    g_autofree char *path = launch_file(group->absolute_path);
    rank_registry_remove(group->absolute_path);
    unlink(path);
    rmdir(group->absolute_path);
}

void launch_group_destroy(struct launch_group *group)
{
    g_free(group->path);
    g_free(group->absolute_path);
    g_free(group);
}
