#include "support/array.h"

#include <string.h>

uint32_t *id_array_create(size_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, (count + 1) * sizeof(uint32_t));
}
