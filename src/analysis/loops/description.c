#include "analysis/loops/description.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/json.h"
#include "support/short_names.h"
#include "support/units.h"
#include "symbols/names.h"

enum {
    MOST_NAMED_CALLEES = 4
};

static const char *const walk_names[WALK_COUNT] = {"contiguous", "strided", "run-time stride",
                                                   "irregular", "indirect"};

G_GNUC_PRINTF(3, 4)
static void add_if(GPtrArray *parts, bool applies, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (applies)
        g_ptr_array_add(parts, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

static void add_count(GPtrArray *parts, uint32_t count, const char *one, const char *many)
{
    add_if(parts, count > 0, "%u %s", count, count == 1 ? one : many);
}

/* Empties `parts`. */
static char *join(GPtrArray *parts, const char *separator)
{
    g_ptr_array_add(parts, NULL);
    char *text = g_strjoinv(separator, (char **)parts->pdata);
    g_ptr_array_set_size(parts, 0);
    return text;
}

GPtrArray *list_callees(const struct diagnosis *diagnosis)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(256);
    for (uint32_t index = 0; index < diagnosis->call_count; index++) {
        const char *symbol = diagnosis->calls[index].symbol;
        g_autofree char *name =
            symbol ? bare_function_name(readable_name(texts, symbol).name) : g_strdup("[unknown]");
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}

char *name_callees(const struct diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) names = list_callees(diagnosis);
    unsigned count = names->len;
    if (count > MOST_NAMED_CALLEES) {
        g_ptr_array_set_size(names, MOST_NAMED_CALLEES - 1);
        add_if(names, true, "%u more", count - names->len);
    }
    return join(names, ", ");
}

char *list_obstacles(const struct diagnosis *diagnosis)
{
    const struct dependences *needs = &diagnosis->dependences;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *callees = name_callees(diagnosis);
    if (diagnosis->is_innermost) {
        add_if(parts, diagnosis->wrapping_counters, "collapsed");
        add_if(parts, needs->recurrences, "recurrence");
        for (enum walk_kind walk = WALK_STRIDED; walk < WALK_COUNT; walk++)
            add_if(parts, diagnosis->walks[walk], "%s", walk_names[walk]);
        add_if(parts, diagnosis->branches, "branch");
        add_if(parts, diagnosis->may_end_early, "early exit");
        add_if(parts, needs->sums + needs->extremes, "reduction");
    }
    add_if(parts, diagnosis->divisions + diagnosis->integer_divisions, "division");
    add_if(parts, diagnosis->square_roots, "sqrt");
    add_if(parts, *callees, "calls %s", callees);
    return parts->len ? join(parts, ", ") : NULL;
}

char *describe_walk(const struct access *access)
{
    if (access->walk == WALK_STRIDED)
        return g_strdup_printf("stride %s B", format_count((uint64_t)llabs(access->stride)).text);
    return g_strdup(walk_names[access->walk]);
}

static void add_accesses(GPtrArray *sentences, const struct diagnosis *diagnosis)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    uint64_t longest = 0;
    for (uint32_t index = 0; index < diagnosis->access_count; index++) {
        if (diagnosis->accesses[index].walk == WALK_STRIDED)
            longest = MAX(longest, (uint64_t)llabs(diagnosis->accesses[index].stride));
    }
    const uint32_t *walks = diagnosis->walks;
    add_if(parts, walks[WALK_CONTIGUOUS], "%u contiguous", walks[WALK_CONTIGUOUS]);
    add_if(parts, walks[WALK_STRIDED], "%u with a stride of up to %s bytes", walks[WALK_STRIDED],
           format_count(longest).text);
    add_if(parts, walks[WALK_RUN_TIME_STRIDE], "%u with a stride set at run time",
           walks[WALK_RUN_TIME_STRIDE]);
    add_if(parts, walks[WALK_IRREGULAR], "%u irregular", walks[WALK_IRREGULAR]);
    add_if(parts, walks[WALK_INDIRECT], "%u indirect", walks[WALK_INDIRECT]);
    g_autofree char *list = join(parts, ", ");
    add_if(sentences, *list, "Accesses: %s.", list);
}

static void add_contents(GPtrArray *sentences, const struct diagnosis *diagnosis)
{
    const struct dependences *needs = &diagnosis->dependences;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(g_free);
    add_count(parts, diagnosis->inductions, "induction variable", "induction variables");
    add_count(parts, diagnosis->wrapping_counters, "counter that wraps round",
              "counters that wrap round");
    add_count(parts, diagnosis->branches, "branch", "branches");
    add_if(parts, diagnosis->may_end_early, "an early exit");
    add_count(parts, needs->sums + needs->extremes + needs->counts, "reduction", "reductions");
    add_count(parts, diagnosis->divisions + diagnosis->integer_divisions, "division", "divisions");
    add_count(parts, diagnosis->square_roots, "square root", "square roots");
    g_autofree char *list = join(parts, ", ");
    add_if(sentences, *list, "It has %s.", list);
    g_autofree char *callees = name_callees(diagnosis);
    add_if(sentences, *callees, "It calls %s.", callees);
    add_if(sentences, needs->recurrences && (diagnosis->is_innermost || needs->recurs_through_call),
           "It is a recurrence: each pass needs a result of the last%s.",
           needs->recurs_through_call ? ", through the call" : "");
}

char *describe_diagnosis(const struct profile *profile, const struct diagnosis *diagnosis)
{
    if (!diagnosis->is_known)
        return NULL;
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    uint32_t widest = processor_vector_bits(profile);
    g_autofree char *against =
        widest ? g_strdup_printf("; the processor has %u", widest) : g_strdup("");
    add_if(sentences, diagnosis->vector_bits, "Vectors of %u bits%s.", diagnosis->vector_bits,
           against);
    add_if(sentences, !diagnosis->vector_bits && diagnosis->scalar_count, "Scalar arithmetic%s%s.",
           against, widest ? "-bit vectors" : "");
    add_accesses(sentences, diagnosis);
    add_contents(sentences, diagnosis);
    return join(sentences, " ");
}

json_t *accesses_json(const struct diagnosis *diagnosis)
{
    json_t *list = json_array();
    for (const struct access *access = diagnosis->accesses;
         access < diagnosis->accesses + diagnosis->access_count; access++) {
        json_array_append_new(
            list, json_pack("{so sb si ss so}", "address",
                            json_sprintf("%#" PRIx64, access->address), "store", access->is_store,
                            "bytes", access->size, "walk", walk_names[access->walk], "stride",
                            access->stride ? json_integer(access->stride) : json_null()));
    }
    return list;
}
