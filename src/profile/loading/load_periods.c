#include "profile/loading/load_periods.h"

#include "support/array.h"

#define ATTACHMENT "periods"

struct phase {
    const char *name;
    bool is_kept;
};

struct recorded_time {
    struct period period;
    uint64_t elapsed;
    uint64_t entries;
};

struct period_state {
    struct phase *phases;
    uint32_t phase_count;
    uint32_t present_phase;
    bool has_origin;
    uint64_t offset; /* Of the image's start from the run's. */
    struct recorded_time *times;
    uint32_t time_count;
    struct id_map groups;  /* Periods that the cut tells apart. */
    struct id_map threads; /* By group and whole thread. */
};

static void destroy_periods(void *argument)
{
    struct periods *periods = argument;
    g_free(periods->times);
    g_ptr_array_unref(periods->phases);
    g_free(periods);
}

const struct periods *profile_periods(const struct profile *profile)
{
    static GPtrArray no_names;
    static const struct periods none = {.phases = &no_names, .lacks_slices = true};
    return profile_attachment(profile, ATTACHMENT) ?: &none;
}

static struct periods *periods_of(struct profile *profile)
{
    if (!profile_attachment(profile, ATTACHMENT)) {
        struct periods *fresh = g_new(struct periods, 1);
        *fresh = (struct periods){.phases = g_ptr_array_new()};
        profile_attach(profile, ATTACHMENT, fresh, destroy_periods);
    }
    return profile_attachment(profile, ATTACHMENT);
}

static void add_phase(struct profile *profile, struct period_state *state, const char *name)
{
    struct phase phase = {name, .is_kept = !profile->cut.phases};
    for (char **pattern = profile->cut.phases; pattern && *pattern; pattern++)
        phase.is_kept |= g_pattern_match_simple(*pattern, name);
    array_append(state->phases, state->phase_count, phase);
    GPtrArray *names = periods_of(profile)->phases;
    if (!g_ptr_array_find(names, name, NULL))
        g_ptr_array_add(names, (void *)name);
}

static struct period_state *state_of(struct image *image)
{
    void **state = &image->family_state[RECORD_FAMILY_PERIODS / RECORD_FAMILY_SIZE];
    if (!*state) {
        *state = g_new0(struct period_state, 1);
        add_phase(image->profile, *state, profile_text(image->profile, FIRST_PHASE_NAME));
    }
    return *state;
}

/* The watcher may see a phase whose name the process did not live to write. */
static const struct phase *phase_of(struct image *image, struct period period)
{
    const struct period_state *state = state_of(image);
    return &state->phases[period.phase < state->phase_count ? period.phase : state->present_phase];
}

static uint64_t slice_middle(uint64_t slice)
{
    return (slice_start(slice) + slice_end(slice)) / 2;
}

struct period read_period(struct byte_reader *fields)
{
    const uint64_t slice_limit = UINT64_C(1) << 40;
    uint64_t phase = bytes_number(fields), slice = bytes_number(fields);
    if (phase < PHASE_LIMIT && slice < slice_limit)
        return (struct period){(uint32_t)phase, slice};
    bytes_fail(fields);
    return (struct period){0};
}

bool image_keeps_phase(struct image *image, uint32_t phase)
{
    return !image->profile->cut.phases || phase_of(image, (struct period){.phase = phase})->is_kept;
}

bool image_keeps(struct image *image, struct period period)
{
    const struct run_cut *cut = &image->profile->cut;
    if (!image_keeps_phase(image, period.phase))
        return false;
    if (!profile_has_window(image->profile))
        return true;
    return period.slice != NO_SLICE && slice_middle(period.slice) >= cut->from &&
           (cut->to == 0 || slice_middle(period.slice) < cut->to);
}

static uint64_t row_slice(const struct run_cut *cut, uint64_t slice)
{
    if (!cut->splits_time || slice == NO_SLICE)
        return NO_SLICE;
    return slice_on_grid(grid_index(slice_middle(slice), cut->shift), cut->shift);
}

static uint32_t group_of(struct period_state *state, uint32_t phase, uint64_t slice)
{
    return id_map_intern(&state->groups, slice * PHASE_LIMIT + phase, state->groups.count);
}

uint32_t image_thread_during(struct image *image, uint64_t id, struct period period,
                             struct byte_reader *fields)
{
    struct profile *profile = image->profile;
    const struct run_cut *cut = &profile->cut;
    uint32_t whole = image_thread(image, id, 0, fields);
    if (whole == NO_ID || !image_keeps(image, period))
        return NO_ID;
    if (!cut->splits_phases && !cut->splits_time)
        return whole;
    struct period_state *state = state_of(image);
    const struct phase *phase = phase_of(image, period);
    uint64_t slice = row_slice(cut, period.slice);
    uint32_t group =
        group_of(state, cut->splits_phases ? (uint32_t)(phase - state->phases) : 0, slice);
    uint32_t thread = id_map_intern(&state->threads, id_pair(group, whole), profile->thread_count);
    if (thread == profile->thread_count) {
        profile_add_thread(profile, profile->threads[whole]);
        struct thread *added = &profile->threads[thread];
        added->whole = whole;
        added->phase = cut->splits_phases ? phase->name : NULL;
        added->slice = slice;
        added->queued_after_sleeps = 0;
    }
    return thread;
}

uint32_t image_counted_thread(struct image *image, uint64_t field, struct byte_reader *fields)
{
    struct period period = {(uint32_t)(field >> 32), NO_SLICE};
    if (period.phase >= state_of(image)->phase_count)
        bytes_fail(fields);
    return image_thread_during(image, (uint32_t)field, period, fields);
}

