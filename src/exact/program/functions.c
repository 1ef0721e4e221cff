#include "exact/program/functions.h"

#include "base/pages.h"
#include "exact/runtime/text.h"
#include "recording/phase_marks.h"

enum {
    WORD_BITS = 64
};

const struct openmp_entry openmp_entries[OPENMP_ENTRY_COUNT] = {
    {"GOMP_parallel", 0, 1, 0, false},
    {"GOMP_parallel_sections", 0, 1, 0, false},
    {"GOMP_parallel_reductions", 0, 1, 0, false},
    {"GOMP_parallel_loop_static", 0, 1, 0, false},
    {"GOMP_parallel_loop_dynamic", 0, 1, 0, false},
    {"GOMP_parallel_loop_guided", 0, 1, 0, false},
    {"GOMP_parallel_loop_runtime", 0, 1, 0, false},
    {"GOMP_parallel_loop_nonmonotonic_dynamic", 0, 1, 0, false},
    {"GOMP_parallel_loop_nonmonotonic_guided", 0, 1, 0, false},
    {"GOMP_parallel_loop_nonmonotonic_runtime", 0, 1, 0, false},
    {"GOMP_parallel_loop_maybe_nonmonotonic_runtime", 0, 1, 0, false},
    {"GOMP_teams_reg", 0, 1, 0, false},
    {"GOMP_task", .body = 0, .is_task = true},
    {"GOMP_taskloop", .body = 0, .is_task = true},
    {"GOMP_taskloop_ull", .body = 0, .is_task = true},
    {"__kmpc_fork_call", 2, 3, 2, false},
    {"__kmpc_fork_teams", 2, 3, 2, false},
    {"__kmpc_fork_call_if", 2, 4, 2, false},
    {"__kmpc_omp_task_alloc", .body = 5, .is_task = true},
};

static void mark(struct function_map *map, uint64_t address, bool is_start)
{
    if (!range_holds(map->code, address))
        return;
    uint64_t bit = address - map->code.start;
    uint64_t *word = &map->starts[bit / WORD_BITS];
    *word = (*word & ~(UINT64_C(1) << bit % WORD_BITS)) | (uint64_t)is_start << bit % WORD_BITS;
}

bool function_starts_at(const struct function_map *map, uint64_t address)
{
    uint64_t bit = address - map->code.start;
    return range_holds(map->code, address) && map->starts[bit / WORD_BITS] >> bit % WORD_BITS & 1;
}

uint64_t last_function_start(const struct function_map *map, uint64_t low, uint64_t high)
{
    const uint64_t code_end = map->code.start + map->code.size;
    for (uint64_t end = high < code_end ? high + 1 : code_end;
         end > low && end > map->code.start;) {
        const uint64_t bit = end - 1 - map->code.start;
        const uint64_t earlier = map->starts[bit / WORD_BITS] << (WORD_BITS - 1 - bit % WORD_BITS);
        if (earlier != 0) {
            const uint64_t start = end - 1 - (uint64_t)__builtin_clzll(earlier);
            return start > low ? start : low;
        }
        end -= bit % WORD_BITS + 1;
    }
    return low;
}

bool is_in_stubs(const struct function_map *map, uint64_t address)
{
    for (unsigned index = 0; index < STUB_SECTION_LIMIT; index++) {
        if (range_holds(map->stubs[index], address))
            return true;
    }
    return false;
}

static struct address_range executable_range(const struct elf_file *file)
{
    struct address_range range = {0};
    for (unsigned index = 0; index < file->segment_count; index++) {
        const Elf64_Phdr *segment = &file->segments[index];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        if (range.size == 0)
            range.start = segment->p_vaddr;
        range.size = segment->p_vaddr + segment->p_filesz - range.start;
    }
    return range;
}

/* The search table of .eh_frame_hdr, in the one encoding that linkers write. */
static bool mark_search_table(struct function_map *map, const struct elf_file *file)
{
    enum {
        USUAL_ENCODINGS = 0x3b031b01
    };
    const Elf64_Phdr *segment = elf_segment(file, PT_GNU_EH_FRAME);
    if (!segment)
        return false;
    struct byte_reader table = elf_range(file, segment->p_offset, segment->p_filesz);
    if (bytes_fixed(&table, 4) != USUAL_ENCODINGS)
        return false;
    map->search_table = (struct address_range){segment->p_vaddr, segment->p_filesz};
    bytes_take(&table, SEARCH_TABLE_HEADER_SIZE - 4);
    while (bytes_left(&table) >= 8)
        mark(map, segment->p_vaddr + (int32_t)bytes_fixed(&table, 8), true);
    return true;
}

