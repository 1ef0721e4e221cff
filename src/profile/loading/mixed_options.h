/* Warns where runs with different options were summed or merged: a figure that only some of the
 * processes have would pass for that of all. */
#pragma once

#include "profile/loading/image.h"

/* For each image that has been read, before its families finish. */
void image_compare_options(const struct image *image);
