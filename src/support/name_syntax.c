#include "support/name_syntax.h"

#include <glib.h>
#include <string.h>

static bool is_word_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || letter == '$' || (letter & 0x80);
}

static bool follows_word(const char *name, const char *at, const char *word)
{
    size_t length = strlen(word);
    return (size_t)(at - name) >= length && memcmp(at - length, word, length) == 0 &&
           (at - length == name || !is_word_letter(*(at - length - 1)));
}

bool starts_operator(const char *name, const char *at)
{
    return *at == 'o' && strncmp(at, "operator", strlen("operator")) == 0 &&
           (at == name || !is_word_letter(at[-1])) && !is_word_letter(at[strlen("operator")]);
}

bool starts_template_arguments(const char *name, const char *at)
{
    return *at == '<' && at > name && !strchr(":.", at[-1]) && at[1] != '=' &&
           (at[-1] != ')' || follows_word(name, at, "operator()"));
}

bool starts_parameters(const char *name, const char *at)
{
    return *at == '(' && at > name && at[-1] != ' ' && at[-1] != ':' &&
           !follows_word(name, at, "decltype");
}

/* Of the sign after the keyword operator, as far as it could be taken for a bracket. */
static size_t sign_length(const char *sign)
{
    static const char *const signs[] = {"()", "[]", "<=>", "<<=", ">>=", "->*",    "<<",       ">>",
                                        "<=", ">=", "->",  "<",   ">",   " new[]", " delete[]"};
    for (size_t index = 0; index < G_N_ELEMENTS(signs); index++) {
        if (strncmp(sign, signs[index], strlen(signs[index])) == 0)
            return strlen(signs[index]);
    }
    return 0;
}

/* Only brackets of its own kind count: an expression in parentheses may hold < and >. */
static const char *after_pair(const char *open)
{
    const char kinds[] = {*open, *open == '(' ? ')' : *open == '[' ? ']' : '}', '\0'};
    size_t depth = 0;
    for (const char *next = open; (next = strpbrk(next, kinds)); next++) {
        if (*next == *open)
            depth++;
        else if (--depth == 0)
            return next + 1;
    }
    return NULL;
}

static const char *after_angles(const char *name, const char *open)
{
    size_t depth = 1;
    for (const char *next = open + 1; next && (next = strpbrk(next, "<>({-"));) {
        if (next[-1] == 'r' && follows_word(name, next, "operator") && sign_length(next) > 0)
            next += sign_length(next);
        else if (*next == '(' || *next == '{')
            next = after_pair(next);
        else if (*next == '-')
            next += next[1] == '>' ? 2 : 1;
        else if (next[1] == '=' ||
                 (next[-1] == ')' && (*next == '<' || strncmp(next, ">>(", 3) == 0)))
            next += next[1] == *next ? 2 : 1; /* A comparison or a shift. */
        else if (*next++ == '<')
            depth++;
        else if (--depth == 0)
            return next;
    }
    return NULL;
}

const char *name_item_end(const char *name, const char *at)
{
    if (starts_operator(name, at))
        return at + strlen("operator") + sign_length(at + strlen("operator"));
    if (g_ascii_isalnum(*at)) {
        while (g_ascii_isalnum(*at))
            at++;
        return at;
    }
    if (*at != '<' && *at != '(' && *at != '[' && *at != '{')
        return at + 1;
    return (*at == '<' ? after_angles(name, at) : after_pair(at)) ?: at + strlen(at);
}

size_t first_twin_length(const char *name)
{
    if (!strstr(name, TWIN_SEPARATOR))
        return strlen(name);
    const char *at = name;
    while (*at && strncmp(at, TWIN_SEPARATOR, strlen(TWIN_SEPARATOR)) != 0)
        at = name_item_end(name, at);
    return (size_t)(at - name);
}

size_t return_type_length(const char *name)
{
    if (!strstr(name, ">(") || name[first_twin_length(name)])
        return 0;
    size_t length = 0;
    for (const char *at = name; *at; at = name_item_end(name, at)) {
        if (starts_operator(name, at) || starts_parameters(name, at))
            return length;
        if (*at == ' ')
            length = (size_t)(at - name) + 1;
        /* A function that returns a pointer to a function stands inside that type. */
        if (*at == '(' && (at[1] == '*' || at[1] == '&'))
            return 0;
    }
    return 0;
}
