/* Scope cleanup for our own structs, as g_autoptr is for GLib's:
 *
 *     OWNED(profile) *profile = profile_create();
 */
#pragma once

#define DEFINE_CLEANUP(type, destroy)                                                              \
    static inline void cleanup_##type(struct type **owner)                                         \
    {                                                                                              \
        if (*owner)                                                                                \
            destroy(*owner);                                                                       \
    }

#define OWNED(type) __attribute__((cleanup(cleanup_##type))) struct type
