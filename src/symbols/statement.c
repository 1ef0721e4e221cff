#include "symbols/statement.h"

#include <string.h>

enum {
    LINE_LIMIT = 255, /* Either way from the given one. Fortran allows no more continuations. */
    TEXT_LIMIT = 16 << 10,
    FIXED_MARGIN = 6,
};

/* The patterns see a statement with the insides of its brackets taken out. */
#define FORTRAN_OBJECT "[a-z]\\w*+(?:(?:\\(\\))?%\\w++)*+"
#define FORTRAN_TYPE                                                                               \
    "(?:real|integer|logical|complex|double ?precision|type|dimension)(?:\\(\\)|\\*\\d+ | )"
#define C_OBJECT "[A-Za-z_]\\w*+(?:\\[\\]|(?:\\.|->|::)\\w++)*"
#define C_CONTROL "(?:[{}]|else\\b|(?:if|for|while) ?\\(\\)| )*+"

enum form {
    FORM_C,
    FORM_FREE,
    FORM_FIXED,
};

struct source {
    char *const *lines;
    uint32_t count;
    enum form form;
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
    return strpbrk(strrchr(path, '.'), "0123456789") ? FORM_FREE : FORM_FIXED;
}

static bool has_continuation_mark(const char *line)
{
    return strspn(line, " ") == FIXED_MARGIN - 1 && !strchr("0!", line[FIXED_MARGIN - 1]);
}

