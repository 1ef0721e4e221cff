/* Numbers as people read them. The text lives in the returned struct, so nothing is freed:
 * printf("%s", format_seconds(0.25).text). */
#pragma once

#include <stdint.h>

struct number_text {
    char text[40];
};

/* Three significant digits: "1.23 s", "45.6 ms". */
struct number_text format_seconds(double seconds);
struct number_text format_nanoseconds(uint64_t nanoseconds);
/* Every digit: "1,234,567". */
struct number_text format_count(uint64_t count);
/* Four significant digits: "5.502 G". Below 100,000, every digit. */
struct number_text format_short_count(uint64_t count);
struct number_text format_bytes(uint64_t bytes);
/* "12.3%" for 0.123. Never "0.0%" for more than nothing, or "100%" for less than all. */
struct number_text format_share(double share);

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}
