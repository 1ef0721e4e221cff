#include "profile/loading/count_folds.h"

#include "profile/naming/store.h"
#include "support/array.h"
#include "support/parallel.h"
#include "symbols/by_address.h"

/* No advice is about a loop with less of the run than one part in so many. */
enum {
    COLD_FRACTION = 1000
};

struct module_blocks {
    const struct module *module;
    struct module_symbols *symbols;
    struct wanted_address *blocks; /* Each is owned by its id. */
    uint32_t count;
    uint32_t next_fold; /* A module has room for as many folds as blocks. */
};

struct search {
    struct count_folds result;
    const struct counted_block *blocks;
    const uint64_t *weights;
    uint64_t heaviest_fold;
};

/* Takes the blocks that start in `code`, and returns the one after them. */
static const struct wanted_address *fold_stretch(struct search *search,
                                                 struct module_blocks *module,
                                                 const struct wanted_address *first,
                                                 struct address_range code)
{
    const struct wanted_address *after = first;
    uint64_t weight = 0;
    for (; after < module->blocks + module->count && after->address < code.end; after++)
        weight += search->weights[after->owner];
    if (weight > search->heaviest_fold)
        return after;
    uint32_t id = module->next_fold++;
    search->result.folds[id] = (struct fold){code.start, code.end, NO_ID};
    for (const struct wanted_address *block = first; block < after; block++) {
        /* Hand-written code may run on into the next function. */
        if (search->blocks[block->owner].size <= code.end - block->address)
            search->result.block_folds[block->owner] = id;
    }
    return after;
}

static void fold_module(void *item, void *search)
{
    struct module_blocks *module = item;
    sort_by_address(module->blocks, module->count);
    for (const struct wanted_address *next = module->blocks;
         next < module->blocks + module->count;) {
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

static void foresee_names(void *item, void *unused)
{
    (void)unused;
    const struct module_blocks *module = item;
    if (module->symbols->resolver && module->symbols->maps->len == 0)
        resolver_foresee(module->symbols->resolver, module->blocks, module->count);
}

static void module_blocks_destroy(void *data)
{
    g_free(((struct module_blocks *)data)->blocks);
    g_free(data);
}

/* Of struct module_blocks, the largest first. */
static GPtrArray *blocks_by_module(const struct profile *profile,
                                   const struct count_definitions *definitions)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, profile->module_count);
    for (uint32_t id = 0; id < definitions->block_count; id++)
        counts[definitions->blocks[id].start.module]++;
    g_autofree struct module_blocks **modules =
        g_new(struct module_blocks *, profile->module_count);
    GPtrArray *list = g_ptr_array_new_with_free_func(module_blocks_destroy);
    for (uint32_t id = 0, first = 0; id < profile->module_count; first += counts[id++]) {
        if (counts[id] == 0)
            continue;
        modules[id] = g_new(struct module_blocks, 1);
        *modules[id] =
            (struct module_blocks){&profile->modules[id], module_symbols_of(profile, id),
                                   g_new(struct wanted_address, counts[id]), .next_fold = first};
        g_ptr_array_add(list, modules[id]);
    }
    for (uint32_t id = 0; id < definitions->block_count; id++) {
        struct counted_place start = definitions->blocks[id].start;
        struct module_blocks *module = modules[start.module];
        module->blocks[module->count++] = (struct wanted_address){start.address, .owner = id};
    }
    g_ptr_array_sort(list, most_blocks_first);
    return list;
}

struct count_folds count_folds_find(const struct profile *profile,
                                    const struct count_definitions *definitions,
                                    const uint64_t *weights)
{
    struct search search = {.result.block_folds = id_array_create(definitions->block_count),
                            .blocks = definitions->blocks,
                            .weights = weights};
    if (profile->folding == FOLD_NOTHING)
        return search.result;
    uint64_t total = 0;
    for (uint32_t id = 0; id < definitions->block_count; id++)
        total += weights[id];
    search.heaviest_fold = profile->folding == FOLD_COLD_CODE ? total / COLD_FRACTION : UINT64_MAX;
    search.result.folds = g_new(struct fold, definitions->block_count);
    g_autoptr(GPtrArray) modules = blocks_by_module(profile, definitions);
    parallel_for_each(modules, fold_module, &search);
    search.result.naming = parallel_start(modules, foresee_names, NULL);
    return search.result;
}

void count_folds_deinit(struct count_folds *folds)
{
    g_clear_pointer(&folds->naming, parallel_finish);
    g_free(folds->folds);
    g_free(folds->block_folds);
}
