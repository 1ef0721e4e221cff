#include "sampler/mpi/library.h"

#include <stdio.h>
#include <string.h>

#include "sampler/linking/interpose.h"

enum {
    STANDARD_BYTE = 0x247,
    OPEN_MPI_FORTRAN_WORLD = 0,
    OPEN_MPI_FORTRAN_NO_COMMUNICATOR = 2,
    OPEN_MPI_FORTRAN_NO_OPERATION = 14,
    LONGEST_VERSION = 8192, /* MPICH's and the standard's; Open MPI's is shorter. */
};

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

/* The standard leaves the layout to each library. */
static uint64_t standard_status_bytes(const void *status)
{
    int is_cancelled = 0;
    int64_t bytes = 0;
    mpi.test_cancelled(status, &is_cancelled);
    mpi.get_elements(status, STANDARD_BYTE, &bytes);
    return is_cancelled || bytes < 0 ? 0 : (uint64_t)bytes;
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
    .thread_multiple = 3,
    .truncated = 15,
    .error_in_status = 18,
    .pending = 19,
    .status_bytes = open_mpi_status_bytes,
};

static const struct mpi_abi mpich_abi = {
    .handle_size = sizeof(int),
    .status_size = 20,
    .status_source = 2,
    .status_ignore = 1,
    .in_place = (word)-1,
    .null_process = -1,
    .own_root = -3,
    .cartesian = 2,
    .graph = 1,
    .thread_multiple = 3,
    .truncated = 14,
    .error_in_status = 17,
    .pending = 18,
    .world = 0x44000000,
    .no_communicator = 0x04000000,
    .no_operation = 0x5800000e,
    .status_bytes = mpich_status_bytes,
};

static const struct mpi_abi standard_abi = {
    .handle_size = sizeof(void *),
    .status_size = 32,
    .status_ignore = 0,
    .in_place = 1,
    .null_process = -3,
    .own_root = -4,
    .cartesian = 211,
    .graph = 212,
    .thread_multiple = 4096,
    .truncated = 15,
    .error_in_status = 19,
    .pending = 18,
    .world = 0x101,
    .no_communicator = 0x100,
    .no_operation = 0x3d,
    .status_bytes = standard_status_bytes,
};

static bool find_queries(void)
{
#define FIND(field, name) (mpi.field = library_find("PMPI_" #name))
    FIND(group_from_session_pset, Group_from_session_pset);
    return FIND(query_thread, Query_thread) &&
           (FIND(type_size, Type_size_c) || FIND(type_size, Type_size_x)) &&
           (FIND(get_elements, Get_elements_c) || FIND(get_elements, Get_elements_x)) &&
           FIND(error_class, Error_class) && FIND(test_cancelled, Test_cancelled) &&
           FIND(group_rank, Group_rank) && FIND(cart_shift, Cart_shift) &&
           FIND(graph_neighbors, Graph_neighbors) &&
           FIND(dist_graph_neighbors, Dist_graph_neighbors) && FIND(comm_rank, Comm_rank) &&
           FIND(comm_size, Comm_size) && FIND(comm_remote_size, Comm_remote_size) &&
           FIND(comm_test_inter, Comm_test_inter) && FIND(comm_group, Comm_group) &&
           FIND(comm_remote_group, Comm_remote_group) && FIND(win_get_group, Win_get_group) &&
           FIND(group_size, Group_size) && FIND(group_translate_ranks, Group_translate_ranks) &&
           FIND(group_free, Group_free) && FIND(topo_test, Topo_test) &&
           FIND(cartdim_get, Cartdim_get) && FIND(graph_neighbors_count, Graph_neighbors_count) &&
           FIND(dist_graph_neighbors_count, Dist_graph_neighbors_count);
#undef FIND
}

/* Either library can be built for the ABI of MPI 5 instead of its own, under the same name. */
static int standard_abi_version(void)
{
    int (*get_version)(int *major, int *minor) = library_find("PMPI_Abi_get_version");
    int major = -1, minor = -1;
    return get_version && get_version(&major, &minor) == MPI_SUCCEEDED ? major : -1;
}

bool library_identify(void)
{
    static char version[LONGEST_VERSION];
    int length;
    int (*get_version)(char *text, int *length) = library_find("PMPI_Get_library_version");
    if (!get_version || !find_queries() || get_version(version, &length) != MPI_SUCCEEDED)
        return false;
    snprintf(mpi.version, sizeof mpi.version, "%.*s", (int)strcspn(version, ",\n"), version);
    for (char *tab; (tab = strchr(mpi.version, '\t'));)
        *tab = ' ';
    mpi.fills_exchange_statuses = strstr(version, "Open MPI");
    int standard = standard_abi_version();
    if (standard > 0)
        mpi.abi = standard == 1 ? standard_abi : (struct mpi_abi){0};
    else if (strstr(version, "MPICH") || strstr(version, "MVAPICH") ||
             strstr(version, "Intel(R) MPI"))
        mpi.abi = mpich_abi;
    else if (library_find("ompi_mpi_comm_world"))
        mpi.abi = open_mpi_abi;
    return mpi.abi.handle_size != 0;
}

/* Open MPI's handles are addresses of variables, which the program may hold copies of: only the
 * library knows which are in use. */
static word handle_from_fortran(const char *converter, int number)
{
    return ((word(*)(int))library_find(converter))(number);
}

void library_note_start(const void *session)
{
    int level = mpi.abi.thread_multiple; /* Each session has its own. */
    mpi.no_operation =
        mpi.abi.no_operation ?: handle_from_fortran("PMPI_Op_f2c", OPEN_MPI_FORTRAN_NO_OPERATION);
    mpi.no_communicator =
        mpi.abi.no_communicator
            ?: handle_from_fortran("PMPI_Comm_f2c", OPEN_MPI_FORTRAN_NO_COMMUNICATOR);
    if (session) {
        mpi.session = mpi.session ?: handle_at(session, 0);
    } else {
        mpi.world = mpi.abi.world ?: handle_from_fortran("PMPI_Comm_f2c", OPEN_MPI_FORTRAN_WORLD);
        mpi.query_thread(&level);
    }
    mpi.allows_threads |= level == mpi.abi.thread_multiple;
}

void library_note_end(const void *session)
{
    if (!session)
        mpi.world = 0;
    else if (handle_at(session, 0) == mpi.session)
        mpi.session = 0;
}

__attribute__((cold, noinline)) int library_error_class(int code)
{
    int class = code;
    mpi.error_class(code, &class);
    return class;
}

word library_world_group(void)
{
    word group = 0;
    if (mpi.world)
        mpi.comm_group(mpi.world, &group);
    else if (mpi.session)
        mpi.group_from_session_pset(mpi.session, "mpi://WORLD", &group);
    return group;
}
