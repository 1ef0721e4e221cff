#include "sampler/periods/entries.h"

#include <errno.h>
#include <string.h>

#include "base/arch/architecture.h"
#include "base/pages.h"
#include "recording/phase_marks.h"
#include "sampler/kernel.h"
#include "sampler/linking/interpose.h"
#include "sampler/linking/patching.h"
#include "sampler/periods/arch/detour.h"
#include "sampler/periods/phases.h"
#include "sampler/process/image.h"
#include "sampler/process/settings.h"

struct trap {
    uint8_t *place; /* NULL once it has sprung. */
    uint8_t original[ARCHITECTURE_JUMP_SIZE];
    bool has_begun; /* Its phase has, here or at another of the function's copies. */
};

static struct {
    struct phase_entry *entries; /* With the process's addresses. */
    struct trap *traps;
    uint32_t count;
    bool is_locked;
} state;

/* Entries too close together share one jump. */
static bool overlap(uint32_t left, uint32_t right)
{
    return state.entries[left].patch - state.entries[right].patch + ARCHITECTURE_JUMP_SIZE - 1 <
           2 * ARCHITECTURE_JUMP_SIZE - 1;
}

static void begin_once(uint32_t index)
{
    const char *name = state.entries[index].phase;
    if (state.traps[index].has_begun)
        return;
    for (uint32_t other = 0; other < state.count; other++)
        state.traps[other].has_begun |= strcmp(state.entries[other].phase, name) == 0;
    phase_begin(phase_named(name, PHASE_NAME_LIMIT));
}

void detour_reached(uint32_t index)
{
    int programs_errno = errno;
    uint64_t mask = block_all_signals();
    /* A thread that gives up comes here again, as the jump is still there. */
    if (take_flag(&state.is_locked, SECOND)) {
        struct trap *trap = &state.traps[index];
        for (uint32_t each = index; trap->place && each < state.count; each++) {
            if (overlap(index, each))
                begin_once(each);
        }
        if (trap->place && code_overwrite(trap->place, trap->original))
            trap->place = NULL;
        drop_flag(&state.is_locked);
    }
    change_signal_mask(SIG_SETMASK, mask);
    errno = programs_errno;
}

static bool set_trap(uint32_t first, uint32_t index, const uint8_t *detour)
{
    for (uint32_t earlier = first; earlier < index; earlier++) {
        if (state.traps[earlier].place && overlap(earlier, index))
            return true;
    }
    uint8_t *place = (uint8_t *)state.entries[index].patch, jump[ARCHITECTURE_JUMP_SIZE];
    if (!place)
        return false;
    state.traps[index].place = place;
    memcpy(state.traps[index].original, place, sizeof jump);
    make_jump(jump, place, detour);
    return code_overwrite(place, jump);
}

static bool set_traps(uint32_t first, uintptr_t code)
{
    size_t size = (size_t)(state.count - first) * DETOUR_SIZE;
    uint8_t *detours = map_within_reach(code, size);
    for (uint32_t index = first; detours && index < state.count; index++)
        detour_make(detours + (size_t)(index - first) * DETOUR_SIZE, index,
                    (const uint8_t *)state.entries[index].patch);
    if (!detours || !code_protect(detours, size))
        return false;
    bool are_set = true;
    for (uint32_t index = first; index < state.count; index++)
        are_set &= set_trap(first, index, detours + (size_t)(index - first) * DETOUR_SIZE);
    return are_set;
}

static void add_entries(const char *path, uintptr_t bias)
{
    uint32_t first = state.count;
    long count = has_own_filter()
                     ? -1
                     : phase_entries_ask(settings.phase_finder, path, state.entries + first,
                                         PHASE_ENTRY_LIMIT - first);
    if (count < 0)
        sampler_note(true, UNREACHED_FINDER_WARNING);
    if (count <= 0)
        return;
    for (; state.count < first + count; state.count++) {
        struct phase_entry *entry = &state.entries[state.count];
        entry->patch += entry->patch ? bias : 0;
        for (uint32_t earlier = 0; earlier < first; earlier++)
            state.traps[state.count].has_begun |=
                state.traps[earlier].has_begun &&
                strcmp(state.entries[earlier].phase, entry->phase) == 0;
    }
    if (!set_traps(first, bias + state.entries[first].address))
        sampler_note(true,
                     "--phase-at could not watch every copy of its function, so the phase may "
                     "begin late or never. Name another function, or use sonde.h.");
}

static void watch_object(const char *path, uintptr_t bias)
{
    if (!take_flag(&state.is_locked, SECOND))
        return;
    add_entries(path, bias);
    drop_flag(&state.is_locked);
}

void entries_watch(void)
{
    if (!settings.phase_finder)
        return;
    state.entries = pages_allocate(PHASE_ENTRY_LIMIT * sizeof *state.entries);
    state.traps = pages_allocate(PHASE_ENTRY_LIMIT * sizeof *state.traps);
    if (state.entries && state.traps)
        follow_loaded_objects(watch_object);
}
