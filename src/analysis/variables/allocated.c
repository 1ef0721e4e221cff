#include "analysis/variables/allocated.h"

#include <string.h>

#include "analysis/variables/call_names.h"
#include "analysis/view/own_code.h"
#include "profile/line_key.h"
#include "profile/python_frames.h"
#include "support/array.h"
#include "support/short_names.h"
#include "symbols/handover.h"
#include "symbols/identity.h"

struct allocation_site {
    struct heap_name inner; /* What a function returns has the name that its caller gives it. */
    struct heap_name outer; /* The outermost that any caller has for it. */
    uint64_t statement;     /* Equal for all that one variable of one line stands for. */
    /* How far the climb has come. */
    uint32_t last_call;    /* NO_ID once no caller can tell more. */
    const char *last_name; /* As for a struct callee. */
    bool is_whole_result;  /* Of every function so far. */
};

static struct allocation_site start_at(const struct profile *profile, uint32_t id,
                                       const struct location *call)
{
    struct source_lines source = trusted_source(profile, call->file);
    bool is_python = is_python_module(profile, call->module);
    const char *name = name_of_call(profile, call,
                                    is_python ? read_python_assignment(source, call->line)
                                              : read_allocating_statement(source, call->line));
    struct heap_name own = {name, call->function, id};
    return (struct allocation_site){own,
                                    own,
                                    identity_with_text(line_key(profile, id), name),
                                    .last_call = is_python || source.count == 0 ? NO_ID : id,
                                    .last_name = name ?: "",
                                    .is_whole_result = true};
}

/* It may be that of any base or member that an initializer list leaves out. */
static bool is_default_constructor(const struct function *function, const char *bare)
{
    return g_str_has_suffix(function->name, "()") && text_matches("\\b(\\w+)::\\1$", bare);
}

static struct allocation_site hand_over(const struct profile *profile, struct allocation_site site,
                                        uint32_t id, const struct location *call)
{
    const struct location *last = &profile->locations[site.last_call];
    const struct function *function = &profile->functions[last->function];
    g_autofree char *name = g_utf8_make_valid(function->name, -1), *bare = bare_function_name(name);
    bool has_heading =
        function->file == last->file && function->line > 0 && function->line <= last->line;
    struct callee callee = {trusted_source(profile, last->file), bare,
                            has_heading ? function->line : last->line, last->line, site.last_name};
    struct named_statement statement =
        read_handover(&callee, trusted_source(profile, call->file), call->line);
    if (statement.initializer_count > 0 && is_default_constructor(function, bare))
        g_ptr_array_set_size(statement.variables, 0);
    site.last_name = name_of_call(profile, call, statement);
    site.last_call = site.last_name && !strstr(site.last_name, " or ") ? id : NO_ID;
    site.is_whole_result &= site.last_name && is_whole_result(&callee);
    if (!site.last_name || word_length(site.last_name) == 0)
        return site;
    site.outer = (struct heap_name){site.last_name, call->function, id};
    if (site.is_whole_result)
        site.inner = (struct heap_name){site.last_name, call->function, site.inner.location};
    return site;
}

bool allocation_site_climb(struct allocation_sites *sites, uint32_t *site,
                           const struct profile *profile, uint32_t location)
{
    for (uint32_t id = location; id != NO_ID; id = profile->locations[id].inlined_at) {
        if (!is_own_location(profile, id)) {
            if (*site != NO_ID)
                return false;
            continue;
        }
        /* An inlined call has no address of its own. */
        struct location call = profile->locations[id];
        call.address = profile->locations[location].address;
        uint64_t step = identity_with_number(identity_with_number(0, id_pair(id, location)), *site);
        uint32_t next = id_map_intern(&sites->steps, step, sites->count);
        if (next == sites->count)
            array_append(sites->sites, sites->count,
                         *site == NO_ID ? start_at(profile, id, &call)
                                        : hand_over(profile, sites->sites[*site], id, &call));
        *site = next;
        if (sites->sites[next].last_call == NO_ID)
            return false;
    }
    return true;
}

void allocation_site_finish(struct allocation_sites *sites, uint32_t site,
                            const struct profile *profile)
{
    if (site == NO_ID)
        return;
    const struct allocation_site *own = &sites->sites[site];
    const struct heap_name *first =
        &sites->sites[id_map_intern(&sites->firsts, own->statement, site)].outer;
    if (first->variable != own->outer.variable ||
        line_key(profile, first->location) != line_key(profile, own->outer.location))
        id_map_intern(&sites->shared, own->statement, site);
}

struct heap_name allocation_site_name(const struct allocation_sites *sites, uint32_t site)
{
    const struct allocation_site *own = &sites->sites[site];
    return id_map_find(&sites->shared, own->statement) == NO_ID ? own->inner : own->outer;
}

void allocation_sites_deinit(struct allocation_sites *sites)
{
    g_free(sites->sites);
    id_map_deinit(&sites->steps);
    id_map_deinit(&sites->firsts);
    id_map_deinit(&sites->shared);
}
