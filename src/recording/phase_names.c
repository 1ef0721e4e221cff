#include "recording/phase_names.h"

#include <string.h>

#include "base/id_map.h"

enum {
    OTHER_PHASES = PHASE_LIMIT - 1
};

static size_t kept_length(const char *name, size_t length)
{
    size_t kept = 0;
    while (kept < length && kept < PHASE_NAME_LIMIT && name[kept])
        kept++;
    /* Fortran pads with blanks. */
    while (kept > 0 && name[kept - 1] == ' ')
        kept--;
    return kept;
}

static bool is_same(const char *known, const char *name, size_t length)
{
    return memcmp(known, name, length) == 0 && known[length] == '\0';
}

/* The slot that has the name, or else the empty one where it belongs. */
static size_t slot_of(const struct phase_names *names, const char *name, size_t length)
{
    uint32_t hash = 0;
    for (size_t index = 0; index < length; index++)
        hash = hash * 31 + (unsigned char)name[index];
    for (size_t slot = hash * 0x9e3779b1U >> 16;; slot++) {
        slot %= sizeof names->slots / sizeof *names->slots;
        uint16_t id = __atomic_load_n(&names->slots[slot], __ATOMIC_ACQUIRE);
        if (id == 0 || is_same(names->names[id], name, length))
            return slot;
    }
}

uint32_t phase_names_find(const struct phase_names *names, const char *name, size_t length)
{
    length = kept_length(name, length);
    if (length == 0 ||
        (length == sizeof FIRST_PHASE_NAME - 1 && is_same(FIRST_PHASE_NAME, name, length)))
        return 0;
    uint16_t id = __atomic_load_n(&names->slots[slot_of(names, name, length)], __ATOMIC_ACQUIRE);
    if (id != 0 && is_same(names->names[id], name, length))
        return id;
    return __atomic_load_n(&names->last, __ATOMIC_ACQUIRE) == OTHER_PHASES ? OTHER_PHASES : NO_ID;
}

uint32_t phase_names_add(struct phase_names *names, const char *name, size_t length)
{
    uint32_t id = phase_names_find(names, name, length);
    if (id != NO_ID)
        return id;
    id = names->last + 1;
    if (id == OTHER_PHASES)
        name = OTHER_PHASES_NAME, length = sizeof OTHER_PHASES_NAME;
    length = kept_length(name, length);
    memcpy(names->names[id], name, length);
    __atomic_store_n(&names->last, id, __ATOMIC_RELEASE);
    __atomic_store_n(&names->slots[slot_of(names, name, length)], (uint16_t)id, __ATOMIC_RELEASE);
    return id;
}

void phase_names_put(struct phase_names *names, bool all, struct record_buffer *out)
{
    if (all)
        names->written = 0;
    while (names->written < __atomic_load_n(&names->last, __ATOMIC_ACQUIRE)) {
        names->written++;
        record_phase(out, names->written, names->names[names->written]);
    }
}
