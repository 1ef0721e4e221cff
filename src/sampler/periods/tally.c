#include "sampler/periods/tally.h"

#include "sampler/bounds.h"
#include "sampler/kernel.h"
#include "sampler/periods/cells.h"
#include "sampler/process/image.h"
#include "sampler/ticks.h"

/* Past so many slices, they are joined if the cells outnumber the tallies by that much. */
static const struct {
    uint32_t slices, cells_per_tally, more_cells;
} limits[] = {{SLICE_LIMIT, 0, 0}, {32, 1, 4096}, {4, 2, 1 << 17}};

static struct {
    struct tally *changed;
    uint64_t start_ticks, end_ticks; /* Of the present slice. The end may be early. */

    bool is_locked; /* Guards the rest, and the cells. */
    uint64_t index;
    unsigned shift;
    struct tick_mark latest;
    double tick; /* In nanoseconds. */
    uint32_t tally_count;
    struct tally *all[TALLY_TABLE_COUNT], *unwritten[TALLY_TABLE_COUNT];
} state;

void tally_init(struct tally *tally, enum tally_table table)
{
    *tally = (struct tally){.table = (uint8_t)table, .has_slices = true};
}

void tally_init_by_phase(struct tally *tally, enum tally_table table)
{
    *tally = (struct tally){.table = (uint8_t)table};
}

void solo_tally_init(struct solo_tally *solo, enum tally_table table, bool has_slices)
{
    *solo = (struct solo_tally){
        .tally = {.table = (uint8_t)table, .has_slices = has_slices, .is_solo = true}};
}

/* From the run's start. */
static uint64_t time_at(uint64_t ticks)
{
    uint64_t since = (uint64_t)((double)ticks_between(state.latest.ticks, ticks) * state.tick);
    uint64_t ago = (uint64_t)((double)ticks_between(ticks, state.latest.ticks) * state.tick);
    return image.status.offset + state.latest.elapsed + since - least(ago, state.latest.elapsed);
}

static uint64_t ticks_at(uint64_t time)
{
    int64_t ahead = (int64_t)(time - image.status.offset - state.latest.elapsed);
    return state.latest.ticks + (uint64_t)(int64_t)((double)ahead / state.tick);
}

static void file_sums(struct tally *tally, uint64_t index, struct sums sums)
{
    if (!tally->is_listed) {
        tally->is_listed = true;
        tally->next_in_table = state.all[tally->table];
        state.all[tally->table] = tally;
        state.tally_count++;
    }
    bool is_first = !tally->unwritten;
    struct cell cell = {.sums = sums,
                        .phase = (uint16_t)image.status.phase,
                        .index = (uint16_t)(tally->has_slices ? index : 0)};
    if (!cells_add(&tally->unwritten, cell)) {
        sampler_note(true, "The sampler ran out of memory, so some costs are missing.");
    } else if (is_first) {
        tally->next_unwritten = state.unwritten[tally->table];
        state.unwritten[tally->table] = tally;
    }
}

static void file_lasting(struct tally *tally, uint64_t amount, uint64_t began, uint64_t ended)
{
    uint64_t end = least(time_at(ended), grid_time(state.index + 1, state.shift));
    uint64_t start = least(time_at(began), end), given = 0;
    for (uint64_t index = grid_index(start, state.shift); given < amount; index++) {
        uint64_t edge = grid_time(index + 1, state.shift);
        double share = edge < end ? (double)(edge - start) / (double)(end - start) : 1;
        uint64_t due = edge < end ? (uint64_t)(share * (double)amount) : amount;
        file_sums(tally, index, (struct sums){{due - given}});
        given = due;
    }
}

static uint64_t take_value(uint64_t *value)
{
    return __atomic_load_n(value, __ATOMIC_SEQ_CST)
               ? __atomic_exchange_n(value, 0, __ATOMIC_SEQ_CST)
               : 0;
}

/* A timer's running part is filed ahead, so `filed` may lead. */
static uint64_t take_growth(uint64_t *filed, uint64_t total)
{
    uint64_t growth = total - least(total, *filed);
    *filed += growth;
    return growth;
}

/* A timer that stops meanwhile clears `started` before it adds, so no tick counts twice. */
static void file_timer(struct solo_tally *solo, uint64_t now)
{
    uint64_t total = __atomic_load_n(&solo->tally.unfiled.values[0], __ATOMIC_ACQUIRE);
    uint64_t started = __atomic_load_n(&solo->started, __ATOMIC_RELAXED);
    if (!started)
        return;
    uint64_t growth = take_growth(&solo->filed.values[0], total + ticks_between(started, now));
    file_lasting(&solo->tally, growth, now - growth, now);
    tally_note_change(&solo->tally);
}

