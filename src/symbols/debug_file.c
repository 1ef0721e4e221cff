/* The search follows "Separate Debug Files" in GDB's manual. */
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "symbols/binary.h"

static const char *trusted_folder;

void binary_trust_debug_folder(const char *folder)
{
    trusted_folder = folder;
}

static bool belongs_to(const struct binary *binary, const struct binary *candidate)
{
    if (binary->build_id)
        return g_strcmp0(binary->build_id, candidate->build_id) == 0;
    GElf_Word expected = 0;
    dwelf_elf_gnu_debuglink(binary->elf, &expected);
    size_t size = 0;
    const char *contents = elf_rawfile(candidate->elf, &size);
    return contents && crc32_z(0, (const Bytef *)contents, size) == expected;
}

static void try_path(struct binary *binary, const char *root, const char *folder, const char *name)
{
    if (binary->debug_elf)
        return;
    g_autofree char *path = g_build_filename(root, folder, name, NULL);
    struct binary *candidate = binary_open(path);
    if (!candidate)
        return;
    bool adds_names = candidate->debug_path || elf_find_section(candidate->elf, ".symtab");
    if (adds_names && (g_strcmp0(root, trusted_folder) == 0 || belongs_to(binary, candidate))) {
        binary->debug_elf = g_steal_pointer(&candidate->elf);
        binary->debug_path = g_steal_pointer(&candidate->debug_path);
        binary->debug_inode = candidate->debug_inode;
    }
    binary_close(candidate);
}

static void try_debuglink(struct binary *binary, char **roots)
{
    GElf_Word checksum;
    const char *link = dwelf_elf_gnu_debuglink(binary->elf, &checksum);
    g_autofree char *real_path = link && binary->path ? realpath(binary->path, NULL) : NULL;
    if (!real_path)
        return;
    g_autofree char *folder = g_path_get_dirname(real_path);
    try_path(binary, folder, ".debug", link);
    try_path(binary, folder, "", link);
    for (char **root = roots; *root; root++) {
        try_path(binary, *root, folder, link);
        try_path(binary, *root, "", link);
    }
}

void binary_find_debug_file(struct binary *binary)
{
    if (binary->debug_path)
        return;
    const char *chosen = g_getenv("SONDE_DEBUG_PATH");
    g_autofree char *search_path =
        g_strconcat(chosen ? chosen : "", chosen ? ":" : "", "/usr/lib/debug", NULL);
    g_auto(GStrv) roots = g_strsplit(search_path, ":", -1);
    if (binary->build_id) {
        g_autofree char *name =
            g_strdup_printf("%.2s/%s.debug", binary->build_id, binary->build_id + 2);
        for (char **root = roots; *root; root++)
            try_path(binary, *root, ".build-id", name);
    }
    try_debuglink(binary, roots);
}
