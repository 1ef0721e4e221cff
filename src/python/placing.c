#include "python/placing.h"

#include "python/code.h"
#include "python/threads.h"
#include "unwind/cold_part.h"
#include "unwind/trace.h"
#include "unwind/walk.h"

struct python_scratch {
    struct thread_memo threads;
    struct unwind_frame frames[PYTHON_STACK_LIMIT];
    struct code_scratch code;
};

/* A stale pointer may close a chain. Brent's method finds that within a few rounds. */
struct progress {
    size_t steps;
    uintptr_t mark;
};

/* One try at a whole stack. Any failure of the reader voids it. */
struct placing {
    const struct python_walk *walk;
    const struct unwind_stack *native;
    struct python_reader reader;
    struct unwind_stack result;
    bool is_at_rest; /* The interpreter is in calls only, so it has linked all its frames. */
    size_t passed;   /* Native frames that have been copied or replaced. */
    struct progress progress;
    uintptr_t frame; /* The next of Python's. */
    uintptr_t loop;  /* The state of that frame's loop, in versions that have one. */
};

size_t python_scratch_size(void)
{
    return sizeof(struct python_scratch);
}

/* The index of the first native frame after the omitted ones, or else of the end. */
static size_t gap_of(const struct unwind_stack *native)
{
    return native->omitted ? native->capacity / 2 : native->count;
}

static void pass_native_frames(struct placing *placing, size_t end, bool keeps)
{
    const struct unwind_stack *native = placing->native;
    for (; placing->passed < end; placing->passed++) {
        if (keeps)
            unwind_stack_add(&placing->result, native->frames[placing->passed]);
        if (native->omitted && placing->passed + 1 == gap_of(native))
            unwind_stack_add(
                &placing->result,
                (struct unwind_frame){.address = MARKER_SKIPPED_FRAMES, .module = MARKER_MODULE});
    }
}

static uintptr_t caller_of(struct placing *placing, struct progress *progress, uintptr_t frame)
{
    struct python_reader *reader = &placing->reader;
    reader->has_failed |= frame == progress->mark;
    progress->steps++;
    if ((progress->steps & (progress->steps - 1)) == 0)
        progress->mark = frame;
    return python_read_word(reader, frame + reader->layout->frame_previous);
}

static void advance(struct placing *placing)
{
    placing->frame = caller_of(placing, &placing->progress, placing->frame);
}

/* Puts the frames from `first` up to `end` in the place of the native frame with this index. */
static void replace_loop(struct placing *placing, size_t index, uintptr_t first, uintptr_t end)
{
    const struct python_walk *walk = placing->walk;
    bool has_frames = false;
    struct progress progress = {0};
    pass_native_frames(placing, index, true);
    for (uintptr_t frame = first; frame != end && !placing->reader.has_failed;
         frame = caller_of(placing, &progress, frame)) {
        uint64_t address =
            python_frame_address(&placing->reader, &walk->scratch->code, walk->functions, frame);
        if (address)
            unwind_stack_add(
                &placing->result,
                (struct unwind_frame){.address = address,
                                      .module = python_functions_module(walk->functions)});
        has_frames |= address != 0;
        /* The innermost frame may be one that a call is taking apart. */
        placing->reader.is_frame_sure = placing->is_at_rest;
    }
    pass_native_frames(placing, index + 1, !has_frames);
}

/* Since 3.11 each loop keeps something on the native stack, which tells exactly where it is. */

struct anchored_frames {
    uintptr_t first, end;
    uintptr_t anchor; /* 0 after the outermost. */
};

