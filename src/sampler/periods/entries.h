/* --phase-at: begins a phase when a function first runs. A jump replaces its first instructions,
 * and the code that it leads to puts them back. So later calls cost nothing, and no signal is
 * needed. */
#pragma once

/* Once, at the start. It sees to libraries that come later too. */
void entries_watch(void);
