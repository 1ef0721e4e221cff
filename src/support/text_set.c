#include "support/text_set.h"

#include <string.h>

#include "base/checksum.h"
#include "support/array.h"

uint32_t text_set_intern(struct text_set *set, GStringChunk *storage, const char *letters,
                         size_t length)
{
    /* A collision is resolved by the next checksum. */
    for (uint32_t sum = checksum(letters, length);; sum++) {
        uint32_t id = id_map_intern(&set->ids, id_pair((uint32_t)length, sum), set->count);
        if (id >= set->count)
            break;
        if (memcmp(set->texts[id], letters, length) == 0)
            return id;
    }
    const char *copy = g_string_chunk_insert_len(storage, letters, (gssize)length);
    return array_append(set->texts, set->count, copy);
}

void text_set_deinit(struct text_set *set)
{
    id_map_deinit(&set->ids);
    g_free(set->texts);
    *set = (struct text_set){0};
}
