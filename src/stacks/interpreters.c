#include "stacks/interpreters.h"

#include "base/pages.h"
#include "stacks/exported_symbols.h"
#include "stacks/memory.h"

struct known_interpreter {
    struct python_interpreter interpreter;
    struct python_functions *functions;
    struct known_interpreter *older;
};

static struct code_range find_symbol(void *symbols, const char *name)
{
    return exported_symbol(symbols, name);
}

static bool read_memory(void *symbols, uintptr_t address, void *bytes, size_t size)
{
    return process_read(((struct exported_symbols *)symbols)->pid, address, bytes, size) == 0;
}

static struct known_interpreter *newest_of(const struct interpreters *interpreters)
{
    return __atomic_load_n(&interpreters->newest, __ATOMIC_ACQUIRE);
}

void interpreters_consider(struct interpreters *interpreters, int pid,
                           const struct loaded_object *object, uint32_t *last_id)
{
    struct exported_symbols symbols;
    struct python_interpreter interpreter;
    if (!exported_symbols_open(&symbols, pid, object) ||
        !python_identify(&object->code, find_symbol, read_memory, &symbols, &interpreter))
        return;
    struct known_interpreter *known = pages_allocate(sizeof *known);
    if (!known || !(known->functions = python_functions_create(
                        __atomic_add_fetch(last_id, 1, __ATOMIC_RELAXED)))) {
        pages_free(known, sizeof *known);
        return;
    }
    known->interpreter = interpreter;
    known->older = newest_of(interpreters);
    while (!__atomic_compare_exchange_n(&interpreters->newest, &known->older, known, true,
                                        __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    }
}

void find_python_frames(const struct python_finder *finder, struct python_thread thread,
                        struct unwind_stack *stack)
{
    struct known_interpreter *known = newest_of(finder->interpreters);
    if (known && !*finder->scratch)
        *finder->scratch = pages_allocate(python_scratch_size());
    for (; known && *finder->scratch; known = known->older)
        python_place_frames(&(struct python_walk){&known->interpreter, known->functions,
                                                  *finder->scratch, finder->unwinder, thread},
                            stack);
}

bool interpreters_have_news(const struct interpreters *interpreters)
{
    struct known_interpreter *known = newest_of(interpreters);
    while (known && !python_functions_have_news(known->functions))
        known = known->older;
    return known != NULL;
}

void interpreters_put(const struct interpreters *interpreters, bool all, struct record_buffer *out)
{
    for (struct known_interpreter *known = newest_of(interpreters); known; known = known->older)
        python_functions_put(known->functions, all, out);
}

void interpreters_put_remote(int pid, uintptr_t address, struct record_buffer *out)
{
    enum {
        INTERPRETER_LIMIT = 16 /* Ends the walk of a list that an exec has replaced. */
    };
    struct exported_symbols process = {.pid = pid};
    struct interpreters list = {0};
    process_read(pid, address, &list, sizeof list);
    struct known_interpreter known = {.older = list.newest};
    for (int left = INTERPRETER_LIMIT;
         left > 0 && known.older &&
         process_read(pid, (uintptr_t)known.older, &known, sizeof known) == 0;
         left--)
        python_functions_put_remote(read_memory, &process, (uintptr_t)known.functions, out);
}

void interpreters_deinit(struct interpreters *interpreters)
{
    while (interpreters->newest) {
        struct known_interpreter *known = interpreters->newest;
        interpreters->newest = known->older;
        python_functions_destroy(known->functions);
        pages_free(known, sizeof *known);
    }
}
