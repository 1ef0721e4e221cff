#include "symbols/python_scopes.h"

#include <string.h>

#include "base/id_map.h"
#include "base/text.h"
#include "support/array.h"

enum {
    DEPTH_LIMIT = 100 /* Python's own, on indentation. */
};

struct scope {
    char *name;
    bool is_class;
    size_t indent;
    uint32_t parent, depth;
    uint32_t line;
};

struct python_scopes {
    struct scope *scopes;
    uint32_t count;
    uint32_t *by_line; /* The innermost, counting one that the line opens; or NO_ID. */
    uint32_t line_count;
};

/* What a line leaves open for the next. */
struct unfinished {
    const char *quote; /* That which will end the string, or NULL. */
    size_t brackets;
    bool has_backslash;
};

static const char *quote_at(const char *text)
{
    static const char *const quotes[] = {"\"\"\"", "'''", "\"", "'"};
    for (size_t index = 0; index < G_N_ELEMENTS(quotes); index++) {
        if (text_after(text, quotes[index]))
            return quotes[index];
    }
    return NULL;
}

static void scan_line(struct unfinished *open, const char *text)
{
    open->has_backslash = false;
    while (*text && (open->quote || *text != '#')) {
        size_t step = 1;
        if (*text == '\\') {
            open->has_backslash = !text[1];
            step += !open->has_backslash;
        } else if (open->quote && text_after(text, open->quote)) {
            step = strlen(g_steal_pointer(&open->quote));
        } else if (!open->quote && (open->quote = quote_at(text))) {
            step = strlen(open->quote);
        } else if (!open->quote) {
            open->brackets += strchr("([{", *text) != NULL;
            open->brackets -= open->brackets > 0 && strchr(")]}", *text);
        }
        text += step;
    }
}

/* What follows the keyword and the blanks after it, or NULL. */
static const char *after_keyword(const char *text, const char *keyword)
{
    const char *rest = text_after(text, keyword);
    return rest && g_ascii_isspace(*rest) ? rest + strspn(rest, " \t") : NULL;
}

/* Returns the scope of the statement, or the one that it opens. */
static uint32_t begin_statement(struct python_scopes *scopes, uint32_t current, const char *text,
                                uint32_t line)
{
    size_t indent = strspn(text, " \t\f");
    text += indent;
    if (!*text || *text == '#')
        return current;
    while (current != NO_ID && scopes->scopes[current].indent >= indent)
        current = scopes->scopes[current].parent;
    const char *class_name = after_keyword(text, "class");
    const char *name = class_name ?: after_keyword(after_keyword(text, "async") ?: text, "def");
    uint32_t depth = current == NO_ID ? 0 : scopes->scopes[current].depth + 1;
    if (!name || depth > DEPTH_LIMIT)
        return current;
    return array_append(scopes->scopes, scopes->count,
                        (struct scope){g_strndup(name, strcspn(name, "(: \t\\")),
                                       class_name != NULL, indent, current, depth, line});
}

struct python_scopes *python_scopes_create(char *const *lines, uint32_t line_count)
{
    struct python_scopes *scopes = g_new(struct python_scopes, 1);
    *scopes =
        (struct python_scopes){.by_line = id_array_create(line_count), .line_count = line_count};
    struct unfinished open = {0};
    uint32_t current = NO_ID;
    for (uint32_t index = 0; index < line_count; index++) {
        if (!open.quote && open.brackets == 0 && !open.has_backslash)
            current = begin_statement(scopes, current, lines[index], index + 1);
        scopes->by_line[index] = current;
        scan_line(&open, lines[index]);
    }
    return scopes;
}

void python_scopes_destroy(struct python_scopes *scopes)
{
    for (uint32_t id = 0; id < scopes->count; id++)
        g_free(scopes->scopes[id].name);
    g_free(scopes->scopes);
    g_free(scopes->by_line);
    g_free(scopes);
}

char *python_qualified_name(const struct python_scopes *scopes, const char *name, uint32_t line)
{
    bool has_scope = line - 1 < scopes->line_count && strcmp(name, "<module>") != 0;
    uint32_t id = has_scope ? scopes->by_line[line - 1] : NO_ID;
    /* A lambda or a comprehension on the line of a def is inside that function. */
    if (id != NO_ID && scopes->scopes[id].line == line && *name != '<')
        id = scopes->scopes[id].parent;
    GString *qualified = g_string_new(name);
    for (; id != NO_ID; id = scopes->scopes[id].parent) {
        g_string_prepend(qualified, scopes->scopes[id].is_class ? "." : ".<locals>.");
        g_string_prepend(qualified, scopes->scopes[id].name);
    }
    return g_string_free(qualified, false);
}
