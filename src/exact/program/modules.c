#include "exact/program/modules.h"

#include <sys/stat.h>

#include "base/checksum.h"
#include "base/syscall.h"
#include "exact/runtime/arch/switch.h"
#include "exact/runtime/failure.h"
#include "exact/runtime/files.h"
#include "exact/runtime/process.h"
#include "exact/runtime/settings.h"
#include "exact/runtime/text.h"
#include "exact/runtime/tool.h"
#include "recording/keeper_link.h"

enum {
    CHECKED_CODE = 1024
};

const struct module generated_code = {.record = {.id = 1, .kind = MODULE_GENERATED}};

static const struct module *newest = &generated_code;
static struct arena storage;

static bool find_bias(const struct elf_file *file, uint64_t address, uint64_t offset,
                      uint64_t *bias)
{
    for (unsigned index = 0; index < file->segment_count; index++) {
        const Elf64_Phdr *segment = &file->segments[index];
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            offset + PAGE_BYTES > segment->p_offset &&
            offset < segment->p_offset + segment->p_filesz) {
            *bias = address - (segment->p_vaddr - segment->p_offset + offset);
            return true;
        }
    }
    return false;
}

static size_t checked_size(const struct module *module)
{
    return module->functions.code.size < CHECKED_CODE ? module->functions.code.size : CHECKED_CODE;
}

static uint32_t checksum_in_file(const struct module *module, const struct elf_file *file)
{
    for (unsigned index = 0; index < file->segment_count; index++) {
        const Elf64_Phdr *segment = &file->segments[index];
        if (segment->p_type != PT_LOAD || segment->p_vaddr != module->functions.code.start)
            continue;
        struct byte_reader code = elf_range(file, segment->p_offset, checked_size(module));
        return checksum(code.next, bytes_left(&code));
    }
    return 0;
}

static const struct module *find_or_add(struct module wanted, const struct elf_file *file)
{
    for (const struct module *known = newest; known; known = known->older) {
        if (known->inode == wanted.inode && known->bias == wanted.bias &&
            known->record.kind == wanted.record.kind &&
            known->record.modified == wanted.record.modified)
            return known;
    }
    struct module *module = must_allocate(&storage, sizeof *module);
    struct byte_span build_id = elf_build_id(file);
    *module = wanted;
    module->older = newest;
    module->record.id = newest->record.id + 1;
    module->record.path = must_copy(&storage, wanted.record.path);
    module->record.build_id =
        must_have(arena_copy_text(&storage, (const char *)build_id.data, build_id.size));
    module->record.build_id_size = build_id.size;
    function_map_init(&module->functions, file, module->record.path);
    module->code_checksum = checksum_in_file(module, file);
    tell_tools(module_added, module, file);
    return newest = module;
}

const struct module *module_of_file(int descriptor, uint64_t address, uint64_t offset)
{
    struct stat status = {0};
    raw_syscall(SYS_fstat, descriptor, &status);
    if (!S_ISREG(status.st_mode))
        return &generated_code;

    char path[PATH_MAX];
    file_path_of(descriptor, path);
    text_drop_suffix(path, DELETED_MARK);
    struct module wanted = {
        .record.kind = text_equal(path, program.executable) ? MODULE_PROGRAM : MODULE_FILE,
        .record.path = path,
        .record.file_size = status.st_size,
        .record.modified = status.st_mtim.tv_sec * UINT64_C(1000000000) + status.st_mtim.tv_nsec,
        .inode = status.st_ino,
    };
    struct byte_span contents = file_map(descriptor);
    struct elf_file file;
    bool is_code = elf_open(&file, contents) && find_bias(&file, address, offset, &wanted.bias);
    const struct module *before = newest;
    const struct module *module = is_code ? find_or_add(wanted, &file) : &generated_code;
    file_unmap(contents);
    if (newest != before)
        keeper_link_send(settings.keeper, descriptor);
    return module;
}

const struct module *module_of_inode(uint64_t inode, uint64_t address)
{
    for (const struct module *known = newest; known; known = known->older) {
        if (known->inode == inode && range_holds(known->functions.code, address - known->bias))
            return known;
    }
    return &generated_code;
}

struct address_range module_code_pages(const struct module *module)
{
    uint64_t start = module->bias + module->functions.code.start;
    uint64_t first = start & -(uint64_t)PAGE_BYTES;
    uint64_t size = start + module->functions.code.size - first;
    return (struct address_range){first, (size + PAGE_BYTES - 1) & -(uint64_t)PAGE_BYTES};
}

static bool is_in_place(const struct module *module)
{
    uint8_t code[CHECKED_CODE];
    return guarded_copy(code, (const void *)(module->bias + module->functions.code.start),
                        checked_size(module)) &&
           checksum(code, checked_size(module)) == module->code_checksum;
}

const struct module *module_with_code_in(struct address_range range)
{
    for (const struct module *known = newest; known->older; known = known->older) {
        struct address_range code = module_code_pages(known);
        if ((range_holds(code, range.start) || range_holds(range, code.start)) &&
            is_in_place(known))
            return known;
    }
    return NULL;
}

const struct module *module_of_vdso(uint64_t address, uint64_t size)
{
    struct module wanted = {.record = {.kind = MODULE_VDSO, .path = "[vdso]"}};
    struct elf_file file;
    if (!elf_open(&file, (struct byte_span){(const uint8_t *)address, size}) ||
        !find_bias(&file, address, 0, &wanted.bias))
        return &generated_code;
    wanted.record.contents =
        must_have(arena_copy_text(&storage, (const char *)file.contents.data, size));
    wanted.record.contents_size = size;
    return find_or_add(wanted, &file);
}
