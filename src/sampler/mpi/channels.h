/* Counts messages and collectives so that all ranks that take part number them alike.
 * MPI keeps the order of a communicator's collectives, and of the messages with one sender,
 * receiver and tag: each of those is a *channel*. For the caller's turn. */
#pragma once

#include "base/scramble.h"
#include "sampler/mpi/groups.h"
#include "sampler/mpi/handle_table.h"
#include "sampler/mpi/library.h"

enum channel_kind {
    CHANNEL_SENDS,
    CHANNEL_RECEIVES,
    CHANNEL_COLLECTIVES,
    CHANNEL_PERSISTENT, /* The starts of one persistent collective, whose number is the peer. */
    CHANNEL_OBJECT,     /* The collectives of a file or window. */
    CHANNEL_KINDS,
};

/* Some programs have a new tag for each step. Tags that are this far apart share a channel. */
enum {
    TAG_CLASSES = 251
};

#define SEVERAL_POSTERS UINT32_MAX

/* The program empties the caches between calls, so this holds all that a call needs. */
struct channel {
    _Alignas(64) uint64_t name; /* The same at both ends. */
    uint64_t count;
    uint64_t last_entered;
    uint64_t period; /* The longest of the recent intervals. */
    struct communicator group;
    uint32_t era;
    uint32_t poster; /* The thread that posts its receives, plus 1; or SEVERAL_POSTERS. */
};

_Static_assert(sizeof(struct channel) == 64, "one cache line");

extern struct channels {
    struct handle_table table;
    uint32_t era; /* Raise it for each new communicator, which may have an old one's handle. */
} channels;

struct channel *channel_renew(word key, word communicator, enum channel_kind kind, int peer);

/* NULL if there are too many, or the communicator is not known. Finding another may move it. */
static inline struct channel *channel_find(word communicator, enum channel_kind kind, int peer,
                                           int tag)
{
    word key = handle_value(communicator) * 0x9e3779b97f4a7c15 +
               id_pair((uint32_t)peer, (uint32_t)tag % TAG_CLASSES * CHANNEL_KINDS + kind);
    struct channel *channel = handle_table_find(&channels.table, key);
    return channel && channel->era == channels.era ? channel
                                                   : channel_renew(key, communicator, kind, peer);
}
