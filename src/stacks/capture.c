#include "stacks/capture.h"

#include "base/pages.h"
#include "stacks/continuation.h"
#include "stacks/memory.h"
#include "unwind/trace.h"

enum {
    FORKER_CAPACITY = 256, /* More, for the code that forked an OpenMP worker. */
    PATH_CAPACITY = 2 * (FRAME_CAPACITY + FORKER_CAPACITY) + 2, /* With room for markers. */
    /* Recursion through several call sites makes a new stack at almost every sample. Past this
     * many, repeated calls are left out, so that memory levels off. */
    GENEROUS_TREE_SIZE = 150000,
};

_Static_assert((int)FRAME_CAPACITY <= PYTHON_STACK_LIMIT, "Python's frames are placed in a copy");

struct step {
    uint64_t address;
    uint32_t module;
    uint32_t stack;
};

struct walker {
    struct unwind_frame frames[FRAME_CAPACITY + FORKER_CAPACITY];
    /* The last stack, outermost frame first. The next one usually begins the same way. */
    struct step path[PATH_CAPACITY];
    size_t path_length;
    struct python_scratch *python;
    _Alignas(16) char unwinder[];
};

struct descent {
    struct stack_tree *tree;
    struct walker *walker;
    size_t depth;
    bool has_failed;
};

size_t walker_size(void)
{
    return sizeof(struct walker) + unwinder_size();
}

struct unwinder *walker_unwinder(struct walker *walker)
{
    return (struct unwinder *)walker->unwinder;
}

struct python_finder walker_python_finder(struct walker *walker, const struct stack_store *store)
{
    return (struct python_finder){&store->modules.interpreters, walker_unwinder(walker),
                                  &walker->python};
}

void walker_deinit(struct walker *walker)
{
    pages_free(walker->python, python_scratch_size());
    unwinder_deinit(walker_unwinder(walker));
}

void walker_forget_stacks(struct walker *walker)
{
    walker->path_length = 0;
}

static bool read_target(void *modules, uintptr_t address, void *bytes, size_t size)
{
    return module_table_read(modules, address, bytes, size) == 0;
}

static bool find_module(void *modules, uintptr_t pc, struct unwind_module *module)
{
    const struct unwind_module *found = module_table_find(modules, pc);
    if (found)
        *module = *found;
    return found != NULL;
}

static struct unwind_frame marker_frame(enum marker marker)
{
    return (struct unwind_frame){.address = marker, .module = MARKER_MODULE};
}

static bool is_at(const struct step *step, struct unwind_frame frame)
{
    return step->address == frame.address && step->module == frame.module;
}

static uint32_t stack_reached(const struct descent *descent)
{
    return descent->depth > 0 ? descent->walker->path[descent->depth - 1].stack : NO_STACK;
}

static void descend(struct descent *descent, struct unwind_frame frame)
{
    struct walker *walker = descent->walker;
    struct step *step = &walker->path[descent->depth];
    if (descent->depth >= walker->path_length || !is_at(step, frame)) {
        uint32_t stack =
            stack_tree_intern(descent->tree, stack_reached(descent), frame.module, frame.address);
        if (stack == NO_STACK) {
            descent->has_failed = true;
            return;
        }
        *step = (struct step){frame.address, frame.module, stack};
        walker->path_length = descent->depth + 1;
    }
    descent->depth++;
}

static bool has_passed(const struct descent *descent, struct unwind_frame frame)
{
    for (size_t depth = descent->depth; depth-- > 0;) {
        if (is_at(&descent->walker->path[depth], frame))
            return true;
    }
    return false;
}

static uint32_t intern_frames(struct stack_store *store, struct walker *walker,
                              const struct unwind_stack *stack, enum unwind_verdict verdict,
                              bool shortens_recursion)
{
    struct descent descent = {.tree = &store->tree, .walker = walker};
    bool is_crowded =
        shortens_recursion || stable_array_count(&store->tree.nodes) > GENEROUS_TREE_SIZE;
    bool has_gap = false;
    if (verdict != UNWIND_ROOT)
        descend(&descent,
                marker_frame(verdict == UNWIND_CUT ? MARKER_CUT_STACK : MARKER_INCOMPLETE_STACK));
    for (size_t index = stack->count; index-- > 0;) {
        struct unwind_frame frame = stack->frames[index];
        if (frame.module == UNWIND_NO_MODULE)
            frame = (struct unwind_frame){
                .address = frame.address < MARKER_LIMIT ? MARKER_UNKNOWN_CODE : frame.address,
                .module = MARKER_MODULE};
        has_gap |= stack->omitted > 0 && index + 1 == stack->capacity / 2;
        if (module_table_is_own(&store->modules, frame.module) && index > 0)
            continue;
        /* The innermost call always stays, so that self cost keeps its caller. */
        if (is_crowded && index > 1 && has_passed(&descent, frame)) {
            has_gap = store->has_shortened_recursion = true;
            continue;
        }
        if (has_gap)
            descend(&descent, marker_frame(MARKER_SKIPPED_FRAMES));
        has_gap = false;
        descend(&descent, frame);
    }
    return descent.has_failed ? NO_STACK : stack_reached(&descent);
}

