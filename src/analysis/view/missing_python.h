/* Says why a profile shows an interpreter, but not the Python that it ran. */
#pragma once

#include "analysis/view/view.h"

/* NULL unless much of the cost is in an interpreter whose frames of Python are missing. */
char *missing_python_warning(const struct view *view);
