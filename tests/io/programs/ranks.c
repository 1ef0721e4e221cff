/* Each rank writes 1,000 bytes to a file of its own, and 64 KiB to a shared one through MPI-IO. */
#include <mpi.h>
#include <stdio.h>

static char block[1 << 16];

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char path[20];
    snprintf(path, sizeof path, "part.%04d", rank);
    FILE *own = fopen(path, "w");
    fwrite(block, 1, 1000, own);
    fclose(own);
    MPI_File shared;
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &shared);
    MPI_File_write_at(shared, rank * sizeof block, block, sizeof block, MPI_BYTE, /* shares */
                      MPI_STATUS_IGNORE);
    MPI_File_close(&shared);
    MPI_Finalize();
}
