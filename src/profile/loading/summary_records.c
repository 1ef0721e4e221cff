#include "profile/loading/summary_records.h"

#include "profile/loading/summary_processes.h"
#include "profile/naming/tail_calls.h"

#define LENGTH_LIMIT (UINT64_C(1) << 62)

enum {
    TEAM_LIMIT = 1 << 16
};

static void mark_node(bool *is_used, uint32_t node)
{
    if (node != NO_ID)
        is_used[node] = true;
}

static uint32_t *list_used_nodes(const struct profile *profile, struct sums sums, uint32_t *count)
{
    g_autofree bool *is_used = g_new0(bool, profile->node_count + 1);
    for (size_t row = 0; row < sums.costs->count; row++)
        mark_node(is_used, sums.costs->items[row]);
    for (uint32_t id = 0; sums.mpi && id < sums.mpi->cost_count; id++)
        mark_node(is_used, sums.mpi->costs[id].node);
    for (uint32_t id = 0; sums.waits && id < sums.waits->gap_count; id++)
        mark_node(is_used, sums.waits->gaps[id].node);
    for (uint32_t id = 0; sums.openmp && id < sums.openmp->site_count; id++)
        mark_node(is_used, sums.openmp->sites[id].node);
    for (uint32_t id = 0; sums.openmp && id < sums.openmp->lateness_count; id++)
        mark_node(is_used, sums.openmp->lateness[id].node);
    for (uint32_t id = profile->node_count; id-- > 0;)
        mark_node(is_used, is_used[id] ? profile->nodes[id].parent : NO_ID);
    uint32_t *nodes = NULL;
    for (uint32_t id = 0; id < profile->node_count; id++) {
        if (is_used[id])
            array_append(nodes, *count, id);
    }
    return nodes;
}

static uint32_t code_known_location(struct codec *codec, uint32_t location)
{
    location = code_location(codec, location);
    codec_require(codec, location != NO_ID);
    return location;
}

static void code_nodes(struct codec *codec, struct sums sums)
{
    struct profile *profile = codec->profile;
    uint32_t count = 0;
    g_autofree uint32_t *used = codec->out ? list_used_nodes(profile, sums, &count) : NULL;
    for_each_coded (index, codec, count) {
        uint32_t id = coded_item(codec, used, index);
        struct node node = coded_item(codec, profile->nodes, id);
        node.parent = code_optional_id(codec, ID_NODE, node.parent);
        node.location = code_known_location(codec, node.location);
        if (codec_has_read(codec))
            id = profile_intern_node(profile, node.parent, node.location);
        codec_define(codec, ID_NODE, id);
    }
}

static void code_costs(struct codec *codec, struct costs *costs, bool has_nodes)
{
    uint32_t metric_count = codec->id_counts[ID_METRIC];
    for_each_coded (row, codec, costs->count) {
        uint32_t node =
            has_nodes ? code_id(codec, ID_NODE, coded_item(codec, costs->items, row)) : 0;
        uint32_t thread = code_id(codec, ID_THREAD, coded_item(codec, costs->threads, row));
        uint64_t tally = code_number(codec, coded_item(codec, costs->tallies, row));
        if (!codec_is_good(codec))
            return;
        size_t at = codec->in ? costs_add_row(costs, node, thread, tally) : row;
        for (uint32_t index = 0; index <= metric_count; index++) {
            uint32_t column = index < metric_count ? codec->ids[ID_METRIC][index] : KERNEL_COLUMN;
            uint64_t value = code_number(codec, costs_value(costs, at, column));
            costs_add(costs, at, column, codec->in ? value : 0);
        }
    }
}

static void code_squares(struct codec *codec, struct weight_squares *squares)
{
    squares->thread = code_id(codec, ID_THREAD, squares->thread);
    squares->metric = code_id(codec, ID_METRIC, squares->metric);
    squares->sum = code_real(codec, squares->sum);
}

static void code_mpi_cost(struct codec *codec, struct mpi_cost *cost)
{
    cost->call = code_text(codec, cost->call);
    codec_require(codec, cost->call);
    cost->kind = (enum mpi_kind)code_below(codec, cost->kind, MPI_KIND_COUNT);
    cost->location = code_known_location(codec, cost->location);
    cost->node = code_id(codec, ID_NODE, cost->node);
    cost->thread = code_id(codec, ID_THREAD, cost->thread);
    CODE(codec, cost->is_in_region);
    CODE(codec, cost->calls);
    CODE(codec, cost->time);
    CODE(codec, cost->bytes_sent);
    CODE(codec, cost->bytes_received);
}

static void code_span(struct codec *codec, struct mpi_span *span)
{
    span->main_thread = code_id(codec, ID_THREAD, span->main_thread);
    codec_require(codec, codec_is_good(codec) &&
                             thread_role(codec->profile, span->main_thread) == ROLE_SUMMED);
    CODE(codec, span->is_finalized);
    CODE(codec, span->elapsed);
    CODE(codec, span->in_mpi);
    CODE(codec, span->in_mpi_in_regions);
    CODE(codec, span->in_setup);
}