static char *code_in_form(enum form form, const char *at)
{
    GString *code = g_string_new(NULL);
    if (at[strspn(at, " \t")] == '#' || (form == FORM_FIXED && strchr("cC*", *at)))
        at = "";
    else if (form == FORM_FIXED && has_continuation_mark(at))
        at += FIXED_MARGIN;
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

static char *code_of(const struct source *source, uint32_t line)
{
    return code_in_form(source->form, source->lines[line - 1]);
}

/* The nearest line with code in the direction of `step`, or 0. */
static uint32_t neighbour(const struct source *source, uint32_t line, int step)
{
    for (line += (uint32_t)step; line >= 1 && line <= source->count; line += (uint32_t)step) {
        g_autofree char *code = code_of(source, line);
        if (*code)
            return line;
    }
    return 0;
}

static bool runs_on(const struct source *source, uint32_t line, uint32_t next)
{
    if (!line || !next)
        return false;
    if (source->form == FORM_FIXED && has_continuation_mark(source->lines[next - 1]))
        return true;
    g_autofree char *code = code_of(source, line);
    const char *last = *code ? code + strlen(code) - 1 : ";";
    return source->form == FORM_C ? !strchr(";{}", *last) : *last == '&';
}

static char *statement_text(const struct source *source, struct allocating_statement *statement)
{
    uint32_t line = statement->first_line, other;
    while (line - statement->first_line < LINE_LIMIT &&
           runs_on(source, other = neighbour(source, statement->first_line, -1),
                   statement->first_line))
        statement->first_line = other;
    while (
        statement->last_line - line < LINE_LIMIT &&
        runs_on(source, statement->last_line, other = neighbour(source, statement->last_line, 1)))
        statement->last_line = other;
    GString *text = g_string_new(NULL);
    for (line = statement->first_line; line <= statement->last_line; line++) {
        g_autofree char *code = code_of(source, line);
        g_string_append_printf(text, "%s ", code);
    }
    g_string_truncate(text, text->len > TEXT_LIMIT ? 0 : text->len);
    if (source->form != FORM_C)
        g_strdelimit(g_string_ascii_down(text)->str, "&", ' ');
    return g_string_free(text, false);
}

/* Empties the brackets that lie inside `kept_depth` others, and drops needless spaces. */
static char *outline_of(const char *text, int kept_depth)
{
    GString *outline = g_string_new(NULL);
    int depth = 0;
    for (const char *at = text; *at; at++) {
        depth -= depth > 0 && strchr(")]", *at);
        bool is_needless = *at == ' ' && !(at > text && (g_ascii_isalnum(at[1]) || at[1] == '_') &&
                                           outline->len > 0 &&
                                           (g_ascii_isalnum(outline->str[outline->len - 1]) ||
                                            outline->str[outline->len - 1] == '_'));
        if (depth <= kept_depth && !is_needless)
            g_string_append_c(outline, *at);
        depth += *at == '(' || *at == '[';
    }
    return g_string_free(outline, false);
}

/* Adds the first group of each match. Returns whether there was one. */
static bool add_matches(GPtrArray *variables, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    unsigned before = variables->len;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *found = g_match_info_fetch(match, 1);
        g_auto(GStrv) parts = g_strsplit(found, "()", -1);
        g_ptr_array_add(variables, g_strjoinv("", parts));
    }
    return variables->len > before;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static bool is_declared_allocatable(const struct source *source, uint32_t line, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("(?i)^[^!]*allocatable[^!]*[ :,]%s\\b", name);
    while (--line > 0) {
        if (strcasestr(source->lines[line - 1], name) && matches(pattern, source->lines[line - 1]))
            return true;
    }
    return false;
}

/* As in "allocate(a(n)); a = 0". */
static bool is_last_repeated(GPtrArray *variables)
{
    unsigned first;
    g_ptr_array_find_with_equal_func(variables, variables->pdata[variables->len - 1], g_str_equal,
                                     &first);
    return first < variables->len - 1;
}

static void read_fortran(const struct source *source, uint32_t line, const char *text,
                         GPtrArray *variables)
{
    g_autofree char *outline = outline_of(text, 0);
    if (matches("^\\d* ?(if\\(\\))?allocate\\(\\)$", outline)) {
        g_autofree char *opened = outline_of(text, 1);
        const char *list = g_strrstr(opened, "allocate(");
        add_matches(variables, "[(,:](" FORTRAN_OBJECT ")(?=(?:\\(\\))?(?:\\[\\])?[,)])",
                    list ? strstr(list, "::") ?: list : "");
    } else if (strstr(outline, "::")) {
        /* Automatic arrays. */
        add_matches(variables, strstr(outline, ",dimension()") ? "[:,](\\w+)" : "[:,](\\w+)\\(\\)",
                    strstr(outline, "::"));
    } else if (matches("^" FORTRAN_TYPE "[a-z][^=]*$", outline)) {
        add_matches(variables, "(?:^" FORTRAN_TYPE "|,)(\\w+)\\(\\)", outline);
    } else if (add_matches(variables, "^(?:if\\(\\))?(\\w+)=(?!>)", outline) &&
               (is_last_repeated(variables) ||
                !is_declared_allocatable(source, line, variables->pdata[variables->len - 1]))) {
        g_ptr_array_set_size(variables, (int)variables->len - 1);
    }
}

/* Without the arguments of templates, whose commas and spaces would mislead. */
static char *without_templates(const char *outline)
{
    g_autoptr(GRegex) regex =
        g_regex_new("(?<=\\w)(<(?:[\\w :,*&()\\[\\]]++|(?1))*+>)", G_REGEX_RAW, 0, NULL);
    g_autofree char *spaced = g_regex_replace_literal(regex, outline, -1, 0, " ", 0, NULL);
    return outline_of(spaced ?: "", 0);
}

static void read_c(const char *text, GPtrArray *variables)
{
    g_autofree char *whole = outline_of(text, 0), *opened = outline_of(text, INT_MAX);
    g_autofree char *outline = without_templates(whole);
    if (add_matches(variables, "(?:memalign|Alloc_mem)\\([^&]*&(" C_OBJECT ")", opened) ||
        add_matches(variables,
                    "(" C_OBJECT ")(?:\\.|->)(?:resize|reserve|assign|insert|append|reset|setZero|"
                    "(?:push|emplace)\\w*)\\(",
                    outline))
        return;
    /* A constructor's initializers. */
    if (matches("\\(\\)(?:noexcept)?:\\w+\\(\\)", outline)) {
        add_matches(variables, "[:,](\\w+)\\(\\)(?=,|\\{|$)", strstr(outline, "):") ?: outline);
        return;
    }
    /* Objects that are being declared. */
    if (matches("^" C_CONTROL "(?!return\\b|throw\\b|delete\\b|new\\b)(?:[\\w:]++ )++\\w++[({=]",
                outline) &&
        !matches("\\(\\)(?:const)?\\{", outline)) {
        add_matches(variables, "[ ,](?!new\\b)(\\w++)(?=\\(\\)(?:,|$)|\\{|=)", outline);
        return;
    }
    /* What is assigned the result of one call. With an operator, that may be a temporary. */
    add_matches(variables, "(" C_OBJECT ")=(?:\\(\\))?(?:new\\b|[\\w:]++\\(\\)(?:,|$))", outline);
}

static bool is_returned(const struct source *source, const struct allocating_statement *statement,
                        const char *text)
{
    if (statement->variables->len != 1)
        return statement->variables->len == 0 &&
               matches("\\breturn\\b.*(?i:alloc|\\bnew\\b)", text);
    g_autofree char *name = g_regex_escape_string(statement->variables->pdata[0], -1);
    g_autofree char *pattern =
        g_strdup_printf("\\breturn\\b(?: *\\(.*\\)| \\w+_cast<.*>)?[ (]*%s[ )]*;", name);
    for (uint32_t line = statement->last_line;
         line <= MIN(source->count, statement->last_line + LINE_LIMIT) &&
         source->lines[line - 1][0] != '}';
         line++) {
        if (strstr(source->lines[line - 1], "return") && matches(pattern, source->lines[line - 1]))
            return true;
    }
    return false;
}

struct allocating_statement read_allocating_statement(const char *path, char *const *lines,
                                                      uint32_t line_count, uint32_t line)
{
    struct allocating_statement statement = {line, line,
                                             .variables = g_ptr_array_new_with_free_func(g_free)};
    if (line == 0 || line > line_count)
        return statement;
    struct source source = {lines, line_count, form_of(path)};
    g_autofree char *text = statement_text(&source, &statement);
    /* The semicolons of a for loop end nothing. */
    int depth = 0;
    for (char *at = text; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        if (*at == ';' && depth > 0)
            *at = ',';
    }
    g_auto(GStrv) parts = g_strsplit(text, ";", -1);
    for (char **part = parts; *part; part++) {
        if (source.form == FORM_C)
            read_c(*part, statement.variables);
        else
            read_fortran(&source, statement.first_line, *part, statement.variables);
    }
    statement.is_returned = source.form == FORM_C && is_returned(&source, &statement, text);
    return statement;
}

struct allocating_statement read_python_assignment(char *const *lines, uint32_t line_count,
                                                   uint32_t line)
{
    struct allocating_statement statement = {line, line,
                                             .variables = g_ptr_array_new_with_free_func(g_free)};
    /* After a comma or a bracket, it would be a keyword argument. */
    if (line == 0 || line > line_count ||
        (line > 1 && matches("^[^#]*[(,]\\s*(#|$)", lines[line - 2])))
        return statement;
    g_autofree char *outline = outline_of(lines[line - 1], 0);
    add_matches(statement.variables, "^\\s*(" C_OBJECT ")=[\\w.]++\\(\\)(?:#|$)", outline);
    return statement;
}
