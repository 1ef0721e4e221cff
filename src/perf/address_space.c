#include "perf/address_space.h"

#include <glib.h>

#include "base/id_map.h"
#include "base/text.h"
#include "perf/arch/registers.h"
#include "recording/sample_records.h"
#include "stacks/capture.h"
#include "stacks/memory.h"
#include "support/array.h"
#include "support/prefixes.h"
#include "symbols/by_address.h"

enum {
    PYTHON_MODULE_IDS = 1 << 19, /* Far above those of files. */
    USUAL_CHAIN_LIMIT = 127      /* kernel.perf_event_max_stack */
};

struct code_mapping {
    uint64_t start, end;
    uint64_t offset;
    struct mapped_file *file; /* NULL for generated code. */
    uint32_t pid;
    uint32_t module; /* 0 until a stack passes through it. */
};

struct address_space {
    struct mapped_files *files;
    char *program;
    GArray *mappings;            /* Sorted, and none overlaps another. */
    struct loaded_file *modules; /* By id, less 1. */
    uint32_t module_count, modules_put, modules_considered, stacks_put;
    struct stack_store stacks;
    struct id_map thread_starts; /* 1 or 0, by module and return address. */
    struct walker *walker;       /* NULL until the first stack. */
    int blocked_tid;             /* During the walk of a blocked thread; else 0. */
};

struct address_space *address_space_create(struct mapped_files *files)
{
    struct address_space *space = g_new0(struct address_space, 1);
    space->files = files;
    space->stacks.modules.last_id = PYTHON_MODULE_IDS;
    space->mappings = g_array_new(false, false, sizeof(struct code_mapping));
    return space;
}

static struct code_mapping *mappings_of(const struct address_space *space)
{
    return (struct code_mapping *)space->mappings->data;
}

struct address_space *address_space_fork(const struct address_space *parent)
{
    struct address_space *space = address_space_create(parent->files);
    space->program = g_strdup(parent->program);
    g_array_append_vals(space->mappings, parent->mappings->data, parent->mappings->len);
    for (guint index = 0; index < space->mappings->len; index++)
        mappings_of(space)[index].module = 0;
    return space;
}

void address_space_drop_caches(struct address_space *space)
{
    if (space->walker)
        walker_deinit(space->walker);
    g_clear_pointer(&space->walker, g_free);
}

void address_space_destroy(struct address_space *space)
{
    address_space_drop_caches(space);
    interpreters_deinit(&space->stacks.modules.interpreters);
    stack_tree_deinit(&space->stacks.tree);
    id_map_deinit(&space->thread_starts);
    g_array_unref(space->mappings);
    g_free(space->modules);
    g_free(space->program);
    g_free(space);
}

static struct code_mapping *mapping_at(const struct address_space *space, uint64_t address)
{
    struct code_mapping *mapping = last_up_to(mappings_of(space), space->mappings->len, address);
    return mapping && address < mapping->end ? mapping : NULL;
}

/* Returns the index of the first mapping from `address` on. */
static guint split_at(struct address_space *space, uint64_t address)
{
    guint index = (guint)count_below(mappings_of(space), space->mappings->len, address);
    struct code_mapping *before = index > 0 ? &mappings_of(space)[index - 1] : NULL;
    if (before && before->end > address) {
        struct code_mapping rest = *before;
        rest.offset += address - rest.start;
        rest.start = before->end = address;
        g_array_insert_val(space->mappings, index, rest);
    }
    return index;
}

void address_space_map(struct address_space *space, const struct perf_mapping *mapping)
{
    struct code_mapping added = {.start = mapping->start,
                                 .end = mapping->start + mapping->size,
                                 .offset = mapping->offset,
                                 .pid = mapping->pid};
    if (!mapping->is_executable || added.end <= added.start)
        return;
    added.file = mapped_files_intern(space->files, mapping);
    if (added.file && !space->program)
        address_space_set_program(space, mapped_file_path(added.file));
    guint first = split_at(space, added.start);
    g_array_remove_range(space->mappings, first, split_at(space, added.end) - first);
    g_array_insert_val(space->mappings, first, added);
}

const char *address_space_program(const struct address_space *space)
{
    return space->program ?: "";
}

void address_space_set_program(struct address_space *space, const char *path)
{
    g_free(space->program);
    space->program = g_strdup(path);
}

