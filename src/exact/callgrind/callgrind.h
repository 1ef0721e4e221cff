/* The engine's side of `sonde --tool=callgrind` and `--tool=cachegrind`.
 * Each flag adds only the hooks that it needs, so that most runs stay on the fast path. */
#pragma once

/* Does nothing in other runs. It must come before the tools that make counters for a block. */
void callgrind_tools_add(void);