static void code_mpi(struct codec *codec, struct mpi_data *mpi)
{
    const char *library = code_text(codec, mpi->library);
    mpi->library = mpi->library ?: library;
    mpi->lacks_contexts |= code_number(codec, mpi->lacks_contexts) != 0;
    uint32_t first = codec->in ? mpi->cost_count : 0;
    CODE_ARRAY(codec, mpi->costs, mpi->cost_count, code_mpi_cost)
    for (uint32_t id = first; id < mpi->cost_count; id++) {
        codec_define(codec, ID_MPI_SITE, id);
        if (codec->in)
            note_mpi_site(codec->profile, mpi->costs[id].location, mpi->costs[id].call);
    }
    CODE_ARRAY(codec, mpi->spans, mpi->span_count, code_span)
}

static float code_length(struct codec *codec, float length)
{
    return (float)code_below(codec, (uint64_t)length, LENGTH_LIMIT + 1);
}

static void code_operation(struct codec *codec, struct kept_operation *kept)
{
    struct operation *operation = &kept->operation;
    kept->process = code_id(codec, ID_PROCESS, kept->process);
    kept->kept_to = !profile_is_cut(codec->profile);
    operation->key = code_below(codec, operation->key, UINT64_C(1) << KEY_BITS);
    CODE(codec, operation->lot);
    operation->site = code_id(codec, ID_MPI_SITE, operation->site);
    operation->party = (uint8_t)code_below(codec, operation->party, PARTY_COUNT);
    operation->steps = (uint8_t)code_below(codec, operation->steps, 2 * OPERATION_ENDS);
    CODE(codec, operation->partners);
    CODE(codec, operation->siblings);
    CODE(codec, operation->entered);
    operation->left = operation->entered + code_number(codec, operation->left - operation->entered);
    operation->inside = code_length(codec, operation->inside);
    operation->weight = code_length(codec, operation->weight);
    operation->past_count = (uint8_t)code_below(codec, operation->past_count, PAST_LIMIT + 1);
    for (int index = 0; index < operation->past_count; index++) {
        struct past_stretch *stretch = &operation->past[index];
        stretch->site = code_id(codec, ID_MPI_SITE, stretch->site);
        stretch->is_call = code_number(codec, stretch->is_call) != 0;
        stretch->back = code_length(codec, stretch->back);
        stretch->length = code_length(codec, stretch->length);
    }
    codec_require(codec, operation->steps != 0 &&
                             (operation->siblings > 0 || !(operation->steps & OPERATION_ENDS)));
}

static void code_clock(struct codec *codec, struct wait_data *waits, uint32_t process)
{
    while (waits->clock_count <= process)
        array_append(waits->clocks, waits->clock_count, (struct tick_clock){0});
    struct tick_clock *clock = &waits->clocks[process];
    CODE(codec, clock->ticks);
    CODE(codec, clock->elapsed);
    CODE(codec, clock->baseline);
    double tick = code_real(codec, clock->tick);
    codec_require(codec, tick < (double)LENGTH_LIMIT);
    clock->tick = codec_is_good(codec) ? tick : 0;
}

static void code_gap(struct codec *codec, struct gap_row *gap)
{
    gap->site = code_id(codec, ID_MPI_SITE, gap->site);
    gap->length_class = (uint32_t)code_below(codec, gap->length_class, LENGTH_CLASSES);
    gap->node = code_optional_id(codec, ID_NODE, gap->node);
    CODE(codec, gap->whole_time);
    CODE(codec, gap->whole_count);
    gap->time = gap->node == NO_ID ? 0 : gap->whole_time;
    gap->count = gap->node == NO_ID ? 0 : gap->whole_count;
}

static void code_waits(struct codec *codec, struct wait_data *waits)
{
    double chance = code_real(codec, waits->thinning.least_chance);
    double weight = code_real(codec, waits->thinning.sure_weight);
    codec_require(codec, chance > 0);
    if (codec_has_read(codec))
        waits->thinning = (struct thinning){MIN(waits->thinning.least_chance, chance),
                                            MAX(waits->thinning.sure_weight, weight)};
    for (uint32_t index = 0; index < codec->process_count && codec_is_good(codec); index++)
        code_clock(codec, waits, codec->processes[index]);
    CODE_ARRAY(codec, waits->operations, waits->operation_count, code_operation)
    CODE_ARRAY(codec, waits->gaps, waits->gap_count, code_gap)
}

static void code_openmp_site(struct codec *codec, struct openmp_site *site)
{
    site->process = code_id(codec, ID_PROCESS, site->process);
    site->region = code_known_location(codec, site->region);
    site->node = code_id(codec, ID_NODE, site->node);
    site->call = code_location(codec, site->call);
    site->kind = (enum openmp_site_kind)code_below(codec, site->kind, OPENMP_SITE_KIND_COUNT);
    CODE(codec, site->amounts.count);
    CODE(codec, site->amounts.wait);
    CODE(codec, site->amounts.overhead);
    CODE(codec, site->amounts.elapsed);
    CODE(codec, site->amounts.threads);
    CODE(codec, site->amounts.outer_width);
}

