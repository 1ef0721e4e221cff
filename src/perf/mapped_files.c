#include "perf/mapped_files.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arch/architecture.h"
#include "base/clock.h"
#include "base/text.h"
#include "support/array.h"
#include "symbols/held_files.h"
#include "symbols/unwind_entries.h"

struct mapped_files {
    mapped_file_opener *open_file;
    void *context;
    GHashTable *by_identity;
};

struct mapped_file {
    struct mapped_files *owner;
    char *path, *kernel_path;
    uint64_t device, inode, generation;
    GByteArray *build_id;
    bool was_sought;
    struct binary *binary; /* NULL if it is missing. */
    struct stat status;
    struct byte_span contents;
    GElf_Phdr *segments; /* The loadable ones. */
    size_t segment_count;
    /* These are addresses in the file. */
    uint64_t start, end, entry, eh_frame_hdr;
    GByteArray *search_table; /* Stands at `start`, for a file that has no .eh_frame_hdr. */
};

static void destroy_file(void *data)
{
    struct mapped_file *file = data;
    g_free(file->path);
    g_free(file->kernel_path);
    g_byte_array_unref(file->build_id);
    g_clear_pointer(&file->binary, binary_close);
    g_free(file->segments);
    g_byte_array_unref(file->search_table);
    g_free(file);
}

struct mapped_files *mapped_files_create(mapped_file_opener *open_file, void *context)
{
    struct mapped_files *files = g_new(struct mapped_files, 1);
    *files = (struct mapped_files){
        open_file, context, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy_file)};
    return files;
}

void mapped_files_destroy(struct mapped_files *files)
{
    g_hash_table_destroy(files->by_identity);
    g_free(files);
}

static bool is_file(const char *path)
{
    static const char *const memory[] = {"//anon", "/dev/zero", "/anon_hugepage",
                                         "/memfd:", "/SYSV"};
    for (size_t index = 0; index < G_N_ELEMENTS(memory); index++) {
        if (g_str_has_prefix(path, memory[index]))
            return false;
    }
    return path[0] == '/' || strcmp(path, VDSO_PATH) == 0;
}

struct mapped_file *mapped_files_intern(struct mapped_files *files,
                                        const struct perf_mapping *mapping)
{
    if (!is_file(mapping->path))
        return NULL;
    g_autofree char *build_id = hexadecimal(mapping->build_id);
    g_autofree char *identity =
        g_strdup_printf("%lx %lx %lx %s %s", mapping->device, mapping->inode, mapping->generation,
                        build_id, mapping->path);
    struct mapped_file *file = g_hash_table_lookup(files->by_identity, identity);
    if (file)
        return file;
    file = g_new(struct mapped_file, 1);
    *file = (struct mapped_file){.owner = files,
                                 .path = g_strdup(mapping->path),
                                 .kernel_path = g_strdup(mapping->path),
                                 .device = mapping->device,
                                 .inode = mapping->inode,
                                 .generation = mapping->generation,
                                 .build_id = g_byte_array_new(),
                                 .search_table = g_byte_array_new()};
    text_drop_suffix(file->path, DELETED_MARK);
    g_byte_array_append(file->build_id, mapping->build_id.data, (guint)mapping->build_id.size);
    g_hash_table_insert(files->by_identity, g_steal_pointer(&identity), file);
    return file;
}

const char *mapped_file_path(const struct mapped_file *file)
{
    return file->path;
}

static bool is_vdso(const struct mapped_file *file)
{
    return strcmp(file->path, VDSO_PATH) == 0;
}

static struct byte_span wanted_build(const struct mapped_file *file)
{
    return (struct byte_span){file->build_id->data, file->build_id->len};
}

static struct byte_span build_id_of(const struct binary *binary)
{
    const void *bytes = NULL;
    ssize_t size = dwelf_elf_gnu_build_id(binary->elf, &bytes);
    return (struct byte_span){bytes, size > 0 ? (size_t)size : 0};
}

static struct binary *open_own_vdso(void)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    return binary_open_image((struct byte_span){(const uint8_t *)header, size});
}

static struct binary *open_through_owner(struct mapped_file *file, struct perf_mapping mapping)
{
    mapping.path = file->kernel_path;
    mapping.device = file->device;
    mapping.inode = file->inode;
    mapping.generation = file->generation;
    mapping.build_id = wanted_build(file);
    int descriptor = file->owner->open_file(file->owner->context, &mapping);
    if (descriptor < 0)
        return NULL;
    g_autofree char *path = held_file_path(descriptor);
    struct binary *binary = fstat(descriptor, &file->status) == 0 ? binary_open(path) : NULL;
    close(descriptor);
    return binary;
}

/* perf keeps 20 bytes of a build id, and old versions pad a shorter one with zeros. */
bool is_same_build(struct byte_span wanted, const struct binary *binary)
{
    struct byte_span found = build_id_of(binary);
    for (size_t index = 0; index < wanted.size; index++) {
        if (wanted.data[index] != (index < found.size ? found.data[index] : 0))
            return false;
    }
    return true;
}

/* Takes over `binary`, which may be NULL. */
static bool adopt_if_same(struct mapped_file *file, struct binary *binary)
{
    if (binary && is_same_build(wanted_build(file), binary))
        file->binary = binary;
    else if (binary)
        binary_close(binary);
    return file->binary != NULL;
}

static uint64_t page_of(uint64_t address)
{
    return address - address % PAGE_BYTES;
}

