/* The symbols that stand in front of the MPI library, generated from the table.
 *
 * Both MPI_X and PMPI_X are measured, because Fortran bindings and other tools call the latter.
 * The Fortran names only note the program's call site for the C function that they will reach. */
#include "sampler/linking/interpose.h"
#include "sampler/mpi/functions.h"

#define JOIN(left, right) JOIN_EXPANDED(left, right)
#define JOIN_EXPANDED(left, right) left##right

#define NEXT(number) JOIN(AFTER_, number)
#define AFTER_1 2
#define AFTER_2 3
#define AFTER_5 6
#define AFTER_6 7
#define AFTER_7 8
#define AFTER_8 9
#define AFTER_9 10
#define AFTER_10 11

/* LIST(3, word) is `word a1, word a2, word a3`, and LIST(3, ) is `a1, a2, a3`. */
#define LIST(count, type) JOIN(LIST_, count)(type)
#define LIST_1(type) type a1
#define LIST_2(type) LIST_1(type), type a2
#define LIST_3(type) LIST_2(type), type a3
#define LIST_4(type) LIST_3(type), type a4
#define LIST_5(type) LIST_4(type), type a5
#define LIST_6(type) LIST_5(type), type a6
#define LIST_7(type) LIST_6(type), type a7
#define LIST_8(type) LIST_7(type), type a8
#define LIST_9(type) LIST_8(type), type a9
#define LIST_10(type) LIST_9(type), type a10
#define LIST_11(type) LIST_10(type), type a11
#define LIST_12(type) LIST_11(type), type a12
#define LIST_13(type) LIST_12(type), type a13

#define C_ENTRY(symbol, Name, count, is_of_profiling)                                              \
    INTERPOSE int symbol(LIST(count, word));                                                       \
    int symbol(LIST(count, word))                                                                  \
    {                                                                                              \
        static struct entry_point entry = {.is_profiling = (is_of_profiling)};                     \
        word arguments[ARGUMENT_LIMIT] = {LIST(count, )};                                          \
        return intercept_##Name(&entry, arguments, __builtin_return_address(0));                   \
    }

#define C_ENTRIES(Name, count, roles)                                                              \
    _Static_assert(sizeof(roles) == (count) + 1, "a role for each argument of MPI_" #Name);        \
    C_ENTRY(MPI_##Name, Name, count, false)                                                        \
    C_ENTRY(PMPI_##Name, Name, count, true)

/* Fortran adds the error code and the lengths of up to two strings. Where there are none, those
 * words are read from the caller's frame and ignored. */
#define FORTRAN_PARAMETERS(count, type)                                                            \
    LIST(count, type), type error, type length, type second_length
#define FORTRAN_ENTRY(symbol, count)                                                               \
    INTERPOSE void symbol(FORTRAN_PARAMETERS(count, word));                                        \
    void symbol(FORTRAN_PARAMETERS(count, word))                                                   \
    {                                                                                              \
        static void *target;                                                                       \
        word arguments[ARGUMENT_LIMIT + 3] = {FORTRAN_PARAMETERS(count, )};                        \
        mpi_intercept_fortran(#symbol, &target, arguments, __builtin_return_address(0));           \
    }

/* mpif.h and `use mpi` share the first name; `use mpi_f08` has one of the others. */
#define CALL(Name, name, count, kind, rule, roles)                                                 \
    C_ENTRIES(Name, count, roles)                                                                  \
    FORTRAN_ENTRY(mpi_##name##_, count)                                                            \
    FORTRAN_ENTRY(mpi_##name##_f08_, count)                                                        \
    FORTRAN_ENTRY(mpi_##name##_f08ts_, count)

#define LARGE(Name, name, count, kind, rule, roles)                                                \
    C_ENTRIES(Name##_c, count, roles)                                                              \
    FORTRAN_ENTRY(mpi_##name##_f08_large_, count)                                                  \
    FORTRAN_ENTRY(mpi_##name##_f08ts_large_, count)

#include "sampler/mpi/call_table.inc"
