/* bare_clock RATE COMMAND...: runs it with a perf clock that interrupts and records nothing, which
 * is the least that any sampler can cost at that rate. */
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char **arguments)
{
    if (count < 3)
        return 2;
    struct perf_event_attr clock = {.size = sizeof clock,
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = 1000000000 / strtoul(arguments[1], NULL, 10),
                                    .inherit = 1,
                                    .exclude_kernel = 1};
    if (syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0) >= 0)
        execvp(arguments[2], arguments + 2);
    perror("bare_clock");
    return 1;
}