/* Passes the frames of one loop. */
static struct anchored_frames next_loop(struct placing *placing)
{
    struct python_reader *reader = &placing->reader;
    const struct python_layout *layout = reader->layout;
    uintptr_t first = placing->frame;
    while (placing->frame) {
        uintptr_t frame = placing->frame;
        advance(placing);
        bool is_marker = python_read_byte(reader, frame + layout->frame_owner) >= OWNER_LOOP;
        if (!is_marker &&
            !(layout->frame_is_entry && python_read_byte(reader, frame + layout->frame_is_entry)))
            continue;
        uintptr_t loop = placing->loop;
        if (layout->loop_previous) {
            placing->loop = python_read_word(reader, loop + layout->loop_previous);
            reader->has_failed |=
                python_read_word(reader, placing->loop + layout->loop_frame) != placing->frame;
        }
        return is_marker ? (struct anchored_frames){first, frame, frame}
                         : (struct anchored_frames){first, placing->frame, loop};
    }
    reader->has_failed |= first != 0;
    return (struct anchored_frames){0};
}

/* In its first instructions, a loop of 3.11 shows whatever frame was last in that place. */
static bool is_starting(const struct placing *placing, const struct unwind_frame *frame)
{
    enum {
        START_SIZE = 192
    };
    const struct python_interpreter *interpreter = placing->walk->interpreter;
    return interpreter->layout->frame_is_entry && frame->is_interrupted &&
           frame->address + interpreter->module.bias - interpreter->loop.start < START_SIZE;
}

static void place_by_anchors(struct placing *placing)
{
    const struct unwind_stack *native = placing->native;
    struct anchored_frames loop = next_loop(placing);
    for (size_t index = 0; index + 1 < native->count && loop.anchor; index++) {
        const struct unwind_frame *frame = &native->frames[index];
        if (frame->module != placing->walk->interpreter->module.id || index + 1 == gap_of(native) ||
            is_starting(placing, frame))
            continue;
        while (loop.anchor && loop.anchor < frame->sp)
            loop = next_loop(placing);
        if (loop.anchor && loop.anchor < frame[1].sp) {
            replace_loop(placing, index, loop.first, loop.end);
            loop = next_loop(placing);
        }
    }
}

/* Up to 3.10 a loop is known by its code, and the two chains are paired by counting. */

static bool holds(struct code_range range, uintptr_t pc)
{
    return pc >= range.start && pc < range.end;
}

static bool is_loop(const struct placing *placing, size_t index)
{
    const struct python_interpreter *interpreter = placing->walk->interpreter;
    const struct unwind_frame *frame = &placing->native->frames[index];
    uintptr_t pc = frame->address + interpreter->module.bias;
    return frame->module == interpreter->module.id &&
           (holds(interpreter->loop, pc) || holds(interpreter->cold_loop, pc));
}

static size_t count_loops(const struct placing *placing, size_t start, size_t end)
{
    size_t count = 0;
    for (size_t index = start; index < end; index++)
        count += is_loop(placing, index);
    return count;
}

/* Pairs the loops among those native frames with the next of the `left` frames of Python, after
 * leaving out all but the outermost `kept`. */
static void pair_loops(struct placing *placing, size_t start, size_t end, size_t *left, size_t kept)
{
    placing->reader.has_failed |= kept > *left;
    for (; *left > kept; --*left)
        advance(placing);
    for (size_t index = start; index < end; index++) {
        if (!is_loop(placing, index))
            continue;
        uintptr_t frame = placing->frame;
        advance(placing);
        replace_loop(placing, index, frame, placing->frame);
        --*left;
    }
}

