#include "symbols/handover.h"

#include <string.h>

/* A variable is a base and a part of it, as in "grid" and "->u". */
struct handover {
    const struct callee *callee;
    char *base, *function; /* The latter is without its scope, and escaped for patterns. */
    const char *part;
    bool is_fortran;
};

static struct handover handover_of(const struct callee *callee)
{
    const char *part = callee->variable + word_length(callee->variable);
    const char *scope_end = g_strrstr(callee->function, "::");
    return (struct handover){
        callee, g_strndup(callee->variable, part - callee->variable),
        g_regex_escape_string(scope_end ? scope_end + 2 : callee->function, -1), part,
        is_fortran_file(callee->source.path)};
}

static void handover_deinit(struct handover *handover)
{
    g_free(handover->base);
    g_free(handover->function);
}

/* Whether `text` matches `before`, `name` and `after` in a row. */
static bool has_name(const char *text, const char *before, const char *name, const char *after)
{
    g_autofree char *pattern = g_strconcat(before, name, after, NULL);
    return text_matches(pattern, text);
}

static char *text_at(struct source_lines source, uint32_t line)
{
    g_auto(GStrv) texts = read_statements(source, line).texts;
    return g_strjoinv(";", texts);
}

/* The code of a C function from its name on, as far as that lies near the callee's line. */
static char *body_of(const struct callee *callee)
{
    GString *body = g_string_new(NULL);
    uint32_t first = callee->line - MIN(callee->line - callee->function_line, STATEMENT_LINE_LIMIT);
    uint32_t last = MIN(callee->source.count, callee->line + STATEMENT_LINE_LIMIT);
    int depth = 0;
    for (uint32_t line = MAX(first, 1); line <= last; line++) {
        g_autofree char *code = code_of_line(callee->source.path, callee->source.lines[line - 1]);
        for (const char *at = body->len ? code : strchrnul(code, '('); *at; at++) {
            depth += (*at == '{') - (*at == '}');
            if (*at == '}' && depth <= 0 && line >= callee->line)
                return g_string_free(body, false);
            g_string_append_c(body, *at);
        }
        g_string_append_c(body, '\n');
    }
    return g_string_free(body, false);
}

static bool is_result(const struct handover *handover)
{
    const struct callee *callee = handover->callee;
    if (!*handover->base) {
        g_autofree char *text = text_at(callee->source, callee->line);
        return text_matches("\\breturn\\b.*(?i:alloc|\\bnew\\b)", text);
    }
    if (handover->is_fortran) {
        g_autofree char *heading = text_at(callee->source, callee->function_line);
        return has_name(heading, "\\b(?:result *\\( *|function +)", handover->base, " *[()]");
    }
    g_autofree char *body = body_of(callee);
    return has_name(body, "\\breturn\\b(?: *\\(.*\\)| \\w+_cast<.*>)?[ (]*", handover->base,
                    "[ )]*;");
}

bool is_whole_result(const struct callee *callee)
{
    struct handover handover = handover_of(callee);
    bool is_whole = !*handover.part && is_result(&handover);
    handover_deinit(&handover);
    return is_whole;
}

static void add_allocated(struct source_lines caller, uint32_t line, struct named_statement *found)
{
    g_ptr_array_unref(found->variables);
    *found = read_allocating_statement(caller, line);
}

static void add_results(const struct handover *handover, struct source_lines caller, uint32_t line,
                        struct named_statement *found)
{
    if (!handover->is_fortran) {
        add_allocated(caller, line, found);
        /* The caller may return it in turn. */
        if (found->variables->len == 0)
            g_ptr_array_add(found->variables, g_strdup(""));
        return;
    }
    g_auto(GStrv) texts = read_statements(caller, line).texts;
    for (char **text = texts; *text; text++) {
        g_autofree char *outline = outline_of(*text, 0);
        /* An array that is assigned is copied, but a component is handed on. */
        add_matches(found->variables,
                    *handover->part ? "^(" FORTRAN_OBJECT ")(?:\\(\\))?=>?\\w+\\(\\)$"
                                    : "^(" FORTRAN_OBJECT ")=>\\w+\\(\\)$",
                    outline);
    }
}

/* The items of the first bracket that follows `function`, a pattern; else NULL. */
static char **list_after(const char *function, const char *text)
{
    g_autofree char *outline = outline_of(text, 1), *bare = without_templates(outline, 1);
    g_autofree char *pattern = g_strdup_printf("\\b%s\\(((?:[^()]|\\(\\))*+)\\)", function);
    g_autoptr(GPtrArray) lists = g_ptr_array_new_with_free_func(g_free);
    return add_matches(lists, pattern, bare) ? g_strsplit(lists->pdata[0], ",", -1) : NULL;
}

/* Which of them the base is, or -1. */
static int place_among(char *const *parameters, const struct handover *handover)
{
    /* What is passed by value stays the callee's, unlike what it points to. */
    const char *before = handover->is_fortran ? "^" : *handover->part ? "[*&]" : "(?:&|\\*\\*)";
    for (int place = 0; *handover->base && parameters && parameters[place]; place++) {
        if (has_name(parameters[place], before, handover->base, "$"))
            return place;
    }
    return -1;
}

