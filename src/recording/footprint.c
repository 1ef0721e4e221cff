#include "recording/footprint.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>

#include "base/syscall.h"
#include "base/text.h"
#include "recording/memory_records.h"

static bool read_text(struct footprint_meter *meter, long folder, const char *path)
{
    long file = raw_syscall(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    long size = raw_syscall(SYS_read, file, meter->text, sizeof meter->text - 1);
    raw_syscall(SYS_close, file);
    meter->text[size > 0 ? size : 0] = '\0';
    return size > 0;
}

/* The number after `label`, or 0. */
static uint64_t labelled_number(const char *text, const char *label)
{
    while (*text && !text_after(text, label))
        text++;
    while (*text && (*text < '0' || *text > '9'))
        text++;
    uint64_t number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = 10 * number + (uint64_t)(*text - '0');
    return number;
}

static bool add_traffic(struct footprint_meter *meter, long folder, const char *path,
                        struct traffic *sum)
{
    if (!read_text(meter, folder, path))
        return false;
    sum->bytes[0] += labelled_number(meter->text, "rchar:");
    sum->bytes[1] += labelled_number(meter->text, "wchar:");
    return true;
}

/* A start for sums that are to leave sonde's own bytes out. */
static struct traffic minus_own(void)
{
    return (struct traffic){{-__atomic_load_n(&raw_bytes_read, __ATOMIC_RELAXED),
                             -__atomic_load_n(&raw_bytes_written, __ATOMIC_RELAXED)}};
}

static struct traffic traffic_of_threads(struct footprint_meter *meter)
{
    /* This thread comes first, as reading the others' figures changes its own. */
    struct traffic sum = minus_own();
    add_traffic(meter, AT_FDCWD, "/proc/thread-self/io", &sum);
    uint64_t own_id = (uint64_t)raw_syscall(SYS_gettid);
    long folder = raw_syscall(SYS_open, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    struct dirent64 room[2];
    for (long size; (size = raw_syscall(SYS_getdents64, folder, room, sizeof room)) > 0;) {
        for (char *next = (char *)room; next < (char *)room + size;) {
            const struct dirent64 *entry = (const struct dirent64 *)next;
            next += entry->d_reclen;
            if (entry->d_name[0] == '.' || labelled_number(entry->d_name, "") == own_id)
                continue;
            long thread = raw_syscall(SYS_openat, folder, entry->d_name, O_PATH | O_CLOEXEC);
            add_traffic(meter, thread, "io", &sum);
            raw_syscall(SYS_close, thread);
        }
    }
    raw_syscall(SYS_close, folder);
    return sum;
}

static uint64_t children_activity(void)
{
    struct rusage usage = {0};
    raw_syscall(SYS_getrusage, RUSAGE_CHILDREN, &usage);
    return (uint64_t)(usage.ru_minflt + usage.ru_nvcsw);
}

void footprint_start(struct footprint_meter *meter)
{
    memset(meter, 0, offsetof(struct footprint_meter, text));
    meter->children_activity = children_activity();
    meter->earlier = minus_own();
    add_traffic(meter, AT_FDCWD, "/proc/thread-self/io", &meter->earlier);
    meter->others = minus_own();
    add_traffic(meter, AT_FDCWD, "/proc/self/io", &meter->others);
}

/* The process's total takes in that of each child that it reaps. Its threads' own figures do not,
 * but they lack the threads that have ended. So those are asked only after a child's end. */
static void measure_traffic(struct footprint_meter *meter)
{
    uint64_t activity = children_activity();
    struct traffic total = minus_own();
    if (!add_traffic(meter, AT_FDCWD, "/proc/self/io", &total))
        return;
    bool has_reaped = children_activity() != meter->children_activity;
    meter->children_activity = activity;
    struct traffic sum = has_reaped ? traffic_of_threads(meter) : total;
    const struct traffic *excess = has_reaped ? &meter->earlier : &meter->others;
    for (int way = 0; way < 2; way++) {
        int64_t bytes = (int64_t)(sum.bytes[way] - excess->bytes[way]);
        if (bytes > (int64_t)meter->programs.bytes[way])
            meter->programs.bytes[way] = (uint64_t)bytes;
        if (has_reaped)
            meter->others.bytes[way] = total.bytes[way] - meter->programs.bytes[way];
    }
}

/* getrusage would give the peak of an earlier image, or of the parent, if that was higher. */
static void measure_size(struct footprint_meter *meter, uint64_t elapsed)
{
    if (!read_text(meter, AT_FDCWD, "/proc/thread-self/status"))
        return;
    uint64_t peak = 1024 * labelled_number(meter->text, "\nVmHWM:");
    if (peak > meter->peak_resident) {
        meter->peak_resident = peak;
        curve_set(&meter->resident, CURVE_HIGHEST, elapsed, peak);
    }
    curve_set(&meter->resident, CURVE_HIGHEST, elapsed,
              1024 * labelled_number(meter->text, "\nVmRSS:"));
}

void footprint_measure(struct footprint_meter *meter, uint64_t elapsed)
{
    measure_traffic(meter);
    measure_size(meter, elapsed);
}

void record_footprint(struct record_buffer *buffer, const struct footprint_meter *meter)
{
    if (meter->peak_resident == 0)
        return;
    record_begin(buffer, RECORD_FOOTPRINT);
    record_put_number(buffer, meter->peak_resident);
    record_put_number(buffer, meter->programs.bytes[0]);
    record_put_number(buffer, meter->programs.bytes[1]);
    record_put_curve(buffer, &meter->resident);
    record_end(buffer);
}
