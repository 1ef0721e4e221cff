#include "sampler/mpi/library.h"

#include <stdio.h>
#include <string.h>

#include "sampler/linking/interpose.h"

struct mpi_library mpi;

static void *library_find(const char *symbol)
{
    return find_real_function(symbol, NULL);
}

static uint64_t open_mpi_status_bytes(const void *status)
{
    const struct {
        int source, tag, error, is_cancelled;
        size_t bytes;
    } *fields = status;
    return fields->is_cancelled ? 0 : fields->bytes;
}

static uint64_t mpich_status_bytes(const void *status)
{
    const struct {
        uint32_t low, high_and_is_cancelled;
    } *fields = status;
    if (fields->high_and_is_cancelled & 1)
        return 0;
    return (uint64_t)(fields->high_and_is_cancelled >> 1) << 32 | fields->low;
}

static const struct mpi_abi open_mpi_abi = {
    .handle_size = sizeof(void *),
    .status_size = 24,
    .status_ignore = 0,
    .in_place = 1,
    .null_process = -2,
    .own_root = -4,
    .cartesian = 1,
    .graph = 2,
    .status_bytes = open_mpi_status_bytes,
};

static const struct mpi_abi mpich_abi = {
    .handle_size = sizeof(int),
    .status_size = 20,
    .status_ignore = 1,
    .in_place = (word)-1,
    .null_process = -1,
    .own_root = -3,
    .cartesian = 2,
    .graph = 1,
    .status_bytes = mpich_status_bytes,
};

enum {
    MPICH_WORLD = 0x44000000,
    MPICH_NO_OPERATION = 0x5800000e,
    OPEN_MPI_FORTRAN_WORLD = 0,
    OPEN_MPI_FORTRAN_NO_OPERATION = 14,
    LONGEST_VERSION = 8192, /* MPICH's; Open MPI's is shorter. */
};

static bool find_queries(void)
{
#define FIND(field, name) (mpi.field = library_find("PMPI_" #name))
    return FIND(query_thread, Query_thread) && FIND(type_size, Type_size_x) &&
           FIND(comm_rank, Comm_rank) && FIND(comm_size, Comm_size) &&
           FIND(comm_remote_size, Comm_remote_size) && FIND(comm_test_inter, Comm_test_inter) &&
           FIND(comm_group, Comm_group) && FIND(comm_remote_group, Comm_remote_group) &&
           FIND(win_get_group, Win_get_group) && FIND(group_size, Group_size) &&
           FIND(group_translate_ranks, Group_translate_ranks) && FIND(group_free, Group_free) &&
           FIND(topo_test, Topo_test) && FIND(cartdim_get, Cartdim_get) &&
           FIND(graph_neighbors_count, Graph_neighbors_count) &&
           FIND(dist_graph_neighbors_count, Dist_graph_neighbors_count);
#undef FIND
}

/* Either library can be built for the ABI of MPI 5 instead of its own, under the same name. */
static bool has_standard_abi(void)
{
    int (*get_version)(int *major, int *minor) = library_find("PMPI_Abi_get_version");
    int major = -1, minor = -1;
    return get_version && get_version(&major, &minor) == MPI_SUCCEEDED && major > 0;
}

bool library_identify(void)
{
    static char version[LONGEST_VERSION];
    int length;
    int (*get_version)(char *text, int *length) = library_find("PMPI_Get_library_version");
    if (!get_version || !find_queries() || has_standard_abi() ||
        get_version(version, &length) != MPI_SUCCEEDED)
        return false;
    snprintf(mpi.version, sizeof mpi.version, "%.*s", (int)strcspn(version, ",\n"), version);
    for (char *tab; (tab = strchr(mpi.version, '\t'));)
        *tab = ' ';
    if (strstr(version, "MPICH") || strstr(version, "MVAPICH") || strstr(version, "Intel(R) MPI"))
        mpi.abi = mpich_abi;
    else if (library_find("ompi_mpi_comm_world"))
        mpi.abi = open_mpi_abi;
    return mpi.abi.handle_size != 0;
}

/* Open MPI's handles are addresses of variables, which the program may hold copies of: only the
 * library knows which are in use. */
void library_find_handles(void)
{
    if (mpi.abi.handle_size == mpich_abi.handle_size) {
        mpi.world = MPICH_WORLD;
        mpi.no_operation = MPICH_NO_OPERATION;
        return;
    }
    word (*communicator_of)(int) = library_find("PMPI_Comm_f2c");
    word (*operation_of)(int) = library_find("PMPI_Op_f2c");
    mpi.world = communicator_of(OPEN_MPI_FORTRAN_WORLD);
    mpi.no_operation = operation_of(OPEN_MPI_FORTRAN_NO_OPERATION);
}
