/* Paths that differ only in their numbers, as those of ranks and steps do, are *alike*.
 * A number is a run of digits. Safe at signal time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline const char *skip_number(const char *text)
{
    while (is_digit(*text))
        text++;
    return text;
}

/* The bit for a path's number, counting from 0. The last bit serves all further ones. */
static inline uint64_t number_bit(unsigned number)
{
    return UINT64_C(1) << (number < 63 ? number : 63);
}

/* Never 0. With `numbers_count` false, it is the same for alike paths. */
uint64_t hash_path(const char *path, bool numbers_count);

/* Of two alike paths: the bits of the numbers that differ. */
uint64_t differing_numbers(const char *left, const char *right);
