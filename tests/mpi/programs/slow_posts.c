/* Stands between sonde and MPI, and holds a thread up just after it has posted a receive. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>

__thread void (*after_post)(void);

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
              MPI_Request *request)
{
    __typeof__(&MPI_Irecv) real = dlsym(RTLD_NEXT, "PMPI_Irecv");
    int result = real(buffer, count, type, source, tag, comm, request);
    if (after_post)
        after_post();
    return result;
}