static void add_fortran_argument(const struct handover *handover, char **parameters,
                                 const char *text, GPtrArray *objects)
{
    /* A generic or bound procedure is called by another name. */
    g_auto(GStrv) arguments = list_after("call " FORTRAN_OBJECT, text);
    g_autofree char *outline = outline_of(text, 0);
    g_autofree char *by_keyword = g_strconcat("^", handover->base, "=(" FORTRAN_OBJECT ")$", NULL);
    for (char **argument = arguments; argument && *argument; argument++) {
        if (add_matches(objects, by_keyword, *argument))
            return;
    }
    int count = arguments ? (int)g_strv_length(arguments) : 0;
    int place = place_among(parameters, handover);
    if (text_matches("\\bcall [^=]*%", outline) && count < (int)g_strv_length(parameters))
        place--;
    if (place < 0)
        add_matches(objects, "\\bcall ([^=]*)%\\w+(?:\\(\\))?$", outline);
    else if (place < count)
        add_matches(objects, "^(" FORTRAN_OBJECT ")$", arguments[place]);
}

static void add_c_argument(const struct handover *handover, int place, const char *text,
                           GPtrArray *objects)
{
    g_auto(GStrv) arguments = list_after(handover->function, text);
    if (arguments && place < (int)g_strv_length(arguments))
        add_matches(objects, "^(&?" C_OBJECT ")$", arguments[place]);
}

static bool is_local(const struct handover *handover)
{
    g_autofree char *body = body_of(handover->callee);
    /* The bounds keep long formulas from taking quadratic time. */
    return has_name(body,
                    "[{;(\\n] *(?!else\\b|return\\b)(?:\\w[\\w:]*+(?:<.{0,200}>)?[ "
                    "*&]++){1,8}(?:[^;]{0,400},[ *]*)?",
                    handover->base, " *[=;,({]");
}

/* The objects whose member the variable is. The caller's own is "this". */
static void add_owners(const struct handover *handover, struct source_lines caller, uint32_t line,
                       struct named_statement *found)
{
    if (text_matches("\\b(\\w+)::\\1$", handover->callee->function)) {
        add_allocated(caller, line, found);
        return;
    }
    g_autofree char *text = text_at(caller, line), *outline = outline_of(text, 0);
    g_autofree char *call = g_strdup_printf("(" C_OBJECT ")(?:\\.|->)%s\\(", handover->function);
    if (!add_matches(found->variables, call, outline) &&
        has_name(outline, "(?:^|[;{)])", handover->function, "\\("))
        g_ptr_array_add(found->variables, g_strdup("this"));
}

/* Returns what to append to each object. The caller frees it. */
static char *add_objects(const struct handover *handover, struct source_lines caller, uint32_t line,
                         struct named_statement *found)
{
    const struct callee *callee = handover->callee;
    if (is_result(handover)) {
        add_results(handover, caller, line, found);
        return g_strdup(handover->part);
    }
    g_autofree char *heading = text_at(callee->source, callee->function_line);
    g_auto(GStrv) parameters = list_after(handover->function, heading);
    int place = place_among(parameters, handover);
    if (place >= 0) {
        g_auto(GStrv) texts = read_statements(caller, line).texts;
        for (char **text = texts; *text; text++) {
            if (handover->is_fortran)
                add_fortran_argument(handover, parameters, *text, found->variables);
            else
                add_c_argument(handover, place, *text, found->variables);
        }
        return g_strdup(handover->part);
    }
    if (handover->is_fortran || !*handover->base || !strstr(callee->function, "::") ||
        is_local(handover))
        return NULL;
    add_owners(handover, caller, line, found);
    return g_strconcat(
        ".", callee->variable + (g_str_has_prefix(callee->variable, "this->") ? 6 : 0), NULL);
}

static char *join(const char *object, const char *part)
{
    if (strcmp(object, "this") == 0)
        return g_strdup(part + strspn(part, ".->"));
    if (*object == '&' && g_str_has_prefix(part, "->"))
        return g_strconcat(object + 1, ".", part + 2, NULL);
    return g_strconcat(object + (*object == '&'), part, NULL);
}

struct named_statement read_handover(const struct callee *callee, struct source_lines caller,
                                     uint32_t line)
{
    struct statements statements = read_statements(caller, line);
    g_strfreev(statements.texts);
    struct named_statement found = {statements.first_line, statements.last_line,
                                    .variables = g_ptr_array_new_with_free_func(g_free)};
    struct handover handover = handover_of(callee);
    g_autofree char *part = handover.is_fortran == is_fortran_file(caller.path)
                                ? add_objects(&handover, caller, line, &found)
                                : NULL;
    GPtrArray *names = found.variables;
    for (unsigned index = 0; index < names->len; index++) {
        g_autofree char *object = names->pdata[index];
        names->pdata[index] = join(object, part);
    }
    handover_deinit(&handover);
    return found;
}