static void file_tally(struct tally *tally, uint64_t index, uint64_t now)
{
    struct solo_tally *solo = tally->is_solo ? (struct solo_tally *)solo_tally_of(tally) : NULL;
    struct sums sums;
    uint64_t any = 0;
    for (size_t value = 0; value < TALLY_VALUES; value++) {
        uint64_t *unfiled = &tally->unfiled.values[value];
        any |= sums.values[value] = solo ? take_growth(&solo->filed.values[value],
                                                       __atomic_load_n(unfiled, __ATOMIC_SEQ_CST))
                                         : take_value(unfiled);
    }
    if (any)
        file_sums(tally, index, sums);
    uint64_t lasting = take_value(&tally->lasting.amount);
    if (lasting)
        file_lasting(tally, lasting, tally->lasting.began, tally->lasting.ended);
    if (solo)
        file_timer(solo, now);
}

static void file_changed(uint64_t index)
{
    uint64_t now = ticks_until_deadline();
    struct tally *next = __atomic_exchange_n(&state.changed, NULL, __ATOMIC_ACQUIRE);
    while (next) {
        struct tally *tally = next;
        next = tally->next_changed;
        __atomic_store_n(&tally->is_changed, false, __ATOMIC_SEQ_CST);
        file_tally(tally, index, now);
    }
}

static bool has_too_many(uint64_t slices)
{
    bool is_over = false;
    for (size_t index = 0; index < sizeof limits / sizeof *limits; index++) {
        is_over |= slices > limits[index].slices &&
                   cells_count() >=
                       limits[index].cells_per_tally * state.tally_count + limits[index].more_cells;
    }
    return is_over;
}

static void widen_slices(uint64_t time)
{
    while (has_too_many(grid_index(time, state.shift) + 1)) {
        image.status.slice_shift = ++state.shift;
        state.index /= 2;
        for (size_t table = 0; table < TALLY_TABLE_COUNT; table++) {
            for (struct tally *tally = state.all[table]; tally; tally = tally->next_in_table) {
                cells_move(&tally->unwritten, &tally->unwritten, 1);
                cells_move(&tally->written, &tally->written, 1);
            }
        }
    }
}

/* With the lock held. Files what was added, and goes on to the slice that the clock shows. */
static void advance(void)
{
    state.latest = tick_mark_now();
    state.tick = nanoseconds_per_tick(image.first_mark, state.latest) ?: 1;
    uint64_t time = time_at(state.latest.ticks);
    widen_slices(time);
    uint64_t ended = state.index;
    state.index = grid_index(time, state.shift);
    file_changed(ended);
    /* The ticks' rate is known well enough to look as far ahead as it has been measured. */
    uint64_t end = least(ticks_at(grid_time(state.index + 1, state.shift)),
                         2 * state.latest.ticks - image.first_mark.ticks);
    __atomic_store_n(&state.start_ticks, ticks_at(grid_time(state.index, state.shift)),
                     __ATOMIC_RELAXED);
    __atomic_store_n(&state.end_ticks, state.latest.elapsed < image.deadline ? end : UINT64_MAX,
                     __ATOMIC_RELAXED);
}

static bool is_past_slice(uint64_t now)
{
    return now >= __atomic_load_n(&state.end_ticks, __ATOMIC_RELAXED);
}

static __attribute__((cold, noinline)) void try_to_advance(void)
{
    /* A handler of the program's might exit, or never return. */
    uint64_t mask = block_all_signals();
    if (take_flag(&state.is_locked, 0)) {
        advance();
        drop_flag(&state.is_locked);
    }
    change_signal_mask(SIG_SETMASK, mask);
}

static void advance_if_due(uint64_t now)
{
    if (is_past_slice(now))
        try_to_advance();
}

__attribute__((noinline)) void tally_note_change(struct tally *tally)
{
    if (__atomic_load_n(&tally->is_changed, __ATOMIC_SEQ_CST) ||
        __atomic_exchange_n(&tally->is_changed, true, __ATOMIC_SEQ_CST))
        return;
    tally->next_changed = __atomic_load_n(&state.changed, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&state.changed, &tally->next_changed, tally, true,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    }
}

void tally_add(struct tally *tally, struct sums sums, uint64_t now)
{
    advance_if_due(now);
    for (size_t value = 0; value < TALLY_VALUES; value++) {
        if (sums.values[value])
            __atomic_add_fetch(&tally->unfiled.values[value], sums.values[value], __ATOMIC_SEQ_CST);
    }
    tally_note_change(tally);
}

