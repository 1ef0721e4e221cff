/* Half of its time is start-up, and two phases share the rest. */
#include <unistd.h>

#include "../../../include/sonde.h"

int main(void)
{
    usleep(400000);
    sonde_phase("dynamics");
    usleep(250000);
    sonde_phase("physics");
    usleep(150000);
    return 0;
}
