#include "../../work.h"

__attribute__((constructor)) static void prepare_tables(void)
{
    work(0.2);
}
