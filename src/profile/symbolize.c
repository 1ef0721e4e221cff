#include "profile/symbolize.h"

void profile_symbolize(struct profile *profile)
{
    for (uint32_t id = 0; id < profile->location_count; id++) {
        struct location *location = &profile->locations[id];
        if (location->function != NO_ID)
            continue;
        g_autofree char *name =
            g_strdup_printf("%s+%#" G_GINT64_MODIFIER "x", profile->modules[location->module].name,
                            location->address);
        location->function =
            profile_intern_function(profile, (struct function){.name = name,
                                                               .module = location->module,
                                                               .file = NO_ID,
                                                               .flags = FUNCTION_NAMELESS});
    }
}
