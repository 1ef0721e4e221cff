#include "symbols/source_loops.h"

#include <stdlib.h>
#include <string.h>

#include "symbols/statement.h"

enum {
    DEPTH_LIMIT = 64, /* Loops deeper than this get no extent. */
    DIRECTIVE_LINES = 6,
    BODY_LIMIT = 32 << 10, /* Of the text that is searched for neighbours. */
};

struct open_loop {
    unsigned index;
    unsigned long label; /* Fortran: that of its last statement, or 0. */
    int braces;          /* C: the depth at which it began. */
    bool awaits_while;
};

struct scan {
    GArray *loops;
    struct open_loop open[DEPTH_LIMIT];
    unsigned depth;
    uint32_t line;
    int braces;
    uint32_t ended_line; /* C: where a statement has just ended, unless an else follows; or 0. */
};

static bool is_word(const char *text, const char *word)
{
    return word_length(text) == strlen(word) && g_str_has_prefix(text, word);
}

static const char *after_word(const char *text)
{
    text += word_length(text);
    return text + strspn(text, " ");
}

static struct source_loop *open_loop(struct scan *scan, struct open_loop loop)
{
    uint32_t parent = scan->depth > 0 ? scan->open[scan->depth - 1].index : UINT32_MAX;
    loop.index = scan->loops->len;
    if (scan->depth < DEPTH_LIMIT)
        scan->open[scan->depth++] = loop;
    g_array_append_vals(scan->loops, &(struct source_loop){scan->line, scan->line, parent, ""}, 1);
    return &g_array_index(scan->loops, struct source_loop, loop.index);
}

static void close_loop(struct scan *scan, uint32_t line)
{
    g_array_index(scan->loops, struct source_loop, scan->open[--scan->depth].index).last_line =
        line;
}

static void read_do(struct scan *scan, const char *rest)
{
    char *after_label;
    unsigned long label = g_ascii_isdigit(*rest) ? strtoul(rest, &after_label, 10) : 0;
    if (label)
        rest = after_label + strspn(after_label, " ,");
    struct source_loop *loop = open_loop(scan, (struct open_loop){.label = label});
    if (*after_word(rest) == '=' && word_length(rest) < sizeof loop->variable)
        memcpy(loop->variable, rest, word_length(rest));
}

static void read_fortran(struct scan *scan, const char *statement)
{
    statement += strspn(statement, " ");
    unsigned long label = g_ascii_isdigit(*statement) ? strtoul(statement, NULL, 10) : 0;
    if (label)
        statement = after_word(statement);
    const char *next = after_word(statement);
    if (next[0] == ':' && next[1] != ':') {
        statement = next + 1 + strspn(next + 1, " ");
        next = after_word(statement);
    }
    bool is_end = is_word(statement, "end");
    if (is_word(statement, "do") && (!*next || is_word_letter(*next) || *next == '&')) {
        read_do(scan, next);
    } else if (label && scan->depth > 0 && scan->open[scan->depth - 1].label == label) {
        while (scan->depth > 0 && scan->open[scan->depth - 1].label == label)
            close_loop(scan, scan->line);
    } else if (scan->depth > 0 &&
               (is_word(statement, "enddo") || (is_end && is_word(next, "do")))) {
        close_loop(scan, scan->line);
    } else if (is_end && (!*next || is_word(next, "subroutine") || is_word(next, "function"))) {
        /* The two sides of an #if may each have opened the same loop. */
        scan->depth = 0;
    }
}

static void end_c_statement(struct scan *scan)
{
    while (scan->ended_line && scan->depth > 0 &&
           scan->open[scan->depth - 1].braces >= scan->braces &&
           !scan->open[scan->depth - 1].awaits_while)
        close_loop(scan, scan->ended_line);
    scan->ended_line = 0;
}

/* It is the word before the first equals sign. */
static void name_c_variable(struct source_loop *loop, const char *header)
{
    const char *end = header + strcspn(header, "=;"), *start = end;
    if (*end != '=' || !is_word(header, "for"))
        return;
    while (start > header && start[-1] == ' ')
        start--;
    while (start > header && is_word_letter(start[-1]))
        start--;
    if (word_length(start) < sizeof loop->variable)
        memcpy(loop->variable, start, word_length(start));
}

