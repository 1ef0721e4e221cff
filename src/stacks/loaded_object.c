#include "stacks/loaded_object.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>

#include "base/bytes.h"
#include "base/checksum.h"
#include "base/syscall.h"
#include "stacks/memory.h"
#include "stacks/text.h"

enum {
    LINK_LIMIT = 1 << 14,  /* Ends the walk of a list that is being changed. */
    GAP_PAGE_LIMIT = 1024, /* Between the segments of one library. */
    NOTES_LIMIT = 256,
    NAME_PREFIX = 512,
};

#define LIBRARY_SIZE_LIMIT (UINT64_C(1) << 32)

static uintptr_t round_up(uintptr_t value, uintptr_t unit)
{
    return (value + unit - 1) / unit * unit;
}

/* A library's header is at its bias, unless it was linked for an address of its own, as by prelink.
 */
static bool starts_at_bias(const struct link_map *link)
{
    bool is_being_freed = link->l_addr % SMALLEST_PAGE != 0;
    return is_being_freed ||
           (link->l_addr != 0 && (uintptr_t)link->l_ld - link->l_addr < LIBRARY_SIZE_LIMIT);
}

/* The first ELF header below `address`, or 0. It takes a system call for each page. */
static uintptr_t header_below(int pid, uintptr_t address)
{
    char magic[SELFMAG];
    unsigned gaps = 0;
    for (uintptr_t page = address - address % SMALLEST_PAGE; page > 0 && gaps < GAP_PAGE_LIMIT;
         page -= SMALLEST_PAGE) {
        if (process_read(pid, page, magic, sizeof magic) != 0)
            gaps++;
        else if (memcmp(magic, ELFMAG, SELFMAG) == 0)
            return page;
    }
    return 0;
}

static void keep_nearer(struct loaded_object *object, const struct loaded_object *other,
                        uintptr_t pc)
{
    if (other->header <= pc && other->header > object->header)
        *object = *other;
}

/* Chooses the object whose ELF header is the nearest below `pc`. Code lies below its own dynamic
 * section, so only the object with the next of those is worth a search for its header. */
static bool choose_candidate(int pid, const struct object_roots *roots, uintptr_t pc,
                             struct loaded_object *object)
{
    *object = (struct loaded_object){0};
    if (roots->vdso_header && roots->vdso_header <= pc)
        *object = (struct loaded_object){.kind = MODULE_VDSO, .header = roots->vdso_header};
    struct loaded_object next_above = {0};
    uintptr_t next_dynamic = UINTPTR_MAX;
    struct link_map link;
    uintptr_t address = roots->first_link;
    for (uint32_t index = 0; address && index < LINK_LIMIT; index++) {
        if (process_read(pid, address, &link, sizeof link) != 0)
            return false;
        struct loaded_object each = {.kind = index == 0 ? MODULE_PROGRAM : MODULE_FILE,
                                     .can_be_unloaded = index >= roots->initial_count,
                                     .header = index == 0              ? roots->program_header
                                               : starts_at_bias(&link) ? link.l_addr
                                                                       : 0,
                                     .link = address,
                                     .name = (uintptr_t)link.l_name};
        keep_nearer(object, &each, pc);
        if ((uintptr_t)link.l_ld > pc && (uintptr_t)link.l_ld < next_dynamic) {
            next_dynamic = (uintptr_t)link.l_ld;
            next_above = each;
        }
        address = (uintptr_t)link.l_next;
    }
    if (next_above.link && !next_above.header) {
        next_above.header = header_below(pid, next_dynamic);
        keep_nearer(object, &next_above, pc);
    }
    return object->header != 0;
}

