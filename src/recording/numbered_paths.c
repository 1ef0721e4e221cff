#include "recording/numbered_paths.h"

#include <string.h>

uint64_t hash_path(const char *path, bool numbers_count)
{
    uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
    while (*path) {
        bool is_skipped = !numbers_count && is_digit(*path);
        hash = (hash ^ (is_skipped ? '0' : (uint8_t)*path)) * 0x100000001b3;
        path = is_skipped ? skip_number(path) : path + 1;
    }
    return (hash ^ hash >> 32) | 1;
}

uint64_t differing_numbers(const char *left, const char *right)
{
    uint64_t bits = 0;
    for (unsigned number = 0; *left && *right;) {
        if (!is_digit(*left)) {
            left++;
            right++;
            continue;
        }
        size_t length = (size_t)(skip_number(left) - left);
        if (right + length != skip_number(right) || memcmp(left, right, length) != 0)
            bits |= number_bit(number);
        left += length;
        right = skip_number(right);
        number++;
    }
    return bits;
}
