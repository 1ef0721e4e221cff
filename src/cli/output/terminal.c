#include "cli/output/terminal.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    DEFAULT_WIDTH = 100,
    LEAST_WIDTH = 40,
    GREATEST_WIDTH = 10000
};

static const char *const style_codes[] = {
    [STYLE_BOLD] = "1",  [STYLE_FAINT] = "2",      [STYLE_HOT] = "1;31",   [STYLE_WARM] = "33",
    [STYLE_GOOD] = "32", [STYLE_WARNING] = "1;33", [STYLE_COMMAND] = "36",
};

struct terminal terminal_for(FILE *stream)
{
    struct terminal terminal = {.stream = stream, .is_interactive = isatty(fileno(stream))};
    const char *no_colour = g_getenv("NO_COLOR");
    terminal.has_colour = terminal.is_interactive && !(no_colour && *no_colour) &&
                          g_strcmp0(g_getenv("TERM"), "dumb") != 0;

    const char *columns = g_getenv("COLUMNS");
    guint64 width = columns ? g_ascii_strtoull(columns, NULL, 10) : 0;
    struct winsize window;
    if (width == 0 && ioctl(fileno(stream), TIOCGWINSZ, &window) == 0)
        width = window.ws_col;
    terminal.width =
        width == 0 ? DEFAULT_WIDTH : (unsigned)CLAMP(width, LEAST_WIDTH, GREATEST_WIDTH);
    return terminal;
}

void terminal_wrap_labelled(const struct terminal *terminal, unsigned indent, const char *label,
                            const char *text)
{
    terminal_print(terminal, STYLE_BOLD, "%-*s", (int)indent, label);
    terminal_wrap(terminal, STYLE_PLAIN, indent, text);
}

void print_problem(const char *message)
{
    g_autofree char *text = printable_lines(message);
    fprintf(stderr, "sonde: %s\n", text);
}

void terminal_print(const struct terminal *terminal, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = printable_except(raw, strpbrk(format, "\n\t") ? "\n\t" : "");
    if (terminal->has_colour && style != STYLE_PLAIN && *text)
        fprintf(terminal->stream, "\033[%sm%s\033[0m", style_codes[style], text);
    else
        fputs(text, terminal->stream);
}

void terminal_wrap(const struct terminal *terminal, enum style style, unsigned indent,
                   const char *text)
{
    g_autofree char *safe = printable_lines(text);
    g_auto(GStrv) lines = g_strsplit(safe, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", -1);
        g_autoptr(GString) wrapped = g_string_new(NULL);
        if (line != lines && **line)
            g_string_append_printf(wrapped, "%*s", (int)indent, "");
        unsigned column = indent;
        for (char **word = words; *word; word++) {
            unsigned width = text_width(*word);
            if (word != words && column + 1 + width > terminal->width) {
                g_string_truncate(wrapped, strlen(g_strchomp(wrapped->str)));
                g_string_append_printf(wrapped, "\n%*s", (int)indent, "");
                column = indent;
            } else if (word != words) {
                g_string_append_c(wrapped, ' ');
                column++;
            }
            g_string_append(wrapped, *word);
            column += width;
        }
        terminal_print(terminal, style, "%s\n", wrapped->str);
    }
}

enum style heat_style(double share)
{
    return share >= 0.10 ? STYLE_HOT : share >= 0.02 ? STYLE_WARM : STYLE_PLAIN;
}

static unsigned character_width(const char *text)
{
    if ((unsigned char)*text < 0x80)
        return 1;
    gunichar character = g_utf8_get_char(text);
    return g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
}

unsigned text_width(const char *text)
{
    unsigned width = 0;
    for (; *text; text = g_utf8_next_char(text))
        width += character_width(text);
    return width;
}

char *text_cut(const char *raw, unsigned width, enum cut where)
{
    g_autofree char *text = printable(raw);
    if (text_width(text) <= width)
        return g_steal_pointer(&text);
    if (width == 0)
        return g_strdup("");
    unsigned room = width - 1;
    unsigned head_room = where == CUT_END ? room : where == CUT_START ? 0 : room * 2 / 5;
    const char *head_end = text;
    for (; character_width(head_end) <= head_room; head_end = g_utf8_next_char(head_end)) {
        head_room -= character_width(head_end);
        room -= character_width(head_end);
    }
    const char *tail = text + strlen(text);
    while (where != CUT_END && character_width(g_utf8_prev_char(tail)) <= room) {
        tail = g_utf8_prev_char(tail);
        room -= character_width(tail);
    }
    return g_strdup_printf("%.*s…%s", (int)(head_end - text), text, tail);
}
