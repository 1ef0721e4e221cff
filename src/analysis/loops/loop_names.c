#include "analysis/loops/loop_names.h"

#include <string.h>

#include "profile/naming/source.h"
#include "support/array.h"
#include "symbols/source_loops.h"
#include "symbols/statement.h"

enum {
    CHAIN_LIMIT = 32,
    MOST_POLLED = 256, /* Of a loop's instructions. */
};

/* Compilers move a few instructions in from elsewhere. */
static const double nearly_all = 0.85, most = 0.6;

struct file {
    uint32_t id; /* Or NO_ID. */
    bool is_own;
    const struct source_text *text;
    GArray *loops;
};

struct candidate {
    struct code_line line; /* Of the statement. */
    const struct source_loop *statement;
    uint32_t level; /* Of inlining. */
    uint32_t votes, last_voter;
};

struct poll {
    struct code_line test; /* The closing branch's line in own code, if it has one. */
    bool is_test_in_library;
    struct candidate *candidates;
    uint32_t candidate_count, voters, on_test_line;
};

static void destroy_file(void *pointer)
{
    struct file *file = pointer;
    g_array_unref(file->loops);
    g_free(file);
}

static const struct file *file_named(struct loop_namer *namer, const char *path)
{
    if (!namer->files)
        namer->files = g_hash_table_new_full(NULL, NULL, NULL, destroy_file);
    struct file *file = g_hash_table_lookup(namer->files, path);
    if (file)
        return file;
    const struct profile *profile = namer->profile;
    file = g_new(struct file, 1);
    file->id = NO_ID;
    for (uint32_t id = 0; id < profile->file_count; id++) {
        if (profile->files[id].path == path)
            file->id = id;
    }
    file->is_own = path && namer->options.is_own_file(profile, path);
    file->text = profile_source(profile, file->is_own ? file->id : NO_ID);
    file->loops = find_source_loops(
        path, file->text->lines, file->text->state == SOURCE_SUSPECT ? 0 : file->text->line_count);
    g_hash_table_insert(namer->files, (void *)path, file);
    return file;
}

/* From the real function inwards, as far as the innermost own code. `length` is of the whole. */
static uint32_t own_chain(struct loop_namer *namer, uint32_t module, uint64_t address,
                          struct code_line *chain, uint32_t *length)
{
    *length = profile_inlined_lines(namer->profile, module, address, chain,
                                    namer->options.without_inlining ? 1 : CHAIN_LIMIT);
    uint32_t count = *length;
    while (count > 0 &&
           (chain[count - 1].line == 0 || !file_named(namer, chain[count - 1].file)->is_own))
        count--;
    return count;
}

static bool is_same_line(struct code_line left, struct code_line right)
{
    return left.file == right.file && left.line == right.line;
}

static void vote(struct poll *poll, struct code_line line, const struct source_loop *statement,
                 uint32_t level)
{
    uint32_t id = 0;
    while (id < poll->candidate_count && poll->candidates[id].statement != statement)
        id++;
    line.line = statement->first_line;
    if (id == poll->candidate_count)
        array_append(poll->candidates, poll->candidate_count,
                     (struct candidate){line, statement, level, 0, 0});
    struct candidate *candidate = &poll->candidates[id];
    candidate->votes += candidate->last_voter != poll->voters;
    candidate->last_voter = poll->voters;
}

static void ask_instruction(struct loop_namer *namer, const struct loop *loop, uint64_t address,
                            struct poll *poll)
{
    struct code_line chain[CHAIN_LIMIT];
    uint32_t length, count = own_chain(namer, loop->module, address, chain, &length);
    const struct function *holder =
        &namer->profile->functions[profile_real_function(namer->profile, loop->location)];
    /* An OpenMP region may lie in loops of the function that it was cut from. */
    uint32_t directive = holder->flags & FUNCTION_OPENMP_BODY ? holder->line : 0;
    if (count == 0 || chain[0].line == directive)
        return;
    poll->voters++;
    poll->on_test_line += is_same_line(chain[count - 1], poll->test);
    for (uint32_t level = 0; level < count; level++) {
        const struct file *file = file_named(namer, chain[level].file);
        uint32_t start = level == 0 && holder->file == file->id ? directive : 0;
        uint32_t line = chain[level].line;
        for (const struct source_loop *statement = source_loop_around(file->loops, NULL, line);
             statement && statement->first_line >= start;
             statement = source_loop_around(file->loops, statement, line))
            vote(poll, chain[level], statement, level);
    }
}

