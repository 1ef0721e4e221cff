#include "../../work.h"

#ifndef WORK_NAME
#define WORK_NAME plugin_work
#endif

DISTINCT int WORK_NAME(int milliseconds)
{
    work(1e-3 * milliseconds);
    return milliseconds + 1;
}
