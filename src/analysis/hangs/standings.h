/* Where each thread of a job's ranks stood when the job was killed, or was last recorded. */
#pragma once

#include "analysis/view/view.h"
#include "profile/loading/load_presence.h"

enum standing_state {
    STANDING_IN_CALL, /* For long enough that it was probably still there at the end. */
    STANDING_RUNNING,
    STANDING_ASLEEP,
    STANDING_ENDED, /* Its process exited, crashed or left no record. */
};

struct partner {
    enum partner_kind kind;
    uint64_t communicator;
    uint32_t side; /* Of the communicator, on which its peers are. */
    uint32_t peer; /* In MPI_COMM_WORLD; NO_ID for any, or if it is unknown. */
    uint32_t tag;  /* NO_ID for any. */
};

struct standing {
    uint32_t rank;
    uint32_t thread; /* NO_ID if it has ended. */
    enum standing_state state;
    const char *call;
    uint32_t frame; /* Of the call, or where it was last seen; NO_ID if unknown. */
    uint64_t since; /* From the Unix epoch. */
    uint64_t lasted;
    bool is_polling;
    bool has_more_partners;
    struct partner *partners;
    uint32_t partner_count;
};

/* The ranks in MPI_COMM_WORLD of one side of a communicator, as far as they are known. */
struct members {
    uint32_t *ranks;
    uint32_t count;
};

struct standings {
    struct standing *all; /* By rank. Each rank has at least one. */
    uint32_t count, rank_count;
    uint32_t *firsts; /* By rank, and one more: the index of its first. */
    struct partner *partners;
    struct id_map member_ids;
    struct members *members;
    uint32_t members_count;
};

/* Of all ranks, whatever the view selects. Empty if none was in a call. */
struct standings find_standings(const struct view *view);
void standings_deinit(struct standings *standings);

struct members members_of(const struct standings *standings, uint64_t communicator, uint32_t side);
