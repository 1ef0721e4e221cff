/* Memory that a function allocates and frees each time, so that the kernel clears it each time. */
#include <string.h>

#include "analysis/advice/compilers.h"
#include "analysis/advice/library_calls.h"
#include "analysis/view/own_code.h"
#include "base/arch/architecture.h"
#include "profile/loading/load_memory.h"
#include "support/array.h"
#include "symbols/instruction.h"
#include "symbols/names.h"
#include "symbols/routines.h"

enum {
    CHAIN_LIMIT = 32
};

enum use {
    ALLOCATES = 1 << 0,
    FREES = 1 << 1,
};

/* The calls of one function of the source that allocate before a given line. */
struct buffers {
    uint32_t count;
    uint32_t first_line, last_line;
    bool is_freed, is_in_loop;
};

struct place {
    uint32_t location;
    struct buffers buffers;
    struct cost cost;
};

static unsigned use_of_symbol(const char *symbol)
{
    g_autoptr(GStringChunk) texts = g_string_chunk_new(64);
    const char *name = symbol ? readable_name(texts, symbol).name : "";
    return !is_allocator(name) ? 0 : is_deallocator(name) ? FREES : ALLOCATES;
}

/* Also sees through one function that wraps the allocator. */
static unsigned use_of_call(const struct profile *profile, uint32_t module,
                            const struct instruction *call)
{
    enum {
        LARGEST_WRAPPER = 512
    };
    unsigned use = use_of_symbol(profile_called_symbol(profile, module, call->address));
    struct code_extent callee;
    if (use || !profile_extent_at(profile, module, call->target, &callee) ||
        callee.end - callee.start > LARGEST_WRAPPER)
        return use;
    struct code_reader reader = {profile_extent_code(profile, &callee), callee.start};
    for (struct instruction next; instruction_read(&reader, &next);) {
        if (next.flow == FLOW_CALL || next.flow == FLOW_JUMP)
            use |= use_of_symbol(profile_called_symbol(profile, module, next.address));
    }
    return use;
}

static struct buffers find_buffers(const struct advisor *advisor, const struct location *place)
{
    const struct profile *profile = advisor->profile;
    struct buffers buffers = {.first_line = UINT32_MAX};
    struct code_extent extent;
    if (place->line == 0 || !profile_extent_at(profile, place->module, place->address, &extent))
        return buffers;
    struct code_reader reader = {profile_extent_code(profile, &extent), extent.start};
    for (struct instruction next; instruction_read(&reader, &next);) {
        bool may_call =
            next.flow == FLOW_CALL ||
            (next.flow == FLOW_JUMP && next.target - extent.start >= extent.end - extent.start);
        unsigned use = may_call ? use_of_call(profile, place->module, &next) : 0;
        struct code_line chain[CHAIN_LIMIT];
        uint32_t count =
            use ? profile_inlined_lines(profile, place->module, next.address, chain, CHAIN_LIMIT)
                : 0;
        while (count > 0 && chain[count - 1].function != profile->functions[place->function].name)
            count--;
        uint32_t line = count > 0 ? chain[count - 1].line : 0;
        buffers.is_freed |= count > 0 && use == FREES;
        if (use != ALLOCATES || line == 0 || line > place->line)
            continue;
        bool is_in_loop = loops_at(advisor->hot->loops, place->module, next.address) != NO_ID;
        /* What is allocated once, before a loop that allocates too, is not the cause. */
        if (is_in_loop && !buffers.is_in_loop)
            buffers = (struct buffers){0, UINT32_MAX, 0, buffers.is_freed, true};
        if (is_in_loop != buffers.is_in_loop)
            continue;
        buffers.count++;
        buffers.first_line = MIN(buffers.first_line, line);
        buffers.last_line = MAX(buffers.last_line, line);
    }
    return buffers;
}

/* Otherwise each page faulted about once, which no reuse can spare. */
static bool faults_exceed_memory(const struct view *view)
{
    uint64_t resident = 0;
    for (uint32_t process = 0; process < view->profile->process_count; process++) {
        const struct footprint *footprint = process_footprint(view->profile, process);
        resident += footprint ? footprint->peak_resident : 0;
    }
    return view_measure_total(view, &view->measure).amount * SMALLEST_PAGE > 2 * resident;
}

