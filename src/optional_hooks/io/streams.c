#include "optional_hooks/io/streams.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "base/arch/architecture.h"
#include "base/syscall.h"
#include "optional_hooks/io/calls.h"
#include "sampler/linking/libc.h"

enum {
    TABLE_ENTRIES = 21
};

/* glibc exports these, without a header. */
extern void *_IO_file_jumps[TABLE_ENTRIES] __attribute__((weak, visibility("default")));
extern void *_IO_wfile_jumps[TABLE_ENTRIES] __attribute__((weak, visibility("default")));
extern FILE *_IO_list_all __attribute__((weak, visibility("default")));

static ssize_t (*real_read)(FILE *stream, void *data, ssize_t size);
static ssize_t (*real_write)(FILE *stream, const void *data, ssize_t size);
static int (*real_close)(FILE *stream);

static ssize_t read_stream(FILE *stream, void *data, ssize_t size)
{
    COUNTED(real_read(stream, data, size),
            count_on_descriptor(IO_READ, stream->_fileno, result, began, CALLER));
}

static ssize_t write_stream(FILE *stream, const void *data, ssize_t size)
{
    COUNTED(real_write(stream, data, size),
            count_on_descriptor(IO_WRITE, stream->_fileno, result, began, CALLER));
}

static int close_stream(FILE *stream)
{
    struct file file = file_before_closing(stream->_fileno);
    COUNTED(real_close(stream), count_on_file(IO_OTHER, file, result, began, CALLER));
}

static int is_protected(struct dl_phdr_info *object, size_t size, void *address)
{
    (void)size;
    for (const Elf64_Phdr *each = object->dlpi_phdr; each < object->dlpi_phdr + object->dlpi_phnum;
         each++) {
        uintptr_t start = object->dlpi_addr + each->p_vaddr;
        /* The dynamic linker protects whole pages, up to the last that the segment fills. */
        if (each->p_type == PT_GNU_RELRO && (uintptr_t)address >= (start & -PAGE_BYTES) &&
            (uintptr_t)address < ((start + each->p_memsz) & -PAGE_BYTES))
            return true;
    }
    return false;
}

static bool replace(void **table, const void *real, void *hook)
{
    void **entry = table;
    while (table && entry < table + TABLE_ENTRIES && *entry != real)
        entry++;
    if (!table || entry == table + TABLE_ENTRIES)
        return false;
    uintptr_t page = (uintptr_t)entry & -PAGE_BYTES;
    if (raw_syscall(SYS_mprotect, page, PAGE_BYTES, PROT_READ | PROT_WRITE) != 0)
        return false;
    *entry = hook;
    /* A sanitizer's stand-in for this is not ready yet. */
    __typeof__(&dl_iterate_phdr) each_object = libc_own_function("dl_iterate_phdr");
    if (each_object(is_protected, entry))
        raw_syscall(SYS_mprotect, page, PAGE_BYTES, PROT_READ);
    return true;
}

bool streams_hook(void)
{
    if (!_IO_file_jumps)
        return false;
    real_read = next_definition("_IO_file_read");
    real_write = next_definition("_IO_file_write");
    real_close = next_definition("_IO_file_close");
    void **tables[] = {_IO_file_jumps, _IO_wfile_jumps};
    bool is_whole = true;
    for (int index = 0; index < 2; index++) {
        is_whole &= replace(tables[index], real_read, read_stream);
        is_whole &= replace(tables[index], real_write, write_stream);
        is_whole &= replace(tables[index], real_close, close_stream);
    }
    return is_whole;
}

/* Like exit itself, this does not lock the streams. The list's lock keeps them from being freed. */
void streams_count_pending(void)
{
    void (*lock_list)(void) = next_definition("_IO_list_lock");
    void (*unlock_list)(void) = next_definition("_IO_list_unlock");
    lock_list();
    for (const FILE *stream = &_IO_list_all ? _IO_list_all : NULL; stream;
         stream = stream->_chain) {
        long pending = stream->_IO_write_ptr - stream->_IO_write_base;
        if (pending <= 0 || stream->_fileno < 0)
            continue;
        count_on_file(IO_WRITE, descriptor_file(stream->_fileno, true), pending, ticks_now(), 0);
        descriptor_note_size(stream->_fileno, (uint64_t)pending);
    }
    unlock_list();
}

static void count_stream(const char *path, const char *mode, const FILE *stream, uint64_t began,
                         uintptr_t caller)
{
    count_opening(AT_FDCWD, path, *mode != 'r' || strchr(mode, '+'), stream ? stream->_fileno : -1,
                  began, caller);
}

#define OPEN_STREAM(name, reopening)                                                               \
    INTERPOSE FILE *name(const char *path, const char *mode)                                       \
    {                                                                                              \
        COUNTED(NEXT(name)(path, mode), count_stream(path, mode, result, began, CALLER));          \
    }                                                                                              \
    INTERPOSE FILE *reopening(const char *path, const char *mode, FILE *stream)                    \
    {                                                                                              \
        COUNTED(NEXT(reopening)(path, mode, stream),                                               \
                count_stream(path, mode, result, began, CALLER));                                  \
    }

OPEN_STREAM(fopen, freopen)
OPEN_STREAM(fopen64, freopen64)
