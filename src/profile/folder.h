/* The folder that holds a recorded profile. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#include "recording/records.h"

#define SYMBOLS_FILE_PREFIX "symbols-"

/* Whether `path` is a folder with a launch file. */
static inline bool is_profile_folder(const char *path)
{
    g_autofree char *launch = g_build_filename(path, RECORDING_LAUNCH_FILE, NULL);
    return g_file_test(launch, G_FILE_TEST_IS_REGULAR);
}