/* By frame. `*gives_back` is whether memory was seen to go back to the kernel. */
static struct cost *find_fault_costs(const struct advisor *advisor, bool *gives_back)
{
    const struct view *view = advisor->view;
    const struct profile *profile = advisor->profile;
    struct cost *costs = g_new0(struct cost, view->frame_count + 1);
    *gives_back = advisor->subject == FAULTS && faults_exceed_memory(view);
    for (size_t row = 0; row < view->costs->count; row++) {
        struct cost cost = view_row_cost(view, row);
        uint32_t frame = view_row_frame(view, row);
        if (advisor->subject == TIME)
            cost.amount = MIN(cost.amount, costs_value(view->costs, row, KERNEL_COLUMN));
        if (cost.amount == 0)
            continue;
        /* Code that makes no system call is in the kernel only for a fault. */
        bool is_fault = advisor->subject == FAULTS ||
                        is_application_module(profile, view_location(view, frame)->module) ||
                        is_string_routine(profile->functions[view->frames[frame].function].name);
        for (uint32_t above = frame; !is_fault && above != NO_ID;
             above = view->frames[above].parent) {
            const char *name = profile->functions[view->frames[above].function].name;
            is_fault = is_allocator(name);
            *gives_back |= is_fault && is_deallocator(name);
        }
        if (is_fault)
            cost_add(&costs[frame], cost);
    }
    return costs;
}

static uint32_t real_caller(const struct view *view, uint32_t frame)
{
    while (view_frame_is_inlined(view, frame))
        frame = view->frames[frame].parent;
    return view->frames[frame].parent;
}

static void report(struct advisor *advisor, const struct place *place)
{
    const struct buffers *buffers = &place->buffers;
    struct finding finding = finding_at(advisor, place->location);
    g_autofree char *what =
        buffers->first_line == buffers->last_line
            ? g_strdup("What this line allocates is")
            : g_strdup_printf("The %u buffers of lines %u to %u are", buffers->count,
                              buffers->first_line, buffers->last_line);
    finding.kind = "page-faults";
    finding.line = buffers->first_line;
    finding.cost = place->cost;
    finding.saving = (struct range){0.7, 1};
    finding.title = g_strdup("Large buffers are allocated afresh each time");
    finding.evidence = g_strdup_printf(
        "%s freed again, so the kernel takes the pages back and clears new ones. That takes %s.",
        what, describe_cost(advisor, place->cost).text);
    finding.remedy = g_strdup_printf(
        "Allocate the buffers once and keep them%s. Or make malloc keep its memory: run with "
        "MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=-1.",
        build_of(advisor->profile, place->location).is_fortran ? ", as allocatables with save"
                                                               : "");
    add_finding(advisor, finding);
}

void advise_on_page_faults(struct advisor *advisor)
{
    const struct view *view = advisor->view;
    bool gives_back;
    g_autofree struct cost *costs =
        view->measure.is_sampled ? find_fault_costs(advisor, &gives_back) : NULL;
    if (!costs || !gives_back)
        return;
    g_autofree struct place *places = NULL;
    uint32_t count = 0;
    /* Each cost goes up the stack, to the first function that repeatedly allocates and frees. */
    for (uint32_t id = view->frame_count; id-- > 0;) {
        const struct frame *frame = &view->frames[id];
        bool is_notable = cost_share(costs[id], view->total) >= 0.002 &&
                          is_own_function(advisor->profile, frame->function);
        struct buffers buffers =
            is_notable ? find_buffers(advisor, view_location(view, id)) : (struct buffers){0};
        if (buffers.count == 0 || !buffers.is_freed ||
            !(buffers.is_in_loop || is_below_loop(advisor, real_caller(view, id)))) {
            if (frame->parent != NO_ID)
                cost_add(&costs[frame->parent], costs[id]);
            continue;
        }
        uint32_t index = 0;
        while (index < count &&
               advisor->profile->locations[places[index].location].function != frame->function)
            index++;
        if (index == count)
            array_append(places, count, (struct place){frame->location, buffers, {0}});
        cost_add(&places[index].cost, costs[id]);
    }
    for (uint32_t index = 0; index < count; index++) {
        /* A sample in the kernel weighs several others, so there are few of them. */
        if (cost_share(places[index].cost, view->total) < 0.01 || places[index].cost.basis < 3)
            continue;
        report(advisor, &places[index]);
        advisor->explained_kernel_time += advisor->subject == TIME ? places[index].cost.amount : 0;
    }
}
