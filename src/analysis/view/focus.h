/* Turns what follows --focus into a selection's flags. */
#pragma once

#include "analysis/view/view.h"

/* Widens the focus by a function, a pattern of names, FILE:LINE or FILE:FIRST-LAST. Returns what
 * to call it, which lives as long as `text` and the profile; or NULL. The caller frees the
 * selection's `focus` and `focus_lines`, also after a failure. */
const char *focus_add(struct selection *selection, const struct profile *profile, const char *text,
                      GError **error);
