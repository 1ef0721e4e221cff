/* Names what a stack allocates, from the text of its statements. A line that allocates for several
 * variables, as a helper does, does not tell them apart; then their callers name them. So all
 * stacks are climbed and finished before any name is asked for. */
#pragma once

#include "profile/profile.h"

struct heap_name {
    const char *variable; /* Interned. NULL for a temporary, or without the source. */
    uint32_t function;    /* That which names it. */
    uint32_t location;    /* In own code. */
};

struct allocation_sites {
    struct allocation_site *sites;
    uint32_t count;
    struct id_map steps;          /* Reading source is slow, so each step of a climb is kept. */
    struct id_map firsts, shared; /* By statement: its first site, and one with another name. */
};

void allocation_sites_deinit(struct allocation_sites *sites);

/* Takes a stack's locations one by one, from the allocating call outwards, as long as it returns
 * true. `site` starts as NO_ID, and stays so without own code. */
bool allocation_site_climb(struct allocation_sites *sites, uint32_t *site,
                           const struct profile *profile, uint32_t location);

/* After a stack's last step. */
void allocation_site_finish(struct allocation_sites *sites, uint32_t site,
                            const struct profile *profile);

/* `site` is not NO_ID. */
struct heap_name allocation_site_name(const struct allocation_sites *sites, uint32_t site);
