/* Two functions take turns. The second takes as many times the CPU time of the first as the
 * argument says, whatever the machine's speed. */
#include "../../work.h"

static double factor;

DEFINE_WORK(steady, 0.015)
DEFINE_WORK(varying, 0.015 * factor)

int main(int count, char **arguments)
{
    CHECK(count == 2);
    factor = atof(arguments[1]);
    for (int turn = 0; turn < 10; turn++) {
        steady();
        varying();
    }
}