/* gcc links static programs without .eh_frame_hdr, so one is made, and placed below the file. */
static void make_search_table(struct mapped_file *file)
{
    static const uint8_t header[] = {1, DW_EH_PE_udata4, DW_EH_PE_udata4,
                                     DW_EH_PE_datarel | DW_EH_PE_sdata4};
    size_t count = 0;
    g_autofree struct unwind_entry *entries = read_unwind_entries(file->binary->elf, &count);
    uint32_t pair[2] = {0, (uint32_t)count};
    size_t size = page_of(sizeof header + (count + 1) * sizeof pair + PAGE_BYTES - 1);
    file->eh_frame_hdr = file->start -= size;
    g_byte_array_append(file->search_table, header, sizeof header);
    g_byte_array_append(file->search_table, (const uint8_t *)pair, sizeof pair);
    for (size_t index = 0; index < count; index++) {
        pair[0] = (uint32_t)(entries[index].start - file->eh_frame_hdr);
        pair[1] = (uint32_t)(entries[index].address - file->eh_frame_hdr);
        g_byte_array_append(file->search_table, (const uint8_t *)pair, sizeof pair);
    }
}

static void read_headers(struct mapped_file *file)
{
    Elf *elf = file->binary->elf;
    GElf_Ehdr header;
    GElf_Phdr segment;
    file->contents.data = (const uint8_t *)elf_rawfile(elf, &file->contents.size);
    file->entry = gelf_getehdr(elf, &header) ? header.e_entry : 0;
    for (int index = 0; gelf_getphdr(elf, index, &segment); index++) {
        if (segment.p_type == PT_GNU_EH_FRAME)
            file->eh_frame_hdr = segment.p_vaddr;
        if (segment.p_type != PT_LOAD)
            continue;
        if (file->segment_count == 0)
            file->start = page_of(segment.p_vaddr);
        file->end = segment.p_vaddr + segment.p_filesz;
        array_append(file->segments, file->segment_count, segment);
    }
    if (!file->eh_frame_hdr)
        make_search_table(file);
}

static void seek(struct mapped_file *file, const struct perf_mapping *mapping)
{
    file->was_sought = true;
    if ((is_vdso(file) && adopt_if_same(file, open_own_vdso())) ||
        adopt_if_same(file, open_through_owner(file, *mapping)))
        read_headers(file);
}

/* Segments may share a page of the file, so only their flags tell which one was mapped. */
static uint64_t find_bias(const struct mapped_file *file, const struct perf_mapping *mapping)
{
    uint64_t bias = mapping->start - mapping->offset;
    for (size_t index = 0; index < file->segment_count; index++) {
        const GElf_Phdr *segment = &file->segments[index];
        if (segment->p_flags & PF_X && segment->p_offset < mapping->offset + mapping->size &&
            mapping->offset < segment->p_offset + segment->p_filesz)
            return bias + segment->p_offset - segment->p_vaddr;
    }
    return bias;
}

struct loaded_file mapped_file_load(struct mapped_file *file, const struct perf_mapping *mapping)
{
    if (!file->was_sought)
        seek(file, mapping);
    uint64_t bias = find_bias(file, mapping);
    struct loaded_file loaded = {.file = file, .code.bias = bias};
    if (file->binary && file->binary->is_decodable) {
        loaded.start = bias + file->start;
        loaded.end = bias + file->end;
        loaded.code.entry = file->entry ? bias + file->entry : 0;
        loaded.code.eh_frame_hdr = bias + file->eh_frame_hdr;
    }
    return loaded;
}

/* As in a mapping, zeros follow the end. */
static bool copy_padded(struct byte_span from, uint64_t offset, void *bytes, size_t size)
{
    if (offset >= from.size)
        return false;
    size_t part = MIN(size, from.size - offset);
    memcpy(bytes, from.data + offset, part);
    memset((uint8_t *)bytes + part, 0, size - part);
    return true;
}

bool loaded_file_read(const struct loaded_file *loaded, uint64_t address, void *bytes, size_t size)
{
    const struct mapped_file *file = loaded->file;
    address -= loaded->code.bias;
    for (size_t index = 0; index < file->segment_count; index++) {
        const GElf_Phdr *segment = &file->segments[index];
        if (address >= page_of(segment->p_vaddr) && address < segment->p_vaddr + segment->p_filesz)
            return copy_padded(file->contents, address - segment->p_vaddr + segment->p_offset,
                               bytes, size);
    }
    return copy_padded((struct byte_span){file->search_table->data, file->search_table->len},
                       address - file->start, bytes, size);
}

void loaded_file_put(const struct loaded_file *loaded, bool is_program, struct record_buffer *out)
{
    const struct mapped_file *file = loaded->file;
    struct byte_span build_id = file->binary ? build_id_of(file->binary) : (struct byte_span){0};
    struct module_record record = {.id = loaded->code.id,
                                   .kind = is_program ? MODULE_PROGRAM : MODULE_FILE,
                                   .path = file->path,
                                   .build_id = build_id.data,
                                   .build_id_size = build_id.size};
    if (is_vdso(file)) {
        record.kind = MODULE_VDSO;
        record.path = "";
        record.contents = file->contents.data;
        record.contents_size = file->contents.size;
    } else if (file->binary) {
        record.file_size = (uint64_t)file->status.st_size;
        record.modified =
            (uint64_t)file->status.st_mtim.tv_sec * SECOND + (uint64_t)file->status.st_mtim.tv_nsec;
    } else {
        /* Its addresses are only offsets, so no file that turns up later may name them. */
        record.modified = 1;
    }
    record_module(out, &record);
}
