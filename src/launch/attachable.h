/* Tells beforehand whether a process can be sampled from outside, and if not, what forbids it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Replaces a thread's id by its process's. */
bool check_attachable(int *pid, GError **error);

/* For a static program that is about to be started. */
bool check_static_samplable(const char *name, GError **error);
