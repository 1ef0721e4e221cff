#include "profile/naming/tail_calls.h"

#include <string.h>

#include "profile/naming/batch.h"
#include "profile/naming/code.h"
#include "support/array.h"
#include "symbols/conventions.h"
#include "symbols/identity.h"
#include "symbols/routines.h"

#define ATTACHMENT "tail calls"

struct tail_calls {
    struct id_map ids; /* By a site and an MPI function. */
    struct tail_call *all;
    uint32_t count;
    bool has_any; /* With missing frames. */
};

struct search {
    struct profile *profile;
    uint32_t module;
    struct tail_call *found;
    GArray *needed;
    struct id_map seen; /* The functions, by their addresses. */
    uint64_t jumps[TAIL_CALL_DEPTH];
    uint32_t route_count;
};

static void tail_calls_destroy(void *data)
{
    struct tail_calls *calls = data;
    id_map_deinit(&calls->ids);
    g_free(calls->all);
    g_free(calls);
}

/* `call` is interned. */
static uint64_t key_of(uint32_t site, const char *call)
{
    return identity_with_number(identity_with_number(0, (uintptr_t)call), site);
}

/* Unlike profile_called_symbol, it makes no map, which would keep the names from being saved. */
static const char *target_symbol(const struct search *search, const struct instruction *call)
{
    struct module_symbols *symbols = module_symbols_of(search->profile, search->module);
    const char *symbol = NULL;
    if (!module_call(symbols, call->address, &symbol) &&
        module_resolver(symbols, &search->profile->modules[search->module]))
        symbol = resolver_called_symbol(symbols->resolver, call);
    return symbol;
}

static uint32_t need_location(const struct search *search, uint64_t address)
{
    uint32_t location = profile_intern_address(search->profile, search->module, address);
    g_array_append_val(search->needed, location);
    return location;
}

static void note_route(struct search *search, uint32_t length)
{
    search->route_count++;
    search->found->count = length;
    for (uint32_t step = 0; step < length; step++)
        search->found->locations[step] = need_location(search, search->jumps[step]);
}

/* Recurses once for each function on the way. */
static void follow_jumps(struct search *search, uint64_t entry, uint32_t depth)
{
    struct code_extent extent;
    if (depth == TAIL_CALL_DEPTH ||
        !profile_extent_at(search->profile, search->module, entry, &extent) ||
        extent.start != entry)
        return;
    uint32_t earlier_routes = id_map_find(&search->seen, entry);
    if (earlier_routes != NO_ID) {
        search->route_count += earlier_routes;
        return;
    }
    earlier_routes = search->route_count;
    need_location(search, entry);
    struct code_reader reader = {profile_extent_code(search->profile, &extent), entry};
    for (struct instruction next; instruction_read(&reader, &next);) {
        if ((next.flow != FLOW_JUMP && next.flow != FLOW_BRANCH) ||
            (next.target >= extent.start && next.target < extent.end))
            continue;
        const char *symbol = target_symbol(search, &next);
        const char *call = symbol ? mpi_c_name(symbol) : NULL;
        /* A sampled call is known by its last byte. */
        search->jumps[depth] = next.address + next.size - 1;
        if (g_strcmp0(call, search->found->call) == 0)
            note_route(search, depth + 1);
        else if (!call && next.target)
            follow_jumps(search, next.target, depth + 1);
    }
    id_map_intern(&search->seen, entry, search->route_count - earlier_routes);
}

/* Where the instruction that ends at `address` leads, if to a function other than MPI's; or 0.
 * Also finds whether it goes through a pointer. */
static uint64_t other_callee(const struct search *search, uint64_t address)
{
    const char *symbol;
    if (module_call(module_symbols_of(search->profile, search->module), address, &symbol) &&
        symbol && mpi_c_name(symbol))
        return 0;
    uint64_t start = address + 1 - LONGEST_NAMED_CALL;
    struct code_extent extent;
    if (!profile_extent_at(search->profile, search->module, address, &extent))
        return 0;
    /* Of saved code, the bytes before a function's first instruction may be missing. */
    uint8_t bytes[LONGEST_NAMED_CALL] = {0};
    size_t missing = extent.start > start ? extent.start - start : 0;
    struct byte_span code = profile_code(search->profile, search->module, start + missing);
    if (code.size < sizeof bytes - missing)
        return 0;
    memcpy(bytes + missing, code.data, sizeof bytes - missing);
    struct instruction call;
    bool is_read = read_call_backwards((struct code_reader){{bytes, sizeof bytes}, start}, &call);
    symbol = is_read ? target_symbol(search, &call) : NULL;
    if (symbol && mpi_c_name(symbol))
        return 0;
    search->found->is_through_pointer = !is_read || !call.target;
    return symbol ? call.target : 0;
}

