#include "base/checksum.h"

__attribute__((target("sse4.2"))) uint32_t checksum(const void *data, size_t size)
{
    const uint8_t *next = data;
    uint64_t sum = UINT32_MAX;
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), next += sizeof(uint64_t)) {
        uint64_t word;
        __builtin_memcpy(&word, next, sizeof word);
        sum = __builtin_ia32_crc32di(sum, word);
    }
    for (; size > 0; size--)
        sum = __builtin_ia32_crc32qi((uint32_t)sum, *next++);
    return ~(uint32_t)sum;
}
