/* Passes the calls of extension.h on to the optional libraries that were preloaded. */
#pragma once

#include "recording/sampler_protocol.h"
#include "sampler/extension.h"

/* Adds an address in each to the roots' `own_code`. */
void hook_libraries_locate(struct object_roots *roots);

void hook_libraries_start_image(bool is_forked);
void hook_libraries_end_thread(void);
void hook_libraries_before_exit(void);
void hook_libraries_flush(const struct flush *flush);
