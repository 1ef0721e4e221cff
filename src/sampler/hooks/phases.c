/* The calls by which a program begins a phase. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recording/phase_marks.h"
#include "recording/rank.h"
#include "sampler/linking/interpose.h"
#include "sampler/linking/libc.h"
#include "sampler/periods/phases.h"
#include "sampler/process/image.h"

static void begin_named(const char *name, size_t length)
{
    if (image.is_recording)
        phase_begin(phase_named(name, length));
}

INTERPOSE int posix_fadvise(int descriptor, off_t offset, off_t length, int advice)
{
    if (descriptor != PHASE_DESCRIPTOR)
        return REAL(posix_fadvise)(descriptor, offset, length, advice);
    begin_named((const char *)offset, (size_t)length);
    return 0;
}

/* Other tools give meaning to further arguments, and call PMPI_Pcontrol themselves. */
static int control(int (*real)(int, ...), int level, va_list others)
{
    static __thread bool is_inside __attribute__((tls_model("initial-exec")));
    bool was_inside = is_inside;
    if (!was_inside)
        begin_named(level_name_of(level).text, PHASE_NAME_LIMIT);
    void *words[5];
    for (size_t index = 0; index < sizeof words / sizeof *words; index++)
        words[index] = va_arg(others, void *);
    is_inside = true;
    int result = real(level, words[0], words[1], words[2], words[3], words[4]);
    is_inside = was_inside;
    return result;
}

#define DEFINE_CONTROL(name)                                                                       \
    INTERPOSE int name(int level, ...);                                                            \
    int name(int level, ...)                                                                       \
    {                                                                                              \
        va_list others;                                                                            \
        va_start(others, level);                                                                   \
        int result = control(REAL(name), level, others);                                           \
        va_end(others);                                                                            \
        return result;                                                                             \
    }

DEFINE_CONTROL(MPI_Pcontrol)
DEFINE_CONTROL(PMPI_Pcontrol)

static struct outer_phases outer;

/* Kokkos looks for these two in its tool's library. */
INTERPOSE void kokkosp_push_profile_region(const char *name);
INTERPOSE void kokkosp_pop_profile_region(void);

void kokkosp_push_profile_region(const char *name)
{
    outer_phases_push(&outer, image.status.phase);
    begin_named(name, PHASE_NAME_LIMIT);
}

void kokkosp_pop_profile_region(void)
{
    phase_resume(outer_phases_pop(&outer, image.status.phase));
}

/* Where Kokkos is a shared library, the sampler need not be its tool, and so leaves it as fast as
 * it is and free for another. */
INTERPOSE void push_region(const char *const *name) __asm__(KOKKOS_PUSH_REGION);
INTERPOSE void pop_region(void) __asm__(KOKKOS_POP_REGION);

void push_region(const char *const *name)
{
    REAL_AS(push_region, KOKKOS_PUSH_REGION)(name);
    kokkosp_push_profile_region(*name);
}

void pop_region(void)
{
    REAL_AS(pop_region, KOKKOS_POP_REGION)();
    kokkosp_pop_profile_region();
}

/* Offers the sampler as the tool of a Kokkos that is linked statically. Setting the variable
 * instead would end any run whose script names a tool in the older one. */
INTERPOSE char *getenv(const char *name)
{
    /* While libc's functions are being found, an allocator that dlsym has called may ask. */
    if (!image.pid)
        return environ ? (char *)environment_value((const char *const *)environ, name) : NULL;
    char *value = libc()->getenv(name);
    Dl_info sampler;
    if (value || !image.is_recording || strcmp(name, "KOKKOS_TOOLS_LIBS") != 0 ||
        libc()->getenv("KOKKOS_PROFILE_LIBRARY") || find_real_function(KOKKOS_PUSH_REGION, NULL) ||
        !dladdr(&outer, &sampler))
        return value;
    return (char *)sampler.dli_fname;
}