static void place_by_counting(struct placing *placing)
{
    const struct python_walk *walk = placing->walk;
    struct python_interpreter *interpreter = walk->interpreter;
    if (!__atomic_load_n(&interpreter->has_sought_cold_loop, __ATOMIC_ACQUIRE)) {
        interpreter->cold_loop =
            unwind_cold_part(walk->unwinder, &interpreter->module, interpreter->loop);
        __atomic_store_n(&interpreter->has_sought_cold_loop, true, __ATOMIC_RELEASE);
    }
    size_t gap = gap_of(placing->native), end = placing->native->count, left = 0;
    struct progress progress = {0};
    for (uintptr_t frame = placing->frame; frame; frame = caller_of(placing, &progress, frame))
        left++;
    size_t inner = count_loops(placing, 0, gap), outer = count_loops(placing, gap, end);
    bool is_whole = walk->thread.is_complete && gap == end;
    /* A loop has no frame for a moment at its start and at its end. */
    size_t start = is_loop(placing, 0) && inner == left + 1;
    if (is_whole) {
        placing->reader.has_failed |=
            walk->thread.owner != STACK_OF_FORKER && inner - start != left;
        pair_loops(placing, start, gap, &left, inner - start);
    } else if (walk->thread.owner != STACK_OF_FORKER) {
        pair_loops(placing, start, gap, &left, left);
    }
    if (walk->thread.is_complete && !is_whole)
        pair_loops(placing, gap, end, &left, outer);
}

/* `top` is a frame or a loop's state, as the thread's state has it. */
static bool try_placing(struct placing placing, uintptr_t top, struct unwind_stack *stack)
{
    const struct python_layout *layout = placing.reader.layout;
    placing.loop = top;
    placing.frame =
        layout->loop_previous ? python_read_word(&placing.reader, top + layout->loop_frame) : top;
    /* Only the state at the root, which belongs to no loop, has no frame. */
    if (layout->loop_previous && !placing.frame)
        placing.reader.has_failed |=
            python_read_word(&placing.reader, top + layout->loop_previous) != 0;
    code_scratch_clear(&placing.walk->scratch->code);
    if (layout->frame_owner)
        place_by_anchors(&placing);
    else
        place_by_counting(&placing);
    if (placing.reader.has_failed)
        return false;
    pass_native_frames(&placing, stack->count, true);
    unwind_stack_close(&placing.result);
    stack->count = placing.result.count;
    stack->omitted = placing.result.omitted;
    __builtin_memcpy(stack->frames, placing.result.frames, stack->count * sizeof *stack->frames);
    return true;
}

/* Of the caller's own process. Python's end frees the frames of threads that run on. */
static bool is_ending(const struct python_interpreter *interpreter)
{
    return *(const volatile uintptr_t *)(interpreter->runtime +
                                         interpreter->layout->runtime_finalizing);
}

void python_place_frames(const struct python_walk *walk, struct unwind_stack *stack)
{
    const struct python_layout *layout = walk->interpreter->layout;
    bool is_in_stack = false, is_interrupted = false;
    for (const struct unwind_frame *frame = stack->frames; frame < stack->frames + stack->count;
         frame++) {
        bool is_inside = frame->module == walk->interpreter->module.id;
        is_in_stack |= is_inside;
        is_interrupted |= is_inside && frame->is_interrupted;
    }
    if (!is_in_stack)
        return;
    /* Blocks that the native walk has cached may have come from files. */
    target_memory_open(&walk->unwinder->memory, walk->unwinder->memory.target);
    struct placing placing = {
        .walk = walk,
        .native = stack,
        .reader = {.interpreter = walk->interpreter,
                   .layout = layout,
                   .memory = &walk->unwinder->memory,
                   .trace = stack->trace,
                   .is_own_thread =
                       walk->thread.owner == STACK_OF_CALLER && !is_ending(walk->interpreter)},
        .result = {.frames = walk->scratch->frames, .capacity = stack->capacity},
        .is_at_rest = !is_interrupted};
    struct python_reader *reader = &placing.reader;
    uintptr_t thread = python_find_thread(reader, &walk->scratch->threads, walk->thread.tid);
    if (!thread)
        return;
    uintptr_t top = python_read_word(reader, thread + layout->thread_top);
    if (try_placing(placing, top, stack))
        return;
    if (stack->trace)
        stack->trace->is_broken = true;
    /* A loop announces its state before it has filled that in. */
    if (layout->loop_previous) {
        top = python_read_word(reader, top + layout->loop_previous);
        try_placing(placing, top, stack);
    }
}