static struct unwind_frame frame_at(struct stack_store *store, uintptr_t address)
{
    const struct unwind_module *module = module_table_find(&store->modules, address);
    return module ? (struct unwind_frame){.address = address - module->bias, .module = module->id}
                  : marker_frame(MARKER_UNKNOWN_CODE);
}

/* Returns false if the walk did not reach `frame`, which is then all of the stack. */
static bool start_at(struct unwind_stack *stack, struct unwind_frame frame)
{
    for (size_t index = 0; index < stack->count && index < stack->capacity / 2; index++) {
        if (stack->frames[index].address == frame.address &&
            stack->frames[index].module == frame.module) {
            /* The capacity tells where omitted frames belong. */
            *stack = (struct unwind_stack){stack->frames + index, stack->capacity - 2 * index,
                                           stack->count - index, stack->omitted, stack->trace};
            return true;
        }
    }
    *stack = (struct unwind_stack){.frames = stack->frames, .capacity = 2, .count = 1};
    stack->frames[0] = frame;
    return false;
}

/* A walk that got lost may have followed a stray pointer into memory that can be unmapped. */
static bool is_trace_usable(const struct capture *capture, bool is_complete)
{
    const struct unwind_trace *trace = capture->trace;
    for (size_t index = 0; !is_complete && index < trace->count; index++) {
        uintptr_t address = (uintptr_t)trace->words[index].address;
        if (address < capture->direct_start || address >= capture->direct_end)
            return false;
    }
    return !trace->is_broken;
}

uint32_t capture_stack(struct stack_store *store, struct walker *walker, struct capture *capture)
{
    const struct unwind_target target = {.context = &store->modules,
                                         .read = read_target,
                                         .find_module = find_module,
                                         .direct_start = capture->direct_start,
                                         .direct_end = capture->direct_end};
    struct unwinder *unwinder = walker_unwinder(walker);
    struct unwind_stack stack = {
        .frames = walker->frames, .capacity = FRAME_CAPACITY, .trace = capture->trace};
    bool is_complete = unwind(unwinder, &target, &capture->registers, &stack) == UNWIND_ROOT;
    capture->is_traced = capture->trace && is_trace_usable(capture, is_complete);
    capture->activity = capture->status->activity;
    capture->region = capture->status->region;
    if (capture->innermost_call && !start_at(&stack, frame_at(store, capture->innermost_call)))
        return intern_frames(store, walker, &stack, UNWIND_LOST, false);
    const struct python_finder python = walker_python_finder(walker, store);
    enum stack_owner owner = store->modules.pid == OWN_PROCESS ? STACK_OF_CALLER : STACK_OF_OTHER;
    find_python_frames(&python, (struct python_thread){capture->status->tid, owner, is_complete},
                       &stack);
    capture->is_traced = capture->is_traced && !capture->trace->is_broken;
    enum continued continued = continue_stack(unwinder, &python, &target, capture->status, &stack,
                                              FORKER_CAPACITY, is_complete);
    is_complete = continued != CONTINUED_PARTLY;
    if (continued == CONTINUED_TOO_LATE && capture->activity == ACTIVITY_OPENMP_WAIT) {
        capture->activity = ACTIVITY_OPENMP_IDLE;
        capture->region = 0;
    }
    return intern_frames(store, walker, &stack, is_complete ? UNWIND_ROOT : UNWIND_LOST,
                         capture->shortens_recursion);
}

uint32_t capture_frames(struct stack_store *store, struct walker *walker,
                        const struct unwind_stack *stack, enum unwind_verdict verdict)
{
    return intern_frames(store, walker, stack, verdict, false);
}

uint32_t capture_address(struct stack_store *store, uint32_t callers, uintptr_t address)
{
    struct unwind_frame frame = frame_at(store, address);
    return stack_tree_intern(&store->tree, callers, frame.module, frame.address);
}
