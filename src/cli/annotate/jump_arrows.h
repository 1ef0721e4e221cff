/* Draws jumps as arrows in the margin of a listing. Short ones get the lanes next to the code, and
 * those that find no free lane are not drawn. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct arrow {
    uint32_t from; /* Rows. */
    uint32_t to;
};

/* Sorts `arrows`. Returns a text per row, all equally wide. Free it with g_strfreev. */
char **draw_arrows(GArray *arrows, uint32_t row_count, unsigned lane_limit);