static void read_build_id(int pid, const Elf64_Phdr *segment, struct loaded_object *object)
{
    uint8_t notes[NOTES_LIMIT];
    uintptr_t address = object->code.bias + segment->p_vaddr;
    size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    size_t unit = segment->p_align == 8 ? 8 : 4;
    if (process_read(pid, address, notes, size) != 0)
        return;
    for (size_t offset = 0; offset + sizeof(Elf64_Nhdr) <= size;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + offset, sizeof note);
        const uint8_t *owner = notes + offset + sizeof note;
        size_t start = round_up(offset + sizeof note + note.n_namesz, unit);
        if (start + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_descsz <= BUILD_ID_LIMIT &&
            note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(owner, ELF_NOTE_GNU, note.n_namesz) == 0) {
            object->build_id_address = address + start;
            object->build_id_size = note.n_descsz;
            memcpy(object->build_id, notes + start, note.n_descsz);
        }
        offset = round_up(start + note.n_descsz, unit);
    }
}

static void add_loadable_segment(const Elf64_Phdr *segment, struct loaded_object *object)
{
    struct unwind_module *code = &object->code;
    if (object->first_mapping_size == 0) {
        code->bias = object->header - (segment->p_vaddr - segment->p_offset);
        object->first_mapping_size = round_up(segment->p_offset + segment->p_filesz, PAGE_BYTES);
    }
    bool is_constant = !(segment->p_flags & PF_W) && object->constant_end == object->data_end;
    object->data_end = code->bias + segment->p_vaddr + segment->p_memsz;
    if (is_constant)
        object->constant_end = object->data_end;
    if (segment->p_flags & PF_X) {
        if (code->start == 0)
            code->start = code->bias + segment->p_vaddr;
        code->end = code->bias + segment->p_vaddr + segment->p_memsz;
    }
}

