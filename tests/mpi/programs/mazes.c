/* Reaches one MPI call by random paths, through frames of changing size, so that different paths
 * meet at one stack pointer and leave old return addresses behind. Prints each path that it takes.
 * Usage: mazes CALLS DEPTH */
#include <alloca.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void a(const char *path), b(const char *path), c(const char *path);

#define STEP(name, room)                                                                           \
    static void name(const char *path)                                                             \
    {                                                                                              \
        room;                                                                                      \
        __asm__ volatile("" : : "r"(space) : "memory");                                            \
        if (*path == 0)                                                                            \
            MPI_Barrier(MPI_COMM_SELF);                                                            \
        else                                                                                       \
            (*path == 'a' ? a : *path == 'b' ? b : c)(path + 1);                                   \
    }

STEP(a, char *space = alloca(16 + (size_t)random() % 4 * 48))
STEP(b, char space[72])
STEP(c, _Alignas(64) char fixed[8]; char *space = alloca(16 + (size_t)random() % 2 * 64);
     __asm__ volatile(""
                      :
                      : "r"(fixed)))

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int calls = atoi(argv[1]); calls > 0; calls--) {
        char path[64] = "";
        for (long depth = random() % atoi(argv[2]); depth-- > 0;)
            path[depth] = "abc"[random() % 3];
        printf("a%s\n", path);
        a(path);
    }
    return MPI_Finalize();
}
