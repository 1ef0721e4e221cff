/* Finds the known word that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

struct spelling {
    const char *typed;
    const char *nearest; /* NULL while no word has been near enough. */
    size_t distance;
};

void spelling_consider(struct spelling *spelling, const char *word);
