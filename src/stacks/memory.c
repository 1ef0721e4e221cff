#include "stacks/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>

#include "base/probe.h"
#include "base/sandbox.h"
#include "base/syscall.h"

static bool is_fatal;

void process_reading_prepare(void)
{
    is_fatal = sandbox_kills(SYS_process_vm_readv);
}

int read_after_probing(uintptr_t address, void *bytes, size_t size)
{
    if (address + size < address)
        return -EFAULT;
    for (uintptr_t page = address & -SMALLEST_PAGE; page < address + size; page += SMALLEST_PAGE) {
        if (!is_page_readable(page))
            return -EFAULT;
    }
    memcpy(bytes, (const void *)address, size);
    return 0;
}

int process_read(int pid, uintptr_t address, void *bytes, size_t size)
{
    struct iovec to = {bytes, size};
    struct iovec from = {(void *)address, size};
    /* A process's id no longer leads to its memory once its first thread has ended. */
    long task = pid == OWN_PROCESS ? raw_syscall(SYS_gettid) : pid;
    long count = is_fatal ? -EPERM : raw_syscall(SYS_process_vm_readv, task, &to, 1, &from, 1, 0);
    if (count >= 0)
        return (size_t)count == size ? 0 : -EFAULT;
    return pid == OWN_PROCESS && count != -EFAULT ? read_after_probing(address, bytes, size)
                                                  : (int)count;
}

bool process_read_text(int pid, uintptr_t address, char *text, size_t capacity)
{
    enum {
        PIECE = 256 /* Aligned pieces never cross into a page that the text does not reach. */
    };
    for (size_t done = 0; done < capacity;) {
        size_t size = PIECE - (address + done) % PIECE;
        size_t end = size < capacity - done ? done + size : capacity;
        if (process_read(pid, address + done, text + done, end - done) != 0)
            return false;
        for (; done < end; done++) {
            if (text[done] == '\0')
                return true;
        }
    }
    return false;
}
