#include "analysis/view/missing_python.h"

#include <string.h>

#include "profile/python_frames.h"

/* What is known of a stack, from least to most. */
enum python_presence {
    NO_PYTHON,
    INTERPRETER_ALONE,
    PYTHON_FRAMES,
};

static enum python_presence presence_in(const struct profile *profile,
                                        const struct function *function)
{
    if (is_python_module(profile, function->module))
        return PYTHON_FRAMES;
    const char *module = profile_module_name(profile, function->module);
    bool runs_python = strcmp(function->name, "_PyEval_EvalFrameDefault") == 0 ||
                       strcmp(function->name, "PyEval_EvalFrameEx") == 0 ||
                       (module && g_str_has_prefix(module, "libpypy"));
    return runs_python ? INTERPRETER_ALONE : NO_PYTHON;
}

char *missing_python_warning(const struct view *view)
{
    const struct profile *profile = view->profile;
    g_autofree uint8_t *of_functions = g_new(uint8_t, profile->function_count + 1);
    uint8_t any = 0;
    for (uint32_t id = 0; id < profile->function_count; id++)
        any |= of_functions[id] = (uint8_t)presence_in(profile, &profile->functions[id]);
    g_autofree uint8_t *of_frames = g_new(uint8_t, view->frame_count + 1);
    uint64_t amount = 0;
    for (uint32_t id = 0; any && id < view->frame_count; id++) {
        const struct frame *frame = &view->frames[id];
        of_frames[id] = MAX(of_functions[frame->function],
                            frame->parent == NO_ID ? NO_PYTHON : of_frames[frame->parent]);
        amount += of_frames[id] == INTERPRETER_ALONE ? frame->self.amount : 0;
    }
    if (amount <= view->total.amount / 5)
        return NULL;
    return g_strdup(
        profile_is_sampled(profile)
            ? "Python's frames are missing, so the interpreter's native ones are shown. They need "
              "a usual build of CPython 3.9 to 3.14, which sonde record has started itself."
            : "Counts have only the interpreter's native frames. For Python's "
              "functions and lines, sample the run with plain sonde record.");
}
