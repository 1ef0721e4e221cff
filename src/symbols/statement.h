/* The text of statements in Fortran, C and C++, in a form that patterns can match. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Patterns for a variable or a part of one, in an outline. */
#define FORTRAN_OBJECT "[a-z]\\w*+(?:(?:\\(\\))?%\\w++)*+"
#define C_OBJECT "[^\\W\\d]\\w*+(?:\\[\\]|(?:\\.|->|::)\\w++)*"

enum {
    STATEMENT_LINE_LIMIT = 255 /* Either way from a line. Fortran allows no more continuations. */
};

struct source_lines {
    const char *path;
    char *const *lines; /* Valid UTF-8. */
    uint32_t count;
};

struct statements {
    uint32_t first_line; /* From 1. */
    uint32_t last_line;
    char **texts; /* As code_of_line gives them, and Fortran's in lower case. Ends with NULL. */
};

bool is_fortran_file(const char *path);

/* Without comments, the text of strings, and spaces at the ends. The caller frees it. */
char *code_of_line(const char *path, const char *line);

/* Likewise, and empty inside a comment of several lines. `line` must exist. */
char *code_at(struct source_lines source, uint32_t line);

/* So is each byte of an accented letter, which C and Python allow. */
bool is_word_letter(char byte);

/* In bytes, of the word that `text` starts with. */
size_t word_length(const char *text);

/* Those that `line` is part of; none if there is no such line. The caller frees `texts`. */
struct statements read_statements(struct source_lines source, uint32_t line);

/* Empties the brackets that lie inside `kept_depth` others, and drops needless spaces. */
char *outline_of(const char *text, int kept_depth);

/* Without the arguments of templates, whose commas and spaces would mislead. */
char *without_templates(const char *outline, int kept_depth);

bool text_matches(const char *pattern, const char *text);

/* Adds the first group of each match, without any "()". Returns whether there was one. */
bool add_matches(GPtrArray *found, const char *pattern, const char *text);
