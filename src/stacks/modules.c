#include "stacks/modules.h"

#include "base/pages.h"
#include "stacks/memory.h"

enum {
    VDSO_SIZE_LIMIT = 1 << 16,
    /* Generated code would cost a search at every sample, but its page may yet get a library. */
    SEARCHES_SPARED = 31,
};

struct known_module {
    struct loaded_object object;
    struct known_module *older;
    uint64_t file_size;
    uint64_t modified;
    bool is_gone; /* Its file was deleted or replaced before it was first met. */
    bool is_written;
    char path[PATH_MAX];
};

static void add_permanent(struct module_table *table, const struct loaded_object *object)
{
    uint32_t index = __atomic_fetch_add(&table->permanent_count, 1, __ATOMIC_RELAXED);
    if (index >= MOST_PERMANENT_MODULES)
        return;
    /* Until a range has an end, it holds no address. */
    struct permanent_module module = {object->code, {.start = object->header}};
    module.code.end = 0;
    table->permanent[index] = module;
    __atomic_store_n(&table->permanent[index].code.end, object->code.end, __ATOMIC_RELEASE);
    uintptr_t page_end = (object->constant_end + SMALLEST_PAGE - 1) & -SMALLEST_PAGE;
    __atomic_store_n(&table->permanent[index].constant.end, page_end, __ATOMIC_RELEASE);
}

static void identify_file(int pid, struct known_module *module)
{
    struct stat file = {0};
    /* Only after stat does a network file system notice that another host has replaced the file. */
    module->is_gone = !loaded_object_path(pid, &module->object, module->path) ||
                      loaded_object_stat(pid, module->path, &file) != 0 ||
                      !loaded_object_path(pid, &module->object, module->path);
    if (module->is_gone)
        return;
    module->file_size = (uint64_t)file.st_size;
    module->modified = (uint64_t)(file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec);
}

