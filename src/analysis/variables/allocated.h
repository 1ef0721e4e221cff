/* Names what a call allocates, from the text of its statement. */
#pragma once

#include "profile/profile.h"
#include "symbols/statement.h"

/* Without lines if the file is missing, or may not be what was compiled. */
struct source_lines trusted_source(const struct profile *profile, uint32_t file);

/* `location` is a call in own code, or in what is inlined there. Gives the variable, interned; "a
 * or b" if the statement allocates several and its code does not tell which; and NULL for a
 * temporary, or without the source. */
const char *allocated_variable(const struct profile *profile, uint32_t location);

/* Where own code allocates something, and what it is called. */
struct allocation_site {
    uint32_t location;
    const char *first_name; /* In the statement there. */
    const char *variable;   /* What a function returns has the name that its caller gives it. */
    uint32_t function;      /* That which names it. */
    /* The outermost caller that has a name for it, through arguments and members too. */
    uint32_t outer_location;
    const char *outer_variable;
    /* How far the climb has come. */
    uint32_t last_call;    /* NO_ID once no caller can tell more. */
    const char *last_name; /* As for a struct callee. */
    bool is_whole_result;  /* Of every function so far. */
};

/* Reading source is slow, so each step of a climb is kept. */
struct allocation_sites {
    struct allocation_site *sites;
    uint32_t count;
    struct id_map steps;
};

void allocation_sites_deinit(struct allocation_sites *sites);

/* Takes a stack's locations one by one, from the allocating call outwards, as long as it returns
 * true. `site` is an index; it starts as NO_ID, and stays so without own code. */
bool allocation_site_climb(struct allocation_sites *sites, uint32_t *site,
                           const struct profile *profile, uint32_t location);
