/* Leads every call of a function to a handler, which can still call the function. */
#pragma once

#include "optional_hooks/hooks.h"

enum {
    DIVERSION_SIZE = 128
};

struct diverted_call;
typedef void diversion_handler(struct diverted_call *call);

/* As diversion_code.S lays it out. Only `result` may be changed. */
struct diverted_call {
    uintptr_t arguments[3];
    void *result;
    uintptr_t other_registers[5];
    uintptr_t frame_pointer;
    void (*real)(void);
    diversion_handler *handler;
    uintptr_t caller;
};

/* Writes the code that a jump at the function's start is to lead to, with a copy of what that jump
 * will cover. Returns false if those instructions cannot be moved. */
bool diversion_make(uint8_t *diversion, struct code_range function, diversion_handler *handler);