uint64_t image_offset(struct image *image)
{
    return state_of(image)->offset;
}

uint64_t image_slice_at(struct image *image, uint64_t elapsed)
{
    return slice_on_grid(grid_index(image_offset(image) + elapsed, 0), 0);
}

static void read_phase(struct image *image, struct byte_reader *fields)
{
    struct period_state *state = state_of(image);
    uint64_t id = bytes_number(fields);
    const char *name = profile_span_text(image->profile, bytes_span(fields));
    if (!name || id > state->phase_count || id >= PHASE_LIMIT)
        bytes_fail(fields);
    else if (id == state->phase_count)
        add_phase(image->profile, state, name);
}

static void read_times(struct period_state *state, struct byte_reader *fields)
{
    while (bytes_left(fields) > 0) {
        struct recorded_time time = {.elapsed = bytes_number(fields)};
        time.entries = bytes_number(fields);
        time.period = read_period(fields);
        if (!fields->failed)
            array_append(state->times, state->time_count, time);
    }
}

static void read_period_record(struct image *image, unsigned type, struct byte_reader *fields)
{
    struct period_state *state = state_of(image);
    if (type == RECORD_PHASE) {
        read_phase(image, fields);
    } else if (type == RECORD_PERIOD_TIMES) {
        read_times(state, fields);
    } else if (type == RECORD_ORIGIN) {
        state->offset = bytes_number(fields);
        state->has_origin = true;
    } else if (type == RECORD_PRESENT_PHASE) {
        uint64_t phase = bytes_number(fields);
        if (phase < state->phase_count)
            state->present_phase = (uint32_t)phase;
        else
            bytes_fail(fields);
    }
}

/* What passed after the last flush, as before a kill, was in the last phase known. */
static void add_unrecorded_time(struct period_state *state, uint64_t lifetime)
{
    uint64_t recorded = 0;
    for (uint32_t index = 0; index < state->time_count; index++)
        recorded += state->times[index].elapsed;
    const uint64_t longest = UINT64_C(1) << 58;
    uint64_t end = MIN(state->offset + lifetime, longest);
    unsigned shift = least_shift_for(end);
    for (uint64_t time = state->offset + recorded; time < end;) {
        uint64_t index = grid_index(time, shift);
        uint64_t next = state->has_origin ? MIN(grid_time(index + 1, shift), end) : end;
        struct period period = {state->present_phase,
                                state->has_origin ? slice_on_grid(index, shift) : NO_SLICE};
        array_append(state->times, state->time_count,
                     (struct recorded_time){period, next - time, state->time_count == 0});
        time = next;
    }
}

void image_settle_periods(struct image *image)
{
    struct profile *profile = image->profile;
    struct process *process = &profile->processes[image->process];
    struct period_state *state = state_of(image);
    struct periods *periods = periods_of(profile);
    add_unrecorded_time(state, process->elapsed);
    periods->lacks_slices |= !state->has_origin;
    periods->origin = MAX(periods->origin, process->start - MIN(state->offset, process->start));
    periods->end = MAX(periods->end, state->offset + process->elapsed);
    struct id_map rows = {0};
    uint64_t kept = 0;
    for (struct recorded_time *time = state->times; time < state->times + state->time_count;
         time++) {
        if (time->period.slice != NO_SLICE)
            periods->shift = MAX(periods->shift, slice_shift(time->period.slice));
        if (!image_keeps(image, time->period))
            continue;
        struct period_time fresh = {.process = image->process,
                                    .phase = phase_of(image, time->period)->name,
                                    .slice = row_slice(&profile->cut, time->period.slice)};
        uint32_t row = id_map_intern(&rows, fresh.slice * PHASE_LIMIT + time->period.phase,
                                     periods->time_count);
        if (row == periods->time_count)
            array_append(periods->times, periods->time_count, fresh);
        /* So that a period without costs has a row too. */
        if (profile_tells_periods_apart(profile) && id_map_find(&image->threads, 0) != NO_ID)
            image_thread_during(image, 0, time->period, &(struct byte_reader){0});
        periods->times[row].elapsed += time->elapsed;
        periods->times[row].entries += time->entries;
        kept += time->elapsed;
    }
    id_map_deinit(&rows);
    if (profile_is_cut(profile)) {
        process->left_out = process->elapsed - MIN(kept, process->elapsed);
        process->elapsed -= process->left_out;
        process->user_time = process->system_time = 0;
    }
}

void image_visit_periods(struct image *image, uint64_t from, uint64_t to,
                         void (*visit)(void *context, struct period period, uint64_t elapsed),
                         void *context)
{
    const struct period_state *state = state_of(image);
    uint64_t lifetime = process_lifetime(&image->profile->processes[image->process]);
    for (uint32_t index = 0; index < state->time_count; index++) {
        const struct recorded_time *time = &state->times[index];
        uint64_t slice = time->period.slice, start = 0, end = lifetime;
        if (slice != NO_SLICE) {
            start = MAX(slice_start(slice), state->offset) - state->offset;
            end = MIN(MAX(slice_end(slice), state->offset) - state->offset, lifetime);
        }
        if (MAX(from, start) >= MIN(to, end))
            continue;
        double share = (double)(MIN(to, end) - MAX(from, start)) / (double)(end - start);
        visit(context, time->period, (uint64_t)(share * (double)time->elapsed));
    }
}

void image_drop_periods(struct image *image)
{
    struct period_state *state = state_of(image);
    g_free(state->phases);
    g_free(state->times);
    id_map_deinit(&state->groups);
    id_map_deinit(&state->threads);
    g_free(state);
}

const struct family_loader period_loader = {.read = read_period_record};
