#include "symbols/statement.h"

#include <string.h>

enum {
    TEXT_LIMIT = 16 << 10,
    FIXED_MARGIN = 6,
    COMMENT_LINE_LIMIT = 64,
};

enum form {
    FORM_C,
    FORM_FREE,
    FORM_FIXED,
};

bool is_fortran_file(const char *path)
{
    const char *extension = path ? strrchr(path, '.') : NULL;
    return extension && g_ascii_tolower(extension[1]) == 'f';
}

static enum form form_of(const char *path)
{
    if (!is_fortran_file(path))
        return FORM_C;
    const char *standard = strpbrk(strrchr(path, '.'), "0123456789");
    return standard && strcmp(standard, "77") != 0 ? FORM_FREE : FORM_FIXED;
}

/* In fixed form: where the code begins on a line that continues another; else NULL. */
static const char *after_continuation_mark(const char *line)
{
    if (line[0] == '\t')
        return line[1] >= '1' && line[1] <= '9' ? line + 2 : NULL;
    return strspn(line, " ") == FIXED_MARGIN - 1 && !strchr("0!\t", line[FIXED_MARGIN - 1])
               ? line + FIXED_MARGIN
               : NULL;
}

static char *code_in_form(enum form form, const char *at)
{
    GString *code = g_string_new(NULL);
    if (at[strspn(at, " \t")] == '#' || (form == FORM_FIXED && strchr("cC*", *at)))
        at = "";
    else if (form == FORM_FIXED)
        at = after_continuation_mark(at) ?: at;
    const char *comment = form == FORM_C ? "//" : "!";
    for (; *at && !g_str_has_prefix(at, comment); at++) {
        const char *end;
        if (form == FORM_C && at[0] == '/' && at[1] == '*') {
            if (!(end = strstr(at + 2, "*/")))
                break;
            at = end + 1;
        } else if (form == FORM_C && at[0] == '*' && at[1] == '/') {
            g_string_truncate(code, 0);
            at++;
        } else if (strchr("'\"", *at) && (end = strchr(at + 1, *at))) {
            at = end;
            g_string_append_c(code, '0');
        } else {
            g_string_append_c(code, *at == '\t' ? ' ' : *at);
        }
    }
    return g_strstrip(g_string_free(code, false));
}

char *code_of_line(const char *path, const char *line)
{
    return code_in_form(form_of(path), line);
}

/* The nearest line that starts or ends a comment of C, from `line` on by `step`; or NULL. */
static const char *comment_mark_near(struct source_lines source, uint32_t line, int step)
{
    for (int count = 0; count < COMMENT_LINE_LIMIT && line >= 1 && line <= source.count;
         count++, line += (uint32_t)step) {
        const char *text = source.lines[line - 1];
        if (strstr(text, "/*") || strstr(text, "*/"))
            return text;
    }
    return NULL;
}

/* Both ends are needed, since either may stand alone in a string or after two slashes. */
static bool is_inside_comment(struct source_lines source, uint32_t line)
{
    const char *before = comment_mark_near(source, line, -1);
    const char *start = before && before != source.lines[line - 1] ? g_strrstr(before, "/*") : NULL;
    if (!start || strstr(start, "*/") || (start > before && start[-1] == '/'))
        return false;
    const char *after = comment_mark_near(source, line, 1);
    return after && !strstr(after, "/*");
}

char *code_at(struct source_lines source, uint32_t line)
{
    bool is_comment = !is_fortran_file(source.path) && is_inside_comment(source, line);
    return code_of_line(source.path, is_comment ? "" : source.lines[line - 1]);
}

bool is_word_letter(char byte)
{
    return g_ascii_isalnum(byte) || byte == '_' || (uint8_t)byte > SCHAR_MAX;
}

size_t word_length(const char *text)
{
    size_t length = 0;
    while (is_word_letter(text[length]))
        length++;
    return length;
}

/* The nearest line with code in the direction of `step`, or 0. */
static uint32_t neighbour(struct source_lines source, uint32_t line, int step)
{
    for (line += (uint32_t)step; line >= 1 && line <= source.count; line += (uint32_t)step) {
        g_autofree char *code = code_at(source, line);
        if (*code)
            return line;
    }
    return 0;
}

static bool runs_on(struct source_lines source, uint32_t line, uint32_t next)
{
    if (!line || !next)
        return false;
    if (form_of(source.path) == FORM_FIXED && after_continuation_mark(source.lines[next - 1]))
        return true;
    g_autofree char *code = code_at(source, line);
    const char *last = *code ? code + strlen(code) - 1 : ";";
    return form_of(source.path) == FORM_C ? !strchr(";{}", *last) : *last == '&';
}

static char **split_statements(char *text)
{
    /* The semicolons of a for loop end nothing. */
    int depth = 0;
    for (char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ';' && depth > 0)
            *at = ',';
    }
    return g_strsplit(text, ";", -1);
}

struct statements read_statements(struct source_lines source, uint32_t line)
{
    uint32_t first = line, last = line, other;
    if (line == 0 || line > source.count)
        return (struct statements){first, last, g_new0(char *, 1)};
    while (line - first < STATEMENT_LINE_LIMIT &&
           runs_on(source, other = neighbour(source, first, -1), first))
        first = other;
    while (last - line < STATEMENT_LINE_LIMIT &&
           runs_on(source, last, other = neighbour(source, last, 1)))
        last = other;
    g_autoptr(GString) text = g_string_new(NULL);
    for (line = first; line <= last; line++) {
        g_autofree char *code = code_at(source, line);
        g_string_append_printf(text, "%s ", code);
    }
    g_string_truncate(text, text->len > TEXT_LIMIT ? 0 : text->len);
    if (is_fortran_file(source.path))
        g_strdelimit(g_string_ascii_down(text)->str, "&", ' ');
    return (struct statements){first, last, split_statements(text->str)};
}

char *outline_of(const char *text, int kept_depth)
{
    GString *outline = g_string_new(NULL);
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth -= depth > 0 && strchr(")]", *at);
        bool is_needless = *at == ' ' && !(is_word_letter(at[1]) && outline->len > 0 &&
                                           is_word_letter(outline->str[outline->len - 1]));
        if (depth <= kept_depth && !is_needless)
            g_string_append_c(outline, *at);
        depth += *at == '(' || *at == '[';
    }
    return g_string_free(outline, false);
}

char *without_templates(const char *outline, int kept_depth)
{
    g_autoptr(GRegex) regex =
        g_regex_new("(?<=\\w)(<(?:[\\w :,*&()\\[\\]]++|(?1))*+>)", 0, 0, NULL);
    g_autofree char *spaced = g_regex_replace_literal(regex, outline, -1, 0, " ", 0, NULL);
    return outline_of(spaced ?: "", kept_depth);
}

bool text_matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, 0, 0);
}

bool add_matches(GPtrArray *found, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    unsigned before = found->len;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *group = g_match_info_fetch(match, 1);
        g_auto(GStrv) parts = g_strsplit(group, "()", -1);
        g_ptr_array_add(found, g_strjoinv("", parts));
    }
    return found->len > before;
}