static bool read_headers(int pid, struct loaded_object *object)
{
    Elf64_Ehdr header;
    if (process_read(pid, object->header, &header, sizeof header) != 0 ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return false;
    /* Other segments may be listed before the first loadable one, which gives the bias. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t index = 0; index < header.e_phnum; index++) {
            Elf64_Phdr segment;
            uintptr_t address = object->header + header.e_phoff + index * sizeof segment;
            if (process_read(pid, address, &segment, sizeof segment) != 0)
                return false;
            if (pass == 0 && segment.p_type == PT_LOAD)
                add_loadable_segment(&segment, object);
            else if (pass == 1 && segment.p_type == PT_GNU_EH_FRAME)
                object->code.eh_frame_hdr = object->code.bias + segment.p_vaddr;
            else if (pass == 1 && segment.p_type == PT_NOTE)
                read_build_id(pid, &segment, object);
            else if (pass == 1 && segment.p_type == PT_DYNAMIC)
                object->dynamic =
                    (struct code_range){object->code.bias + segment.p_vaddr,
                                        object->code.bias + segment.p_vaddr + segment.p_memsz};
        }
    }
    object->code.entry = header.e_entry ? object->code.bias + header.e_entry : 0;
    object->file_extent = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    return true;
}

bool loaded_object_read(int pid, uintptr_t header, struct loaded_object *object)
{
    *object = (struct loaded_object){.header = header};
    return read_headers(pid, object);
}

static uint32_t name_checksum(int pid, uintptr_t address)
{
    char name[NAME_PREFIX + 1] = "";
    process_read_text(pid, address, name, NAME_PREFIX);
    return checksum(name, strlen(name));
}

static uint32_t header_id(int pid, uintptr_t header)
{
    uint8_t start[HEADER_ID_EXTENT];
    return process_read(pid, header, start, sizeof start) == 0 ? checksum(start, sizeof start) : 0;
}

static bool holds(int pid, struct loaded_object *object, uintptr_t pc)
{
    return read_headers(pid, object) && pc >= object->code.start && pc < object->code.end;
}

/* Before glibc 2.35, nothing leads to the lists of other namespaces. */
static bool find_unlisted(int pid, uintptr_t pc, struct loaded_object *object)
{
    *object = (struct loaded_object){
        .kind = MODULE_FILE, .can_be_unloaded = true, .header = header_below(pid, pc)};
    return holds(pid, object, pc);
}

bool loaded_object_find(int pid, const struct object_roots *roots, uintptr_t pc,
                        struct loaded_object *object)
{
    if (!(choose_candidate(pid, roots, pc, object) && holds(pid, object, pc)) &&
        !(roots->has_namespaces && find_unlisted(pid, pc, object)))
        return false;
    if (object->can_be_unloaded)
        object->name_checksum = name_checksum(pid, object->name);
    if (object->build_id_size == 0)
        object->header_id = header_id(pid, object->header);
    return true;
}

static bool is_still_linked(int pid, const struct loaded_object *object)
{
    struct link_map link;
    struct link_map previous;
    return process_read(pid, object->link, &link, sizeof link) == 0 &&
           link.l_addr == object->code.bias &&
           process_read(pid, (uintptr_t)link.l_prev, &previous, sizeof previous) == 0 &&
           (uintptr_t)previous.l_next == object->link &&
           name_checksum(pid, (uintptr_t)link.l_name) == object->name_checksum;
}

bool loaded_object_is_present(int pid, const struct loaded_object *object)
{
    if (!object->can_be_unloaded)
        return true;
    if (object->build_id_size == 0)
        return object->link ? is_still_linked(pid, object)
                            : header_id(pid, object->header) == object->header_id;
    uint8_t build_id[BUILD_ID_LIMIT];
    return process_read(pid, object->build_id_address, build_id, object->build_id_size) == 0 &&
           memcmp(build_id, object->build_id, object->build_id_size) == 0;
}

static struct short_text process_entry(int pid, const char *entry)
{
    struct short_text path = {0};
    text_add(&path, "/proc/");
    if (pid == OWN_PROCESS)
        text_add(&path, "self");
    else
        text_add_number(&path, (uint64_t)pid, 10);
    text_add(&path, entry);
    return path;
}

static bool read_process_link(int pid, const char *entry, char path[PATH_MAX])
{
    struct short_text link = process_entry(pid, entry);
    long length = raw_syscall(SYS_readlink, link.data, path, PATH_MAX - 1);
    if (length > 0)
        path[length] = '\0';
    return length > 0;
}

static void resolve_in_current_folder(int pid, const struct loaded_object *object,
                                      char path[PATH_MAX])
{
    if (!read_process_link(pid, "/cwd", path))
        return;
    size_t length = strlen(path);
    path[length++] = '/';
    if (!process_read_text(pid, object->name, path + length, PATH_MAX - length))
        path[0] = '\0';
}

bool loaded_object_path(int pid, const struct loaded_object *object, char path[PATH_MAX])
{
    if (object->kind == MODULE_VDSO || !process_read_text(pid, object->name, path, PATH_MAX))
        path[0] = '\0';
    if (object->kind == MODULE_VDSO)
        return true;
    /* The mapping names the file itself, as the exact engine does, and not a link to it. */
    struct short_text mapping = {0};
    text_add(&mapping, "/map_files/");
    text_add_number(&mapping, object->header, 16);
    text_add(&mapping, "-");
    text_add_number(&mapping, object->header + object->first_mapping_size, 16);
    /* Before Linux 4.3, only root may look there. */
    if (!read_process_link(pid, mapping.data, path) && path[0] != '/') {
        if (object->kind == MODULE_PROGRAM)
            read_process_link(pid, "/exe", path);
        else
            resolve_in_current_folder(pid, object, path);
    }
    return !text_drop_suffix(path, DELETED_MARK);
}

int loaded_object_stat(int pid, const char *path, struct stat *status)
{
    if (pid == OWN_PROCESS || path[0] != '/')
        return (int)raw_syscall(SYS_stat, path, status);
    struct short_text link = process_entry(pid, "/root");
    long root = raw_syscall(SYS_open, link.data, O_PATH | O_CLOEXEC);
    long result = raw_syscall(SYS_newfstatat, root, path + 1, status, 0);
    raw_syscall(SYS_close, root);
    return (int)result;
}
