/* What every optional library needs: the sampler, and the functions that its hooks stand in for.
 * docs/internals/optional-hooks.md says how to add one. */
#pragma once

#include "base/code_range.h"
#include "sampler/lifecycle/hook_library.h"
#include "sampler/linking/interpose.h"

/* NULL until hooks_start, and hooks then only pass calls on. */
extern const struct sampler_services *sampler;

/* For the end of the library's start_image. */
void hooks_start(const struct sampler_services *services);

/* In a hook: where the program's call will return to. */
#define CALLER ((uintptr_t)__builtin_return_address(0))

/* The definition that the program would reach without this library. For the libraries that it
 * started with, this calls nothing, so it is safe inside malloc and the dynamic linker. */
void *next_definition(const char *name);

/* Whether the program, or a library before this one, defines `name` and so bypasses its hook. */
bool is_defined_earlier(const char *name);

/* One that the executable itself exports; else empty. */
struct code_range function_in_program(const char *name);

/* Takes a hook away if the program started with no library that has its function. Libraries that
 * are loaded later may each bring their own, and one hook cannot stand in for several. */
void withdraw_if_unbacked(const char *name);

/* Of the library with the next definition, if the program started with it; else empty. */
struct code_range code_of_next_definer(const char *name);

/* NEXT(write)(descriptor, data, size), for a function with a declaration. */
#define NEXT(name) NEXT_NAMED(name, #name)
#define NEXT_NAMED(like, name)                                                                     \
    ({                                                                                             \
        static void *found;                                                                        \
        void *function = __atomic_load_n(&found, __ATOMIC_RELAXED);                                \
        if (__builtin_expect(!function, 0))                                                        \
            __atomic_store_n(&found, function = next_definition(name), __ATOMIC_RELAXED);          \
        (__typeof__(&(like)))function;                                                             \
    })
