/* The profile that a command reads when none is named. */
#pragma once

#include <glib.h>

/* The newest profile of any kind in the current folder; NULL if there is none. */
char *newest_profile(GError **error);
