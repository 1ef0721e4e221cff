/* Digests of names, by which code is known again in another profile, where its ids differ.
 * Each call extends a digest. Summaries store them, so they must never change. */
#pragma once

#include "base/scramble.h"
#include "profile/profile.h"

static inline uint64_t digest_text(uint64_t digest, const char *text)
{
    const uint64_t prime = 0x100000001b3;
    for (digest = scramble(digest + 1); text && *text; text++)
        digest = (digest ^ (uint8_t)*text) * prime;
    return scramble(digest);
}

static inline uint64_t digest_function(uint64_t digest, const struct profile *profile, uint32_t id)
{
    if (id == NO_ID)
        return digest_text(digest, NULL);
    const struct function *function = &profile->functions[id];
    digest = digest_text(digest + function->identity, function->name);
    return digest_text(digest, profile_module_name(profile, function->module));
}

static inline uint64_t digest_line(uint64_t digest, const struct profile *profile,
                                   const struct location *location)
{
    digest = digest_function(digest, profile, location->function);
    return digest_text(digest + location->line, profile_file_path(profile, location->file));
}
