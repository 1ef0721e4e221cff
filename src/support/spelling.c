#include "support/spelling.h"

#include <glib.h>
#include <string.h>

enum {
    LONGEST_WORD = 64
};

/* Edits between two words, where swapping two neighbours is one edit. */
static size_t edit_distance(const char *left, size_t left_size, const char *right,
                            size_t right_size)
{
    size_t table[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t row = 0; row <= left_size; row++) {
        for (size_t column = 0; column <= right_size; column++) {
            if (row == 0 || column == 0) {
                table[row][column] = row + column;
                continue;
            }
            size_t differs = g_ascii_tolower(left[row - 1]) != g_ascii_tolower(right[column - 1]);
            size_t best = MIN(table[row - 1][column], table[row][column - 1]) + 1;
            best = MIN(best, table[row - 1][column - 1] + differs);
            if (row > 1 && column > 1 && left[row - 1] == right[column - 2] &&
                left[row - 2] == right[column - 1])
                best = MIN(best, table[row - 2][column - 2] + 1);
            table[row][column] = best;
        }
    }
    return table[left_size][right_size];
}

void spelling_consider(struct spelling *spelling, const char *word)
{
    size_t typed_size = strlen(spelling->typed);
    size_t word_size = strlen(word);
    if (typed_size > LONGEST_WORD || word_size > LONGEST_WORD)
        return;
    size_t distance = edit_distance(spelling->typed, typed_size, word, word_size);
    if (typed_size >= 3 && g_str_has_prefix(word, spelling->typed))
        distance = MIN(distance, 1);
    if (distance <= (typed_size + 1) / 3 && (!spelling->nearest || distance < spelling->distance))
        *spelling = (struct spelling){spelling->typed, word, distance};
}
