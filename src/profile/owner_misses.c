#include "profile/owner_misses.h"

#include "support/array.h"
#include "symbols/identity.h"

#define ATTACHMENT "owner misses"

static void owner_misses_destroy(void *data)
{
    struct owner_misses *misses = data;
    g_free(misses->owners);
    g_free(misses->misses);
    id_map_deinit(&misses->static_ids);
    id_map_deinit(&misses->call_ids);
    g_free(misses);
}

struct owner_misses *profile_owner_misses(const struct profile *profile)
{
    struct owner_misses *misses = profile_attachment(profile, ATTACHMENT);
    if (!misses) {
        misses = g_new0(struct owner_misses, 1);
        for (enum owner_kind kind = 0; kind < OWNER_IS_STATIC; kind++)
            array_append(misses->owners, misses->owner_count, (struct data_owner){.kind = kind});
        profile_attach((struct profile *)profile, ATTACHMENT, misses, owner_misses_destroy);
    }
    return misses;
}

uint32_t intern_data_owner(struct owner_misses *misses, struct data_owner owner)
{
    uint32_t id =
        owner.kind == OWNER_IS_CALL
            ? id_map_intern(&misses->call_ids, id_pair(owner.caller, owner.location),
                            misses->owner_count)
            : id_map_intern(&misses->static_ids,
                            identity_with_number(
                                identity_with_number(owner.module, owner.start << 16), owner.size),
                            misses->owner_count);
    return id < misses->owner_count ? id : array_append(misses->owners, misses->owner_count, owner);
}
