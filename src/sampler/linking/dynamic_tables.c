#include "sampler/linking/dynamic_tables.h"

enum {
    OLD_VERSION = 0x8000
};

struct dynamic_tables dynamic_tables_read(uintptr_t bias, const Elf64_Dyn *dynamic)
{
    struct dynamic_tables tables = {0};
    size_t relative_count = 0;
    for (; dynamic && dynamic->d_tag != DT_NULL; dynamic++) {
        uintptr_t value = dynamic->d_un.d_val;
        void *address = (void *)dynamic_address(dynamic, bias);
        if (dynamic->d_tag == DT_SYMTAB)
            tables.symbols = address;
        else if (dynamic->d_tag == DT_STRTAB)
            tables.names = address;
        else if (dynamic->d_tag == DT_GNU_HASH)
            tables.gnu_hash = address;
        else if (dynamic->d_tag == DT_HASH)
            tables.sysv_hash = address;
        else if (dynamic->d_tag == DT_VERSYM)
            tables.versions = address;
        else if (dynamic->d_tag == DT_RELA)
            tables.relocations = address;
        else if (dynamic->d_tag == DT_RELASZ)
            tables.relocation_count = value / sizeof(Elf64_Rela);
        else if (dynamic->d_tag == DT_RELACOUNT)
            relative_count = value;
    }
    if (tables.relocations && relative_count <= tables.relocation_count) {
        tables.relocations += relative_count;
        tables.relocation_count -= relative_count;
    }
    return tables;
}

static uint32_t sysv_hash_of(const char *name)
{
    uint32_t hash = 0;
    for (; *name; name++) {
        hash = (hash << 4) + (uint8_t)*name;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    return hash;
}

static bool defines(const struct dynamic_tables *tables, uint32_t index, const char *name)
{
    if (tables->skips_old_versions && tables->versions && tables->versions[index] & OLD_VERSION)
        return false;
    const char *own = tables->names + tables->symbols[index].st_name;
    for (; *name && *own == *name; name++)
        own++;
    return *own == *name && tables->symbols[index].st_shndx != SHN_UNDEF;
}

static const uint32_t *buckets_of(const struct gnu_hash *table)
{
    return (const uint32_t *)(table->filter + table->filter_size);
}

/* Its lowest bit marks the end of a bucket. */
static uint32_t hash_at(const struct gnu_hash *table, uint32_t index)
{
    return buckets_of(table)[table->bucket_count + index - table->first_symbol];
}

static Elf64_Sym *find_by_gnu_hash(const struct dynamic_tables *tables, const char *name,
                                   uint32_t hash)
{
    const struct gnu_hash *table = (const struct gnu_hash *)tables->gnu_hash;
    if (table->bucket_count == 0)
        return NULL;
    uint64_t filter = table->filter[hash / 64 & (table->filter_size - 1)];
    if (!(filter >> hash % 64 & filter >> (hash >> table->filter_shift) % 64 & 1))
        return NULL;
    for (uint32_t index = buckets_of(table)[hash % table->bucket_count]; index != 0; index++) {
        if ((hash_at(table, index) | 1) == (hash | 1) && defines(tables, index, name))
            return &tables->symbols[index];
        if (hash_at(table, index) & 1)
            break;
    }
    return NULL;
}

static Elf64_Sym *find_by_sysv_hash(const struct dynamic_tables *tables, const char *name)
{
    uint32_t bucket_count = tables->sysv_hash[0];
    const uint32_t *buckets = tables->sysv_hash + 2, *next = buckets + bucket_count;
    uint32_t index = bucket_count ? buckets[sysv_hash_of(name) % bucket_count] : 0;
    while (index != 0 && !defines(tables, index, name))
        index = next[index];
    return index ? &tables->symbols[index] : NULL;
}

Elf64_Sym *dynamic_tables_find(const struct dynamic_tables *tables, const char *name,
                               uint32_t gnu_hash)
{
    if (tables->gnu_hash)
        return find_by_gnu_hash(tables, name, gnu_hash);
    return tables->sysv_hash ? find_by_sysv_hash(tables, name) : NULL;
}

void dynamic_tables_definitions(const struct dynamic_tables *tables, uint32_t *first, uint32_t *end)
{
    const struct gnu_hash *table = (const struct gnu_hash *)tables->gnu_hash;
    uint32_t last = *first = table->first_symbol;
    for (uint32_t bucket = 0; bucket < table->bucket_count; bucket++)
        last = buckets_of(table)[bucket] > last ? buckets_of(table)[bucket] : last;
    while (!(hash_at(table, last) & 1))
        last++;
    *end = last + 1;
}
