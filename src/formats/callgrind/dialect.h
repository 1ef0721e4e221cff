/* What sonde adds to the Callgrind format, in forms that other readers pass over. */
#pragma once

/* The format counts in integers, so the time metric "cpu" becomes the event "cpu_ns". */
#define CALLGRIND_TIME_SUFFIX "_ns"

/* Types of "desc:" lines. */
#define CALLGRIND_RANK_DESCRIPTION "Rank:"
#define CALLGRIND_NOTE_DESCRIPTION "Note: "
#define CALLGRIND_UNCOUNTED_CALLS "Calls: not counted; each count is a placeholder"

#define CALLGRIND_UNKNOWN_NAME "???"
