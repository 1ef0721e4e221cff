#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = file_holding(data, size);
    exercise_path(path, NULL);
    exercise_periods(path);
    return 0;
}
