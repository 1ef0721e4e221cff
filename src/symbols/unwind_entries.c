/* The format is in the Linux Standard Base, "Exception Frames". */
#include "symbols/unwind_entries.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "support/array.h"

enum {
    FORMAT_MASK = 0x0f,
    BASE_MASK = 0x70
};

static uint64_t read_encoded(struct byte_reader *reader, unsigned encoding, size_t pointer_size)
{
    switch (encoding & FORMAT_MASK) {
    case DW_EH_PE_absptr:
        return bytes_fixed(reader, pointer_size);
    case DW_EH_PE_udata4:
        return bytes_fixed(reader, 4);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)bytes_fixed(reader, 4);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return bytes_fixed(reader, 8);
    default:
        bytes_fail(reader);
        return 0;
    }
}

static unsigned address_encoding(const Dwarf_CIE *common, size_t pointer_size)
{
    struct byte_reader data =
        bytes_reader(common->augmentation_data, common->augmentation_data_size);
    for (const char *letter = common->augmentation; *letter; letter++) {
        if (*letter == 'R')
            return (unsigned)bytes_fixed(&data, 1);
        if (*letter == 'L')
            bytes_fixed(&data, 1);
        else if (*letter == 'P')
            read_encoded(&data, (unsigned)bytes_fixed(&data, 1), pointer_size);
    }
    return DW_EH_PE_absptr;
}

struct unwind_entry *read_unwind_entries(Elf *elf, size_t *count)
{
    *count = 0;
    Elf_Scn *section = elf_find_section(elf, ".eh_frame");
    Elf_Data *data = elf_rawdata(section, NULL);
    GElf_Shdr header;
    if (!data || !data->d_buf || !gelf_getshdr(section, &header))
        return NULL;
    const unsigned char *identity = (const unsigned char *)elf_getident(elf, NULL);
    size_t pointer_size = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4;

    struct unwind_entry *entries = NULL;
    Dwarf_Off common_offset = (Dwarf_Off)-1, unused;
    unsigned encoding = DW_EH_PE_omit;
    Dwarf_CFI_Entry entry, common;
    for (Dwarf_Off at = 0, next; dwarf_next_cfi(identity, data, true, at, &next, &entry) == 0;
         at = next) {
        if (dwarf_cfi_cie_p(&entry))
            continue;
        if (entry.fde.CIE_pointer != common_offset) {
            common_offset = entry.fde.CIE_pointer;
            bool is_read =
                dwarf_next_cfi(identity, data, true, common_offset, &unused, &common) == 0;
            encoding = is_read && dwarf_cfi_cie_p(&common)
                           ? address_encoding(&common.cie, pointer_size)
                           : DW_EH_PE_omit;
        }
        struct byte_reader fields = {entry.fde.start, entry.fde.end, false};
        uint64_t start = read_encoded(&fields, encoding, pointer_size);
        uint64_t size = read_encoded(&fields, encoding, pointer_size);
        if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
            start += header.sh_addr + (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf);
        if (!fields.failed && start + size > start)
            array_append(entries, *count,
                         (struct unwind_entry){start, start + size, header.sh_addr + at});
    }
    sort_by_address(entries, *count);
    return entries;
}
