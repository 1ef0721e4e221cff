#include "sampler/openmp/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

#include "base/pages.h"
#include "sampler/linking/interpose.h"
#include "sampler/openmp/team.h"
#include "sampler/process/image.h"

#define TELLTALE "GOMP_barrier" /* Every runtime has it. */

static const char *const names[] = {
#define AS_NAME(name, ...) #name,
    FOR_EACH_RUNTIME_FUNCTION(AS_NAME)
#undef AS_NAME
};

struct object {
    uintptr_t start, end;
    size_t position; /* In order of loading. */
    const char *path;
};

struct binding {
    const struct binding *next;
    struct object object;
    struct openmp_runtime runtime;
};

const struct openmp_runtime *linked_runtime;
static const struct binding *bindings;

static int match_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    struct object *object = argument;
    for (int index = 0; index < info->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[index];
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && object->start - start < segment->p_memsz) {
            *object =
                (struct object){start, start + segment->p_memsz, object->position, info->dlpi_name};
            return 1;
        }
    }
    object->position++;
    return 0;
}

/* Generated code has no path. */
static struct object object_at(uintptr_t code)
{
    struct object object = {.start = code, .end = code + 1};
    dl_iterate_phdr(match_object, &object);
    return object;
}

static bool is_samplers(uintptr_t code)
{
    return object_at(code).start == object_at((uintptr_t)find_runtime).start;
}

/* The runtime is never closed again, since its addresses are kept. */
static void *open_object_at(uintptr_t code)
{
    const char *path = code && !is_samplers(code) ? object_at(code).path : NULL;
    return path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *open_own_runtime(uintptr_t code)
{
    void *object = open_object_at(code);
    if (!object)
        return NULL;
    void *runtime = open_object_at((uintptr_t)dlsym(object, TELLTALE));
    dlclose(object);
    return runtime;
}

/* All at once: a worker must not need the dynamic linker's lock, which the master holds when a
 * library's constructor forks. */
static void look_up_functions(struct openmp_runtime *runtime, void *handle)
{
    for (size_t index = 0; handle && index < RUNTIME_FUNCTION_COUNT; index++)
        runtime->functions[index] = dlsym(handle, names[index]);
    runtime->has_ompt = object_at((uintptr_t)runtime->functions[REAL___kmpc_fork_call]).start ==
                        object_at((uintptr_t)runtime->functions[REAL_GOMP_barrier]).start;
}

/* A global runtime takes precedence for objects that were loaded after it. Returns whether it does
 * so for all. */
static bool bind_object(struct binding *binding, uintptr_t code)
{
    uintptr_t global = (uintptr_t)dlsym(RTLD_NEXT, TELLTALE);
    size_t position = global ? object_at(global).position : SIZE_MAX;
    bool is_linked = position < image.stacks.modules.roots.initial_count;
    binding->object = object_at(code);

    void *handle = is_linked || position < binding->object.position ? NULL : open_own_runtime(code);
    if (!handle && global) {
        open_object_at(global);
        handle = RTLD_NEXT;
    }
    if (!handle)
        handle = open_object_at((uintptr_t)find_real_function(TELLTALE, NULL));
    look_up_functions(&binding->runtime, handle);
    return is_linked;
}

static const struct binding *add_binding(uintptr_t code)
{
    static struct binding last_resort;
    int programs_errno = errno;
    struct binding *binding = pages_allocate(sizeof *binding) ?: &last_resort;
    if (bind_object(binding, code)) {
        __atomic_store_n(&linked_runtime, &binding->runtime, __ATOMIC_RELEASE);
    } else if (binding != &last_resort) {
        binding->next = __atomic_load_n(&bindings, __ATOMIC_ACQUIRE);
        while (!__atomic_compare_exchange_n(&bindings, &binding->next, binding, true,
                                            __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        }
    }
    dlerror(); /* The program must not find our failures there. */
    errno = programs_errno;
    return binding;
}

static const struct binding *binding_for(uintptr_t code)
{
    const struct binding *binding = __atomic_load_n(&bindings, __ATOMIC_ACQUIRE);
    while (binding && (code < binding->object.start || code >= binding->object.end))
        binding = binding->next;
    return binding ?: add_binding(code);
}

const struct openmp_runtime *find_runtime(uintptr_t code)
{
    /* Bound ahead, for the same reason as in look_up_functions. */
    const struct binding *samplers = binding_for((uintptr_t)find_runtime);
    const struct binding *binding = binding_for(code);
    /* A body that ends in a call to the runtime jumps there, and so seems to be the sampler. */
    const struct openmp_thread *self = binding == samplers ? openmp_thread_in_region() : NULL;
    return self && self->level->team->runtime ? self->level->team->runtime : &binding->runtime;
}

void lack_function(enum runtime_function function)
{
    dprintf(STDERR_FILENO,
            "sonde: the program called %s, but no OpenMP runtime that it loaded has it.\n"
            "Link it with the runtime of the compiler that built it.\n",
            names[function]);
    _exit(127);
}