static void code_openmp_process(struct codec *codec, struct openmp_process *process)
{
    process->process = code_id(codec, ID_PROCESS, process->process);
    process->forker = code_id(codec, ID_THREAD, process->forker);
    CODE(codec, process->elapsed);
    CODE(codec, process->parallel);
    uint32_t count = 0;
    for_each_coded (index, codec, process->most_working) {
        uint64_t time = code_number(codec, coded_item(codec, process->time_with, index));
        codec_require(codec, index < TEAM_LIMIT);
        if (codec->in)
            process->most_working = array_append(process->time_with, count, time) + 1;
    }
    if (!codec_is_good(codec))
        g_free(process->time_with);
}

static void code_lateness(struct codec *codec, struct openmp_lateness *lateness)
{
    lateness->site = code_id(codec, ID_OPENMP_SITE, lateness->site);
    lateness->node = code_id(codec, ID_NODE, lateness->node);
    CODE(codec, lateness->last_time);
    CODE(codec, lateness->mean_time);
    CODE(codec, lateness->variance);
}

static void code_openmp(struct codec *codec, struct openmp_data *openmp)
{
    openmp->has_untimed_regions |= code_number(codec, openmp->has_untimed_regions) != 0;
    openmp->lacks_contexts |= code_number(codec, openmp->lacks_contexts) != 0;
    uint32_t first = codec->in ? openmp->site_count : 0;
    CODE_ARRAY(codec, openmp->sites, openmp->site_count, code_openmp_site)
    for (uint32_t id = first; id < openmp->site_count; id++)
        codec_define(codec, ID_OPENMP_SITE, id);
    CODE_ARRAY(codec, openmp->processes, openmp->process_count, code_openmp_process)
    CODE_ARRAY(codec, openmp->lateness, openmp->lateness_count, code_lateness)
}

static void code_sums(struct codec *codec, struct sums *sums)
{
    struct profile *profile = codec->profile;
    struct job_summary *summary = profile_edit_summary(profile);
    summary->has_open_calls |= code_number(codec, summary->has_open_calls) != 0;
    code_run(codec);
    code_processes(codec);
    code_nodes(codec, *sums);
    code_costs(codec, sums->costs, true);
    code_costs(codec, &summary->totals, false);
    CODE_ARRAY(codec, sums->squares, sums->square_count, code_squares)
    if (code_number(codec, sums->mpi != NULL))
        code_mpi(codec, sums->mpi ?: profile_edit_mpi(profile));
    if (code_number(codec, sums->waits != NULL))
        code_waits(codec, sums->waits ?: profile_edit_waits(profile));
    if (code_number(codec, sums->openmp != NULL))
        code_openmp(codec, sums->openmp ?: profile_edit_openmp(profile));
}

static void code_spreads(struct codec *codec)
{
    struct job_summary *summary = profile_edit_summary(codec->profile);
    for_each_coded (index, codec, summary->spread_count) {
        struct rank_spread spread = coded_item(codec, summary->spreads, index);
        CODE(codec, spread.digest);
        CODE(codec, spread.least);
        CODE(codec, spread.most);
        CODE(codec, spread.sum);
        CODE(codec, spread.most_rank);
        CODE(codec, spread.ranks);
        if (codec_has_read(codec))
            summary_add_spread(summary, spread);
    }
}

void put_sums(struct record_buffer *out, struct profile *profile, struct sums sums)
{
    struct codec codec = {profile, .out = out};
    record_begin(out, RECORD_SUMS);
    code_sums(&codec, &sums);
    record_end(out);
    codec_deinit(&codec);
}

void put_spreads(struct record_buffer *out, struct profile *profile)
{
    record_begin(out, RECORD_SPREADS);
    code_spreads(&(struct codec){profile, .out = out});
    record_end(out);
}

static uint32_t add_unknown_place(struct profile *profile)
{
    struct function marker = {.name = "[code not kept]",
                              .module = MARKER_MODULE,
                              .file = NO_ID,
                              .flags = FUNCTION_MARKER};
    return profile_intern_location(
        profile, (struct location){.module = MARKER_MODULE,
                                   .function = profile_intern_function(profile, marker),
                                   .file = NO_ID,
                                   .inlined_at = NO_ID});
}

void load_summary_record(struct profile *profile, unsigned type, struct byte_reader *fields)
{
    struct codec codec = {profile, .in = fields};
    if (type == RECORD_SUMS) {
        profile_edit_summary(profile)->unknown_place = add_unknown_place(profile);
        struct sums sums = {&profile->stack_costs, .squares = profile->weight_squares,
                            .square_count = profile->weight_squares_count};
        code_sums(&codec, &sums);
        profile->weight_squares = sums.squares;
        profile->weight_squares_count = sums.square_count;
        profile_drop_idle_summary(profile);
    } else if (profile_summary(profile)) {
        code_spreads(&codec);
    }
    codec_deinit(&codec);
}
