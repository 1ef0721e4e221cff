#include "profile/loading/count_owners.h"

#include "profile/naming/variables.h"
#include "profile/owner_misses.h"
#include "support/array.h"

enum {
    /* A library's variables are saved if they have one part in so many of the misses. */
    NOTABLE_FRACTION = 1000
};

struct recorded_owner {
    struct counted_place place;
    bool is_call;
    uint64_t detail; /* The size, or the caller's id. */
    uint32_t owner;  /* The profile's; NO_ID until it is needed. */
};

struct owner_record {
    uint32_t thread;
    struct byte_reader rows;
};

struct loading {
    struct owner_records *records;
    struct owner_misses *misses;
    struct count_definitions *definitions;
    struct count_costs *costs;
    uint64_t *by_module; /* The misses in its static data. */
    uint64_t total;
    bool keeps_misses;
};

void owner_records_add(struct owner_records *records, struct image *image, unsigned type,
                       struct byte_reader *fields)
{
    uint64_t number = bytes_number(fields);
    if (type == RECORD_OWNER_COUNTS) {
        uint32_t thread = image_counted_thread(image, number, fields);
        bytes_number(fields); /* Only runs that Callgrind's flags start have parts. */
        if (!fields->failed && thread != NO_ID)
            array_append(records->records, records->record_count,
                         (struct owner_record){thread, *fields});
        return;
    }
    struct recorded_owner owner = {.is_call = type == RECORD_HEAP_OWNER, .owner = NO_ID};
    owner.place.module = image_module(image, bytes_number(fields), fields);
    owner.place.address = bytes_number(fields);
    owner.detail = bytes_number(fields);
    if (!fields->failed &&
        id_map_intern(&records->ids, number, records->owner_count) == records->owner_count)
        array_append(records->owners, records->owner_count, owner);
}

static struct recorded_owner *find_recorded(const struct loading *loading, uint64_t id)
{
    uint32_t index = id_map_find(&loading->records->ids, id);
    return index == NO_ID ? NULL : &loading->records->owners[index];
}

static uint32_t intern_calls(struct loading *loading, struct recorded_owner *call)
{
    g_autoptr(GPtrArray) missing = g_ptr_array_new();
    /* Only in a damaged file is a chain longer than that. */
    for (; call && call->is_call && call->owner == NO_ID &&
           missing->len < loading->records->owner_count;
         call = find_recorded(loading, call->detail))
        g_ptr_array_add(missing, call);
    uint32_t caller = call && call->is_call ? call->owner : NO_ID;
    for (unsigned index = missing->len; index-- > 0;) {
        call = missing->pdata[index];
        caller = call->owner = intern_data_owner(
            loading->misses,
            (struct data_owner){OWNER_IS_CALL, .caller = caller,
                                .location = count_costs_location(loading->costs, call->place)});
    }
    return caller;
}

static uint32_t intern_owner(struct loading *loading, uint64_t id, struct recorded_owner *recorded)
{
    if (!recorded)
        return id == OWNER_STACK       ? OWNER_IS_STACK
               : id == OWNER_ALLOCATOR ? OWNER_IS_ALLOCATOR
                                       : OWNER_IS_UNKNOWN;
    if (recorded->owner == NO_ID && recorded->is_call)
        return intern_calls(loading, recorded);
    if (recorded->owner == NO_ID)
        recorded->owner = intern_data_owner(
            loading->misses,
            (struct data_owner){OWNER_IS_STATIC, recorded->place.module, recorded->place.address,
                                .size = recorded->detail});
    return recorded->owner;
}

static void add_rows(struct loading *loading, struct owner_record record)
{
    struct owner_misses *misses = loading->misses;
    for (uint64_t id = 0; bytes_left(&record.rows) > 0;) {
        id += (uint64_t)bytes_signed(&record.rows);
        uint64_t amount = (uint64_t)bytes_signed(&record.rows), owner = id >> COUNTER_ID_BITS;
        struct recorded_owner *recorded = find_recorded(loading, owner);
        loading->total += amount;
        if (recorded && !recorded->is_call)
            loading->by_module[recorded->place.module] += amount;
        if (!loading->keeps_misses)
            continue;
        uint32_t counter =
            run_map_find(&loading->definitions->counter_ids, id - (owner << COUNTER_ID_BITS));
        const struct counter_definition *definition =
            counter == NO_ID ? NULL : &loading->definitions->counters[counter];
        if (definition && definition->kind == COUNTER_SELF)
            array_append(misses->misses, misses->miss_count,
                         (struct owner_miss){count_costs_location(loading->costs, definition->site),
                                             intern_owner(loading, owner, recorded), record.thread,
                                             definition->metric, amount});
    }
}

void owner_records_finish(struct owner_records *records, struct profile *profile,
                          struct count_definitions *definitions, struct count_costs *costs)
{
    uint32_t module_count = profile->module_count;
    g_autofree uint64_t *by_module = g_new0(uint64_t, module_count);
    struct loading loading = {records,     profile_owner_misses(profile),
                              definitions, costs,
                              by_module,   .keeps_misses = profile->wishes.wants_owner_misses};
    loading.misses->is_recorded |= records->record_count > 0;
    for (uint32_t index = 0; index < records->record_count; index++)
        add_rows(&loading, records->records[index]);
    for (uint32_t module = 0; module < module_count; module++) {
        bool is_program = profile->modules[module].kind == MODULE_PROGRAM;
        if (by_module[module] > (is_program ? 0 : loading.total / NOTABLE_FRACTION))
            profile_want_variables(profile, module);
    }
    g_free(records->owners);
    g_free(records->records);
    id_map_deinit(&records->ids);
}
