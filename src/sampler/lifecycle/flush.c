#include "sampler/lifecycle/flush.h"

#include <errno.h>

#include "recording/footprint.h"
#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/periods/phases.h"
#include "sampler/periods/tally.h"
#include "sampler/process/descriptors.h"
#include "sampler/process/image.h"
#include "sampler/process/notes.h"
#include "sampler/process/output.h"
#include "sampler/process/watcher_link.h"
#include "sampler/threads/thread.h"

/* In the order of the file, where a record may refer only to earlier ones. They are filled in the
 * opposite order, so that this holds for what other threads add meanwhile. */
enum section {
    SECTION_OPENING,
    SECTION_DEFINITIONS,
    SECTION_STACKS,
    SECTION_COSTS,
    SECTION_COUNT,
};

static const uint64_t shortest_interval = 20 * MILLISECOND;
static const uint64_t longest_interval = SECOND;
static const uint64_t longest_time_between_rewrites = 600 * SECOND;
static const long tolerated_growth = 4096;

static struct {
    bool is_locked;
    bool may_wait; /* The holder of the lock is no sample. */
    bool cannot_rewrite;
    uint64_t next_flush;
    uint64_t next_rewrite;
    long image_offset;
    long compact_size;
    struct save_point gathered;
    struct record_buffer sections[SECTION_COUNT];
} state;

static struct footprint_meter footprint;

void flush_fail(int error)
{
    image.is_recording = false;
    watcher_report_failure(-error);
}

static void measure_footprint(void *elapsed)
{
    footprint_measure(&footprint, *(const uint64_t *)elapsed);
}

/* False if a phase is just beginning, and this is a handler that may have interrupted that. */
static bool gather(bool from_start, bool is_last)
{
    bool is_paused = tallies_pause(state.may_wait ? SECOND : 0);
    if (!is_paused && !state.may_wait)
        return false;
    struct record_buffer *costs = &state.sections[SECTION_COSTS];
    struct record_buffer *stacks = &state.sections[SECTION_STACKS];
    struct record_buffer *definitions = &state.sections[SECTION_DEFINITIONS];
    uint64_t elapsed = sampler_elapsed();
    state.gathered.elapsed = elapsed;
    state.gathered.journal_count = __atomic_load_n(&image.status.journal_count, __ATOMIC_SEQ_CST);
    struct flush flush = {costs, from_start, is_last};
    places_put(&flush);
    extensions_flush(&flush);
    if (is_paused)
        tallies_resume();
    if (!has_own_filter())
        with_private_descriptors(measure_footprint, &elapsed);
    record_footprint(costs, &footprint);
    record_progress(costs, elapsed);

    uint32_t skipped = from_start ? 0 : (uint32_t)state.gathered.stacks;
    if (skipped < stable_array_count(&image.stacks.tree.nodes)) {
        record_begin(stacks, RECORD_STACKS);
        state.gathered.stacks = stack_tree_put(&image.stacks.tree, skipped, stacks);
        record_end(stacks);
    }

    module_table_put(&image.stacks.modules, from_start, definitions);
    threads_put(from_start, definitions);
    phases_put_names(from_start, definitions);
    if (image.stacks.has_shortened_recursion)
        sampler_note(false, "The run had so many different stacks that repeated calls were left "
                            "out of later ones, as [skipped frames]. No function's cost changes.");
    notes_put(from_start, definitions);
    /* A copy, so that writing it does not empty the original. */
    state.sections[SECTION_OPENING] = from_start ? image.opening : (struct record_buffer){0};

    state.next_flush = elapsed + least(elapsed / 8 + shortest_interval, longest_interval);
    return true;
}

static void tell_watcher_of_save(long file_size)
{
    state.gathered.file_size = (uint64_t)file_size;
    image.status.saved = state.gathered;
}

static void append(bool from_start, bool is_last)
{
    long size = output_size();
    /* The program has used up its descriptors, for now. */
    if ((size == -EMFILE && !is_last) || !gather(from_start, is_last))
        return;
    for (size_t section = 0; section < SECTION_COUNT; section++)
        size += (long)state.sections[section].size;
    int status = output_append(state.sections, SECTION_COUNT);
    if (status < 0)
        flush_fail(status);
    else
        tell_watcher_of_save(size);
}

/* Comes right after an append, so a failure loses nothing. */
static void rewrite_if_grown(bool is_last)
{
    long growth = output_size() - state.image_offset - state.compact_size;
    long tolerated = tolerated_growth + (is_last ? state.compact_size / 4 : state.compact_size);
    if (!image.is_recording || state.cannot_rewrite || growth <= tolerated ||
        !gather(true, is_last))
        return;
    state.cannot_rewrite = output_replace(state.image_offset, state.sections, SECTION_COUNT) < 0;
    state.compact_size = output_size() - state.image_offset;
    if (!state.cannot_rewrite)
        tell_watcher_of_save(state.image_offset + state.compact_size);

    /* Each rewrite burdens a cluster's metadata server, so they become ever rarer. */
    uint64_t elapsed = sampler_elapsed();
    state.next_rewrite = elapsed + least(elapsed, longest_time_between_rewrites);
}

void flush_first(long offset)
{
    /* A parent's buffers are abandoned: one of its threads may have been resizing them. */
    state = (__typeof__(state)){.image_offset = offset, .next_rewrite = 10 * SECOND};
    image.status.journal = places_journal();
    image.status.stack_tree = (uintptr_t)&image.stacks.tree;
    image.status.interpreters = (uintptr_t)&image.stacks.modules.interpreters;
    footprint_start(&footprint);
    append(true, false);
}

void flush_if_due(uint64_t elapsed)
{
    /* The watcher's copy of the unsaved samples can name only the modules in the file. */
    bool is_due = elapsed >= state.next_flush || module_table_has_news(&image.stacks.modules);
    if (!is_due || !take_flag(&state.is_locked, 0))
        return;
    state.may_wait = false;
    if (image.is_recording)
        append(false, false);
    if (elapsed >= state.next_rewrite)
        rewrite_if_grown(false);
    flush_unlock();
}

void flush_early(uint64_t elapsed)
{
    state.next_flush = 0;
    flush_if_due(elapsed);
}

bool flush_lock(void)
{
    if (!take_flag(&state.is_locked, 5 * SECOND))
        return false;
    state.may_wait = true;
    return true;
}

void flush_unlock(void)
{
    drop_flag(&state.is_locked);
}

void flush_last(bool may_rewrite)
{
    if (image.is_recording)
        append(false, true);
    if (may_rewrite)
        rewrite_if_grown(true);
}

void flush_records(struct record_buffer *records)
{
    int status = image.is_recording ? output_append(records, 1) : 0;
    if (status < 0)
        flush_fail(status);
}

long flush_image_offset(void)
{
    return state.image_offset;
}

void sampler_flush(void)
{
    uint64_t mask = block_all_signals();
    if (image.is_recording && is_recorded_process() && flush_lock()) {
        threads_settle();
        if (image.is_recording)
            append(false, false);
        flush_unlock();
    }
    change_signal_mask(SIG_SETMASK, mask);
}
