/* gfortran gives some calls no line of their own, most of all those to MPI's generic interfaces.
 * They then have that of the procedure's first or last statement, and only the source can tell
 * where they are. A call stays there unless the source leaves no doubt. */
#include <string.h>

#include "profile/naming/batch.h"
#include "profile/naming/code.h"
#include "profile/naming/source.h"
#include "symbols/names.h"
#include "symbols/statement.h"

/* In bytes: how far from a call to look for code that has a line. */
enum {
    CODE_REACH = 256
};

struct search {
    struct profile *profile;
    GStringChunk *texts;
    GRegex *call, *end;
};

struct line_range {
    uint32_t first, last;
};

/* As a call spells it: mpi_wait for mpi_wait_f08_, and step for __physics_MOD_step. */
static char *called_name(const struct search *search, const char *symbol)
{
    const char *name = readable_name(search->texts, symbol).name, *colon = strrchr(name, ':');
    char *bare = g_strdup(colon ? colon + 1 : name);
    char *suffix = strstr(bare, "_f08") ?: g_str_has_suffix(bare, "_") ? strrchr(bare, '_') : NULL;
    if (suffix)
        *suffix = '\0';
    return bare;
}

/* The line of the only call of `name` in `range`; or 0. */
static uint32_t only_call(const struct search *search, const struct source_text *source,
                          struct line_range range, const char *name)
{
    uint32_t found = 0, count = 0;
    for (uint32_t line = range.first; line <= range.last; line++) {
        g_autoptr(GMatchInfo) match = NULL;
        g_autofree char *callee = g_regex_match(search->call, source->lines[line - 1], 0, &match)
                                      ? g_match_info_fetch(match, 1)
                                      : NULL;
        if (callee && g_ascii_strcasecmp(callee, name) == 0) {
            found = line;
            count++;
        }
    }
    return count == 1 ? found : 0;
}

/* That of the nearest code in the procedure's body, going by `step` bytes; or 0. */
static uint32_t line_beside(const struct profile *profile, const struct location *site,
                            struct line_range procedure, int64_t step)
{
    for (int64_t count = 1; count <= CODE_REACH; count++) {
        struct code_line code =
            profile_line_at(profile, site->module, site->address + (uint64_t)(step * count), true);
        if (code.function != profile->functions[site->function].name)
            break;
        if (code.file == profile->files[site->file].path && code.line > procedure.first &&
            code.line < procedure.last)
            return code.line;
    }
    return 0;
}

/* Where the source calls `symbol`, if `site` lacks a line of its own and that is sure; else 0. */
static uint32_t find_call(const struct search *search, const struct location *site,
                          const char *symbol)
{
    const struct profile *profile = search->profile;
    const struct source_text *source = profile_source(profile, site->file);
    uint32_t first = profile->functions[site->function].line, last = first;
    if (source->state > SOURCE_SAVED || first == 0 || first > source->line_count)
        return 0;
    while (last < source->line_count &&
           !g_regex_match(search->end, source->lines[last - 1], 0, NULL))
        last++;
    if (site->line != first && site->line != last)
        return 0;
    struct line_range procedure = {first, last};
    g_autofree char *name = called_name(search, symbol);
    uint32_t line = only_call(search, source, procedure, name);
    if (line == 0 && site->address && site->inlined_at == NO_ID) {
        struct line_range between = {line_beside(profile, site, procedure, -1),
                                     line_beside(profile, site, procedure, 1)};
        line = between.first ? only_call(search, source, between, name) : 0;
    }
    return line;
}

static bool is_at_heading(const struct profile *profile, const struct location *site)
{
    return site->line == profile->functions[site->function].line;
}

static bool is_in_fortran(const struct profile *profile, const struct location *site)
{
    return site->file != NO_ID && site->file == profile->functions[site->function].file &&
           is_fortran_file(profile_file_path(profile, site->file));
}

static void place_instructions(const struct search *search, const struct batch *batch)
{
    struct profile *profile = search->profile;
    for (uint32_t id = 0; id < batch->location_count; id++) {
        struct location *site = &profile->locations[id];
        const char *symbol = NULL;
        if (batch->places[id].map && is_in_fortran(profile, site))
            module_call(module_symbols_of(profile, site->module), site->address, &symbol);
        /* Reading the source for every call would take too long. */
        if (symbol && (is_at_heading(profile, site) || g_str_has_prefix(symbol, "mpi_")))
            site->line = find_call(search, site, symbol) ?: site->line;
    }
}

/* Several inlined calls may share the location at a heading, so each gets a new one. */
static void place_inlined_calls(const struct search *search)
{
    struct profile *profile = search->profile;
    struct id_map placed = {0};
    for (uint32_t id = 0; id < profile->location_count; id++) {
        struct location code = profile->locations[id];
        if (code.inlined_at == NO_ID)
            continue;
        struct location site = profile->locations[code.inlined_at];
        if (!is_at_heading(profile, &site) || !is_in_fortran(profile, &site))
            continue;
        uint64_t key = id_pair(code.inlined_at, code.function);
        uint32_t call = id_map_find(&placed, key);
        if (call == NO_ID) {
            site.line =
                find_call(search, &site, profile->functions[code.function].name) ?: site.line;
            call = id_map_intern(&placed, key, profile_intern_location(profile, site));
        }
        profile->locations[id].inlined_at = call;
    }
    id_map_deinit(&placed);
}

void place_fortran_calls(struct batch *batch)
{
    g_autoptr(GRegex) call = g_regex_new("^[^!]*\\bcall\\s+(\\w+)", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GRegex) end =
        g_regex_new("^\\s*(contains\\b|end\\s*(subroutine\\b|function\\b|program\\b|!|$))",
                    G_REGEX_CASELESS, 0, NULL);
    struct search search = {batch->profile, batch->texts, call, end};
    place_instructions(&search, batch);
    place_inlined_calls(&search);
}
