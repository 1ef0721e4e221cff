/* A stand-in for MPI such as serial builds ship, with handles of its own and nothing else. */
int MPI_Init(int *count, char ***words)
{
    (void)words;
    return *count + 40;
}

int MPI_Bcast(int *buffer, int count, int type, int root, int communicator)
{
    return *buffer + count + type + root + communicator;
}

void mpi_barrier_(const int *communicator, int *error)
{
    *error = *communicator;
}
