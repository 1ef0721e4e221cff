/* The input is a source file, whose loops and middle line are read in each language. */
#include "exercise.h"
#include "symbols/handover.h"
#include "symbols/members.h"
#include "symbols/source_loops.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const paths[] = {"a.f90", "a.f", "a.cpp"};
    g_autofree char *text = g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    uint32_t count = g_strv_length(lines);
    for (size_t path = 0; path < G_N_ELEMENTS(paths); path++) {
        struct source_lines source = {paths[path], lines, count};
        g_autoptr(GPtrArray) names = read_allocating_statement(source, count / 2 + 1).variables;
        struct callee callee = {source, "a::f", 1, count / 2 + 1,
                                names->len ? names->pdata[0] : ""};
        g_ptr_array_unref(read_handover(&callee, source, count).variables);
        g_autoptr(GPtrArray) members =
            read_allocating_members(source, "a", (const char *[]){"b", NULL});
        line_of_declaration(source, 1, "a");
        g_autoptr(GArray) loops = find_source_loops(paths[path], lines, count);
        if (loops->len > 0)
            uses_own_neighbours(paths[path], lines, (struct source_loop *)loops->data, "i");
        find_subscript_uses(paths[path], text, "i");
    }
    g_ptr_array_unref(
        read_python_assignment((struct source_lines){"a.py", lines, count}, count / 2 + 1)
            .variables);
    find_in_directives(lines, count + 1, "collapse");
    return 0;
}
