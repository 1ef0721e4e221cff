#include "exact/runtime/text.h"

static const char digits[] = "0123456789abcdef";

/* Writes backwards from `end`, and returns the start. */
static const char *spell_number(char *end, uint64_t value, unsigned base)
{
    *end = '\0';
    do {
        *--end = digits[value % base];
        value /= base;
    } while (value > 0);
    return end;
}

size_t text_format_list(char *text, size_t size, const char *format, va_list values)
{
    size_t length = 0;
    while (*format) {
        char spelling[24] = {*format++};
        const char *piece = spelling;
        if (spelling[0] == '%' && *format == '%') {
            format++;
        } else if (spelling[0] == '%' && *format++ == 's') {
            piece = va_arg(values, const char *);
        } else if (spelling[0] == '%') {
            unsigned base = *format++ == 'x' ? 16 : 10;
            piece = spell_number(&spelling[sizeof spelling - 1], va_arg(values, uint64_t), base);
        }
        while (*piece && length + 1 < size)
            text[length++] = *piece++;
    }
    text[length] = '\0';
    return length;
}

size_t text_format(char *text, size_t size, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    size_t length = text_format_list(text, size, format, values);
    va_end(values);
    return length;
}

uint64_t text_number(const char **text, unsigned base)
{
    for (uint64_t value = 0;; ++*text) {
        unsigned digit = 0;
        while (digit < base && digits[digit] != **text)
            digit++;
        if (digit == base)
            return value;
        value = value * base + digit;
    }
}
