#include "../../work.h"

void plug_in(void)
{
    work(0.05);
}
