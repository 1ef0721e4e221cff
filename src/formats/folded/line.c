#include "formats/folded/line.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "support/prefixes.h"

static struct byte_span without_last_blanks(struct byte_span text)
{
    while (text.size > 0 && g_ascii_isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

struct byte_span folded_trim(struct byte_span line)
{
    size_t start = strlen(BYTE_ORDER_MARK);
    if (line.size < start || memcmp(line.data, BYTE_ORDER_MARK, start) != 0)
        start = 0;
    while (start < line.size && g_ascii_isspace(line.data[start]))
        start++;
    bool is_comment = start < line.size && line.data[start] == '#' &&
                      (start + 1 == line.size || g_ascii_isspace(line.data[start + 1]));
    return without_last_blanks(
        (struct byte_span){line.data + start, is_comment ? 0 : line.size - start});
}

static bool parse_count(const char *word, struct folded_count *count)
{
    char *end;
    *count = (struct folded_count){g_ascii_strtoull(word, &end, 10), 0};
    if (!*end)
        return true;
    double value = g_ascii_strtod(word, &end), whole = floor(value);
    if (*end || strpbrk(word, "xX"))
        return false;
    *count = whole < 0x1p63
                 ? (struct folded_count){(uint64_t)whole,
                                         (uint64_t)round((value - whole) * PARTS_OF_A_COUNT)}
                 : (struct folded_count){UINT64_MAX, 0};
    return true;
}

bool folded_take_count(struct byte_span *line, struct folded_count *count)
{
    char word[64] = "";
    size_t start = line->size;
    while (start > 0 && !g_ascii_isspace(line->data[start - 1]))
        start--;
    if (start == line->size || line->size - start >= sizeof word)
        return false;
    memcpy(word, line->data + start, line->size - start);
    if (!g_ascii_isdigit(word[0]) || !parse_count(word, count))
        return false;
    *line = without_last_blanks((struct byte_span){line->data, start});
    return true;
}
