#include "support/short_names.h"

#include <glib.h>
#include <string.h>

/* The length of what must be taken whole at `text`, because its brackets are not brackets. */
static size_t literal_length(const char *name, const char *text)
{
    static const char anonymous[] = "(anonymous namespace)";
    if (g_str_has_prefix(text, anonymous))
        return strlen(anonymous);
    if (!g_str_has_prefix(text, "operator") ||
        (text > name && (g_ascii_isalnum(text[-1]) || text[-1] == '_')))
        return 0;
    const char *end = text + strlen("operator");
    if (g_str_has_prefix(end, "()"))
        end += 2;
    else
        end += strspn(end, "<>=-*");
    return (size_t)(end - text) + (*end == ' ');
}

/* Just past the bracket that closes the one at `open`, or NULL. */
static const char *after_bracket(const char *name, const char *open)
{
    char opening = *open, closing = opening == '<' ? '>' : ')';
    unsigned depth = 0;
    for (const char *next = open; *next; next++) {
        size_t literal = literal_length(name, next);
        if (literal > 0)
            next += literal - 1;
        else if (*next == opening)
            depth++;
        else if (*next == closing && --depth == 0)
            return next + 1;
    }
    return NULL;
}

static char *restyle(const char *name, struct name_style style, bool marks_omissions)
{
    GString *result = g_string_new(NULL);
    unsigned templates = 0, others = 0;
    bool has_seen_parameters = false;
    /* Only the name of a template function starts with its return type. */
    bool has_return_type = strstr(name, ">(") != NULL;
    for (const char *next = name; *next;) {
        size_t literal = literal_length(name, next);
        bool is_top = templates == 0 && others == 0;
        bool omits_template = *next == '<' && templates >= style.template_depth && next > name;
        bool omits_parameters =
            *next == '(' && is_top && style.without_parameters && next > name && next[-1] != ' ';
        const char *after =
            !literal && (omits_template || omits_parameters) ? after_bracket(name, next) : NULL;
        has_seen_parameters |= !literal && *next == '(' && is_top;
        if (literal > 0) {
            g_string_append_len(result, next, (gssize)literal);
            next += literal;
        } else if (after) {
            if (omits_template && marks_omissions)
                g_string_append(result, "<…>");
            next = omits_parameters && g_str_has_prefix(after, " const") ? after + strlen(" const")
                                                                         : after;
        } else if (*next == ' ' && is_top && style.without_return_type && has_return_type &&
                   !has_seen_parameters) {
            g_string_truncate(result, 0);
            next++;
        } else {
            templates += (*next == '<') - (*next == '>' && templates > 0);
            others += (strchr("([{", *next) != NULL) - (strchr(")]}", *next) && others > 0);
            g_string_append_c(result, *next++);
        }
    }
    return g_strchomp(g_string_free(result, false));
}

char *restyle_function_name(const char *name, struct name_style style)
{
    return restyle(name, style, true);
}

char *bare_function_name(const char *name)
{
    return restyle(name, (struct name_style){0, true, true}, false);
}