static uint32_t add_module(struct address_space *space, const struct code_mapping *mapping)
{
    struct loaded_file loaded = mapped_file_load(
        mapping->file, &(struct perf_mapping){.pid = mapping->pid,
                                              .start = mapping->start,
                                              .size = mapping->end - mapping->start,
                                              .offset = mapping->offset,
                                              .is_executable = true});
    for (uint32_t index = 0; index < space->module_count; index++) {
        const struct loaded_file *known = &space->modules[index];
        if (known->file == loaded.file && known->code.bias == loaded.code.bias)
            return known->code.id;
    }
    loaded.code.id = space->module_count + 1;
    array_append(space->modules, space->module_count, loaded);
    return loaded.code.id;
}

static bool find_module(void *context, uintptr_t pc, struct unwind_module *module)
{
    struct address_space *space = context;
    struct code_mapping *mapping = mapping_at(space, pc);
    if (!mapping || !mapping->file)
        return false;
    if (mapping->module == 0)
        mapping->module = add_module(space, mapping);
    *module = space->modules[mapping->module - 1].code;
    module->start = mapping->start;
    module->end = mapping->end;
    return true;
}

/* A file's tables lie next to its code, on either side. */
static bool read_memory(void *context, uintptr_t address, void *bytes, size_t size)
{
    const struct address_space *space = context;
    size_t next = count_below(mappings_of(space), space->mappings->len, address + 1);
    for (size_t index = next - (next > 0); index <= next && index < space->mappings->len; index++) {
        uint32_t module = mappings_of(space)[index].module;
        const struct loaded_file *loaded = module ? &space->modules[module - 1] : NULL;
        if (loaded && address >= loaded->start && address < loaded->end)
            return loaded_file_read(loaded, address, bytes, size);
    }
    return space->blocked_tid && process_read(space->blocked_tid, address, bytes, size) == 0;
}

static struct walker *walker_of(struct address_space *space)
{
    if (!space->walker)
        space->walker = g_malloc0(walker_size());
    return space->walker;
}

static struct unwind_target target_of(struct address_space *space)
{
    return (struct unwind_target){
        .context = space, .read = read_memory, .find_module = find_module};
}

/* Its files do not show what an interpreter has changed since. */
static bool read_live_memory(void *context, uintptr_t address, void *bytes, size_t size)
{
    return process_read(((struct address_space *)context)->blocked_tid, address, bytes, size) == 0;
}

/* Only for a blocked thread: a sample's frames are on the heap, and have moved on when it is read.
 */
static void place_python_frames(struct address_space *space, struct unwind_target *target,
                                struct unwind_stack *stack, enum unwind_verdict verdict)
{
    int tid = space->blocked_tid;
    for (; space->modules_considered < space->module_count; space->modules_considered++) {
        const struct loaded_file *loaded = &space->modules[space->modules_considered];
        struct loaded_object object;
        if (!loaded_object_read(tid, loaded->start, &object))
            continue;
        object.code = loaded->code;
        interpreters_consider(&space->stacks.modules.interpreters, tid, &object,
                              &space->stacks.modules.last_id);
    }
    target->read = read_live_memory;
    struct python_finder python = walker_python_finder(space->walker, &space->stacks);
    find_python_frames(
        &python, (struct python_thread){(uint32_t)tid, STACK_OF_OTHER, verdict == UNWIND_ROOT},
        stack);
}

static uint32_t walk(struct address_space *space, const struct unwind_registers *registers,
                     struct byte_span copy)
{
    struct unwind_frame frames[FRAME_CAPACITY];
    struct unwind_stack stack = {.frames = frames, .capacity = FRAME_CAPACITY};
    struct unwind_target target = target_of(space);
    target.direct_start = registers->value[UNWIND_SP];
    target.direct_end = target.direct_start + copy.size;
    target.copy = copy.data;
    struct walker *walker = walker_of(space);
    enum unwind_verdict verdict = unwind(walker_unwinder(walker), &target, registers, &stack);
    if (space->blocked_tid)
        place_python_frames(space, &target, &stack, verdict);
    return capture_frames(&space->stacks, walker, &stack, verdict);
}

