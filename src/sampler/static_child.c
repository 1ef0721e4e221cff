#include "sampler/static_child.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>

#include "sampler/descriptors.h"
#include "sampler/extension.h"
#include "sampler/image.h"
#include "sampler/kernel.h"

static bool is_static(long file)
{
    Elf64_Ehdr header = {0};
    if (raw_syscall(SYS_pread64, file, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
        return false;
    for (size_t index = 0; index < header.e_phnum; index++) {
        Elf64_Phdr segment = {0};
        raw_syscall(SYS_pread64, file, &segment, sizeof segment,
                    header.e_phoff + index * sizeof segment);
        if (segment.p_type == PT_INTERP)
            return false;
    }
    /* Otherwise it may be the dynamic linker itself, which ldd runs. */
    return header.e_type == ET_EXEC;
}

static void inspect(void *path)
{
    long file = raw_syscall(SYS_open, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    if (is_static(file))
        sampler_note(true, "A statically linked program was started, and its time is missing. "
                           "Count it instead, with sonde record --exact.");
    raw_syscall(SYS_close, file);
}

void warn_if_static(const char *path)
{
    const char *slash = path;
    while (slash && *slash && *slash != '/')
        slash++;
    if (!image.is_recording || !slash || !*slash)
        return;
    uint64_t mask = block_all_signals();
    if (is_recorded_process())
        with_private_descriptors(inspect, (void *)path);
    else
        inspect((void *)path);
    change_signal_mask(SIG_SETMASK, mask);
}
