#include "support/units.h"

#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* `units` rise in steps of 1000, from the unit of `value`, and end with NULL. */
static struct number_text format_scaled(double value, int digits, const char *const *units)
{
    for (; fabs(value) >= 1000 - 0.5 * pow(10, 3 - digits) && units[1]; units++)
        value /= 1000;
    int decimals = digits - 1;
    for (; decimals > 0 && fabs(value) >= pow(10, digits - decimals) - 0.5 * pow(10, -decimals);
         decimals--)
        continue;
    struct number_text result;
    g_snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, *units);
    return result;
}

struct number_text format_seconds(double seconds)
{
    if (seconds == 0)
        return (struct number_text){"0 s"};
    return format_scaled(seconds * 1e9, 3, (const char *[]){"ns", "µs", "ms", "s", NULL});
}

struct number_text format_nanoseconds(uint64_t nanoseconds)
{
    return format_seconds((double)nanoseconds / 1e9);
}

struct number_text format_count(uint64_t count)
{
    char digits[24];
    int length = g_snprintf(digits, sizeof digits, "%" PRIu64, count);
    struct number_text result = {""};
    char *next = result.text;
    for (int index = 0; index < length; index++) {
        if (index > 0 && (length - index) % 3 == 0)
            *next++ = ',';
        *next++ = digits[index];
    }
    return result;
}

struct number_text format_short_count(uint64_t count)
{
    if (count < 100000)
        return format_count(count);
    return format_scaled((double)count, 4,
                         (const char *[]){"", "k", "M", "G", "T", "P", "E", NULL});
}

struct number_text format_bytes(uint64_t bytes)
{
    struct number_text result;
    if (bytes >= 1000)
        return format_scaled((double)bytes, 3,
                             (const char *[]){"B", "kB", "MB", "GB", "TB", "PB", "EB", NULL});
    g_snprintf(result.text, sizeof result.text, "%" PRIu64 " B", bytes);
    return result;
}

struct number_text format_share(double share)
{
    struct number_text result;
    if (share > 0 && share < 0.0005)
        return (struct number_text){"<0.1%"};
    if (share == 1)
        return (struct number_text){"100%"};
    g_snprintf(result.text, sizeof result.text, "%.1f%%",
               100 * (share < 1 ? MIN(share, 0.999) : share));
    return result;
}
