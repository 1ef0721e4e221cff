#include "analysis/scaling/scaling.h"

#include "formats/html/sections.h"

enum {
    MOST_FUNCTIONS = 200
};

json_t *pack_scaling(const struct scaling *scaling)
{
    if (!scaling)
        return json_null();
    json_t *functions = json_array();
    for (uint32_t index = 0; index < MIN(scaling->function_count, MOST_FUNCTIONS); index++) {
        const struct scaled_function *each = &scaling->functions[index];
        json_array_append_new(
            functions,
            json_pack("{so so so so}", "fn", json_integer(page_id(each->function)), "elapsed",
                      scaled_function_json(scaling, each, offsetof(struct scaled_time, elapsed)),
                      "speedup",
                      scaled_function_json(scaling, each, offsetof(struct scaled_time, speedup)),
                      "loss",
                      scaled_function_json(scaling, each, offsetof(struct scaled_time, loss))));
    }
    return json_pack("{sb so so so}", "isWeak", scaling->is_weak, "runs",
                     scaling_runs_json(scaling), "functions", functions, "warnings",
                     json_texts(scaling->warnings));
}
