#include "symbols/declarations.h"

#include <string.h>

#define FORTRAN_TYPE                                                                               \
    "(?:real|integer|logical|complex|double ?precision|type|dimension)(?:\\(\\)|\\*\\d+ | )"
#define C_CONTROL "(?:[{}]|else\\b|(?:if|for|while) ?\\(\\)| )*+"

static bool is_declared_allocatable(struct source_lines source, uint32_t line, const char *object)
{
    const char *name = strrchr(object, '%') ? strrchr(object, '%') + 1 : object;
    g_autofree char *pattern = g_strdup_printf("(?i)^[^!]*allocatable[^!]*[\\s:,]%s\\b", name);
    while (--line > 0) {
        if (strcasestr(source.lines[line - 1], name) &&
            text_matches(pattern, source.lines[line - 1]))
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

static void read_fortran(struct source_lines source, uint32_t line, const char *text,
                         GPtrArray *variables)
{
    g_autofree char *outline = outline_of(text, 0);
    if (text_matches("^\\d* ?(if\\(\\))?allocate\\(\\)$", outline)) {
        g_autofree char *opened = outline_of(text, 1);
        const char *list = g_strrstr(opened, "allocate(");
        add_matches(variables, "[(,:](" FORTRAN_OBJECT ")(?=(?:\\(\\))?(?:\\[\\])?[,)])",
                    list ? strstr(list, "::") ?: list : "");
    } else if (strstr(outline, "::")) {
        /* Automatic arrays. */
        add_matches(variables, strstr(outline, ",dimension()") ? "[:,](\\w+)" : "[:,](\\w+)\\(\\)",
                    strstr(outline, "::"));
    } else if (text_matches("^" FORTRAN_TYPE "[a-z][^=]*$", outline)) {
        add_matches(variables, "(?:^" FORTRAN_TYPE "|,)(\\w+)\\(\\)", outline);
    } else if (add_matches(variables, "^(?:if\\(\\))?(" FORTRAN_OBJECT ")=(?!>)", outline) &&
               (is_last_repeated(variables) ||
                !is_declared_allocatable(source, line, variables->pdata[variables->len - 1]))) {
        g_ptr_array_set_size(variables, (int)variables->len - 1);
    }
}

static void read_c(const char *text, bool is_alone, GPtrArray *variables)
{
    g_autofree char *whole = outline_of(text, 0), *opened = outline_of(text, INT_MAX);
    g_autofree char *bare = without_templates(whole, 0);
    const char *outline = bare;
    if (add_matches(variables, "(?:memalign|Alloc_mem)\\([^&]*&(" C_OBJECT ")", opened) ||
        add_matches(variables,
                    "(" C_OBJECT ")(?:\\.|->)(?:resize|reserve|assign|insert|append|reset|setZero|"
                    "(?:push|emplace)\\w*)\\(",
                    outline))
        return;
    /* A body may begin on the line of its function or class. */
    if (text_matches("^[^=]*\\(\\)(?:const)?\\{|^(?:struct|class|namespace) \\w+\\{", outline))
        outline = strchr(outline, '{') + 1;
    /* Objects that are being declared. */
    if (text_matches("^" C_CONTROL
                     "(?!return\\b|throw\\b|delete\\b|new\\b)(?:[\\w:]++ )++\\w++[({=]",
                     outline)) {
        add_matches(variables, "[ ,](?!new\\b)(\\w++)(?=\\(\\)(?:,|$)|\\{|=)", outline);
        return;
    }
    /* The result of one call, or a copy with its line to itself. An operator makes temporaries. */
    if (add_matches(variables, "(" C_OBJECT ")=(?:\\(\\))?(?:new\\b|[\\w:]++\\(\\)(?:,|$))",
                    outline) ||
        (is_alone && add_matches(variables, "^" C_CONTROL "(" C_OBJECT ")=" C_OBJECT "$", outline)))
        return;
    /* Within brackets: "if (!(a = malloc(n)))" and "double (*a)[n] = malloc(size)". */
    add_matches(variables,
                "[(*,|&](" C_OBJECT ")(?:\\)(?:\\[[^]]*\\])+)?="
                "(?:(\\((?:[^()]++|(?2))*\\))?\\w*(?i:alloc)\\w*\\(|new\\b)",
                opened);
}

/* Adds the names in a constructor's initializer list. Returns the text after it; else `text`. */
static const char *read_initializers(const char *text, GPtrArray *variables)
{
    g_autoptr(GRegex) regex = g_regex_new(
        "(?:^[^?=()]*(?&brackets) *(?:noexcept *)?:|\\G(?!^),) *(?:\\w++::)*+(?<name>\\w++) *"
        "(?:<[^(){}]*> *)?(?&brackets) *"
        "(?(DEFINE)(?<brackets>[({](?:[^(){}]++|(?&brackets))*+[)}]))",
        0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int end = 0;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_ptr_array_add(variables, g_match_info_fetch_named(match, "name"));
        g_match_info_fetch_pos(match, 0, NULL, &end);
    }
    return text + end;
}

struct named_statement read_allocating_statement(struct source_lines source, uint32_t line)
{
    struct statements statements = read_statements(source, line);
    g_auto(GStrv) texts = statements.texts;
    GPtrArray *variables = g_ptr_array_new_with_free_func(g_free);
    unsigned initializer_count = 0;
    for (char **text = texts; *text; text++) {
        if (is_fortran_file(source.path)) {
            read_fortran(source, statements.first_line, *text, variables);
            continue;
        }
        const char *rest = variables->len == 0 ? read_initializers(*text, variables) : *text;
        initializer_count = rest == *text ? initializer_count : variables->len;
        read_c(rest, g_strv_length(texts) <= 2, variables);
    }
    return (struct named_statement){statements.first_line, statements.last_line, variables,
                                    initializer_count};
}

struct named_statement read_python_assignment(struct source_lines source, uint32_t line)
{
    struct named_statement statement = {line, line,
                                        .variables = g_ptr_array_new_with_free_func(g_free)};
    /* After a comma or a bracket, it would be a keyword argument. */
    if (line == 0 || line > source.count ||
        (line > 1 && text_matches("^[^#]*[(,]\\s*(#|$)", source.lines[line - 2])))
        return statement;
    g_autofree char *outline = outline_of(source.lines[line - 1], 0);
    add_matches(statement.variables, "^\\s*(" C_OBJECT ")=[\\w.]++\\(\\)(?:#|$)", outline);
    return statement;
}

static bool has_statement(struct source_lines source, uint32_t line, const char *pattern)
{
    g_auto(GStrv) texts = read_statements(source, line).texts;
    bool has_it = false;
    for (char **text = texts; *text && !has_it; text++) {
        g_autofree char *outline = outline_of(*text, 0);
        has_it = text_matches(pattern, outline);
    }
    return has_it;
}

uint32_t line_of_declaration(struct source_lines source, uint32_t line, const char *name)
{
    if (!is_fortran_file(source.path) || !has_statement(source, line, "^(public|private)\\b"))
        return line;
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf(
        "^(?:real|integer|logical|complex|double|character|type\\(|class\\().*\\b%s\\b", escaped);
    for (uint32_t later = line + 1; later <= source.count; later++) {
        if (strcasestr(source.lines[later - 1], name) && has_statement(source, later, pattern))
            return later;
    }
    return line;
}
