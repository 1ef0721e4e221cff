/* For each MPI function, one that measures a call of it, such as intercept_Send. */
#pragma once

#include "sampler/mpi/intercept.h"

typedef int interceptor(struct entry_point *entry, word *arguments, void *return_address);

#define CALL(Name, ...) interceptor intercept_##Name;
#define LARGE(Name, ...) interceptor intercept_##Name##_c;
#include "sampler/mpi/call_table.inc"
#undef CALL
#undef LARGE
