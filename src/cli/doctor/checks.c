#include "cli/doctor/checks.h"

#include <string.h>

void diagnose(struct examination *examination, const char *subject, enum verdict verdict,
              const char *consequence, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct diagnosis diagnosis = {subject, verdict, g_strdup_vprintf(format, arguments),
                                  consequence};
    va_end(arguments);
    g_array_append_val(examination->diagnoses, diagnosis);
}

gboolean try_command(const char *const *command, char **first_line)
{
    g_autofree char *output = NULL, *complaints = NULL;
    g_autoptr(GError) error = NULL;
    int status = -1;
    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                 &complaints, &status, &error);
    const char *text = error ? error->message : status == 0 ? output : complaints;
    *first_line = g_strndup(text, strcspn(text, "\n"));
    return status == 0;
}
