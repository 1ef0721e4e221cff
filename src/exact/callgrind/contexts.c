#include "exact/callgrind/contexts.h"

#include "exact/callgrind/tracker.h"
#include "exact/output/recorder.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/world.h"

enum {
    TAG_LIMIT = 8 << 20,
    LEVEL_SHIFT = 21, /* Above the number of any edge. */
};

/* A function and its callers, as many as any flag asks for. Direct recursion adds none. */
struct chain {
    const struct function *function;
    uint32_t rest; /* 0 ends it. */
};

struct context {
    uint32_t chain;
    uint32_t level;
    const struct edge *skipped;
};

struct tag {
    bool is_arc;
    union {
        struct arc arc;
        struct context context;
    };
};

/* The translator lock guards additions. What has been added never changes or moves. */
static struct tag *tags;
static atomic_uint tag_count = 1;
static struct chain *chains;
static struct id_map chain_ids, context_ids, arc_ids;

void contexts_init(void)
{
    tags = must_map(TAG_LIMIT * sizeof *tags);
    chains = must_map(TAG_LIMIT * sizeof *chains);
}

const struct arc *arc_of(const struct frame *frame)
{
    static const struct arc plain = {.deepens = true};
    return arc_tag_of(frame) == 0 ? &plain : &tags[arc_tag_of(frame)].arc;
}

static uint32_t within_limit(uint32_t id)
{
    if (id == TAG_LIMIT) {
        give_up("the program has more than %lu contexts.\nAsk for fewer with --separate-callers "
                "and --separate-recs.",
                (uint64_t)TAG_LIMIT);
    }
    return id;
}

static uint32_t intern_tag(struct id_map *ids, uint64_t key, struct tag tag)
{
    uint32_t id = within_limit(must_intern(ids, key, tag_count));
    if (id == tag_count) {
        tags[id] = tag;
        tag_count++;
    }
    return id;
}

static uint32_t intern_context(struct context context)
{
    uint32_t skipped = context.skipped ? edge_number(context.skipped) : 0;
    return intern_tag(&context_ids, id_pair(context.chain, context.level << LEVEL_SHIFT | skipped),
                      (struct tag){.context = context});
}

static uint32_t intern_chain(const struct function *function, uint32_t rest)
{
    uint32_t fresh = chain_ids.count + 1;
    uint32_t id = within_limit(must_intern(&chain_ids, id_pair(function->id, rest), fresh));
    if (id == fresh)
        chains[id] = (struct chain){function, rest};
    return id;
}

static uint32_t extend_chain(uint32_t callers, const struct function *function)
{
    const struct function *kept[SEPARATION_LIMIT];
    size_t count = 0;
    for (; callers != 0 && count < settings.callgrind.callers; callers = chains[callers].rest)
        kept[count++] = chains[callers].function;
    uint32_t rest = 0;
    while (count > 0)
        rest = intern_chain(kept[--count], rest);
    return intern_chain(function, rest);
}

static bool stays_in_function(uint32_t context, const struct function *callee)
{
    const struct function *caller = chains[tags[context].context.chain].function;
    return caller && caller->id == callee->id;
}

static bool enters_own_fragment(uint32_t context, const struct function *callee)
{
    return callee->verdict.is_fragment && stays_in_function(context, callee);
}

static bool deepens(uint32_t context, const struct function *callee)
{
    return !enters_own_fragment(context, callee) &&
           !(settings.callgrind.skips_direct_recursion && stays_in_function(context, callee));
}

static struct arc make_arc(uint32_t caller, const struct edge *edge, uint32_t level)
{
    const struct function *function = function_entered_by(edge);
    struct context context = tags[caller].context;
    struct arc arc = {caller, caller, .is_hidden = true, .deepens = deepens(caller, function)};
    if (enters_own_fragment(caller, function))
        return arc;
    if (function->verdict.actions & ACTION_SKIP) {
        context.skipped = context.skipped ? context.skipped : edge;
    } else {
        if (!stays_in_function(caller, function))
            context.chain = extend_chain(context.chain, function);
        context = (struct context){context.chain, level, NULL};
        arc.is_hidden = false;
    }
    arc.callee = intern_context(context);
    return arc;
}

void contexts_enter(struct thread *thread, struct frame *frame)
{
    struct tracker *tracker = tracker_of(thread);
    const struct edge *edge = edge_of(frame);
    const struct function *function = function_entered_by(edge);
    uint32_t caller = arc_of(frame - 1)->callee;
    uint32_t level = tracker->open_calls[function->id] + deepens(caller, function);
    if (level > function->verdict.recursions)
        level = function->verdict.recursions;
    uint64_t key = id_pair(caller, level << LEVEL_SHIFT | edge_number(edge));
    frame->context = id_map_find(&tracker->arcs, key);
    if (frame->context != NO_ID)
        return;
    lock_take(&translator_lock);
    struct tag tag = {.is_arc = true, .arc = make_arc(caller, edge, level)};
    frame->context = intern_tag(&arc_ids, key, tag);
    lock_release(&translator_lock);
    must_intern(&tracker->arcs, key, frame->context);
}

static void put_place(struct record_buffer *buffer, struct place place)
{
    record_put_number(buffer, place.module ? place.module->record.id : MARKER_MODULE);
    record_put_number(buffer, place.address);
}

static void put_context(struct process *process, struct record_buffer *buffer, uint32_t id)
{
    const struct context *context = &tags[id].context;
    const struct chain *own = &chains[context->chain];
    struct place skip_site = context->skipped ? context->skipped->site : (struct place){0};
    if (skip_site.module)
        recorder_describe_module(process, skip_site.module);
    for (const struct chain *link = own; link->function; link = &chains[link->rest])
        recorder_describe_module(process, link->function->entry.module);

    record_begin(buffer, RECORD_CONTEXT);
    record_put_number(buffer, id);
    record_put_number(buffer, context->level);
    put_place(buffer, skip_site);
    unsigned left = own->function ? own->function->verdict.callers : 0;
    for (uint32_t link = own->rest; link != 0 && left > 0; link = chains[link].rest, left--)
        put_place(buffer, chains[link].function->entry);
    record_end(buffer);
}

static void put_arc(struct record_buffer *buffer, uint32_t id)
{
    record_begin(buffer, RECORD_ARC);
    record_put_number(buffer, id);
    record_put_number(buffer, tags[id].arc.caller);
    record_put_number(buffer, tags[id].arc.callee);
    record_end(buffer);
}

void contexts_write(struct process *process)
{
    struct record_buffer *buffer = recorder_borrow(process);
    while (process->tags_written + 1 < tag_count) {
        uint32_t id = ++process->tags_written;
        if (tags[id].is_arc)
            put_arc(buffer, id);
        else
            put_context(process, buffer, id);
    }
    recorder_give_back(process);
}
