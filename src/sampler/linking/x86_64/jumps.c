#include "sampler/linking/x86_64/jumps.h"

#include <string.h>

#include "base/arch/architecture.h"

void make_jump(uint8_t *jump, const uint8_t *place, const uint8_t *target)
{
    enum {
        NEAR_JUMP = 0xe9
    };
    int32_t distance = (int32_t)((uintptr_t)target - (uintptr_t)place - ARCHITECTURE_JUMP_SIZE);
    jump[0] = NEAR_JUMP;
    memcpy(jump + 1, &distance, sizeof distance);
}

/* An exchange is whole even across a cache line. */
static void store_pair(uint8_t *place, uint16_t pair)
{
    __asm__ volatile("xchgw %1, (%2)" : "+m"(*place), "+r"(pair) : "r"(place) : "memory");
}

void store_running_code(uint8_t *place, const uint8_t *bytes)
{
    enum {
        JUMP_TO_ITSELF = 0xfeeb
    };
    store_pair(place, JUMP_TO_ITSELF);
    for (size_t index = 2; index < ARCHITECTURE_JUMP_SIZE; index++)
        place[index] = bytes[index];
    store_pair(place, (uint16_t)(bytes[0] | bytes[1] << 8));
}
