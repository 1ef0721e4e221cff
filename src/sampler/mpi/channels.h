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
    CHANNEL_PARTITIONED_SENDS, /* These two count the making of requests. */
    CHANNEL_PARTITIONED_RECEIVES,
    CHANNEL_COLLECTIVES,
    CHANNEL_PERSISTENT, /* The starts of what has a persistent number, which is the peer. */
    CHANNEL_OBJECT,     /* The collectives of a file or window. */
    CHANNEL_KINDS,
};

/* Some programs have a new tag for each step. Tags that are TAG_CLASSES apart share a channel, in
 * which each of TAG_BANDS bands of tags has a count of its own. */
enum {
    TAG_CLASSES = 251,
    TAG_BANDS = 64,
    SEVERAL_POSTERS = UINT16_MAX,
};

/* The program empties the caches between calls, so this holds all that a call needs. */
struct channel {
    _Alignas(64) uint64_t name; /* The same at both ends. */
    uint32_t count;             /* Of the first band that was used. */
    uint32_t other_counts;      /* The index of a row of counts by band, plus 1; or 0. */
    uint64_t last_entered;
    uint64_t period; /* The longest of the recent intervals. */
    struct communicator group;
    uint32_t era;
    uint16_t poster; /* Stands for the thread that posts its receives; 0 before the first. */
    uint8_t first_band;
};

_Static_assert(sizeof(struct channel) == 64, "one cache line");

extern struct channels {
    struct handle_table table;
    uint32_t era; /* Raise it for each new communicator, which may have an old one's handle. */
} channels;

struct channel *channel_renew(word key, word communicator, enum channel_kind kind, int peer,
                              int tag);
uint32_t *channel_other_count(struct channel *channel, uint32_t band);

static inline uint32_t tag_band(int tag)
{
    return (uint32_t)tag / TAG_CLASSES % TAG_BANDS;
}

/* How many operations with this tag the channel has had. NULL when memory runs out. */
static inline uint32_t *channel_count(struct channel *channel, int tag)
{
    return tag_band(tag) == channel->first_band ? &channel->count
                                                : channel_other_count(channel, tag_band(tag));
}

/* NULL if there are too many, or the communicator is not known. Finding another may move it. */
static inline struct channel *channel_find(word communicator, enum channel_kind kind, int peer,
                                           int tag)
{
    word key = handle_value(communicator) * 0x9e3779b97f4a7c15 +
               id_pair((uint32_t)peer, (uint32_t)tag % TAG_CLASSES * CHANNEL_KINDS + kind);
    struct channel *channel = handle_table_find(&channels.table, key);
    return channel && channel->era == channels.era
               ? channel
               : channel_renew(key, communicator, kind, peer, tag);
}
