#include "exact/translator/stops.h"

#include "exact/runtime/failure.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "recording/keeper_link.h"
#include "recording/phase_marks.h"

static struct phase_entry *entries;
static struct stop {
    const struct module *module;
    bool is_removed;
} stops[PHASE_ENTRY_LIMIT];
static uint32_t count;

bool stops_add(const struct module *module)
{
    if (!entries)
        entries = must_map(PHASE_ENTRY_LIMIT * sizeof *entries);
    long added = keeper_link_is_open(settings.keeper)
                     ? phase_entries_ask(settings.phase_finder, module->record.path,
                                         entries + count, PHASE_ENTRY_LIMIT - count)
                     : -1;
    for (uint32_t first = count; count < first + added; count++) {
        stops[count].module = module;
        for (uint32_t earlier = 0; earlier < first; earlier++)
            stops[count].is_removed |= stops[earlier].is_removed &&
                                       text_equal(entries[earlier].phase, entries[count].phase);
    }
    return added >= 0;
}

const char *stop_at(struct place place)
{
    for (uint32_t index = 0; index < count; index++) {
        if (stops[index].module == place.module && !stops[index].is_removed &&
            entries[index].address == place.address)
            return entries[index].phase;
    }
    return NULL;
}

void stops_remove(const char *phase)
{
    for (uint32_t index = 0; index < count; index++)
        stops[index].is_removed |= text_equal(entries[index].phase, phase);
}
