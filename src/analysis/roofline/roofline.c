#include "analysis/roofline/roofline.h"

#include <math.h>

#include "analysis/measure/flops.h"
#include "support/array.h"
#include "support/error.h"
#include "support/json.h"
#include "symbols/arithmetic.h"
#include "symbols/routines.h"

/* Below this share of every ceiling, a loop mostly waits. */
static const double far_below = 0.2;
static const double far_above = 1.5;
static const double notable_share = 0.05;
/* Of a loop's instructions. With fewer, the peak of arithmetic says nothing about it. */
static const double least_arithmetic = 0.1;

static const char *const fill_metrics[LEVEL_COUNT][2] = {
    {"D1mr", "D1mw"}, {"L2m", NULL}, {"DLmr", "DLmw"}};
static const char *const write_back_metrics[LEVEL_COUNT] = {"D1wb", "L2wb", "LLwb"};

/* What one loop did. */
struct work {
    uint64_t fills[LEVEL_COUNT], write_backs[LEVEL_COUNT];
    double double_operations; /* One in single precision counts a half. */
    uint64_t widest_instructions, narrower_instructions; /* Of arithmetic. */
    /* Instructions: of the threads that are selected, of all, and of the busiest. */
    uint64_t selected, all, busiest;
};

const char *bound_name(unsigned bound)
{
    static const char *const names[] = {"L2", "L3", "memory", "compute", "latency"};
    return names[bound];
}

double roofline_intensity(const struct roofline_row *row, enum data_level level)
{
    return row->bytes[level] ? (double)row->operations / (double)row->bytes[level] : NAN;
}

static bool check_has_roofline(const struct profile *profile, GError **error)
{
    if (profile_find_metric(profile, write_back_metrics[0]) == NO_ID)
        return fail(error,
                    "%s lacks the traffic that a roofline needs.\n"
                    "Record it with: sonde record --roofline PROGRAM",
                    profile->paths[0]);
    return profile_ceilings(profile) ||
           fail(error,
                "%s has no ceilings: sonde measures them when the run ends, and did not get that "
                "far.\nRecord it again, with sonde on the program's own host.",
                profile->paths[0]);
}

static struct arithmetic arithmetic_at(const struct profile *profile, uint32_t id)
{
    const struct location *location = &profile->locations[id];
    struct code_reader reader = {profile_code(profile, location->module, location->address),
                                 location->address};
    struct instruction instruction;
    return instruction_read(&reader, &instruction) ? instruction_arithmetic(&instruction)
                                                   : (struct arithmetic){0};
}

static void add_arithmetic(struct work *work, const struct profile *profile,
                           struct arithmetic arithmetic, uint64_t operations)
{
    work->double_operations += (double)operations * (arithmetic.lane_bits ?: 64) / 64;
    *(arithmetic.vector_bits >= profile_ceilings(profile)->vector_bits
          ? &work->widest_instructions
          : &work->narrower_instructions) += operations / MAX(arithmetic.operations, 1);
}

static uint64_t metric_value(const struct costs *costs, size_t row, uint32_t metric)
{
    return metric == NO_ID ? 0 : costs_value(costs, row, metric);
}

/* By the loop's id. */
static struct work *gather_work(const struct breakdown *loops)
{
    const struct view *view = loops->view;
    const struct profile *profile = view->profile;
    const struct costs *costs = view->costs;
    uint32_t fills[LEVEL_COUNT][2], write_backs[LEVEL_COUNT];
    for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
        for (unsigned part = 0; part < 2; part++)
            fills[level][part] = fill_metrics[level][part]
                                     ? profile_find_metric(profile, fill_metrics[level][part])
                                     : NO_ID;
        write_backs[level] = profile_find_metric(profile, write_back_metrics[level]);
    }
    uint32_t flops = profile_find_metric(profile, METRIC_FLOPS), share_count = 0;
    struct work *works = g_new0(struct work, view->loops->count + 1);
    struct id_map share_ids = {0};
    g_autofree uint64_t *shares = NULL; /* By pair of loop and thread. */
    for (size_t row = 0; row < costs->count; row++) {
        uint32_t loop = loops->values[KEY_LOOP][view_row_frame(view, row)];
        if (loop == NO_ID)
            continue;
        struct work *work = &works[loop];
        uint64_t instructions = measure_row(&view->measure, costs, row).amount;
        uint32_t share = id_map_intern(&share_ids, id_pair(loop, costs->threads[row]), share_count);
        if (share >= share_count)
            share = array_append(shares, share_count, 0);
        shares[share] += instructions;
        work->busiest = MAX(work->busiest, shares[share]);
        work->all += instructions;
        if (!view_keeps_row(view, row))
            continue;
        work->selected += instructions;
        uint64_t operations = metric_value(costs, row, flops);
        struct arithmetic arithmetic = {0};
        if (operations > 0 || metric_value(costs, row, fills[LEVEL_L2][1]) > 0)
            arithmetic = arithmetic_at(profile, view_row_location(view, row));
        for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
            /* The model fetches the line of every store, but the processor does not. */
            if (!arithmetic.bypasses_caches)
                work->fills[level] += metric_value(costs, row, fills[level][0]) +
                                      metric_value(costs, row, fills[level][1]);
            work->write_backs[level] += metric_value(costs, row, write_backs[level]);
        }
        add_arithmetic(work, profile, arithmetic, operations);
    }
    id_map_deinit(&share_ids);
    return works;
}

