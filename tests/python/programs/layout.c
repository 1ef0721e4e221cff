/* Prints each offset of sonde's that differs from this Python's headers, and then the version. */
#define Py_BUILD_CORE 1
#include <Python.h>
#include <frameobject.h>
#include <internal/pycore_interp.h>
#include <internal/pycore_runtime.h>
#include <stdbool.h>
#include <stddef.h>
#if PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#endif

#include "python/layout.h"

#define SAME(ours, theirs) compare(#ours, ours, theirs)
#define AT(ours, type, field) SAME(ours, offsetof(type, field))

static void compare(const char *name, size_t ours, size_t theirs)
{
    if (ours != theirs)
        printf("%s is %zu, not %zu\n", name, ours, theirs);
}

static size_t state_bits(unsigned kind, unsigned compact, unsigned ascii)
{
    PyASCIIObject text = {.state = {.kind = kind, .compact = compact, .ascii = ascii}};
    uint32_t bits;
    memcpy(&bits, &text.state, sizeof bits);
    return bits;
}

static void compare_frames(const struct python_layout *layout)
{
#if PY_MINOR_VERSION < 11
    AT(layout->interpreter_threads, PyInterpreterState, tstate_head);
    AT(layout->thread_top, PyThreadState, frame);
    AT(layout->frame_previous, PyFrameObject, f_back);
    AT(layout->frame_code, PyFrameObject, f_code);
    AT(layout->frame_instruction, PyFrameObject, f_lasti);
    AT(layout->code_name, PyCodeObject, co_name);
#else
    AT(layout->interpreter_threads, PyInterpreterState, threads.head);
    AT(layout->frame_previous, _PyInterpreterFrame, previous);
    AT(layout->frame_owner, _PyInterpreterFrame, owner);
    AT(layout->code_name, PyCodeObject, co_qualname);
    AT(layout->code_instructions, PyCodeObject, co_code_adaptive);
    AT(layout->code_prologue, PyCodeObject, _co_firsttraceable);
    SAME(OWNER_GENERATOR, FRAME_OWNED_BY_GENERATOR);
    SAME(OWNER_LOOP, FRAME_OWNED_BY_FRAME_OBJECT + 1);
#endif
#if PY_MINOR_VERSION == 11
    AT(layout->frame_is_entry, _PyInterpreterFrame, is_entry);
#endif
#if PY_MINOR_VERSION == 11 || PY_MINOR_VERSION == 12
    AT(layout->thread_top, PyThreadState, cframe);
    AT(layout->loop_frame, _PyCFrame, current_frame);
    AT(layout->loop_previous, _PyCFrame, previous);
    AT(layout->frame_code, _PyInterpreterFrame, f_code);
    AT(layout->frame_instruction, _PyInterpreterFrame, prev_instr);
#elif PY_MINOR_VERSION >= 13
    AT(layout->thread_top, PyThreadState, current_frame);
    AT(layout->frame_code, _PyInterpreterFrame, f_executable);
    AT(layout->frame_instruction, _PyInterpreterFrame, instr_ptr);
#endif
}

int main(void)
{
    const struct python_layout *layout = python_layout_of(PY_MINOR_VERSION);
    AT(OBJECT_TYPE, PyObject, ob_type);
    AT(OBJECT_SIZE, PyVarObject, ob_size);
    AT(OBJECT_SIZE, PyASCIIObject, length);
    AT(TYPE_NAME, PyTypeObject, tp_name);
    AT(BYTES_DATA, PyBytesObject, ob_sval);
    AT(TEXT_STATE, PyASCIIObject, state);
    SAME(TEXT_WIDTH_MASK << TEXT_WIDTH_SHIFT, state_bits(7, 0, 0));
    SAME(TEXT_IS_COMPACT, state_bits(0, 1, 0));
    SAME(TEXT_IS_ASCII, state_bits(0, 0, 1));
    SAME(layout->ascii_text_data, sizeof(PyASCIIObject));
    SAME(layout->other_text_data, sizeof(PyCompactUnicodeObject));
    SAME(INSTRUCTION_SIZE, sizeof(_Py_CODEUNIT));
    SAME(true, sizeof(PyCodeObject) <= CODE_HEADER_LIMIT);
    AT(layout->runtime_finalizing, _PyRuntimeState, _finalizing);
    AT(layout->runtime_interpreters, _PyRuntimeState, interpreters.head);
    AT(layout->interpreter_next, PyInterpreterState, next);
    AT(THREAD_NEXT, PyThreadState, next);
    AT(THREAD_INTERPRETER, PyThreadState, interp);
    AT(layout->thread_id, PyThreadState, thread_id);
    AT(layout->code_file, PyCodeObject, co_filename);
    AT(layout->code_first_line, PyCodeObject, co_firstlineno);
#if PY_MINOR_VERSION == 9
    AT(layout->code_lines, PyCodeObject, co_lnotab);
#else
    AT(layout->code_lines, PyCodeObject, co_linetable);
#endif
    compare_frames(layout);
    printf("3.%u\n", layout->minor);
    return 0;
}
