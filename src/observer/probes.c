#include "observer/probes.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/pages.h"
#include "recording/period_records.h"
#include "stacks/capture.h"
#include "stacks/memory.h"

enum {
    LINE_SIZE = 256,
    ROUNDS_TO_CALM = 16,
    THREAD_LIMIT = 1 << 16, /* Ends the walk of a list that an exec has replaced. */
};

struct blocked_place {
    uint32_t thread;
    uint32_t tid;
    uint32_t stack;
    uint32_t activity;
    uint32_t region;
};

struct blocked_sum {
    struct blocked_place place;
    uint32_t phase;
    uint64_t slice_index;
    uint64_t probes;
    uint64_t time;
};

/* While a thread's scheduler statistics stand still it has not run, and needs no new walk. */
struct sleeper {
    char statistics[LINE_SIZE];
    bool is_blocked;
    struct blocked_place place;
    uint64_t time; /* For which it has been there. */
};

struct probes {
    struct stack_store stacks;
    struct walker *walker;
    GHashTable *sums;     /* A set of struct blocked_sum. */
    GHashTable *sleepers; /* By the address of the thread's status. */
    unsigned shift;       /* Of the sums' slices. */
    uint64_t total;
    uint32_t calm_rounds;
    bool saw_runner, saw_new_sleeper; /* In this round. */
};

static guint hash_place(const void *key)
{
    const struct blocked_sum *sum = key;
    guint hash = (sum->place.stack * 31 + sum->place.thread) * 31 + sum->place.region;
    return (hash * 31 + sum->phase) * SLICE_LIMIT + (guint)sum->slice_index;
}

static gboolean equal_places(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct blocked_sum, probes)) == 0;
}

struct probes *probes_create(int pid, const struct object_roots *roots, uint32_t module_id_base)
{
    struct probes *probes = g_new0(struct probes, 1);
    probes->stacks.modules =
        (struct module_table){.pid = pid, .roots = *roots, .last_id = module_id_base};
    probes->walker = pages_allocate(walker_size());
    probes->sums = g_hash_table_new_full(hash_place, equal_places, g_free, NULL);
    probes->sleepers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return probes;
}

void probes_expect_namespaces(struct probes *probes)
{
    probes->stacks.modules.roots.has_namespaces = true;
}

void probes_destroy(struct probes *probes)
{
    module_table_deinit(&probes->stacks.modules);
    stack_tree_deinit(&probes->stacks.tree);
    if (probes->walker)
        walker_deinit(probes->walker);
    pages_free(probes->walker, walker_size());
    g_hash_table_unref(probes->sums);
    g_hash_table_unref(probes->sleepers);
    g_free(probes);
}

