/* Sums that are kept apart by phase and by slice of time. Any thread adds to a tally without
 * waiting, also at signal time. When a period ends, all that was added is filed under it. Slices
 * are joined in pairs as the run grows, so memory and the file level off. */
#pragma once

#include "recording/period_records.h"
#include "sampler/extension.h"

/* Each is written by a call of its own. */
enum tally_table {
    TALLIES_PHASES,
    TALLIES_SAMPLES,
    TALLIES_MPI,
    TALLIES_MPI_PEERS,
    TALLIES_MPI_SPAN,
    TALLIES_MPI_GAPS,
    TALLIES_OPENMP,
    TALLIES_OPENMP_REGIONS,
    TALLIES_OPENMP_THREADS,
    TALLIES_LOCKS,
    TALLIES_OPENMP_LATENESS,
    TALLIES_IO,
    TALLY_TABLE_COUNT,
};

enum {
    TALLY_VALUES = 4
};

struct sums {
    uint64_t values[TALLY_VALUES];
};

/* To embed in a struct that is never freed. A forked child must init it again. */
struct tally {
    struct sums unfiled;
    bool is_changed, is_listed, has_slices, is_solo;
    uint8_t table;
    struct {
        uint64_t amount, began, ended;
    } lasting;                   /* More of the first value, from beyond the present slice. */
    uint32_t unwritten, written; /* Lists of cells. */
    struct tally *next_changed, *next_unwritten, *next_in_table;
};

void tally_init(struct tally *tally, enum tally_table table);
/* Its rows have NO_SLICE, so they are few, but cannot serve a window. */
void tally_init_by_phase(struct tally *tally, enum tally_table table);

/* `now` and `began` are from ticks_now. */
void tally_add(struct tally *tally, struct sums sums, uint64_t now);
/* The first value came about evenly since `began`, and is shared among the slices since then. */
void tally_add_lasting(struct tally *tally, struct sums sums, uint64_t began, uint64_t now);

/* A tally that one thread at a time adds to. That takes no atomic instruction, which would wait
 * for the program's stores to other processors. Its first value can also run as a timer. */
struct solo_tally {
    uint64_t started;   /* When the timer was, or 0. */
    struct tally tally; /* Its `unfiled` only grows... */
    struct sums filed;  /* ...and this much of it has been filed. */
};

void solo_tally_init(struct solo_tally *solo, enum tally_table table, bool has_slices);

void tally_note_change(struct tally *tally);

/* It counts for the slice of the latest `now` that any tally was told. */
static inline void solo_tally_add(struct solo_tally *solo, unsigned value, uint64_t amount)
{
    uint64_t *sum = &solo->tally.unfiled.values[value];
    __atomic_store_n(sum, *sum + amount, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!__atomic_load_n(&solo->tally.is_changed, __ATOMIC_RELAXED))
        tally_note_change(&solo->tally);
}

/* To the first value, as tally_add_lasting does. */
void solo_tally_add_lasting(struct solo_tally *solo, uint64_t amount, uint64_t began, uint64_t now);

/* A timer that is running counts in each period as far as it has come. */
void solo_tally_start(struct solo_tally *solo, uint64_t now);
void solo_tally_stop(struct solo_tally *solo, uint64_t now);

static inline const struct solo_tally *solo_tally_of(const struct tally *tally)
{
    return (const void *)((const char *)tally - __builtin_offsetof(struct solo_tally, tally));
}

/* For extensions_flush, within a record: a row for each tally and period with something new, or
 * with anything if the flush is from the start. Rows add up. `put_row` writes a row's own fields,
 * and the period follows them. */
typedef void put_tally_row(struct record_buffer *out, const struct tally *tally, struct sums sums,
                           void *context);
void tallies_put(enum tally_table table, const struct flush *flush, put_tally_row *put_row,
                 void *context);

/* For rows that are no tally's. */
struct period period_now(void);

/* As ticks_now, but it stands still once --duration is over. For extensions_before_flush. */
uint64_t ticks_until_deadline(void);

/* The rest is for the sampler itself. */

/* With one thread, before any tally. In a forked child, the phase goes on. */
void tallies_start_image(void);

/* Calls extensions_before_flush, files all that has been added, and holds off further filing until
 * tallies_resume. */
bool tallies_pause(uint64_t patience);
void tallies_resume(void);
