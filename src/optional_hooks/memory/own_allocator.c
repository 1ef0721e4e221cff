#include "optional_hooks/memory/own_allocator.h"

#include "base/arch/architecture.h"
#include "base/pages.h"
#include "optional_hooks/memory/arch/diversion.h"
#include "optional_hooks/memory/operators.h"
#include "sampler/linking/patching.h"

#define REAL_AS_TYPE(call, result, ...) ((result(*)(__VA_ARGS__))(call)->real)
#define PASS_ON(call) REAL_AS_TYPE(call, void *, uintptr_t, uintptr_t, uintptr_t)(ARGUMENTS(call))
#define ARGUMENTS(call) (call)->arguments[0], (call)->arguments[1], (call)->arguments[2]

static void allocate(struct diverted_call *call, size_t size)
{
    call->result = NOTE_ALLOCATION(PASS_ON(call), size, call->caller);
}

static void on_malloc(struct diverted_call *call)
{
    allocate(call, call->arguments[0]);
}

static void on_calloc(struct diverted_call *call)
{
    allocate(call, call->arguments[0] * call->arguments[1]);
}

static void on_memalign(struct diverted_call *call)
{
    allocate(call, call->arguments[1]);
}

static void on_posix_memalign(struct diverted_call *call)
{
    void **block = (void **)call->arguments[0];
    NOTE_ALLOCATION((int)(uintptr_t)(call->result = PASS_ON(call)) ? NULL : *block,
                    call->arguments[2], call->caller);
}

static void on_realloc(struct diverted_call *call)
{
    call->result = heap_reallocate(REAL_AS_TYPE(call, void *, void *, size_t),
                                   (void *)call->arguments[0], call->arguments[1], call->caller);
}

static void on_new(struct diverted_call *call)
{
    call->result = call_new((operator_new *)call->real, call->caller, ARGUMENTS(call));
}

/* As inside, since what the allocator maps here could not be told from the program's mappings. */
static void on_free(struct diverted_call *call)
{
    heap_note_release((void *)call->arguments[0]);
    bool was_inside = heap_thread.is_inside;
    heap_thread.is_inside = true;
    PASS_ON(call);
    heap_thread.is_inside = was_inside;
}

#define NEW_FUNCTION(name) {#name, on_new},
#define DELETE_FUNCTION(name) {#name, on_free},

/* Of two names for one function, the first counts. */
static const struct function {
    const char *name;
    diversion_handler *handler;
} functions[] = {{"malloc", on_malloc},
                 {"valloc", on_malloc},
                 {"pvalloc", on_malloc},
                 {"calloc", on_calloc},
                 {"aligned_alloc", on_memalign},
                 {"memalign", on_memalign},
                 {"posix_memalign", on_posix_memalign},
                 {"realloc", on_realloc},
                 {"free", on_free},
                 EACH_NEW(NEW_FUNCTION) EACH_DELETE(DELETE_FUNCTION)};

enum {
    FUNCTION_COUNT = sizeof functions / sizeof *functions,
    ROOM = FUNCTION_COUNT * DIVERSION_SIZE,
};

/* Sets the `entries` of those that the program has. */
static bool make_diversions(uint8_t *room, uint8_t **entries)
{
    for (size_t index = 0; index < FUNCTION_COUNT; index++) {
        struct code_range code = function_in_program(functions[index].name);
        entries[index] = (uint8_t *)code.start;
        for (size_t earlier = 0; earlier < index; earlier++)
            entries[index] = entries[earlier] == entries[index] ? NULL : entries[index];
        if (!entries[index] ||
            diversion_make(room + index * DIVERSION_SIZE, code, functions[index].handler))
            continue;
        /* A free that is a lone return may have no room for a jump, but neither does it free. */
        if (code.end - code.start > 1)
            return false;
        entries[index] = NULL;
    }
    return code_protect(room, ROOM);
}

bool own_allocator_divert(void)
{
    uintptr_t own_malloc = function_in_program("malloc").start;
    /* A sanitizer's reports would name sonde as the caller. */
    if (!own_malloc || is_defined_earlier("__interceptor_malloc"))
        return false;
    uint8_t *room = map_within_reach(own_malloc, ROOM), *entries[FUNCTION_COUNT];
    if (!room || !make_diversions(room, entries)) {
        pages_free(room, ROOM);
        return false;
    }
    for (size_t index = 0; index < FUNCTION_COUNT; index++) {
        uint8_t jump[ARCHITECTURE_JUMP_SIZE];
        make_jump(jump, entries[index], room + index * DIVERSION_SIZE);
        /* A system that forbids this does so for the first. */
        if (entries[index] && !code_overwrite(entries[index], jump))
            return false;
    }
    return true;
}