/* Leaves the line empty on failure, and returns errno or 0. */
static int read_task_file(int pid, uint32_t tid, const char *name, char line[LINE_SIZE])
{
    g_snprintf(line, LINE_SIZE, "/proc/%d/task/%u/%s", pid, tid, name);
    int descriptor = open(line, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? -1 : read(descriptor, line, LINE_SIZE - 1);
    int cause = length < 0 ? errno : 0;
    if (descriptor >= 0)
        close(descriptor);
    line[MAX(length, 0)] = '\0';
    return cause;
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

static void add_sum(GHashTable *sums, const struct blocked_sum *addition)
{
    struct blocked_sum *sum = g_hash_table_lookup(sums, addition);
    if (!sum) {
        sum = g_new(struct blocked_sum, 1);
        *sum = *addition;
        g_hash_table_add(sums, sum);
        return;
    }
    sum->probes += addition->probes;
    sum->time += addition->time;
}

/* A probe stands for the time since the last, which may cover several slices. */
static void add_probe(struct probes *probes, struct blocked_place place,
                      const struct probe_round *round)
{
    uint64_t start = round->status->offset + round->previous;
    uint64_t end = round->status->offset + round->elapsed;
    probes->total += end - start;
    for (uint64_t index = grid_index(start, probes->shift); start < end; index++) {
        uint64_t edge = MIN(grid_time(index + 1, probes->shift), end);
        add_sum(probes->sums, &(struct blocked_sum){place, round->status->phase, index, edge == end,
                                                    edge - start});
        start = edge;
    }
}

/* They follow the process's own, and go on widening while it sleeps. */
static void widen_slices(struct probes *probes, const struct probe_round *round)
{
    unsigned shift = MAX(MIN(round->status->slice_shift, 32),
                         least_shift_for(round->status->offset + round->elapsed));
    if (shift <= probes->shift)
        return;
    g_autoptr(GHashTable) old = probes->sums;
    probes->sums = g_hash_table_new_full(hash_place, equal_places, g_free, NULL);
    GHashTableIter sums;
    g_hash_table_iter_init(&sums, old);
    for (void *key; g_hash_table_iter_next(&sums, &key, NULL);) {
        struct blocked_sum wider = *(struct blocked_sum *)key;
        wider.slice_index >>= shift - probes->shift;
        add_sum(probes->sums, &wider);
    }
    probes->shift = shift;
}

static bool has_not_run(int pid, uint32_t tid, const struct sleeper *sleeper)
{
    char statistics[LINE_SIZE];
    read_task_file(pid, tid, "schedstat", statistics);
    return strcmp(statistics, sleeper->statistics) == 0;
}

/* Sets the sleeper's place if the thread is blocked. Returns errno or 0. */
static int locate(struct probes *probes, uintptr_t status_address, uint32_t tid,
                  struct sleeper *sleeper)
{
    int pid = probes->stacks.modules.pid;
    char call[LINE_SIZE];
    char call_afterwards[LINE_SIZE];
    struct thread_status status;
    struct capture capture = {.status = &status};
    sleeper->is_blocked = false;
    int cause = read_task_file(pid, tid, "syscall", call);
    if (!parse_registers(call, &capture.registers))
        return cause;
    read_task_file(pid, tid, "schedstat", sleeper->statistics);
    if (process_read(pid, status_address, &status, sizeof status) != 0 || status.tid != tid)
        return 0;
    uint32_t stack = capture_stack(&probes->stacks, probes->walker, &capture);
    /* A thread that woke during the walk has been changing its stack. */
    read_task_file(pid, tid, "syscall", call_afterwards);
    sleeper->is_blocked =
        stack != NO_STACK && strcmp(call, call_afterwards) == 0 && has_not_run(pid, tid, sleeper);
    sleeper->place =
        (struct blocked_place){status.id, tid, stack, capture.activity, capture.region};
    return 0;
}

static int probe_thread(struct probes *probes, uintptr_t status_address, uint32_t tid,
                        const struct probe_round *round)
{
    struct sleeper *sleeper = g_hash_table_lookup(probes->sleepers, (void *)status_address);
    if (!sleeper) {
        sleeper = g_new0(struct sleeper, 1);
        g_hash_table_insert(probes->sleepers, (void *)status_address, sleeper);
    }
    /* A kernel that keeps no statistics shows nothing, or zeros. */
    bool is_unmoved = sleeper->is_blocked && sleeper->place.tid == tid &&
                      sleeper->statistics[0] > '0' &&
                      has_not_run(probes->stacks.modules.pid, tid, sleeper);
    int cause = is_unmoved ? 0 : locate(probes, status_address, tid, sleeper);
    probes->saw_runner |= !sleeper->is_blocked;
    probes->saw_new_sleeper |= sleeper->is_blocked && !is_unmoved;
    sleeper->time = is_unmoved ? sleeper->time + round->elapsed - round->previous : 0;
    if (sleeper->is_blocked)
        add_probe(probes, sleeper->place, round);
    return cause;
}

bool probes_take(struct probes *probes, const struct probe_round *round)
{
    widen_slices(probes, round);
    uintptr_t address = round->status->first_thread;
    probes->saw_runner = probes->saw_new_sleeper = false;
    struct thread_status status;
    for (size_t count = 0; probes->walker && address && count < THREAD_LIMIT; count++) {
        if (process_read(probes->stacks.modules.pid, address, &status, sizeof status) != 0)
            break;
        int cause = status.tid ? probe_thread(probes, address, status.tid, round) : 0;
        if (cause == EPERM)
            return false;
        address = status.next;
    }
    probes->calm_rounds =
        probes->saw_runner && !probes->saw_new_sleeper ? probes->calm_rounds + 1 : 0;
    return true;
}

bool probes_are_calm(const struct probes *probes)
{
    return probes->calm_rounds >= ROUNDS_TO_CALM;
}

uint64_t probes_total(const struct probes *probes)
{
    return probes->total;
}

static void put_row(struct record_buffer *out, enum sample_kind kind, const struct blocked_sum *sum,
                    uint64_t slice)
{
    const struct blocked_place *place = &sum->place;
    const uint64_t fields[] = {place->thread, place->tid,  place->stack, kind, place->activity,
                               place->region, sum->probes, sum->time,    0};
    for (size_t index = 0; index < G_N_ELEMENTS(fields); index++)
        record_put_number(out, fields[index]);
    record_put_period(out, (struct period){sum->phase, slice});
}

void probes_put(struct probes *probes, uint64_t image_start, uint64_t elapsed,
                struct record_buffer *out)
{
    enum {
        FIELDS_PER_ROW = SAMPLE_ROW_WIDTH + 1
    };
    module_table_put(&probes->stacks.modules, true, out);
    record_begin(out, RECORD_BLOCKED);
    record_put_number(out, image_start);
    record_put_number(out, elapsed);
    stack_tree_put(&probes->stacks.tree, 0, out);
    record_put_number(out, FIELDS_PER_ROW);
    GHashTableIter sums;
    g_hash_table_iter_init(&sums, probes->sums);
    for (void *key; g_hash_table_iter_next(&sums, &key, NULL);) {
        const struct blocked_sum *sum = key;
        put_row(out, SAMPLE_BLOCKED, sum, slice_on_grid(sum->slice_index, probes->shift));
    }
    GHashTableIter sleepers;
    g_hash_table_iter_init(&sleepers, probes->sleepers);
    for (void *value; g_hash_table_iter_next(&sleepers, NULL, &value);) {
        const struct sleeper *sleeper = value;
        if (sleeper->is_blocked && sleeper->time > 0)
            put_row(out, SAMPLE_STILL_BLOCKED,
                    &(struct blocked_sum){.place = sleeper->place, .time = sleeper->time},
                    NO_SLICE);
    }
    record_end(out);
}
