/* The sonde commands that write one profile: a lone one, or one for each rank of a job.
 * They agree on a folder without talking to each other, never write into another run's profile,
 * and learn which of them ends last and so finishes the profile. */
#pragma once

#include <glib.h>

#include "recording/rank.h"
#include "recording/records.h"
#include "support/cleanup.h"

struct launch_group {
    char *path;          /* As the user gave it, or the name that was chosen. */
    char *absolute_path; /* For processes that change directory. */
    bool is_guest;
    bool is_rank;
    struct rank rank;
};

/* Makes the folder and its launch file, or joins the one that another rank made. `path` may be
 * NULL, for a new name in the current folder. Of `launch`, only `engine` and `arguments` are
 * needed. */
struct launch_group *launch_group_join(const char *path, struct launch_record launch,
                                       GError **error);

/* For a profile that is made from others, and says of its run what `launch` does. */
bool create_profile_folder(const char *path, struct launch_record launch, GError **error);

/* For a rank whose profile is made and finished by a command around the launcher. */
struct launch_group *launch_group_visit(const char *absolute_path);

/* Whether this command is one of several ranks that made the profile together. */
bool launch_group_has_company(const struct launch_group *group);

/* Call once, when this command's program has ended. True for exactly one of the group, after all
 * others have left: that one saves the names and prints the summary. */
bool launch_group_leave(struct launch_group *group);

/* Instead of leaving, when the program could not be started: removes a profile that is empty. */
void launch_group_abandon(struct launch_group *group);

void launch_group_destroy(struct launch_group *group);
DEFINE_CLEANUP(launch_group, launch_group_destroy)
