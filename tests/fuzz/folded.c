#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_path(file_holding(data, size), NULL);
    return 0;
}
