#include "stacks/exported_symbols.h"

#include "base/gnu_hash.h"
#include "base/text.h"
#include "stacks/memory.h"

enum {
    ENTRIES_AT_ONCE = 32,
    CHAIN_LIMIT = 1024,
    NAME_LIMIT = 64,
};

bool exported_symbols_open(struct exported_symbols *symbols, int pid,
                           const struct loaded_object *object)
{
    uintptr_t bias = object->code.bias, table = 0;
    *symbols = (struct exported_symbols){.pid = pid, .bias = bias};
    for (uintptr_t next = object->dynamic.start; next < object->dynamic.end;) {
        Elf64_Dyn entries[ENTRIES_AT_ONCE];
        size_t left = object->dynamic.end - next,
               size = left < sizeof entries ? left : sizeof entries;
        if (process_read(pid, next, entries, size) != 0)
            return false;
        for (const Elf64_Dyn *entry = entries; entry < entries + size / sizeof *entries; entry++) {
            if (entry->d_tag == DT_SYMTAB)
                symbols->symbols = dynamic_address(entry, bias);
            else if (entry->d_tag == DT_STRTAB)
                symbols->names = dynamic_address(entry, bias);
            else if (entry->d_tag == DT_GNU_HASH)
                table = dynamic_address(entry, bias);
        }
        next += size;
    }
    struct gnu_hash header;
    if (!table || process_read(pid, table, &header, sizeof header) != 0)
        return false;
    symbols->bucket_count = header.bucket_count;
    symbols->buckets = table + sizeof header + header.filter_size * sizeof *header.filter;
    symbols->hashes = symbols->buckets +
                      ((uintptr_t)header.bucket_count - header.first_symbol) * sizeof(uint32_t);
    return header.bucket_count > 0;
}

/* 0 if it is unreadable. */
static uint32_t entry_at(const struct exported_symbols *symbols, uintptr_t table, uint32_t index)
{
    uint32_t entry;
    return process_read(symbols->pid, table + index * sizeof entry, &entry, sizeof entry) == 0
               ? entry
               : 0;
}

static bool read_definition(const struct exported_symbols *symbols, uint32_t index,
                            const char *name, Elf64_Sym *symbol)
{
    char found[NAME_LIMIT];
    return process_read(symbols->pid, symbols->symbols + index * sizeof *symbol, symbol,
                        sizeof *symbol) == 0 &&
           symbol->st_shndx != SHN_UNDEF &&
           process_read_text(symbols->pid, symbols->names + symbol->st_name, found, sizeof found) &&
           text_equal(found, name);
}

struct code_range exported_symbol(const struct exported_symbols *symbols, const char *name)
{
    uint32_t hash = gnu_hash_of(name);
    uint32_t first = entry_at(symbols, symbols->buckets, hash % symbols->bucket_count);
    for (uint32_t index = first; first != 0 && index - first < CHAIN_LIMIT; index++) {
        uint32_t entry = entry_at(symbols, symbols->hashes, index);
        Elf64_Sym symbol;
        if ((entry | 1) == (hash | 1) && read_definition(symbols, index, name, &symbol)) {
            uintptr_t start = symbols->bias + symbol.st_value;
            return (struct code_range){start, start + symbol.st_size};
        }
        if (entry & 1)
            break;
    }
    return (struct code_range){0};
}
