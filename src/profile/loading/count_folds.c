#include "profile/loading/count_folds.h"

#include "profile/naming/store.h"
#include "support/array.h"
#include "support/parallel.h"
#include "symbols/by_address.h"

/* No advice is about a loop with less of the run than one part in so many. */
enum {
    COLD_FRACTION = 1000
};

struct sorted_block {
    uint64_t address;
    uint32_t id;
    uint32_t size;
};

struct module_blocks {
    const struct module *module;
    struct module_symbols *symbols;
    struct sorted_block *blocks;
    uint32_t count;
    uint32_t next_fold; /* A module has room for as many folds as blocks. */
};

struct search {
    struct count_folds result;
    const uint64_t *weights;
    uint64_t heaviest_fold;
};

/* Takes the blocks that start in `code`, and returns the one after them. */
static const struct sorted_block *fold_stretch(struct search *search, struct module_blocks *module,
                                               const struct sorted_block *first,
                                               struct address_range code)
{
    const struct sorted_block *after = first;
    uint64_t weight = 0;
    for (; after < module->blocks + module->count && after->address < code.end; after++)
        weight += search->weights[after->id];
    if (weight > search->heaviest_fold)
        return after;
    uint32_t id = module->next_fold++;
    search->result.folds[id] = (struct fold){code.start, code.end, NO_ID};
    for (const struct sorted_block *block = first; block < after; block++) {
        /* Hand-written code may run on into the next function. */
        if (block->size <= code.end - block->address)
            search->result.block_folds[block->id] = id;
    }
    return after;
}

static void fold_module(void *item, void *search)
{
    struct module_blocks *module = item;
    sort_by_address(module->blocks, module->count);
    for (const struct sorted_block *next = module->blocks; next < module->blocks + module->count;) {
        struct address_range code;
        if (module_lineless_function(module->symbols, module->module, next->address, &code) &&
            next->address < code.end)
            next = fold_stretch(search, module, next, code);
        else
            next++;
    }
}

static int most_blocks_first(const void *left, const void *right)
{
    return compare_values((*(struct module_blocks *const *)right)->count,
                          (*(struct module_blocks *const *)left)->count);
}

static void fold_modules(struct search *search, const struct profile *profile,
                         const struct count_definitions *definitions)
{
    g_autofree struct module_blocks *modules = g_new0(struct module_blocks, profile->module_count);
    for (uint32_t id = 0; id < definitions->block_count; id++)
        modules[definitions->blocks[id].start.module].count++;
    g_autofree struct sorted_block *blocks = g_new(struct sorted_block, definitions->block_count);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (uint32_t id = 0, first = 0; id < profile->module_count; id++) {
        uint32_t count = modules[id].count;
        if (count == 0)
            continue;
        modules[id] = (struct module_blocks){&profile->modules[id], module_symbols_of(profile, id),
                                             &blocks[first], .next_fold = first};
        g_ptr_array_add(jobs, &modules[id]);
        first += count;
    }
    for (uint32_t id = 0; id < definitions->block_count; id++) {
        const struct counted_block *block = &definitions->blocks[id];
        struct module_blocks *module = &modules[block->start.module];
        module->blocks[module->count++] =
            (struct sorted_block){block->start.address, id, block->size};
    }
    g_ptr_array_sort(jobs, most_blocks_first);
    parallel_for_each(jobs, fold_module, search);
}

struct count_folds count_folds_find(const struct profile *profile,
                                    const struct count_definitions *definitions,
                                    const uint64_t *weights)
{
    struct search search = {.result.block_folds = id_array_create(definitions->block_count),
                            .weights = weights};
    if (profile->folding == FOLD_NOTHING)
        return search.result;
    uint64_t total = 0;
    for (uint32_t id = 0; id < definitions->block_count; id++)
        total += weights[id];
    search.heaviest_fold = profile->folding == FOLD_COLD_CODE ? total / COLD_FRACTION : UINT64_MAX;
    search.result.folds = g_new(struct fold, definitions->block_count);
    fold_modules(&search, profile, definitions);
    return search.result;
}

void count_folds_deinit(struct count_folds *folds)
{
    g_free(folds->folds);
    g_free(folds->block_folds);
}
