#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_path(file_holding(data, size), &(struct open_options){.folds_addresses = size % 2});
    return 0;
}
