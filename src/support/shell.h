/* Command lines that a user can paste into a shell. */
#pragma once

/* `text`, in quotes if a shell would read it otherwise. The caller frees it. */
char *shell_word(const char *text);

/* The same for all `words`, which end with NULL. */
char *shell_line(const char *const *words);
