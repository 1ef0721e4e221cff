#include <stdlib.h>

#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_path(file_holding(data, size),
                  &(struct open_options){.executable = getenv("GMON_PROGRAM")});
    return 0;
}
