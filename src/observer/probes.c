#include "observer/probes.h"

#include <errno.h>
#include <string.h>

#include "observer/proc_files.h"

enum {
    ROUNDS_TO_CALM = 16
};

/* While a thread's scheduler statistics stand still it has not run, and needs no new walk. */
struct sleeper {
    char statistics[PROC_LINE_SIZE];
    struct row_place place;
    uint64_t time; /* For which it has been there. */
};

struct probes {
    int pid;
    struct row_sums sums;
    struct probe_round round;
    GHashTable *sleepers, *earlier_sleepers; /* By tid: in this round, and in the one before. */
    uint64_t total;
    uint32_t calm_rounds;
    bool saw_runner, saw_new_sleeper; /* In this round. */
};

struct probes *probes_create(int pid)
{
    struct probes *probes = g_new0(struct probes, 1);
    probes->pid = pid;
    row_sums_init(&probes->sums);
    probes->sleepers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    probes->earlier_sleepers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return probes;
}

void probes_destroy(struct probes *probes)
{
    row_sums_deinit(&probes->sums);
    g_hash_table_unref(probes->sleepers);
    g_hash_table_unref(probes->earlier_sleepers);
    g_free(probes);
}

void probes_begin_round(struct probes *probes, struct probe_round round)
{
    probes->round = round;
    /* The slices follow the image's own, and go on widening while it sleeps. */
    row_sums_widen(&probes->sums, MAX(MIN(round.slice_shift, 32), least_shift_for(round.now)));
    GHashTable *oldest = probes->earlier_sleepers;
    g_hash_table_remove_all(oldest);
    probes->earlier_sleepers = probes->sleepers;
    probes->sleepers = oldest;
    probes->calm_rounds =
        probes->saw_runner && !probes->saw_new_sleeper ? probes->calm_rounds + 1 : 0;
    probes->saw_runner = probes->saw_new_sleeper = false;
}

/* The line is "running", or else ends with the stack pointer and the program counter. */
static bool parse_registers(const char *line, struct unwind_registers *registers)
{
    const char *pc = strrchr(line, ' ');
    const char *sp = pc ? memrchr(line, ' ', (size_t)(pc - line)) : NULL;
    if (!sp)
        return false;
    unwind_registers_from_sp_and_pc(registers, g_ascii_strtoull(sp, NULL, 16),
                                    g_ascii_strtoull(pc, NULL, 16));
    return registers->value[UNWIND_PC] != 0;
}

static bool has_not_run(int pid, int tid, const struct sleeper *sleeper)
{
    char statistics[PROC_LINE_SIZE];
    proc_thread_line(pid, tid, "schedstat", statistics);
    return strcmp(statistics, sleeper->statistics) == 0;
}

static enum probe_result locate(int pid, int tid, find_blocked_place *find_place, void *context,
                                struct sleeper *sleeper)
{
    char call[PROC_LINE_SIZE];
    char call_afterwards[PROC_LINE_SIZE];
    struct unwind_registers registers;
    int cause = proc_thread_line(pid, tid, "syscall", call);
    if (!parse_registers(call, &registers))
        return cause == EPERM ? PROBE_DENIED : PROBE_AWAKE;
    *sleeper = (struct sleeper){.place = {.tid = (uint32_t)tid, .kind = SAMPLE_BLOCKED}};
    proc_thread_line(pid, tid, "schedstat", sleeper->statistics);
    find_place(context, &registers, &sleeper->place);
    /* A thread that woke during the walk has been changing its stack. */
    proc_thread_line(pid, tid, "syscall", call_afterwards);
    bool is_blocked = sleeper->place.stack != NO_STACK && strcmp(call, call_afterwards) == 0 &&
                      has_not_run(pid, tid, sleeper);
    return is_blocked ? PROBE_BLOCKED : PROBE_AWAKE;
}

enum probe_result probes_look(struct probes *probes, int tid, find_blocked_place *find_place,
                              void *context)
{
    const struct probe_round *round = &probes->round;
    const struct sleeper *known =
        g_hash_table_lookup(probes->earlier_sleepers, GINT_TO_POINTER(tid));
    g_autofree struct sleeper *sleeper = g_new(struct sleeper, 1);
    /* A kernel that keeps no statistics shows nothing, or zeros. */
    if (known && known->statistics[0] > '0' && has_not_run(probes->pid, tid, known)) {
        *sleeper = *known;
        sleeper->time += round->now - round->previous;
    } else {
        enum probe_result result = locate(probes->pid, tid, find_place, context, sleeper);
        probes->saw_runner |= result != PROBE_BLOCKED;
        if (result != PROBE_BLOCKED)
            return result;
        probes->saw_new_sleeper = true;
    }
    struct row_amount amount = {.samples = 1, .value = round->now - round->previous};
    sleeper->place.phase = round->phase;
    row_sums_add(&probes->sums, sleeper->place, amount, round->previous, round->now);
    probes->total += amount.value;
    g_hash_table_insert(probes->sleepers, GINT_TO_POINTER(tid), g_steal_pointer(&sleeper));
    return PROBE_BLOCKED;
}

bool probes_are_calm(const struct probes *probes)
{
    return probes->calm_rounds >= ROUNDS_TO_CALM && !probes->saw_new_sleeper;
}

uint64_t probes_total(const struct probes *probes)
{
    return probes->total;
}

size_t probes_row_count(const struct probes *probes)
{
    return g_hash_table_size(probes->sums.rows);
}

void probes_put(const struct probes *probes, struct record_buffer *out)
{
    struct row_sums still;
    row_sums_init(&still);
    GHashTableIter sleepers;
    g_hash_table_iter_init(&sleepers, probes->sleepers);
    for (void *value; g_hash_table_iter_next(&sleepers, NULL, &value);) {
        const struct sleeper *sleeper = value;
        struct row_place place = sleeper->place;
        place.kind = SAMPLE_STILL_BLOCKED;
        place.phase = 0;
        if (sleeper->time > 0)
            row_sums_add(&still, place, (struct row_amount){.value = sleeper->time}, 0, 0);
    }
    record_put_number(out, SAMPLE_ROW_WIDTH + 1);
    row_sums_put(&probes->sums, out);
    row_sums_put(&still, out);
    record_end(out);
    row_sums_deinit(&still);
}