static void read_c_word(struct scan *scan, const char *word)
{
    struct open_loop *inner = scan->depth > 0 ? &scan->open[scan->depth - 1] : NULL;
    char next = *after_word(word);
    bool is_while = is_word(word, "while") && next == '(';
    if (is_while && inner && inner->awaits_while && inner->braces == scan->braces)
        inner->awaits_while = false;
    else if (is_while || (is_word(word, "for") && (next == '(' || !next)))
        name_c_variable(open_loop(scan, (struct open_loop){.braces = scan->braces}), word);
    else if (is_word(word, "do") && (next == '{' || !next))
        open_loop(scan, (struct open_loop){.braces = scan->braces, .awaits_while = true});
}

static void read_c(struct scan *scan, const char *code)
{
    for (const char *at = code; *at; at += MAX(word_length(at), 1)) {
        if (*at == ' ')
            continue;
        if (is_word(at, "else"))
            scan->ended_line = 0;
        end_c_statement(scan);
        read_c_word(scan, at);
        /* Brackets count as braces, so that the semicolons of a for end nothing. */
        scan->braces += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
        if (*at == ';' || *at == '}')
            scan->ended_line = scan->line;
    }
}

GArray *find_source_loops(const char *path, char *const *lines, uint32_t line_count)
{
    struct scan scan = {.loops = g_array_new(false, false, sizeof(struct source_loop))};
    for (scan.line = 1; scan.line <= line_count; scan.line++) {
        g_autofree char *code = code_of_line(path, lines[scan.line - 1]);
        if (!is_fortran_file(path)) {
            read_c(&scan, code);
            continue;
        }
        g_autofree char *lower = g_ascii_strdown(code, -1);
        g_auto(GStrv) statements = g_strsplit(lower, ";", -1);
        for (char **statement = statements; *statement; statement++)
            read_fortran(&scan, *statement);
    }
    end_c_statement(&scan);
    return scan.loops;
}

const struct source_loop *source_loop_around(const GArray *loops, const struct source_loop *inner,
                                             uint32_t line)
{
    const struct source_loop *all = (const struct source_loop *)loops->data;
    uint32_t begun = 0;
    for (uint32_t end = loops->len; !inner && begun < end;) {
        uint32_t middle = begun + (end - begun) / 2;
        if (all[middle].first_line <= line)
            begun = middle + 1;
        else
            end = middle;
    }
    uint32_t index = inner ? inner->parent : begun - 1;
    while (index != UINT32_MAX && all[index].last_line < line)
        index = all[index].parent;
    return index == UINT32_MAX ? NULL : &all[index];
}

const char *find_in_directives(char *const *lines, uint32_t line, const char *word)
{
    for (uint32_t above = line - 1; above > 0 && line - above <= DIRECTIVE_LINES; above--) {
        const char *text = lines[above - 1] + strspn(lines[above - 1], " \t");
        bool is_continued = above > 1 && g_str_has_suffix(lines[above - 2], "\\");
        bool is_directive = *text == '#' || strchr(text, '$');
        if (*text && !is_directive && !is_continued)
            break;
        if (strcasestr(text, word))
            return strcasestr(text, word);
    }
    return NULL;
}

/* The length of the name at `text` with the brackets that follow it. */
static size_t element_length(const char *text)
{
    size_t length = word_length(text);
    for (int depth = 0; text[length] && (depth > 0 || strchr("([", text[length])); length++)
        depth += (strchr("([", text[length]) != NULL) - (strchr(")]", text[length]) != NULL);
    return length;
}

static bool is_assigned(const char *element)
{
    const char *sign = element + element_length(element);
    return sign[0] == '=' && sign[1] != '=';
}

/* With `is_shifted`, only where a plus or minus follows it. */
static bool mentions(const char *text, size_t length, const char *variable, bool is_shifted)
{
    for (const char *at = text; at < text + length; at += MAX(word_length(at), 1)) {
        char next = at[word_length(at)];
        if (*variable && is_word(at, variable) && (!is_shifted || next == '+' || next == '-'))
            return true;
    }
    return false;
}

/* Up to the comma or bracket that ends it. */
static size_t subscript_length(const char *text)
{
    size_t length = 0;
    for (int depth = 0; text[length] && (depth > 0 || !strchr(",)]", text[length])); length++)
        depth += (strchr("([", text[length]) != NULL) - (strchr(")]", text[length]) != NULL);
    return length;
}

