#include "recording/phase_marks.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/local_socket.h"
#include "base/syscall.h"

struct level_name level_name_of(int level)
{
    struct level_name name = {"level -"};
    char *digit = name.text + strlen("level ") + (level < 0);
    unsigned size = level < 0 ? 0U - (unsigned)level : (unsigned)level, place = 1;
    while (size / place >= 10)
        place *= 10;
    for (; place > 0; place /= 10)
        *digit++ = (char)('0' + size / place % 10);
    return name;
}

enum {
    DEPTH_LIMIT = sizeof((struct outer_phases *)0)->phases / sizeof(uint16_t)
};

/* Kokkos's regions are for one thread, but those of several must do no harm. */
void outer_phases_push(struct outer_phases *outer, uint32_t present)
{
    uint32_t depth = __atomic_fetch_add(&outer->depth, 1, __ATOMIC_RELAXED);
    if (depth < DEPTH_LIMIT)
        outer->phases[depth] = (uint16_t)present;
}

uint32_t outer_phases_pop(struct outer_phases *outer, uint32_t present)
{
    if (__atomic_load_n(&outer->depth, __ATOMIC_RELAXED) == 0)
        return present;
    uint32_t depth = __atomic_sub_fetch(&outer->depth, 1, __ATOMIC_RELAXED);
    return depth < DEPTH_LIMIT ? outer->phases[depth] : present;
}

long phase_entries_ask(const char *finder, const char *path, struct phase_entry *entries,
                       size_t room)
{
    int link = local_socket_connect(finder, SOCK_SEQPACKET);
    if (link < 0)
        return -1;
    long size = raw_syscall(SYS_sendto, link, path, strlen(path) + 1, MSG_NOSIGNAL, 0, 0);
    size_t count = 0;
    while ((size > 0 || size == -EINTR) && count < room) {
        size = raw_syscall(SYS_read, link, &entries[count], sizeof *entries);
        count += size == sizeof *entries;
    }
    raw_syscall(SYS_close, link);
    return size < 0 ? -1 : (long)count;
}