static bool starts_thread(struct address_space *space, uintptr_t return_address)
{
    struct unwind_module module;
    if (!find_module(space, return_address - 1, &module))
        return false;
    /* The name must do for a missing file, of which a warning tells. */
    const char *name = text_file_name(mapped_file_path(space->modules[module.id - 1].file));
    if (!module.eh_frame_hdr)
        return has_any_prefix(name, (const char *const[]){"libc.so", "libc-2", "libpthread", NULL});
    uint64_t key = id_pair(module.id, (uint32_t)(return_address - module.bias));
    uint32_t known = id_map_find(&space->thread_starts, key);
    if (known != NO_ID)
        return known;
    const struct unwind_target target = target_of(space);
    bool starts = unwind_starts_thread(walker_unwinder(space->walker), &target, return_address);
    id_map_intern(&space->thread_starts, key, starts);
    return starts;
}

static struct unwind_frame frame_at(struct address_space *space, uintptr_t address)
{
    struct unwind_module module = {.id = UNWIND_NO_MODULE};
    find_module(space, address, &module);
    return (struct unwind_frame){.address = address - module.bias, .module = module.id};
}

/* Code without frame pointers makes the kernel skip callers, or follow a stray value. */
static uint32_t follow_chain(struct address_space *space, struct byte_span chain)
{
    struct unwind_frame frames[FRAME_CAPACITY];
    struct unwind_stack stack = {.frames = frames, .capacity = FRAME_CAPACITY};
    const struct unwind_target target = target_of(space);
    struct walker *walker = walker_of(space);
    struct byte_reader words = bytes_reader(chain.data, chain.size);
    enum chain_link link = LINK_FOLLOWED;
    uintptr_t last_return = 0;
    while (bytes_left(&words) > 0 && link != LINK_ROOT && stack.count + 2 <= stack.capacity) {
        uintptr_t pc = bytes_fixed(&words, sizeof(uint64_t));
        bool is_caller = stack.count > 0, follows_gap = link == LINK_PASSED;
        link = unwind_judge_link(walker_unwinder(walker), &target, pc, is_caller);
        if (link == LINK_FALSE || (is_caller && !mapping_at(space, pc - 1)))
            break;
        if (follows_gap)
            frames[stack.count++] =
                (struct unwind_frame){.address = MARKER_SKIPPED_FRAMES, .module = MARKER_MODULE};
        frames[stack.count++] = frame_at(space, pc - is_caller);
        last_return = is_caller ? pc : 0;
    }
    if (link == LINK_ROOT || (last_return && starts_thread(space, last_return)))
        return capture_frames(&space->stacks, walker, &stack, UNWIND_ROOT);
    bool is_cut = bytes_left(&words) == 0 && stack.count >= USUAL_CHAIN_LIMIT;
    return capture_frames(&space->stacks, walker, &stack, is_cut ? UNWIND_CUT : UNWIND_LOST);
}

uint32_t address_space_sample(struct address_space *space, const struct perf_record *record)
{
    const struct perf_sample *sample = &record->sample;
    struct unwind_registers registers;
    if (sample->stack.data &&
        perf_registers_decode(sample->register_mask, sample->registers, &registers))
        return walk(space, &registers, sample->stack);
    if (sample->callchain.size > 0)
        return follow_chain(space, sample->callchain);
    if (perf_record_is_in_kernel(record))
        return address_space_marker(space, NO_STACK, MARKER_KERNEL);
    return follow_chain(
        space, (struct byte_span){(const uint8_t *)&sample->address, sizeof sample->address});
}

uint32_t address_space_marker(struct address_space *space, uint32_t callers, enum marker marker)
{
    return stack_tree_intern(&space->stacks.tree, callers, MARKER_MODULE, marker);
}

uint32_t address_space_walk(struct address_space *space, const struct unwind_registers *registers,
                            int tid)
{
    space->blocked_tid = tid;
    uint32_t stack = walk(space, registers, (struct byte_span){0});
    space->blocked_tid = 0;
    return stack;
}

void address_space_put(struct address_space *space, struct record_buffer *out)
{
    for (; space->modules_put < space->module_count; space->modules_put++) {
        const struct loaded_file *loaded = &space->modules[space->modules_put];
        loaded_file_put(loaded, g_strcmp0(mapped_file_path(loaded->file), space->program) == 0,
                        out);
    }
    interpreters_put(&space->stacks.modules.interpreters, false, out);
    if (stable_array_count(&space->stacks.tree.nodes) == space->stacks_put)
        return;
    record_begin(out, RECORD_STACKS);
    space->stacks_put = stack_tree_put(&space->stacks.tree, space->stacks_put, out);
    record_end(out);
}
