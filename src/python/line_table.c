#include "python/line_table.h"

#include "python/layout.h"

/* The forms of an entry since 3.11. Those below the first stay on the line. */
enum {
    FORM_SAME_LINE = 10, /* The next two go one and two lines on. */
    FORM_NO_COLUMNS = 13,
    FORM_LONG = 14,
    ENTRY_START = 0x80,
};

/* Pairs say how far the instructions and the line move. The last line goes on to the end. */
static int64_t line_by_starts(struct byte_reader table, int64_t line, uint64_t offset)
{
    for (uint64_t start = 0; bytes_left(&table) >= 2;) {
        start += bytes_fixed(&table, 1);
        if (start > offset)
            break;
        line += (int8_t)bytes_fixed(&table, 1);
    }
    return line;
}

/* Pairs give a stretch's length and the step to its line. */
static int64_t line_by_stretches(struct byte_reader table, int64_t line, uint64_t offset)
{
    for (uint64_t end = 0; bytes_left(&table) >= 2;) {
        end += bytes_fixed(&table, 1);
        int8_t step = (int8_t)bytes_fixed(&table, 1);
        line += step == INT8_MIN ? 0 : step;
        if (end > offset)
            return line;
    }
    return 0;
}

/* Six bits in each byte, and the sign in the lowest of all. */
static int64_t read_step(struct byte_reader *table)
{
    int64_t value = 0;
    for (unsigned shift = 0; shift < 36; shift += 6) {
        int64_t byte = (int64_t)bytes_fixed(table, 1);
        value |= (byte & 0x3f) << shift;
        if (!(byte & 0x40))
            return value & 1 ? -(value >> 1) : value >> 1;
    }
    bytes_fail(table);
    return 0;
}

/* Only an entry's first byte has the top bit, so its columns need no decoding. */
static int64_t line_by_entries(struct byte_reader table, int64_t line, uint64_t offset)
{
    for (uint64_t end = 0; bytes_left(&table) > 0;) {
        uint64_t byte = bytes_fixed(&table, 1);
        if (!(byte & ENTRY_START))
            continue;
        int form = byte >> 3 & 15;
        if (form == FORM_NO_COLUMNS || form == FORM_LONG)
            line += read_step(&table);
        else if (form > FORM_SAME_LINE && form < FORM_NO_COLUMNS)
            line += form - FORM_SAME_LINE;
        end += INSTRUCTION_SIZE * (1 + (byte & 7));
        if (end > offset)
            return table.failed ? 0 : line;
    }
    return 0;
}

uint32_t python_line_of(unsigned minor, struct byte_span table, uint32_t first_line,
                        uint64_t offset)
{
    struct byte_reader reader = bytes_reader(table.data, table.size);
    int64_t line = minor == 9    ? line_by_starts(reader, first_line, offset)
                   : minor == 10 ? line_by_stretches(reader, first_line, offset)
                                 : line_by_entries(reader, first_line, offset);
    return line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
}
