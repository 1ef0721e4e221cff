#include <stdint.h>
#include <string.h>

#include "symbols/demangle.h"
#include "symbols/spellings.h"

/* Offsets into a demangled name such as "void Foam::List<int>::sort<bool>(int) const". */
struct name_parts {
    size_t start;     /* After the return type. */
    size_t scope_end; /* At the last "::", or at most `start` if there is none. */
    bool is_template; /* Only templates spell out their return type. */
};

static bool starts_operator(const char *name, size_t at)
{
    return strncmp(name + at, "operator", strlen("operator")) == 0 &&
           (at == 0 || name[at - 1] == ':' || name[at - 1] == ' ') &&
           !g_ascii_isalnum(name[at + strlen("operator")]) && name[at + strlen("operator")] != '_';
}

static bool starts_parameters(const char *name, size_t at)
{
    return name[at] == '(' && at > 0 && name[at - 1] != ':' && name[at - 1] != ' ';
}

/* From an opening bracket to the one that closes it, or to the last letter. Most of a name lies
 * inside its template arguments, so this has no branch for each kind of letter. */
static size_t skip_brackets(const char *name, size_t at)
{
    static const int steps[UINT8_MAX + 1] = {
        ['<'] = 1, ['('] = 1, ['{'] = 1, ['['] = 1, ['>'] = -1, [')'] = -1, ['}'] = -1, [']'] = -1};
    for (int depth = steps[(uint8_t)name[at]]; depth > 0 && name[at + 1];)
        depth += steps[(uint8_t)name[++at]];
    return at;
}

static struct name_parts split_name(const char *name)
{
    struct name_parts parts = {0};
    for (size_t at = 0; name[at]; at++) {
        if (name[at] == 'o' && name[at + 1] == 'p' && starts_operator(name, at)) {
            parts.is_template = strstr(name + at, ">(") != NULL;
            break;
        }
        if (starts_parameters(name, at)) {
            parts.is_template = name[at - 1] == '>';
            break;
        }
        if (name[at] == ' ')
            parts.start = at + 1;
        else if (name[at] == ':' && name[at + 1] == ':')
            parts.scope_end = at++;
        else
            at = skip_brackets(name, at);
    }
    return parts;
}

bool read_cpp_name(GStringChunk *texts, const char *stem, struct readable_name *readable)
{
    g_autofree char *demangled = demangle(stem, false);
    if (!demangled && !strpbrk(stem, ":("))
        return false;

    const char *name = demangled ? demangled : stem;
    struct name_parts parts = split_name(name);
    bool has_return_type = !demangled && parts.is_template;
    readable->name = g_string_chunk_insert(texts, name + (has_return_type ? parts.start : 0));
    if (parts.scope_end > parts.start) {
        readable->scope = g_string_chunk_insert_len(texts, name + parts.start,
                                                    (gssize)(parts.scope_end - parts.start));
    }
    return true;
}
