#include "symbols/members.h"

#include <string.h>

#define NO_MEMBER "^(?:static|using|typedef|friend|template)\\b|\\boperator\\b"
#define NUMBER_TYPE                                                                                \
    "^(?:const |mutable |std::)*"                                                                  \
    "(?:unsigned|int|long|short|char|bool|float|double|size_t|u?int\\d+_t)\\b"
#define PLAIN_VALUE "^=?(?:[-\\d.][\\w.+-]*|\\{?(?:nullptr|NULL|true|false|0*)\\}?)$"

/* From its heading to its end. Of inner braces, only letters and digits are left. */
static char *class_text(struct source_lines source, uint32_t line)
{
    GString *text = g_string_new(NULL);
    for (int depth = 0; line <= source.count; line++) {
        g_autofree char *code = code_at(source, line);
        for (const char *at = code; *at; at++) {
            depth -= *at == '}';
            if (depth <= 0 && strchr(";}", *at))
                return g_string_free(text, false);
            if (depth <= 1 || g_ascii_isalnum(*at))
                g_string_append_c(text, *at);
            depth += *at == '{';
        }
        g_string_append(text, depth <= 1 ? " " : "");
    }
    return g_string_free(text, false);
}

/* Past the functions and access specifiers that come before it without a semicolon. */
static const char *start_of_declaration(const char *outline)
{
    static const char *const ends[] = {"}", "public:", "protected:", "private:"};
    for (size_t index = 0; index < G_N_ELEMENTS(ends); index++) {
        for (const char *at = outline; (at = strstr(at, ends[index]));) {
            at += strlen(ends[index]);
            outline = word_length(at) > 0 ? at : outline;
        }
    }
    return outline;
}

/* Returns how many of its members are listed. */
static unsigned add_members(GPtrArray *members, const char *text, const char *const *listed)
{
    g_autofree char *outline = outline_of(text, 0);
    g_autofree char *declaration = without_templates(start_of_declaration(outline), 0);
    if (text_matches(NO_MEMBER, declaration))
        return 0;
    unsigned listed_count = 0;
    g_auto(GStrv) declarators = g_strsplit(declaration, ",", -1);
    for (char **each = declarators; *each; each++) {
        const char *value = *each + strcspn(*each, "={");
        g_autofree char *left = g_strndup(*each, value - *each);
        g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
        if (!add_matches(names, "^[^(]*\\b(\\w+)(?:\\[\\])*$", left))
            continue;
        bool is_listed = g_strv_contains(listed, names->pdata[0]);
        listed_count += is_listed;
        if (strchr(left, '&') || (!strchr(left, '*') && text_matches(NUMBER_TYPE, declaration)))
            continue;
        /* Even an empty deque allocates. */
        if (is_listed || !text_matches(PLAIN_VALUE, value) ||
            text_matches("^(?:std::)?(?:deque|queue|stack) ", declaration))
            g_ptr_array_add(members, g_strdup(names->pdata[0]));
    }
    return listed_count;
}

static GPtrArray *read_class(struct source_lines source, uint32_t line, const char *const *listed)
{
    g_autofree char *text = class_text(source, line);
    char *body = strchr(text, '{');
    if (!body)
        return NULL;
    *body++ = '\0';
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) heading = g_ptr_array_new_with_free_func(g_free);
    add_matches(heading, "(\\w+)", text);
    for (unsigned index = 0; index < heading->len; index++) {
        const char *base = heading->pdata[index];
        if (g_strv_contains(listed, base) &&
            !g_ptr_array_find_with_equal_func(members, base, g_str_equal, NULL))
            g_ptr_array_add(members, g_strdup(base));
    }
    unsigned found = members->len;
    g_auto(GStrv) declarations = g_strsplit(body, ";", -1);
    for (char **each = declarations; *each; each++)
        found += add_members(members, *each, listed);
    return found == g_strv_length((char **)listed) ? g_steal_pointer(&members) : NULL;
}

GPtrArray *read_allocating_members(struct source_lines source, const char *class_name,
                                   const char *const *listed)
{
    g_autofree char *heading = g_strdup_printf(
        "\\b(?:class|struct) +(?:\\w++(?: +|::))*\\Q%s\\E *(?:final\\b|:(?!:)|[{<]|$)", class_name);
    GPtrArray *members = NULL;
    for (uint32_t line = 1; line <= source.count && !members; line++) {
        const char *text = source.lines[line - 1];
        if (!strstr(text, class_name) || !(strstr(text, "class") || strstr(text, "struct")))
            continue;
        g_autofree char *code = code_at(source, line);
        members = text_matches(heading, code) ? read_class(source, line, listed) : NULL;
    }
    return members;
}
