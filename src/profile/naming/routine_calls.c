/* Names the code of maths and string routines by what its callers asked for. The library picks an
 * implementation at run time, and that often has no symbol at all; the caller's PLT entry has. */
#include <string.h>

#include "profile/naming/batch.h"
#include "support/array.h"
#include "symbols/routines.h"

enum {
    DEPTH_LIMIT = 16
};

struct vote {
    uint32_t piece;
    const char *name; /* Interned. */
    uint64_t tally;
};

/* A piece is one extent of such a library. */
struct election {
    struct batch *batch;
    bool *is_maths, *is_candidate; /* By module. */
    uint32_t *pieces;              /* By location, or NO_ID. */
    const char **names;            /* By piece. */
    GArray *votes;
    struct id_map vote_ids;
};

static uint32_t number_pieces(struct election *election)
{
    const struct batch *batch = election->batch;
    struct id_map ids = {0};
    for (uint32_t location = 0; location < batch->location_count; location++) {
        uint32_t module = batch->profile->locations[location].module;
        const struct map_extent *extent = batch->places[location].extent;
        if (extent && election->is_candidate[module])
            election->pieces[location] =
                id_map_intern(&ids, extent->start ^ (uint64_t)module << 44, ids.count);
    }
    uint32_t count = ids.count;
    id_map_deinit(&ids);
    return count;
}

static void add_vote(struct election *election, uint32_t piece, const char *name, uint64_t tally)
{
    name = g_string_chunk_insert_const(election->batch->texts, name);
    uint32_t id = id_map_intern(&election->vote_ids, (uintptr_t)name ^ (uint64_t)piece << 44,
                                election->votes->len);
    if (id >= election->votes->len)
        g_array_append_vals(election->votes, &(struct vote){piece, name, tally}, 1);
    else
        g_array_index(election->votes, struct vote, id).tally += tally;
}

static const struct map_function *own_function(const struct batch *batch, uint32_t location)
{
    const struct map_place *place = &batch->places[location];
    return &place->map->functions[place->extent->function];
}

static void vote_for_entry(struct election *election, const struct seen_call *call)
{
    const struct batch *batch = election->batch;
    const struct location *site = &batch->profile->locations[call->site];
    uint32_t module = batch->profile->locations[call->target].module;
    bool is_maths = election->is_maths[module];
    if (is_maths && site->module == module)
        return;
    const char *symbol = NULL;
    if (batch->places[call->site].map)
        module_call(module_symbols_of(batch->profile, site->module), site->address, &symbol);
    /* After a tail call, the caller's instruction names a function that has left the stack. */
    const char *name = symbol ? routine_implemented_by(symbol) ?: symbol : "";
    const struct map_function *own = own_function(batch, call->target);
    bool can_be_renamed = own->flags & (MAP_NAMELESS | MAP_ROUTINE);
    if (can_be_renamed && (is_maths ? is_maths_routine(name) : is_string_routine(name)))
        add_vote(election, election->pieces[call->target], name, call->tally + 1);
    else if (is_maths && !(own->flags & MAP_NAMELESS) && own->symbol)
        add_vote(election, election->pieces[call->target], own->name, 0);
}

static int by_piece_then_tally(const void *left_vote, const void *right_vote)
{
    const struct vote *left = left_vote, *right = right_vote;
    return compare_values(left->piece, right->piece)   ?:
           compare_values(right->tally, left->tally) ?: strcmp(left->name, right->name);
}

/* An entry point that answers to two names, as memcpy and memmove do, takes the more used. A helper
 * that two routines share is not only either's, and takes both: "cos/sin". */
static bool count_votes(struct election *election, bool joins_names)
{
    g_array_sort(election->votes, by_piece_then_tally);
    for (unsigned index = 0; index < election->votes->len; index++) {
        const struct vote *vote = &g_array_index(election->votes, struct vote, index);
        const char **name = &election->names[vote->piece];
        if (!*name) {
            *name = vote->name;
        } else if (joins_names) {
            g_autofree char *both = g_strconcat(*name, "/", vote->name, NULL);
            *name = g_string_chunk_insert_const(election->batch->texts, both);
        }
    }
    bool had_votes = election->votes->len > 0;
    g_array_set_size(election->votes, 0);
    id_map_deinit(&election->vote_ids);
    return had_votes;
}

static void vote_for_helpers(struct election *election)
{
    const struct batch *batch = election->batch;
    for (const struct seen_call *call = batch->calls; call < batch->calls + batch->call_count;
         call++) {
        uint32_t caller = election->pieces[call->site], helper = election->pieces[call->target];
        if (caller == NO_ID || helper == NO_ID || !election->names[caller] ||
            election->names[helper])
            continue;
        uint32_t module = batch->profile->locations[call->target].module;
        if (election->is_maths[module] && batch->profile->locations[call->site].module == module)
            add_vote(election, helper, election->names[caller], 0);
    }
}

void find_routines(struct batch *batch)
{
    const struct profile *profile = batch->profile;
    g_autofree bool *is_maths = g_new(bool, profile->module_count);
    g_autofree bool *is_candidate = g_new(bool, profile->module_count);
    for (uint32_t module = 0; module < profile->module_count; module++) {
        is_maths[module] = is_maths_library(profile->modules[module].name);
        is_candidate[module] = is_maths[module] || is_string_library(profile->modules[module].name);
    }
    g_autofree uint32_t *pieces = id_array_create(batch->location_count);
    g_autoptr(GArray) votes = g_array_new(false, false, sizeof(struct vote));
    struct election election = {batch, is_maths, is_candidate, pieces, .votes = votes};
    uint32_t piece_count = number_pieces(&election);
    g_autofree const char **names = election.names = g_new0(const char *, piece_count);

    for (size_t call = 0; call < batch->call_count; call++) {
        if (pieces[batch->calls[call].target] != NO_ID)
            vote_for_entry(&election, &batch->calls[call]);
    }
    for (int depth = 0; count_votes(&election, depth > 0) && depth < DEPTH_LIMIT; depth++)
        vote_for_helpers(&election);

    for (uint32_t location = 0; location < batch->location_count; location++) {
        if (pieces[location] != NO_ID && names[pieces[location]])
            batch->routines[location] = names[pieces[location]];
        else if (batch->places[location].map &&
                 (own_function(batch, location)->flags & MAP_ROUTINE))
            batch->routines[location] = own_function(batch, location)->name;
    }
}
