/* The maths, string and heap routines, which libraries implement many times under other names.
 * Returned names are static. Thread-safe. */
#pragma once

#include <stdbool.h>

/* "pow" for __ieee754_pow_fma, pow.L, __libm_pow_l9, __svml_pow4 or _ZGVdN4vv_pow; "memcpy" for
 * __memcpy_avx_unaligned. NULL for any other symbol, and for plain "pow". */
const char *routine_implemented_by(const char *symbol);

/* Whether the symbol is a variant that takes vectors. */
bool is_vector_routine(const char *symbol);

/* These take a plain name: "powf", "memcpy". */
bool is_maths_routine(const char *name);
bool is_string_routine(const char *name);

/* malloc, free, operator new and their kin. */
bool is_allocator(const char *name);
/* Which of those give memory back. */
bool is_deallocator(const char *name);

/* "MPI_Send" for PMPI_Send, mpi_send_, mpi_send_f08ts_ and Open MPI's ompi_send_f; else NULL. */
const char *mpi_c_name(const char *name);

/* These take a library's file name. The C library includes its libm and its dynamic linker. */
bool is_maths_library(const char *name);
bool is_string_library(const char *name);
bool is_c_library(const char *name);
bool is_openmp_library(const char *name);
bool is_mpi_library(const char *name);
bool is_sonde_library(const char *name);
