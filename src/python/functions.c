#include "python/functions.h"

#include "base/checksum.h"
#include "base/id_map.h"
#include "base/pages.h"
#include "base/scramble.h"
#include "recording/python_records.h"

enum {
    BUCKET_COUNT = 4096,
    ROOM_SIZE = 16 << 20,
};

struct entry {
    uint64_t key;
    struct entry *next_in_bucket, *older;
    struct python_function function;
    bool is_written;
    uint8_t texts[];
};

struct python_functions {
    uint32_t module;
    bool is_written;
    struct entry *newest;
    struct entry *buckets[BUCKET_COUNT];
    uint64_t used;
    char room[ROOM_SIZE];
};

struct python_functions *python_functions_create(uint32_t module)
{
    struct python_functions *functions = pages_allocate(sizeof *functions);
    if (functions)
        functions->module = module;
    return functions;
}

void python_functions_destroy(struct python_functions *functions)
{
    pages_free(functions, sizeof *functions);
}

uint32_t python_functions_module(const struct python_functions *functions)
{
    return functions->module;
}

static uint64_t key_of(const struct python_function *function)
{
    uint64_t texts = id_pair(checksum(function->name.data, function->name.size),
                             checksum(function->file.data, function->file.size));
    return python_function_at(scramble(scramble(texts) + function->first_line));
}

static void push(struct entry **head, struct entry *entry, struct entry **link)
{
    *link = __atomic_load_n(head, __ATOMIC_ACQUIRE);
    while (
        !__atomic_compare_exchange_n(head, link, entry, true, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    }
}

static struct byte_span copy_span(uint8_t *to, struct byte_span span)
{
    return (struct byte_span){__builtin_memcpy(to, span.data, span.size), span.size};
}

/* Two threads may add the same function, which does no harm. */
uint64_t python_functions_add(struct python_functions *functions,
                              const struct python_function *function)
{
    uint64_t key = key_of(function);
    struct entry **bucket = &functions->buckets[key % BUCKET_COUNT];
    struct entry *entry = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
    for (; entry; entry = entry->next_in_bucket) {
        if (entry->key == key)
            return key;
    }
    size_t size = sizeof *entry + function->name.size + function->file.size;
    size += -size % _Alignof(struct entry);
    uint64_t start = __atomic_fetch_add(&functions->used, size, __ATOMIC_RELAXED);
    if (start + size > ROOM_SIZE)
        return key;
    entry = (struct entry *)(functions->room + start);
    entry->key = key;
    entry->function = *function;
    entry->function.name = copy_span(entry->texts, function->name);
    entry->function.file = copy_span(entry->texts + function->name.size, function->file);
    push(&functions->newest, entry, &entry->older);
    push(bucket, entry, &entry->next_in_bucket);
    return key;
}

bool python_functions_have_news(const struct python_functions *functions)
{
    return !functions->is_written && __atomic_load_n(&functions->newest, __ATOMIC_ACQUIRE);
}

static void put_entry(const struct entry *entry, const uint8_t *texts, struct record_buffer *out)
{
    const struct python_function *function = &entry->function;
    record_begin(out, RECORD_PYTHON_FUNCTION);
    record_put_number(out, entry->key);
    record_put_span(out, texts, function->name.size);
    record_put_span(out, texts + function->name.size, function->file.size);
    record_put_number(out, function->first_line);
    record_put_number(out, function->is_qualified);
    record_end(out);
}

void python_functions_put(struct python_functions *functions, bool all, struct record_buffer *out)
{
    struct entry *entry = __atomic_load_n(&functions->newest, __ATOMIC_ACQUIRE);
    if (entry && (all || !functions->is_written)) {
        record_module(out, &(struct module_record){.id = functions->module,
                                                   .kind = MODULE_PYTHON,
                                                   .path = PYTHON_MODULE_NAME});
        functions->is_written = true;
    }
    for (; entry && (all || !entry->is_written); entry = entry->older) {
        put_entry(entry, entry->texts, out);
        entry->is_written = true;
    }
}

void python_functions_put_remote(memory_reader *read, void *context, uintptr_t functions,
                                 struct record_buffer *out)
{
    uintptr_t address;
    struct entry entry;
    uint8_t texts[2 * TEXT_LIMIT * sizeof(uint32_t)];
    if (!read(context, functions + offsetof(struct python_functions, newest), &address,
              sizeof address))
        return;
    /* The limit is for memory that an exec has replaced. */
    for (size_t left = ROOM_SIZE / sizeof entry;
         left > 0 && address && read(context, address, &entry, sizeof entry) && !entry.is_written;
         left--, address = (uintptr_t)entry.older) {
        size_t name_size = entry.function.name.size, file_size = entry.function.file.size;
        if (name_size <= sizeof texts / 2 && file_size <= sizeof texts / 2 &&
            read(context, address + offsetof(struct entry, texts), texts, name_size + file_size))
            put_entry(&entry, texts, out);
    }
}
