#include "sampler/mpi/functions.h"

/* Each of these gets its own copy of all that a call runs. With its roles known, most of that falls
 * away. The copies are made when the library is linked; see CMakeLists.txt. */
#define FREQUENT                                                                                   \
    " Send Recv Sendrecv Isend Irecv Startall Wait Waitall Waitany Test Testall Iprobe Allreduce "

#define AS_POSITION(name, letter, roles)                                                           \
    (sizeof(roles) - __builtin_strlen(__builtin_strchr(roles, letter) ?: "")) % sizeof(roles),

/* The count of a partition is always an MPI_Count. */
#define FUNCTION(Name, kind, rule, roles, is_large)                                                \
    static const struct mpi_function function_##Name = {"PMPI_" #Name,                             \
                                                        MPI_KIND_##kind,                           \
                                                        RULE_##rule,                               \
                                                        (is_large) ||                              \
                                                            __builtin_strchr(roles, 'P'),          \
                                                        {FOR_EACH_ROLE(AS_POSITION, roles)}};      \
    static __attribute__((flatten, noinline)) int copy_for_##Name(                                 \
        struct entry_point *entry, word *arguments, void *return_address)                          \
    {                                                                                              \
        return mpi_intercept(&function_##Name, entry, arguments, return_address);                  \
    }                                                                                              \
    int intercept_##Name(struct entry_point *entry, word *arguments, void *return_address)         \
    {                                                                                              \
        return __builtin_strstr(FREQUENT, " " #Name " ")                                           \
                   ? copy_for_##Name(entry, arguments, return_address)                             \
                   : mpi_intercept(&function_##Name, entry, arguments, return_address);            \
    }

#define CALL(Name, name, count, kind, rule, roles) FUNCTION(Name, kind, rule, roles, false)
#define LARGE(Name, name, count, kind, rule, roles) FUNCTION(Name##_c, kind, rule, roles, true)
#include "sampler/mpi/call_table.inc"
