/* A Fortran statement that copies an array into memory of its own and frees that again. */
#include <string.h>

#include "analysis/advice/compilers.h"
#include "analysis/advice/library_calls.h"
#include "profile/line_key.h"
#include "profile/naming/source.h"
#include "support/prefixes.h"
#include "symbols/instruction.h"
#include "symbols/routines.h"

static bool is_packer(const char *name)
{
    static const char *const packers[] = {"_gfortran_internal_pack",
                                          "_gfortran_internal_unpack",
                                          "_gfortrani_internal_",
                                          "for_array_copy_",
                                          "_FortranACopyInAssign",
                                          "_FortranACopyOutAssign",
                                          NULL};
    return has_any_prefix(name, packers);
}

static bool serves_temporaries(const char *name)
{
    return is_allocator(name) || is_packer(name) || strcmp(name, "memcpy") == 0 ||
           strcmp(name, "memmove") == 0;
}

/* Automatic arrays are allocated at their declaration, and assignments to allocatables call
 * realloc; only a temporary is allocated and freed by one statement, unasked. */
static bool makes_temporary(const struct profile *profile, const struct location *place)
{
    const struct source_text *source = profile_source(profile, place->file);
    const char *text = place->line <= source->line_count ? source->lines[place->line - 1] : "";
    struct code_extent extent;
    if (strcasestr(text, "allocate") || strstr(text, "::") ||
        place->line == profile->functions[place->function].line ||
        !profile_extent_at(profile, place->module, place->address, &extent))
        return false;
    bool allocates = false, frees = false, packs = false;
    struct code_reader reader = {profile_extent_code(profile, &extent), extent.start};
    for (struct instruction next; instruction_read(&reader, &next);) {
        const char *symbol = next.flow == FLOW_CALL
                                 ? profile_called_symbol(profile, extent.module, next.address)
                                 : NULL;
        if (!symbol ||
            profile_line_at(profile, extent.module, next.address, false).line != place->line)
            continue;
        allocates |= strcmp(symbol, "malloc") == 0;
        frees |= strcmp(symbol, "free") == 0;
        packs |= is_packer(symbol);
    }
    return packs || (allocates && frees);
}

/* The cost of a line and its calls for the temporary, and one of its instructions. */
struct line_cost {
    struct cost cost;
    uint32_t instruction;
};

static void charge(GArray *lines, struct id_map *index, const struct profile *profile,
                   uint32_t location, struct cost cost)
{
    const struct location *place = &profile->locations[location];
    if (cost.amount == 0 || place->line == 0 || place->file == NO_ID || place->address == 0)
        return;
    uint32_t line = id_map_intern(index, line_key(profile, location), lines->len);
    if (line >= lines->len)
        g_array_append_vals(lines, &(struct line_cost){cost, location}, 1);
    else
        cost_add(&g_array_index(lines, struct line_cost, line).cost, cost);
}

void advise_on_array_temporaries(struct advisor *advisor)
{
    const struct view *view = advisor->view;
    const struct profile *profile = advisor->profile;
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(struct line_cost));
    struct id_map index = {0};
    for (uint32_t id = 0; id < view->frame_count; id++)
        charge(lines, &index, profile, view->frames[id].location, view->frames[id].self);
    g_autoptr(GArray) calls = find_library_calls(advisor, serves_temporaries, LAYER_APPLICATION);
    for (unsigned call = 0; call < calls->len; call++)
        charge(lines, &index, profile, library_call_at(calls, call)->blamed,
               library_call_at(calls, call)->cost);
    id_map_deinit(&index);

    for (unsigned next = 0; next < lines->len; next++) {
        const struct line_cost *line = &g_array_index(lines, struct line_cost, next);
        if (!is_worth_advice(advisor, line->cost) ||
            !build_of(profile, line->instruction).is_fortran ||
            !makes_temporary(profile, &profile->locations[line->instruction]))
            continue;
        struct finding finding = finding_at(advisor, line->instruction);
        finding.kind = "array-temporary";
        finding.cost = line->cost;
        finding.title = g_strdup("A hot statement makes a temporary array");
        finding.evidence = g_strdup_printf("The compiler copies an array into temporary memory "
                                           "here. With that, the line takes %s.",
                                           describe_cost(advisor, line->cost).text);
        finding.remedy = g_strdup(
            "Pass contiguous sections, a(:, j) rather than a(i, :), or declare the dummy argument "
            "as a(:). Write an assignment whose two sides overlap as a loop. gfortran's "
            "-Warray-temporaries lists all such places.");
        add_finding(advisor, finding);
    }
}
