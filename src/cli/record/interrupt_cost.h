/* What an interrupt of the perf clock costs on this machine: a microsecond or two on bare metal,
 * and up to a hundred where a hypervisor has to deliver it. */
#pragma once

#include <stdint.h>

/* In nanoseconds; 0 if perf is denied. Takes about two milliseconds. */
uint64_t measure_interrupt_cost(void);
