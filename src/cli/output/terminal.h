/* Text for people: its width, colour and safety. Names, paths and source lines come from outside,
 * so control characters in whatever is printed here are shown, never obeyed. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

#include "support/printable.h"

enum style {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_HOT,
    STYLE_WARM,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_COMMAND,
};

struct terminal {
    FILE *stream;
    unsigned width; /* COLUMNS, else the terminal's, else 100. */
    bool has_colour;
    bool is_interactive;
};

struct terminal terminal_for(FILE *stream);

/* Keeps the format's own newlines and tabs. */
G_GNUC_PRINTF(3, 4)
void terminal_print(const struct terminal *terminal, enum style style, const char *format, ...);

/* Prints a paragraph and a newline. The cursor is at column `indent`, and later lines start there.
 */
void terminal_wrap(const struct terminal *terminal, enum style style, unsigned indent,
                   const char *text);

enum {
    SUMMARY_LABEL_WIDTH = 9 /* In the summary after a run. */
};

/* As terminal_wrap, after a bold label, which is padded to `indent`. */
void terminal_wrap_labelled(const struct terminal *terminal, unsigned indent, const char *label,
                            const char *text);

/* Prints "sonde: " and the message to standard error. */
void print_problem(const char *message);

/* The style for something that takes `share` (0 to 1) of the total. */
enum style heat_style(double share);

/* Columns that printable text takes. */
unsigned text_width(const char *text);

enum cut {
    CUT_END,
    CUT_START,
    CUT_MIDDLE,
};

/* Made printable, in at most `width` columns, with an ellipsis where it was cut. */
char *text_cut(const char *raw, unsigned width, enum cut where);
