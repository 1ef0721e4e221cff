#include "callgrind/dumps/split_names.h"

#include "support/array.h"
#include "support/plain_text.h"
#include "symbols/identity.h"

struct plain_name {
    char *text;
    size_t length;
    uint64_t key;
};

struct split {
    uint32_t plain;
    uint32_t variant;
};

/* What a variant adds to a name. */
struct suffix {
    uint64_t key;           /* 0 if it adds nothing. */
    uint32_t last_plain;    /* Most variants hold one function, */
    uint32_t last_function; /* which this spares a look-up. */
};

struct split_names {
    struct profile *profile;
    const struct variants *tree;
    struct plain_name *plain_names;
    uint32_t plain_count;
    uint32_t *entered;       /* By the tree's function: the profile's. */
    struct suffix *suffixes; /* By variant. */
    struct split *splits;    /* For the profile's functions after the plain ones. */
    uint32_t split_count;
    struct id_map functions;
};

struct callers {
    uint32_t variant;
    unsigned left;
};

static struct callers callers_in(const struct variants *tree, const struct variant *variant)
{
    return (struct callers){variant->caller, tree->functions[variant->function].callers};
}

/* NULL after the last. */
static const struct plain_name *next_caller(const struct split_names *names,
                                            struct callers *callers)
{
    if (callers->variant == 0 || callers->left-- == 0)
        return NULL;
    const struct variant *caller = &names->tree->variants[callers->variant];
    callers->variant = caller->caller;
    return &names->plain_names[names->entered[caller->function]];
}

static uint64_t suffix_key(const struct split_names *names, const struct variant *variant)
{
    uint64_t key = variant->level > 1 ? identity_with_number(0, variant->level) : 0;
    struct callers callers = callers_in(names->tree, variant);
    for (const struct plain_name *caller; (caller = next_caller(names, &callers));)
        key = identity_with_number(key, caller->key);
    return key;
}

struct split_names *split_names_create(struct profile *profile, const struct variants *variants,
                                       const struct valgrind_options *options)
{
    struct split_names *names = g_new(struct split_names, 1);
    *names = (struct split_names){.profile = profile,
                                  .tree = variants,
                                  .plain_names = g_new(struct plain_name, profile->function_count),
                                  .plain_count = profile->function_count,
                                  .entered = id_array_create(variants->function_count),
                                  .suffixes = g_new(struct suffix, variants->variant_count)};
    for (uint32_t id = 0; id < profile->function_count; id++) {
        g_autofree char *spelled = spell_function(options, profile, id);
        char *text = plain_bytes(spelled);
        names->plain_names[id] =
            (struct plain_name){text, strlen(text), identity_with_text(0, text)};
    }
    for (uint32_t id = 0; id < variants->function_count; id++)
        names->entered[id] = profile_real_function(profile, variants->functions[id].entry);
    for (uint32_t id = 1; id < variants->variant_count; id++)
        names->suffixes[id] =
            (struct suffix){suffix_key(names, &variants->variants[id]), NO_ID, NO_ID};
    id_map_reserve(&names->functions, variants->variant_count);
    return names;
}

void split_names_destroy(struct split_names *names)
{
    for (uint32_t id = 0; id < names->plain_count; id++)
        g_free(names->plain_names[id].text);
    g_free(names->plain_names);
    g_free(names->entered);
    g_free(names->suffixes);
    g_free(names->splits);
    id_map_deinit(&names->functions);
    g_free(names);
}

uint32_t split_function(struct split_names *names, uint32_t variant, uint32_t plain)
{
    struct profile *profile = names->profile;
    struct suffix *suffix = &names->suffixes[variant];
    if (variant == 0 || suffix->key == 0)
        return plain;
    if (suffix->last_plain == plain)
        return suffix->last_function;
    uint32_t id = id_map_intern(&names->functions, identity_with_number(suffix->key, plain),
                                profile->function_count);
    if (id == profile->function_count) {
        struct function copy = profile->functions[plain];
        array_append(profile->functions, profile->function_count, copy);
        array_append(names->splits, names->split_count, (struct split){plain, variant});
    }
    *suffix = (struct suffix){suffix->key, plain, id};
    return id;
}

static uint64_t name_key(void *context, uint32_t function)
{
    const struct split_names *names = context;
    if (function < names->plain_count)
        return names->plain_names[function].key;
    struct split split = names->splits[function - names->plain_count];
    return identity_with_number(names->suffixes[split.variant].key,
                                names->plain_names[split.plain].key);
}

static void append_name(GString *name, const struct plain_name *part)
{
    g_string_append_len(name, part->text, (gssize)part->length);
}

static void spell(void *context, uint32_t function, GString *name)
{
    const struct split_names *names = context;
    if (function < names->plain_count) {
        append_name(name, &names->plain_names[function]);
        return;
    }
    struct split split = names->splits[function - names->plain_count];
    const struct variant *variant = &names->tree->variants[split.variant];
    append_name(name, &names->plain_names[split.plain]);
    if (variant->level > 1)
        g_string_append_printf(name, "'%u", variant->level);
    struct callers callers = callers_in(names->tree, variant);
    for (const struct plain_name *caller; (caller = next_caller(names, &callers));)
        append_name(g_string_append_c(name, '\''), caller);
}

struct function_speller split_names_speller(struct split_names *names)
{
    return (struct function_speller){names, name_key, spell};
}
