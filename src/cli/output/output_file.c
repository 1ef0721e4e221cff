#include "cli/output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

static bool fail_to_write(const char *path, GError **error)
{
    return fail(error, "cannot write %s: %s.\nChoose another path with -o.", path,
                g_strerror(errno));
}

struct output_file *output_file_create(const char *path, GError **error)
{
    OWNED(output_file) *file = g_new0(struct output_file, 1);
    file->path = g_strdup(path);
    struct stat status;
    if (strcmp(path, "-") == 0) {
        file->stream = stdout;
    } else if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->stream = fopen(path, "we");
    } else {
        file->draft_path = g_strconcat(path, ".XXXXXX", NULL);
        int descriptor = g_mkstemp_full(file->draft_path, O_WRONLY | O_CLOEXEC, 0666);
        file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    }
    if (!file->stream) {
        fail_to_write(path, error);
        g_clear_pointer(&file->draft_path, g_free);
        return NULL;
    }
    return g_steal_pointer(&file);
}

bool output_file_commit(struct output_file *file, GError **error)
{
    FILE *stream = g_steal_pointer(&file->stream);
    bool is_written = fflush(stream) == 0 && !ferror(stream);
    if (stream != stdout)
        is_written &= fclose(stream) == 0;
    if (!is_written || (file->draft_path && rename(file->draft_path, file->path) != 0))
        return fail_to_write(file->path, error);
    g_clear_pointer(&file->draft_path, g_free);
    return true;
}

void output_file_destroy(struct output_file *file)
{
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->draft_path)
        unlink(file->draft_path);
    g_free(file->draft_path);
    g_free(file->path);
    g_free(file);
}
