/* Walks a thread's stack from a set of registers, with no need for frame pointers.
 *
 * The thread may be the caller's own, interrupted by a signal, a blocked one of another process, or
 * a copy that the kernel made: the unwinder sees it only through an `unwind_target`. It makes no
 * system call, takes no lock, allocates nothing and uses under 2 KB of stack. A bad pointer ends
 * the walk; it never faults. A frame that had to be guessed is kept only if the walk goes on from
 * it to the root. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/code_range.h"
#include "unwind/arch/registers.h"

/* The module of code that belongs to no ELF object, such as generated code. */
#define UNWIND_NO_MODULE UINT32_MAX

/* A loaded ELF object; the vDSO is one too. Addresses are those of the running process. */
struct unwind_module {
    uintptr_t start, end;   /* spans its executable segments */
    uintptr_t bias;         /* run-time address minus address in the file */
    uintptr_t eh_frame_hdr; /* PT_GNU_EH_FRAME, or 0 */
    uintptr_t entry;        /* e_entry plus bias, or 0: the dynamic linker's has no unwind data */
    uint32_t id;            /* never reused for other code, since cached rules are keyed by it */
};

struct unwind_target {
    void *context;
    /* Copies bytes from any address, or returns false. It is asked for aligned blocks within one
     * page, and only for what is not cached, so a system call (process_vm_readv) is fast enough. */
    bool (*read)(void *context, uintptr_t address, void *bytes, size_t size);
    /* Called whenever the walk crosses into another module. */
    bool (*find_module)(void *context, uintptr_t pc, struct unwind_module *module);
    /* Memory that is safe to read with plain loads: the live part of the caller's own stack, or
     * the part of another's that is in `copy`. Otherwise empty. */
    uintptr_t direct_start, direct_end;
    const uint8_t *copy;
};

struct unwind_frame {
    /* In the module's file, or absolute under UNWIND_NO_MODULE. For a caller it is the return
     * address minus 1; for the innermost frame and one that a signal interrupted, the pc. */
    uint64_t address;
    uint32_t module;
    bool is_interrupted; /* It is not at a call. */
    uintptr_t sp;        /* The frame lies from here up to its caller's. */
};

enum unwind_verdict {
    UNWIND_ROOT,     /* the last frame is where the process, thread or coroutine began */
    UNWIND_LOST,     /* the frames are right, but the last one's caller was not found */
    UNWIND_CUT,      /* likewise, because the copy of the stack ends there */
    UNWIND_TOO_DEEP, /* given up after UNWIND_MAX_DEPTH frames */
};

enum {
    UNWIND_MAX_DEPTH = 1 << 18
};

struct unwind_stack {
    struct unwind_frame *frames; /* innermost first; the caller provides them */
    size_t capacity;             /* at least 2 */
    size_t count;                /* after a walk at least 1, unless it began at a caller */
    /* A stack deeper than `capacity` keeps both its ends. This many frames are then missing before
     * frames[capacity / 2]. */
    size_t omitted;
    struct unwind_trace *trace; /* Filled in unless NULL; see trace.h. */
};

/* Cached rules and scratch space for walks in one process. Not for two walks at once, so keep one
 * per thread. It is unwinder_size() zeroed bytes, aligned to 16, which are touched only as the
 * cache fills. */
struct unwinder;
size_t unwinder_size(void);
/* Frees what it has taken beyond those bytes. */
void unwinder_deinit(struct unwinder *unwinder);

/* What a frame means for a chain of frame pointers that the kernel followed through it. */
enum chain_link {
    LINK_FALSE, /* no call returns there */
    LINK_ROOT,
    LINK_PASSED,   /* it keeps no frame pointer, so the next link is not its caller */
    LINK_FOLLOWED, /* it keeps one, or nothing tells */
};

enum chain_link unwind_judge_link(struct unwinder *unwinder, const struct unwind_target *target,
                                  uintptr_t pc, bool is_caller);

/* Whether the C library called main or a thread's function from there. It mostly keeps no frame
 * pointers, so no chain goes further. This decodes a whole function. */
bool unwind_starts_thread(struct unwinder *unwinder, const struct unwind_target *target,
                          uintptr_t return_address);

/* Sets the stack's `count` and `omitted`. */
enum unwind_verdict unwind(struct unwinder *unwinder, const struct unwind_target *target,
                           const struct unwind_registers *registers, struct unwind_stack *stack);