/* Static programs often have no search table. Starts are 32 bits, relative to their own place. */
static void mark_unwind_entries(struct function_map *map, const struct elf_file *file,
                                const Elf64_Shdr *section)
{
    struct byte_reader entries = elf_range(file, section->sh_offset, section->sh_size);
    while (bytes_left(&entries) > 0) {
        uint64_t place = section->sh_addr + section->sh_size - bytes_left(&entries) + 8;
        uint64_t size = bytes_fixed(&entries, 4);
        struct byte_reader entry = bytes_reader(bytes_take(&entries, size), size);
        if (bytes_fixed(&entry, 4) != 0)
            mark(map, place + (int32_t)bytes_fixed(&entry, 4), true);
    }
}

static bool is_cold_part(const char *name)
{
    for (; *name; name++) {
        if (*name == '.' && text_after(name, ".cold"))
            return true;
    }
    return false;
}

static void note_openmp_entry(struct function_map *map, const char *name, uint64_t address)
{
    for (unsigned index = 0; index < OPENMP_ENTRY_COUNT; index++) {
        const char *rest = text_after(name, openmp_entries[index].name);
        if (rest && (!*rest || *rest == '@')) {
            map->openmp_addresses[index] = address;
            map->has_openmp = true;
        }
    }
}

static void note_phase_call(struct function_map *map, const char *name, uint64_t address)
{
    static const char *const names[PHASE_CALL_COUNT] = {KOKKOS_PUSH_REGION, KOKKOS_POP_REGION,
                                                        "MPI_Pcontrol", "PMPI_Pcontrol"};
    for (enum phase_call call = 0; call < PHASE_CALL_COUNT; call++) {
        if (text_equal(name, names[call]))
            map->phase_calls[call] = address;
    }
}

/* Reading the name of every symbol of every library would slow the start. */
static bool may_hold_runtime(const Elf64_Shdr *section, const char *path)
{
    static const char *const parts[] = {"libgomp", "libomp", "libiomp", "mpi", "kokkoscore"};
    for (const char *rest = text_file_name(path); *rest; rest++) {
        for (size_t index = 0; index < sizeof parts / sizeof *parts; index++) {
            if (text_after(rest, parts[index]))
                return true;
        }
    }
    return section->sh_type == SHT_SYMTAB;
}

static void mark_symbols(struct function_map *map, const struct elf_file *file,
                         const Elf64_Shdr *section, const char *path)
{
    bool reads_names = may_hold_runtime(section, path);
    map->names_cold_parts |= section->sh_type == SHT_SYMTAB;
    struct byte_reader table = elf_range(file, section->sh_offset, section->sh_size);
    for (const Elf64_Sym *symbol; (symbol = (const void *)bytes_take(&table, sizeof *symbol));) {
        unsigned type = ELF64_ST_TYPE(symbol->st_info);
        bool is_local = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;
        if (symbol->st_shndx == SHN_UNDEF ||
            !(type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && !is_local)))
            continue;
        if (reads_names) {
            const char *name = elf_text(file, section->sh_link, symbol->st_name);
            note_openmp_entry(map, name, symbol->st_value);
            note_phase_call(map, name, symbol->st_value);
        }
        /* A cold part has an unwind entry of its own, but is only ever jumped to. */
        mark(map, symbol->st_value,
             !is_local || !is_cold_part(elf_text(file, section->sh_link, symbol->st_name)));
    }
}

void function_map_init(struct function_map *map, const struct elf_file *file, const char *path)
{
    struct address_range code = executable_range(file);
    size_t size = code.size / 8 + sizeof *map->starts;
    bool has_gaps = code.size > file->contents.size;
    *map = (struct function_map){.starts = has_gaps ? pages_allocate(size)
                                                    : pages_allocate_present(size)};
    if (!map->starts)
        return;
    map->code = code;
    bool has_table = mark_search_table(map, file);
    unsigned stub_sections = 0;
    for (unsigned index = 0; index < file->section_count; index++) {
        const Elf64_Shdr *section = &file->sections[index];
        const char *name = elf_text(file, file->header->e_shstrndx, section->sh_name);
        bool has_stubs = text_after(name, ".plt") || text_equal(name, ".iplt");
        if (section->sh_type == SHT_SYMTAB || section->sh_type == SHT_DYNSYM)
            mark_symbols(map, file, section, path);
        else if (!has_table && text_equal(name, ".eh_frame"))
            mark_unwind_entries(map, file, section);
        else if (has_stubs && stub_sections < STUB_SECTION_LIMIT)
            map->stubs[stub_sections++] =
                (struct address_range){section->sh_addr, section->sh_size};
    }
}
