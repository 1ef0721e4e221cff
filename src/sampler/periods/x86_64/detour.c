#include "sampler/periods/x86_64/detour.h"

#include <cpuid.h>
#include <stdbool.h>
#include <string.h>

#include "base/arch/architecture.h"

/* In detour_code.S. */
extern const uint8_t detour_model[], detour_model_jump[], detour_model_number[],
    detour_model_handler[], detour_model_end[];
void detour_handler(void);
extern bool detour_has_xsave;
bool detour_has_xsave;

void detour_make(uint8_t *detour, uint32_t index, const uint8_t *place)
{
    unsigned version, extra, features = 0, more_features;
    __get_cpuid(1, &version, &extra, &features, &more_features);
    detour_has_xsave = features & bit_OSXSAVE;

    void (*handler)(void) = detour_handler;
    memcpy(detour, detour_model, (size_t)(detour_model_end - detour_model));
    memcpy(detour + (detour_model_number - detour_model), &index, sizeof index);
    memcpy(detour + (detour_model_handler - detour_model), &handler, sizeof handler);
    uint8_t *jump = detour + (detour_model_jump - detour_model);
    detour_make_jump(jump, jump, place);
}

void detour_make_jump(uint8_t *jump, const uint8_t *place, const uint8_t *target)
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

void detour_overwrite(uint8_t *place, const uint8_t *bytes)
{
    enum {
        JUMP_TO_ITSELF = 0xfeeb
    };
    store_pair(place, JUMP_TO_ITSELF);
    for (size_t index = 2; index < ARCHITECTURE_JUMP_SIZE; index++)
        place[index] = bytes[index];
    store_pair(place, (uint16_t)(bytes[0] | bytes[1] << 8));
}