static uint32_t count_hosts(const struct profile *profile, const bool *threads)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new(NULL, NULL);
    for (uint32_t thread = 0; thread < profile->thread_count; thread++) {
        if (!threads || threads[thread])
            g_hash_table_add(hosts,
                             (void *)profile->processes[profile->threads[thread].process].host);
    }
    return MAX(g_hash_table_size(hosts), 1);
}

/* How many threads on a host ran `instructions` side by side. */
static uint32_t count_threads(const struct roofline *roofline, const struct work *work,
                              uint64_t instructions, uint32_t hosts)
{
    double threads = round((double)instructions / (double)MAX(work->busiest, 1) / hosts);
    return (uint32_t)CLAMP(threads, 1, roofline->ceilings->threads);
}

/* What each of so many threads can have. */
static double share_of_peak(const struct ceilings *ceilings, uint32_t threads, double alone,
                            double together)
{
    return threads == ceilings->threads ? together / threads
           : threads == 1               ? alone
                                        : MIN(alone, together / threads);
}

static double mixed_peak(const double peaks[MIX_COUNT], double write_back_share)
{
    double place = MIN(4 * write_back_share, MIX_UPDATE);
    enum traffic_mix below = place < MIX_TRIAD ? MIX_READ : MIX_TRIAD;
    return peaks[below] + (place - below) * (peaks[below + 1] - peaks[below]);
}

static void judge_traffic(struct roofline_row *row, const struct work *work,
                          const struct ceilings *ceilings, uint32_t rivals, double seconds)
{
    row->of_ceiling = -1;
    for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
        uint64_t lines = work->fills[level] + work->write_backs[level];
        double share = (double)work->write_backs[level] / (double)MAX(lines, 1);
        double ceiling =
            row->threads * share_of_peak(ceilings, rivals,
                                         mixed_peak(ceilings->alone.bytes[level], share),
                                         mixed_peak(ceilings->together.bytes[level], share));
        row->bytes[level] = lines * ceilings->line_size;
        row->traffic[level] = ceiling > 0 ? (double)row->bytes[level] / seconds : NAN;
        if (row->traffic[level] / ceiling > row->of_ceiling) {
            row->of_ceiling = row->traffic[level] / ceiling;
            row->ceiling = ceiling;
            row->level = level;
        }
    }
}

/* A loop without wide vectors or fused operations can keep the arithmetic units busy, and yet stay
 * far below their peak. So the bound goes by instructions, and the nearness by operations. */
static void judge_arithmetic(struct roofline_row *row, const struct work *work,
                             const struct ceilings *ceilings, uint32_t rivals, double seconds)
{
    double vector = row->threads * share_of_peak(ceilings, rivals, ceilings->alone.vector_flops,
                                                 ceilings->together.vector_flops);
    double scalar = row->threads * share_of_peak(ceilings, rivals, ceilings->alone.scalar_flops,
                                                 ceilings->together.scalar_flops);
    /* The peaks are those of two operations in each lane. */
    double busy = 2 *
                  ((double)work->widest_instructions * ceilings->vector_bits / 64 / vector +
                   (double)work->narrower_instructions / scalar) /
                  seconds;
    /* The scalar peak is two instructions a cycle, and a core starts at most about eight. */
    double of_instructions = (double)work->selected / seconds / (2 * scalar);
    busy = MAX(busy, of_instructions);
    row->bound = MAX(busy, row->of_ceiling) < far_below ? BOUND_LATENCY
                 : busy > row->of_ceiling               ? BOUND_COMPUTE
                                                        : (enum bound)row->level;
    bool has_arithmetic = (double)(work->widest_instructions + work->narrower_instructions) >
                          least_arithmetic * (double)work->selected;
    double nearness = has_arithmetic ? work->double_operations / seconds / vector : of_instructions;
    if (row->bound == BOUND_COMPUTE || nearness > row->of_ceiling) {
        row->of_ceiling = nearness;
        row->ceiling = has_arithmetic ? row->flops / nearness : 2 * scalar;
    }
}

static bool waits_in_runtime(const struct profile *profile, const struct loop *loop)
{
    const char *module = profile_module_name(profile, loop->module) ?: "";
    return is_openmp_library(module) || is_mpi_library(module);
}

