#include "launch/job_link.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "recording/rank.h"
#include "support/error.h"

/* Open MPI's handles are pointers and MPICH's are numbers, which are passed in the same way. */
typedef uintptr_t handle;

enum {
    MPICH_WORLD = 0x44000000,
    MPICH_BYTE = 0x4c00010d,
    TAG = 0,
};

/* Larger than any library's. */
struct status {
    uint64_t fields[8];
};

struct sending {
    GBytes *message;
    int size;
    handle requests[2];
};

struct mpi_calls {
    int (*init_thread)(int *count, char ***words, int wanted, int *given);
    int (*finalize)(void);
    int (*comm_rank)(handle world, int *rank);
    int (*comm_size)(handle world, int *size);
    int (*isend)(const void *data, int size, handle type, int to, int tag, handle world,
                 handle *request);
    int (*recv)(void *data, int size, handle type, int from, int tag, handle world,
                struct status *status);
    int (*wait)(handle *request, struct status *status);
    int (*bcast)(void *data, int size, handle type, int root, handle world);
    handle world, byte;
    GPtrArray *sendings;
};

/* The launcher's variables tell how the tasks can meet, and so which libraries are able to. */
static void *open_launchers_library(void)
{
    /* The first is Open MPI's, which speaks only PMIx. */
    static const char *const names[] = {"libmpi.so.40", "libmpi.so.12", "libmpich.so.12",
                                        "libmpi_cray.so.12"};
    size_t index = g_getenv("PMIX_RANK") ? 0 : g_getenv("PMI_RANK") ? 1 : G_N_ELEMENTS(names);
    void *library = NULL;
    for (; index < G_N_ELEMENTS(names) && !library; index++)
        library = dlopen(names[index], RTLD_NOW | RTLD_GLOBAL);
    return library;
}

static struct mpi_calls *find_calls(void *library)
{
    struct mpi_calls mpi = {.world = (handle)dlsym(library, "ompi_mpi_comm_world") ?: MPICH_WORLD,
                            .byte = (handle)dlsym(library, "ompi_mpi_byte") ?: MPICH_BYTE};
#define FIND(field, name) (mpi.field = dlsym(library, "MPI_" #name))
    if (!FIND(init_thread, Init_thread) || !FIND(finalize, Finalize) ||
        !FIND(comm_rank, Comm_rank) || !FIND(comm_size, Comm_size) || !FIND(isend, Isend) ||
        !FIND(recv, Recv) || !FIND(wait, Wait) || !FIND(bcast, Bcast))
        return NULL;
#undef FIND
    mpi.sendings = g_ptr_array_new();
    return g_memdup2(&mpi, sizeof mpi);
}

/* MPI ends the whole job if one of its calls fails. */
static void start_mpi(struct job_link *link)
{
    enum {
        THREAD_FUNNELED = 1
    };
    struct mpi_calls *mpi = link->mpi;
    int given, task, count;
    mpi->init_thread(NULL, NULL, THREAD_FUNNELED, &given);
    mpi->comm_size(mpi->world, &count);
    mpi->comm_rank(mpi->world, &task);
    /* A library that does not understand the launcher makes each task a world of its own. */
    if (count > 1)
        *link = (struct job_link){(uint32_t)task, (uint32_t)count, false, mpi};
}

struct job_link *job_link_create(GError **error)
{
    OWNED(job_link) *link = g_new0(struct job_link, 1);
    link->task_count = 1;
    const char *name = g_getenv(MPI_LIBRARY_VARIABLE);
    struct rank rank;
    if (!find_rank((const char *const *)environ, NULL, &rank) || rank.world_size == 1 ||
        (name && !*name))
        return g_steal_pointer(&link);
    link->task = rank.number;
    link->is_cut_off = true;
    void *library = name ? dlopen(name, RTLD_NOW | RTLD_GLOBAL) : open_launchers_library();
    link->mpi = library ? find_calls(library) : NULL;
    if (link->mpi)
        start_mpi(link);
    if (name && !link->mpi) {
        (void)fail(error,
                   "cannot use %s as the MPI library: %s.\nSet " MPI_LIBRARY_VARIABLE
                   " to the path of the launcher's libmpi.so, or unset it.",
                   name, dlerror() ?: "it lacks MPI's functions");
        return NULL;
    }
    return g_steal_pointer(&link);
}

void job_link_send(struct job_link *link, uint32_t task, GBytes *message)
{
    struct mpi_calls *mpi = link->mpi;
    struct sending *sending = g_new0(struct sending, 1);
    sending->message = message ? g_bytes_ref(message) : g_bytes_new(NULL, 0);
    sending->size = (int)g_bytes_get_size(sending->message);
    mpi->isend(&sending->size, sizeof sending->size, mpi->byte, (int)task, TAG, mpi->world,
               &sending->requests[0]);
    mpi->isend(g_bytes_get_data(sending->message, NULL), sending->size, mpi->byte, (int)task, TAG,
               mpi->world, &sending->requests[1]);
    g_ptr_array_add(mpi->sendings, sending);
}

GBytes *job_link_receive(struct job_link *link, uint32_t task)
{
    const struct mpi_calls *mpi = link->mpi;
    struct status status;
    int size;
    mpi->recv(&size, sizeof size, mpi->byte, (int)task, TAG, mpi->world, &status);
    void *data = g_malloc((size_t)size);
    mpi->recv(data, size, mpi->byte, (int)task, TAG, mpi->world, &status);
    return size > 0 ? g_bytes_new_take(data, (size_t)size) : NULL;
}

bool job_link_agree(struct job_link *link, GError **error)
{
    if (link->task_count == 1)
        return !*error;
    uint32_t step = 1;
    for (; step < link->task_count && !(link->task & step); step *= 2) {
        g_autoptr(GBytes) text =
            link->task + step < link->task_count ? job_link_receive(link, link->task + step) : NULL;
        if (text && !*error)
            (void)fail(error, "%.*s", (int)g_bytes_get_size(text),
                       (const char *)g_bytes_get_data(text, NULL));
    }
    bool is_good = !*error;
    if (link->task > 0) {
        g_autoptr(GBytes) text =
            is_good ? NULL : g_bytes_new((*error)->message, strlen((*error)->message));
        job_link_send(link, link->task - step, text);
        g_clear_error(error);
    }
    link->mpi->bcast(&is_good, sizeof is_good, link->mpi->byte, 0, link->mpi->world);
    return is_good;
}

void job_link_destroy(struct job_link *link)
{
    struct mpi_calls *mpi = link->mpi;
    for (unsigned index = 0; mpi && index < mpi->sendings->len; index++) {
        struct sending *sending = mpi->sendings->pdata[index];
        for (size_t part = 0; part < G_N_ELEMENTS(sending->requests); part++)
            mpi->wait(&sending->requests[part], &(struct status){{0}});
        g_bytes_unref(sending->message);
        g_free(sending);
    }
    if (mpi) {
        mpi->finalize();
        g_ptr_array_unref(mpi->sendings);
    }
    g_free(mpi);
    g_free(link);
}
