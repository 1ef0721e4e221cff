/* Errors travel up as GError, and only the command line prints them. A message gives the cause,
 * and the remedy on a second line. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define SONDE_ERROR (g_quark_from_static_string("sonde"))

enum error_kind {
    ERROR_FAILURE,
    ERROR_USAGE,
};

/* Both always give false, for `return fail(error, ...)`. */
#define fail(error, ...) (g_set_error(error, SONDE_ERROR, ERROR_FAILURE, __VA_ARGS__), false)
#define fail_usage(error, ...) (g_set_error(error, SONDE_ERROR, ERROR_USAGE, __VA_ARGS__), false)
