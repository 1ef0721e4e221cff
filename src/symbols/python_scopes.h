/* Finds the classes and functions around a line of Python source, for the versions that keep no
 * qualified names. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct python_scopes;

struct python_scopes *python_scopes_create(char *const *lines, uint32_t line_count);
void python_scopes_destroy(struct python_scopes *scopes);

/* As __qualname__ would be for the function `name` whose first line or decorator is at `line`. */
char *python_qualified_name(const struct python_scopes *scopes, const char *name, uint32_t line);
