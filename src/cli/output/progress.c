#include "cli/output/progress.h"

#include <glib.h>
#include <stdio.h>
#include <unistd.h>

enum {
    WIDTH = 24,
    FIRST_DELAY = 250000,
    LATER_DELAY = 80000
};

void progress_wipe(struct progress *progress)
{
    if (progress->drawn_width > 0)
        fprintf(stderr, "\r%*s\r", progress->drawn_width, "");
    progress->drawn_width = 0;
}

void progress_advance(void *context, size_t done, size_t total)
{
    struct progress *progress = context;
    int64_t now = g_get_monotonic_time();
    if (progress->next_drawing == 0)
        progress->next_drawing = isatty(STDERR_FILENO) ? now + FIRST_DELAY : INT64_MAX;
    if (done >= total)
        progress_wipe(progress);
    if (done >= total || now < progress->next_drawing)
        return;
    progress->next_drawing = now + LATER_DELAY;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_append_printf(line, "%s ", progress->label);
    for (size_t step = 0; step < WIDTH; step++)
        g_string_append(line, step < done * WIDTH / total ? "█" : "░");
    g_string_append_printf(line, " %zu/%zu", done, total);
    progress->drawn_width = (int)g_utf8_strlen(line->str, -1);
    fprintf(stderr, "\r%s", line->str);
}
