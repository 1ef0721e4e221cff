#include "sampler/periods/x86_64/detour.h"

#include <cpuid.h>
#include <stdbool.h>
#include <string.h>

#include "sampler/linking/x86_64/jumps.h"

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
    make_jump(jump, jump, place);
}
