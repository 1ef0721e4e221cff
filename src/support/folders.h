/* Folders that sonde has made itself. */
#pragma once

/* With all that is in it. Links are not followed, and what cannot be removed stays. */
void remove_folder(const char *path);
