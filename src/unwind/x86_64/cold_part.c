#include "unwind/cold_part.h"

#include "unwind/walk.h"
#include "unwind/x86_64/decode.h"

/* A jump may be a tail call, but a branch that leaves the function leads to its other part. */
struct code_range unwind_cold_part(struct unwinder *unwinder, const struct unwind_module *module,
                                   struct code_range function)
{
    struct instruction instruction = {.next = function.start};
    while (instruction.next < function.end &&
           decode_instruction(&unwinder->memory, instruction.next, &instruction)) {
        uintptr_t target = instruction.next + (uintptr_t)instruction.immediate;
        if (is_branch(&instruction) && (target < function.start || target >= function.end) &&
            eh_frame_find(&unwinder->memory, module, target, &unwinder->entry))
            return (struct code_range){unwinder->entry.start, unwinder->entry.end};
    }
    return (struct code_range){0};
}