void tally_add_lasting(struct tally *tally, struct sums sums, uint64_t began, uint64_t now)
{
    advance_if_due(now);
    if (began < __atomic_load_n(&state.start_ticks, __ATOMIC_RELAXED) || is_past_slice(now)) {
        if (!__atomic_load_n(&tally->lasting.amount, __ATOMIC_SEQ_CST))
            tally->lasting.began = began;
        tally->lasting.ended = now;
        __atomic_add_fetch(&tally->lasting.amount, sums.values[0], __ATOMIC_SEQ_CST);
        sums.values[0] = 0;
    }
    tally_add(tally, sums, now);
}

void solo_tally_add_lasting(struct solo_tally *solo, uint64_t amount, uint64_t began, uint64_t now)
{
    if (began < __atomic_load_n(&state.start_ticks, __ATOMIC_RELAXED) || is_past_slice(now))
        tally_add_lasting(&solo->tally, (struct sums){{amount}}, began, now);
    else
        solo_tally_add(solo, 0, amount);
}

void solo_tally_start(struct solo_tally *solo, uint64_t now)
{
    advance_if_due(now);
    __atomic_store_n(&solo->started, now, __ATOMIC_RELAXED);
    solo_tally_add(solo, 0, 0);
}

void solo_tally_stop(struct solo_tally *solo, uint64_t now)
{
    advance_if_due(now);
    uint64_t started = solo->started;
    __atomic_store_n(&solo->started, 0, __ATOMIC_RELAXED);
    solo_tally_add(solo, 0, started ? ticks_between(started, now) : 0);
}

static void put_cells(const struct tally *tally, uint32_t list, struct record_buffer *out,
                      put_tally_row *put_row, void *context)
{
    for (const struct cell *cell = cell_at(list); cell; cell = cell_at(cell->next)) {
        put_row(out, tally, cell->sums, context);
        uint64_t slice = tally->has_slices ? slice_on_grid(cell->index, state.shift) : NO_SLICE;
        record_put_period(out, (struct period){cell->phase, slice});
    }
}

void tallies_put(enum tally_table table, const struct flush *flush, put_tally_row *put_row,
                 void *context)
{
    /* Without an atomic instruction, an addition may have missed that its tally was just filed. */
    for (struct tally *tally = state.all[table]; flush->is_last && tally;
         tally = tally->next_in_table) {
        if (tally->is_solo && !solo_tally_of(tally)->started)
            file_tally(tally, state.index, 0);
    }
    for (struct tally *tally = state.unwritten[table]; tally; tally = tally->next_unwritten) {
        if (!flush->from_start)
            put_cells(tally, tally->unwritten, flush->out, put_row, context);
        cells_move(&tally->unwritten, &tally->written, 0);
    }
    state.unwritten[table] = NULL;
    for (struct tally *tally = state.all[table]; flush->from_start && tally;
         tally = tally->next_in_table)
        put_cells(tally, tally->written, flush->out, put_row, context);
}

struct period period_now(void)
{
    uint64_t time = image.status.offset + sampler_elapsed();
    return (struct period){image.status.phase, slice_on_grid(grid_index(time, 0), 0)};
}

uint64_t ticks_until_deadline(void)
{
    return state.latest.elapsed < image.deadline ? ticks_now() : state.latest.ticks;
}

void tallies_start_image(void)
{
    cells_forget();
    image.status.slice_shift = 0;
    state = (__typeof__(state)){0};
}

static bool take_lock(uint64_t patience)
{
    enum {
        TRIES_BEFORE_SLEEPING = 1000
    };
    for (int tries = patience ? TRIES_BEFORE_SLEEPING : 1; tries > 0; tries--) {
        if (take_flag(&state.is_locked, 0))
            return true;
    }
    /* A handler that leaves a change of phase by longjmp keeps the lock. That is waited for once.
     */
    static bool has_waited_in_vain;
    if (patience == 0 || has_waited_in_vain)
        return false;
    has_waited_in_vain = !take_flag(&state.is_locked, patience);
    if (has_waited_in_vain)
        sampler_note(true, "A change of phase was interrupted, so later costs may be missing or in "
                           "the wrong phase.");
    return !has_waited_in_vain;
}

bool tallies_pause(uint64_t patience)
{
    if (!take_lock(patience))
        return false;
    if (is_past_slice(ticks_now()))
        advance();
    extensions_before_flush();
    file_changed(state.index);
    return true;
}

void tallies_resume(void)
{
    drop_flag(&state.is_locked);
}
