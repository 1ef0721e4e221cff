#include "observer/proc_files.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"

char *proc_path(int tid, const char *name)
{
    return g_strdup_printf("/proc/%d/%s", tid, name);
}

char *proc_link(int tid, const char *name)
{
    g_autofree char *path = proc_path(tid, name);
    return g_file_read_link(path, NULL);
}

static char *read_file(int tid, const char *name, size_t *size)
{
    g_autofree char *path = proc_path(tid, name);
    char *text;
    return g_file_get_contents(path, &text, size, NULL) ? text : NULL;
}

char *proc_text(int tid, const char *name)
{
    return read_file(tid, name, NULL);
}

char **proc_words(int tid, const char *name)
{
    size_t size = 0;
    g_autofree char *text = read_file(tid, name, &size);
    if (size == 0)
        return NULL;
    GPtrArray *words = g_ptr_array_new();
    for (const char *word = text; word < text + size; word += strlen(word) + 1)
        g_ptr_array_add(words, g_strdup(word));
    g_ptr_array_add(words, NULL);
    return (char **)g_ptr_array_free(words, false);
}

int proc_thread_line(int pid, int tid, const char *name, char line[PROC_LINE_SIZE])
{
    g_snprintf(line, PROC_LINE_SIZE, "/proc/%d/task/%d/%s", pid, tid, name);
    int descriptor = open(line, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? -1 : read(descriptor, line, PROC_LINE_SIZE - 1);
    int cause = length < 0 ? errno : 0;
    if (descriptor >= 0)
        close(descriptor);
    line[MAX(length, 0)] = '\0';
    return cause;
}

GArray *proc_threads(int pid)
{
    GArray *threads = g_array_new(false, false, sizeof(int));
    g_autofree char *path = proc_path(pid, "task");
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        int tid = (int)strtol(name, NULL, 10);
        g_array_append_val(threads, tid);
    }
    return threads;
}

GArray *proc_children(int tid)
{
    GArray *children = g_array_new(false, false, sizeof(int));
    g_autofree char *name = g_strdup_printf("task/%d/children", tid);
    g_autofree char *text = proc_text(tid, name);
    int pid;
    for (char *next = text; next && (pid = (int)strtol(next, &next, 10)) > 0;)
        g_array_append_val(children, pid);
    return children;
}

static uint64_t labelled_number(const char *text, const char *label)
{
    const char *line = strstr(text, label);
    return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) : 0;
}

bool proc_read_status(int tid, struct proc_status *status)
{
    g_autofree char *text = proc_text(tid, "status");
    if (!text)
        return false;
    *status = (struct proc_status){.process = (int)labelled_number(text, "\nTgid:"),
                                   .user = (uint32_t)labelled_number(text, "\nUid:"),
                                   .is_runnable = strstr(text, "\nState:\tR"),
                                   .sleeps = labelled_number(text, "\nvoluntary_ctxt_switches:")};
    return true;
}

bool proc_read_stat(int pid, struct proc_stat *stat)
{
    /* Counting from the state, which follows the name. */
    enum {
        PARENT = 1,
        FLAGS = 6,
        USER_TIME = 11,
        SYSTEM_TIME = 12,
        CHILDREN_USER_TIME = 13,
        CHILDREN_SYSTEM_TIME = 14,
        START = 19,
        IGNORED_SIGNALS = 30,
        WAIT_STATUS = 49,
        FIELD_COUNT,
        EXITING_FLAG = 4,
    };
    g_autofree char *line = proc_text(pid, "stat");
    char *next = line ? strrchr(line, ')') : NULL;
    if (!next || strlen(next) < sizeof ") R")
        return false;
    next += strlen(") R");
    uint64_t fields[FIELD_COUNT] = {0};
    for (size_t index = PARENT; index < FIELD_COUNT; index++)
        fields[index] = g_ascii_strtoull(next, &next, 10);
    uint64_t tick = SECOND / (uint64_t)sysconf(_SC_CLK_TCK);
    *stat = (struct proc_stat){
        .parent = (int)fields[PARENT],
        .start = read_clock(CLOCK_REALTIME) - read_clock(CLOCK_BOOTTIME) + tick * fields[START],
        .user_time = tick * fields[USER_TIME],
        .system_time = tick * fields[SYSTEM_TIME],
        .children_time = tick * (fields[CHILDREN_USER_TIME] + fields[CHILDREN_SYSTEM_TIME]),
        .ignores_children = fields[IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1,
        .is_exiting = fields[FLAGS] & EXITING_FLAG,
        .wait_status = (int)fields[WAIT_STATUS]};
    return true;
}

bool proc_read_schedule(int pid, int tid, struct proc_schedule *schedule)
{
    char line[PROC_LINE_SIZE], *next;
    proc_thread_line(pid, tid, "schedstat", line);
    schedule->running = g_ascii_strtoull(line, &next, 10);
    schedule->queued = g_ascii_strtoull(next, &next, 10);
    return g_ascii_strtoull(next, NULL, 10) > 0;
}