/* Whether the test's statement is itself the loop: one on whole arrays, or a library's template. */
static bool is_implied(struct loop_namer *namer, const struct poll *poll,
                       const struct source_loop *around)
{
    const struct source_text *text = file_named(namer, poll->test.file)->text;
    if (poll->on_test_line < most * poll->voters || poll->test.line > text->line_count)
        return false;
    if (!is_fortran_file(poll->test.file))
        return poll->is_test_in_library;
    const char *line = text->lines[poll->test.line - 1];
    struct subscript_uses uses = find_subscript_uses(poll->test.file, line, around->variable);
    g_autofree char *code = code_of_line(poll->test.file, line);
    return strchr(code, ':') || (uses.first + uses.later == 0 && !strchr(code, '&'));
}

/* For the set of the statements that a loop's inner loops are named by. */
static uint64_t taken_key(uint32_t loop, const struct source_loop *statement)
{
    return id_pair(loop, (uint32_t)(uintptr_t)statement);
}

static const struct candidate *choose(struct loop_namer *namer, const struct poll *poll,
                                      const struct id_map *taken, uint32_t loop)
{
    const struct candidate *best = NULL, *tested = NULL;
    for (const struct candidate *next = poll->candidates;
         next < poll->candidates + poll->candidate_count; next++) {
        if (next->votes < most * poll->voters ||
            id_map_find(taken, taken_key(loop, next->statement)) != NO_ID)
            continue;
        if (is_same_line(next->line, poll->test))
            tested = next;
        if (next->votes >= nearly_all * poll->voters &&
            (!best || next->level > best->level ||
             (next->level == best->level && next->statement > best->statement)))
            best = next;
    }
    return tested ? tested : best && !is_implied(namer, poll, best->statement) ? best : NULL;
}

static void take_poll(struct loop_namer *namer, const struct flow_graph *graph,
                      const struct nest *nest, uint32_t id, const struct loop *loop,
                      struct poll *poll)
{
    g_autofree uint64_t *addresses = NULL;
    uint32_t count = 0;
    for (uint32_t place = nest->loops[id].first; place < nest->loops[id].end; place++) {
        const struct block *block = &graph->blocks[nest->ordered[place]];
        for (uint32_t next = block->first; next < block->end; next++)
            array_append(addresses, count, graph->instructions[next].address);
    }
    for (uint32_t next = 0; next < count; next += 1 + count / MOST_POLLED)
        ask_instruction(namer, loop, addresses[next], poll);
}

void name_loops(struct loop_namer *namer, const struct flow_graph *graph, const struct nest *nest,
                struct loop *loops)
{
    struct id_map taken = {0};
    for (uint32_t id = nest->count; id-- > 0;) {
        struct loop *loop = &loops[id];
        uint64_t test = block_last(graph, nest->loops[id].test)->address;
        struct code_line chain[CHAIN_LIMIT];
        uint32_t length, count = own_chain(namer, loop->module, test, chain, &length);
        loop->source = count ? chain[count - 1]
                             : profile_line_at(namer->profile, loop->module, test,
                                               namer->options.without_inlining);
        struct poll poll = {.test = loop->source, .is_test_in_library = count < length};
        if (length > 0)
            take_poll(namer, graph, nest, id, loop, &poll);
        const struct candidate *chosen = choose(namer, &poll, &taken, id);
        if (chosen) {
            loop->source = chosen->line;
            for (uint32_t outer = nest->loops[id].parent; outer != NO_ID;
                 outer = nest->loops[outer].parent)
                id_map_intern(&taken, taken_key(outer, chosen->statement), true);
            loop->statement = *chosen->statement;
        }
        loop->is_in_library = !chosen && poll.is_test_in_library;
        g_free(poll.candidates);
        loop->file = file_named(namer, loop->source.file)->id;
        /* The profile may know a stripped function's name from its callers. */
        if (loop->source.line == 0)
            loop->source.function =
                namer->profile->functions[profile_real_function(namer->profile, loop->location)]
                    .name;
    }
    id_map_deinit(&taken);
}

void loop_namer_deinit(struct loop_namer *namer)
{
    g_clear_pointer(&namer->files, g_hash_table_unref);
}
