#include "python/interpreter.h"

enum {
    RELEASE_CANDIDATE = 0xc /* Layouts change up to this stage of a version. */
};

/* Gives 0 for a version that is too old to tell, or unfinished. */
static unsigned find_minor_version(symbol_finder *find, memory_reader *read, void *context)
{
    uintptr_t address = find(context, "Py_Version").start;
    if (!address) /* It came with 3.11, and each of these with the version that it gives. */
        return find(context, "Py_NewRef").start         ? 10
               : find(context, "PyFrame_GetCode").start ? 9
                                                        : 0;
    struct {
        uint8_t release, micro, minor, major;
    } version;
    bool is_known = read(context, address, &version, sizeof version) && version.major == 3 &&
                    version.release >> 4 >= RELEASE_CANDIDATE;
    return is_known ? version.minor : 0;
}

bool python_identify(const struct unwind_module *module, symbol_finder *find, memory_reader *read,
                     void *context, struct python_interpreter *interpreter)
{
    struct code_range loop = find(context, "_PyEval_EvalFrameDefault");
    if (!loop.start)
        return false;
    *interpreter = (struct python_interpreter){
        .layout = python_layout_of(find_minor_version(find, read, context)),
        .module = *module,
        .runtime = find(context, "_PyRuntime").start,
        .loop = loop};
    bool is_free_threaded = find(context, "_Py_DecRefShared").start;
    bool is_debug_build = find(context, "_Py_NegativeRefcount").start;
    return interpreter->layout && interpreter->runtime && !is_free_threaded && !is_debug_build;
}
