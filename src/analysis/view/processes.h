/* The processes that a view has. */
#pragma once

#include "analysis/view/view.h"

/* Names a pid on the process's host. */
static inline uint64_t process_key(const struct process *process, uint32_t pid)
{
    return id_pair(g_direct_hash(process->host), pid);
}

/* By process: whether one of its threads is selected. */
static inline bool *kept_processes(const struct view *view)
{
    bool *is_kept = g_new0(bool, view->profile->process_count + 1);
    for (uint32_t thread = 0; thread < view->profile->thread_count; thread++)
        is_kept[view->profile->threads[thread].process] |= view->threads[thread];
    return is_kept;
}