static void add_rows(struct roofline *roofline)
{
    const struct view *timed = roofline->timed, *counted = roofline->counted;
    const struct rates *rates = roofline->rates = rates_create(timed, counted, KEY_LOOP);
    g_autofree struct work *works = gather_work(rates->counted);
    uint32_t hosts = count_hosts(counted->profile, NULL);
    uint32_t selected_hosts = count_hosts(counted->profile, counted->threads);
    for (const struct rate_row *rate = rates->rows; rate < rates->rows + rates->row_count; rate++) {
        if (isnan(rate->instructions_per_nanosecond))
            continue;
        uint32_t loop = breakdown_value(rates->timed, rate->timed, KEY_LOOP);
        if (loop == NO_ID || waits_in_runtime(timed->profile, &timed->loops->loops[loop]))
            continue;
        const struct work *work = &works[breakdown_value(rates->counted, rate->counted, KEY_LOOP)];
        struct roofline_row row = {rate, &timed->loops->loops[loop],
                                   count_threads(roofline, work, work->selected, selected_hosts),
                                   .operations = rate->flops};
        uint32_t rivals = count_threads(roofline, work, work->all, hosts);
        double seconds = (double)rate->timed->self.amount / 1e9 / row.threads;
        row.flops = (double)row.operations / seconds;
        judge_traffic(&row, work, roofline->ceilings, rivals, seconds);
        judge_arithmetic(&row, work, roofline->ceilings, rivals, seconds);
        array_append(roofline->rows, roofline->row_count, row);
    }
}

static struct view *view_with_loops(struct selected_profile source, const char *metric,
                                    GError **error)
{
    struct selection selection = *source.selection;
    selection.metric = metric;
    selection.with_loops = true;
    return view_create(source.profile, &selection, error);
}

struct roofline *roofline_create(struct selected_profile timed, struct selected_profile counted,
                                 GError **error)
{
    OWNED(roofline) *roofline = g_new0(struct roofline, 1);
    roofline->ceilings = profile_ceilings(counted.profile);
    if (!check_has_roofline(counted.profile, error) ||
        !measure_find(&(struct measure){0}, counted.profile, METRIC_FLOPS, error) ||
        !(roofline->timed = view_with_loops(timed, "cpu", error)) ||
        !(roofline->counted = view_with_loops(counted, "Ir", error)))
        return NULL;
    add_rows(roofline);
    return g_steal_pointer(&roofline);
}

void roofline_destroy(struct roofline *roofline)
{
    g_clear_pointer(&roofline->rates, rates_destroy);
    g_clear_pointer(&roofline->timed, view_destroy);
    g_clear_pointer(&roofline->counted, view_destroy);
    g_free(roofline->rows);
    g_free(roofline);
}

static json_t *bandwidths_json(const struct peaks *peaks, enum traffic_mix mix)
{
    json_t *levels = json_object();
    for (enum data_level level = 0; level < LEVEL_COUNT; level++) {
        double peak = peaks->bytes[level][mix];
        json_object_set_new(levels, bound_name(level), json_number(peak > 0 ? peak / 1e9 : NAN));
    }
    return levels;
}

static json_t *peaks_json(const struct peaks *peaks)
{
    json_t *object = bandwidths_json(peaks, MIX_TRIAD);
    json_object_set_new(object, "compute", json_number(peaks->vector_flops / 1e9));
    json_object_set_new(object, "scalar", json_number(peaks->scalar_flops / 1e9));
    json_object_set_new(object, "read", bandwidths_json(peaks, MIX_READ));
    json_object_set_new(object, "update", bandwidths_json(peaks, MIX_UPDATE));
    return object;
}

json_t *ceilings_json(const struct ceilings *ceilings)
{
    json_t *object = peaks_json(&ceilings->together);
    json_object_set_new(object, "host", json_text(ceilings->host));
    json_object_set_new(object, "threads", json_count(ceilings->threads));
    json_object_set_new(object, "vector_bits", json_count(ceilings->vector_bits));
    json_object_set_new(object, "one_thread", peaks_json(&ceilings->alone));
    return object;
}

char *doubt_about_roofline(const struct roofline *roofline)
{
    const struct profile *timed = roofline->timed->profile;
    bool shares_host = false;
    for (uint32_t process = 0; process < timed->process_count; process++)
        shares_host |= g_strcmp0(timed->processes[process].host, roofline->ceilings->host) == 0;
    double highest = 0;
    for (uint32_t index = 0; index < roofline->row_count; index++) {
        const struct roofline_row *row = &roofline->rows[index];
        if (cost_share(row->rate->timed->self, roofline->timed->total) >= notable_share)
            highest = MAX(highest, row->of_ceiling);
    }
    if (highest > far_above)
        return g_strdup("A loop is far above its ceiling. Either the runs did different work, or "
                        "the machine was busy when it was measured. Record both again.");
    return shares_host ? NULL
                       : g_strdup_printf("The times are not from %s, whose ceilings these are. "
                                         "They hold only if the machines are alike.",
                                         roofline->ceilings->host);
}