/* `at` is at the end of a name or subscript. NULL after the last. */
static const char *next_subscript(const char *at)
{
    at += *at == ']';
    return *at && strchr("([,", *at) ? at + 1 : NULL;
}

/* Then they are one element only within one pass of that variable's loop. */
static bool share_subscript(const char *left, const char *right, const char *variable)
{
    left = next_subscript(left + word_length(left));
    right = next_subscript(right + word_length(right));
    while (left && right) {
        size_t length = subscript_length(left), other = subscript_length(right);
        if (length == other && strncmp(left, right, length) == 0 &&
            mentions(left, length, variable, false))
            return true;
        left = next_subscript(left + length);
        right = next_subscript(right + other);
    }
    return false;
}

static bool may_meet(const char *written, const char *other, const char *variable)
{
    /* Two stores into one flat array mostly go to parts of their own. */
    bool only_shifted = is_assigned(other);
    return (mentions(written, element_length(written), variable, only_shifted) ||
            mentions(other, element_length(other), variable, only_shifted)) &&
           !share_subscript(written, other, variable);
}

/* Whether an #else, and no other directive, lies between them. */
static bool are_alternatives(const char *first, const char *last)
{
    const char *mark = memchr(first, '#', (size_t)(last - first));
    return mark && g_str_has_prefix(mark, "#el") &&
           !memchr(mark + 1, '#', (size_t)(last - mark - 1));
}

static bool has_neighbour(const char *body, const char *element, const char *first,
                          const char *second)
{
    size_t name = word_length(element);
    for (const char *at = body; *at; at += MAX(word_length(at), 1)) {
        if (strncmp(at, element, name + 1) == 0 && may_meet(element, at, first) &&
            may_meet(element, at, second) && !are_alternatives(MIN(element, at), MAX(element, at)))
            return true;
    }
    return false;
}

bool uses_own_neighbours(const char *path, char *const *lines, const struct source_loop *loop,
                         const char *variable)
{
    g_autoptr(GString) body = g_string_new(NULL);
    for (uint32_t line = loop->first_line;
         *loop->variable && line <= loop->last_line && body->len < BODY_LIMIT; line++) {
        const char *start = lines[line - 1] + strspn(lines[line - 1], " \t");
        if (*start == '#') {
            g_string_append(body, g_str_has_prefix(start, "#el") ? "#el\n" : "#\n");
            continue;
        }
        g_autofree char *code = code_of_line(path, lines[line - 1]);
        for (const char *at = code; *at; at++) {
            if (*at != ' ' || (is_word_letter(at[-1]) && is_word_letter(at[1])))
                g_string_append_c(body, is_fortran_file(path) ? g_ascii_tolower(*at) : *at);
        }
        g_string_append_c(body, '\n');
    }
    g_string_truncate(body, BODY_LIMIT);
    for (const char *at = body->str; *at; at += MAX(word_length(at), 1)) {
        size_t length = is_word_letter(*at) ? element_length(at) : 0;
        const char *sign = at + length + (at[length] && strchr("+-*/", at[length]));
        if (length > word_length(at) && sign[0] == '=' && sign[1] != '=' &&
            has_neighbour(body->str, at, loop->variable, variable))
            return true;
    }
    return false;
}

struct subscript_uses find_subscript_uses(const char *path, const char *line, const char *variable)
{
    g_autofree char *code = code_of_line(path, line);
    g_autofree char *text = g_ascii_strdown(code, -1);
    struct subscript_uses uses = {0};
    struct {
        unsigned commas;
        bool is_array, is_counted;
    } open[DEPTH_LIMIT] = {0};
    unsigned depth = 0;
    for (const char *at = text; *at; at += MAX(word_length(at), 1)) {
        if (*at == '(' && ++depth < DEPTH_LIMIT) {
            open[depth].commas = open[depth].is_counted = 0;
            open[depth].is_array = at > text && is_word_letter(at[-1]);
        }
        depth -= *at == ')' && depth > 0;
        if (depth >= DEPTH_LIMIT)
            continue;
        open[depth].commas += *at == ',';
        if (open[depth].is_array && !open[depth].is_counted && is_word(at, variable)) {
            open[depth].is_counted = true;
            uses.first += open[depth].commas == 0;
            uses.later += open[depth].commas > 0;
        }
    }
    return uses;
}
