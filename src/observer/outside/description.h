/* What the profile says of an image that is sampled from outside: who it is, and what is missing.
 */
#pragma once

#include "observer/outside/image.h"

/* Leaves the identity as it is if the environment cannot be read. */
void describe_rank(struct outside_run *run, int tid, struct identity *identity);

/* Its file, command and rank, once the process has got far enough in its exec to show them. */
void describe_program(struct outside_image *image, int tid);

void describe_processors(struct outside_image *image, int tid);

void describe_what_is_missing(struct outside_image *image);

/* For a busy thread that got no ring. `cause` is 0 or errno. */
void describe_shortage(struct outside_image *image, int cause);

/* For a process that the image has started, or has become, and that cannot be followed. */
void describe_denial(struct outside_image *image, int pid);
