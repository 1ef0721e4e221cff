/* Marks the phases of a C or C++ program for the profiler sonde. Copy this file into your sources,
 * or add -I for its folder. There is no library to link, and without sonde it does nothing.
 *
 *     sonde_phase("time loop");
 *
 * All threads of the process are then in that phase, until the next begins. */
#ifndef SONDE_H
#define SONDE_H

#if defined(__linux__) && defined(__LP64__) && defined(__GNUC__)

#ifdef __cplusplus
extern "C"
#endif
    /* Advice about a file that cannot exist. sonde answers it, and the kernel would refuse it. */
    int
    sonde_send(int file, const char *name, long length, int advice) __asm__("posix_fadvise");

static __inline__ void sonde_phase(const char *name)
{
    static int is_unheard;
    if (name && !__atomic_load_n(&is_unheard, __ATOMIC_RELAXED) &&
        sonde_send(-0x736f6e64, name, 255, 0) != 0)
        __atomic_store_n(&is_unheard, 1, __ATOMIC_RELAXED);
}

#else
#define sonde_phase(name) ((void)(name))
#endif

#endif