static void find_tail_call(struct profile *profile, struct tail_call *call, GArray *needed)
{
    struct location site = profile->locations[call->site];
    if (is_mpi_library(profile_module_name(profile, site.module)))
        return;
    struct search search = {profile, site.module, call, .needed = needed};
    uint64_t callee = other_callee(&search, site.address);
    if (callee || call->is_through_pointer)
        g_array_append_val(needed, call->site);
    if (!callee)
        return;
    follow_jumps(&search, callee, 0);
    id_map_deinit(&search.seen);
    call->is_unsure = search.route_count != 1;
    if (call->is_unsure) {
        call->count = 1;
        call->locations[0] = need_location(&search, callee);
    }
}

void note_mpi_site(struct profile *profile, uint32_t site, const char *call)
{
    struct tail_calls *calls = profile_attachment(profile, ATTACHMENT);
    if (!calls) {
        calls = g_new0(struct tail_calls, 1);
        profile_attach(profile, ATTACHMENT, calls, tail_calls_destroy);
    }
    if (id_map_intern(&calls->ids, key_of(site, call), calls->count) == calls->count)
        array_append(calls->all, calls->count, (struct tail_call){.site = site, .call = call});
}

void mark_mpi_sites(const struct profile *profile, bool *by_location)
{
    const struct tail_calls *calls = profile_attachment(profile, ATTACHMENT);
    for (uint32_t id = 0; calls && id < calls->count; id++)
        by_location[calls->all[id].site] = true;
}

GArray *find_tail_calls(struct profile *profile)
{
    GArray *needed = g_array_new(false, false, sizeof(uint32_t));
    struct tail_calls *calls = profile_attachment(profile, ATTACHMENT);
    for (uint32_t id = 0; calls && id < calls->count; id++) {
        if (profile->locations[calls->all[id].site].function == NO_ID)
            find_tail_call(profile, &calls->all[id], needed);
        calls->has_any |= calls->all[id].count > 0;
    }
    return needed;
}

void drop_unsure_tail_lines(struct profile *profile)
{
    const struct tail_calls *calls = profile_tail_calls(profile);
    for (uint32_t id = 0; calls && id < calls->count; id++) {
        if (!calls->all[id].is_unsure)
            continue;
        uint32_t *location = calls->all[id].locations;
        struct location entry = profile->locations[profile_outermost(profile, *location)];
        *location = profile_intern_location(profile, (struct location){.module = entry.module,
                                                                       .function = entry.function,
                                                                       .file = NO_ID,
                                                                       .inlined_at = NO_ID});
    }
}

const struct tail_calls *profile_tail_calls(const struct profile *profile)
{
    const struct tail_calls *calls = profile_attachment(profile, ATTACHMENT);
    return calls && calls->has_any ? calls : NULL;
}

const struct tail_call *tail_call_between(const struct profile *profile,
                                          const struct tail_calls *calls, uint32_t site,
                                          uint32_t callee)
{
    const char *name = profile->functions[profile->locations[callee].function].name;
    uint32_t id =
        g_str_has_prefix(name, "MPI_") ? id_map_find(&calls->ids, key_of(site, name)) : NO_ID;
    return id == NO_ID ? NULL : &calls->all[id];
}

bool is_mpi_site_through_pointer(const struct profile *profile, uint32_t site, const char *call)
{
    const struct tail_calls *calls = profile_attachment(profile, ATTACHMENT);
    uint32_t id = calls ? id_map_find(&calls->ids, key_of(site, call)) : NO_ID;
    return id != NO_ID && calls->all[id].is_through_pointer;
}
