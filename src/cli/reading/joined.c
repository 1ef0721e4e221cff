#include "cli/reading/joined.h"

#include "analysis/view/quality.h"
#include "support/error.h"

static bool counts_instructions(const struct profile *profile)
{
    return profile_find_metric(profile, "Ir") != NO_ID;
}

static bool check_kinds(const struct reading *reading, const struct reading *other, GError **error)
{
    return counts_instructions(reading->profile) != counts_instructions(other->profile) ||
           fail(error,
                "this joins a sampled profile and an exact one, and %s.\nRecord the same run "
                "once with and once without --exact, or compare these with sonde diff.",
                counts_instructions(other->profile) ? "both of these are counted"
                                                    : "neither of these counts instructions");
}

struct reading *reading_join(const struct reading *reading, const struct arguments *arguments,
                             const char *path, GError **error)
{
    OWNED(reading) *other = reading_load(arguments, &path, 1, error);
    if (!other || !check_kinds(reading, other, error) ||
        !reading_select(other, arguments, counts_instructions(other->profile) ? "Ir" : "cpu",
                        error) ||
        !rates_check_profiles(reading->profile, other->profile, error))
        return NULL;
    g_autoptr(GPtrArray) warnings = view_warnings(other->view);
    for (unsigned index = 0; index < warnings->len; index++)
        profile_add_note(reading->profile, true, "%s: %s", path, (char *)warnings->pdata[index]);
    return g_steal_pointer(&other);
}

struct roofline *roofline_of_readings(const struct reading *one, const struct reading *other,
                                      GError **error)
{
    if (counts_instructions(one->profile))
        return roofline_of_readings(other, one, error);
    struct roofline *roofline =
        roofline_create((struct selected_profile){one->profile, &one->selection},
                        (struct selected_profile){other->profile, &other->selection}, error);
    g_autofree char *doubt = roofline ? doubt_about_roofline(roofline) : NULL;
    for (int side = 0; doubt && side < 2; side++)
        profile_add_note((side ? other : one)->profile, true, "%s", doubt);
    return roofline;
}