static struct known_module *add_module(struct module_table *table,
                                       const struct loaded_object *object)
{
    struct known_module *module = pages_allocate(sizeof *module);
    if (!module)
        return NULL;
    module->object = *object;
    module->object.code.id = __atomic_add_fetch(&table->last_id, 1, __ATOMIC_RELAXED);
    for (int index = 0; index < OWN_LIBRARY_COUNT; index++) {
        uintptr_t code = table->roots.own_code[index];
        if (code >= object->code.start && code < object->code.end)
            table->own_ids[index] = module->object.code.id;
    }
    identify_file(table->pid, module);
    interpreters_consider(&table->interpreters, table->pid, &module->object, &table->last_id);
    module->older = __atomic_load_n(&table->newest, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(&table->newest, &module->older, module, true,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    }
    if (!object->can_be_unloaded)
        add_permanent(table, &module->object);
    return module;
}

static struct known_module *discover(struct module_table *table, uintptr_t pc)
{
    /* A page's address, plus how many more searches it is spared. */
    uint64_t *miss = &table->misses[pc / SMALLEST_PAGE % REMEMBERED_MISSES];
    uint64_t page = pc & -SMALLEST_PAGE;
    uint64_t remembered = __atomic_load_n(miss, __ATOMIC_RELAXED);
    if (remembered > page && remembered <= page + SEARCHES_SPARED) {
        __atomic_store_n(miss, remembered - 1, __ATOMIC_RELAXED);
        return NULL;
    }
    struct loaded_object object;
    if (loaded_object_find(table->pid, &table->roots, pc, &object))
        return add_module(table, &object);
    __atomic_store_n(miss, page + SEARCHES_SPARED, __ATOMIC_RELAXED);
    return NULL;
}

static struct known_module *find(struct module_table *table, uintptr_t pc)
{
    struct known_module *module = __atomic_load_n(&table->newest, __ATOMIC_ACQUIRE);
    for (; module; module = module->older) {
        if (pc >= module->object.code.start && pc < module->object.code.end &&
            loaded_object_is_present(table->pid, &module->object))
            return module;
    }
    return discover(table, pc);
}

const struct unwind_module *module_table_find_data(struct module_table *table, uintptr_t address)
{
    struct known_module *module = __atomic_load_n(&table->newest, __ATOMIC_ACQUIRE);
    for (; module; module = module->older) {
        if (address >= module->object.code.end && address < module->object.data_end &&
            loaded_object_is_present(table->pid, &module->object))
            return &module->object.code;
    }
    return NULL;
}

const struct unwind_module *module_table_find(struct module_table *table, uintptr_t pc)
{
    uint32_t count = __atomic_load_n(&table->permanent_count, __ATOMIC_RELAXED);
    for (uint32_t index = 0; index < count && index < MOST_PERMANENT_MODULES; index++) {
        const struct unwind_module *code = &table->permanent[index].code;
        if (pc < __atomic_load_n(&code->end, __ATOMIC_ACQUIRE) && pc >= code->start)
            return code;
    }
    struct known_module *module = find(table, pc);
    return module ? &module->object.code : NULL;
}

/* Even these are probed: the program may have protected them, or their file may be gone. */
int module_table_read(const struct module_table *table, uintptr_t address, void *bytes, size_t size)
{
    uint32_t count =
        table->pid == OWN_PROCESS ? __atomic_load_n(&table->permanent_count, __ATOMIC_RELAXED) : 0;
    for (uint32_t index = 0; index < count && index < MOST_PERMANENT_MODULES; index++) {
        const struct code_range *range = &table->permanent[index].constant;
        uintptr_t end = __atomic_load_n(&range->end, __ATOMIC_ACQUIRE);
        if (address < end && size <= end - address && address >= range->start)
            return read_after_probing(address, bytes, size);
    }
    return process_read(table->pid, address, bytes, size);
}

const char *module_table_program_path(struct module_table *table, uintptr_t entry_point)
{
    struct known_module *module = find(table, entry_point);
    return module ? module->path : "";
}

static void put_module(int pid, const struct known_module *module, struct record_buffer *out)
{
    const struct loaded_object *object = &module->object;
    struct module_record record = {.id = object->code.id,
                                   .kind = object->kind,
                                   .path = module->path,
                                   .build_id = object->build_id,
                                   .build_id_size = object->build_id_size,
                                   .file_size = module->file_size,
                                   .modified = module->modified};
    if (module->is_gone && object->build_id_size == 0 && object->kind != MODULE_VDSO) {
        record.build_id = (const uint8_t *)&object->header_id;
        record.build_id_size = sizeof object->header_id;
    }
    bool has_contents = object->kind == MODULE_VDSO && object->file_extent <= VDSO_SIZE_LIMIT;
    uint8_t *contents = has_contents ? pages_allocate(object->file_extent) : NULL;
    if (contents && process_read(pid, object->header, contents, object->file_extent) == 0) {
        record.contents = contents;
        record.contents_size = object->file_extent;
    }
    record_module(out, &record);
    pages_free(contents, object->file_extent);
}

bool module_table_has_news(const struct module_table *table)
{
    const struct known_module *newest = __atomic_load_n(&table->newest, __ATOMIC_ACQUIRE);
    return (newest && !newest->is_written) || interpreters_have_news(&table->interpreters);
}

void module_table_put(struct module_table *table, bool all, struct record_buffer *out)
{
    struct known_module *module = __atomic_load_n(&table->newest, __ATOMIC_ACQUIRE);
    for (; module; module = module->older) {
        if (all || !module->is_written)
            put_module(table->pid, module, out);
        module->is_written = true;
    }
    interpreters_put(&table->interpreters, all, out);
}

void module_table_deinit(struct module_table *table)
{
    interpreters_deinit(&table->interpreters);
    while (table->newest) {
        struct known_module *module = table->newest;
        table->newest = module->older;
        pages_free(module, sizeof *module);
    }
}
