/* A CPython in some process, known by the symbols that its module exports. */
#pragma once

#include "python/layout.h"
#include "unwind/unwind.h"

struct python_interpreter {
    const struct python_layout *layout;
    struct unwind_module module;
    uintptr_t runtime;
    struct code_range loop; /* The code of _PyEval_EvalFrameDefault. */
    /* These are learned by walks, which all come to the same values. */
    struct code_range cold_loop;
    bool has_sought_cold_loop;
    uintptr_t code_type;
};

/* Gives the addresses that a symbol of the module covers; they start at 0 if it has none such. */
typedef struct code_range symbol_finder(void *context, const char *name);
typedef bool memory_reader(void *context, uintptr_t address, void *bytes, size_t size);

/* False unless the module holds a version and build whose layout is known. */
bool python_identify(const struct unwind_module *module, symbol_finder *find, memory_reader *read,
                     void *context, struct python_interpreter *interpreter);
