/* What one thread has counted in the tree of calling contexts, which counting/contexts.h describes.
 * counting/tallies.h works on it. A zeroed struct has counted nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "exact/runtime/lock.h"

enum {
    NODE_BITS = 24,
    MISS_COUNT_BITS = 7,
    GUESS_LIMIT = 1 << 16,
};

/* One thread's amounts for one node. Tallies lie in the order of their first use, which a program
 * mostly repeats, so the processor fetches them ahead. */
struct tally {
    /* Translated code finds a child here, at its key's seat under the mask, and checks the key. */
    struct tally **children;
    uint32_t mask; /* In bytes. */
    uint32_t key;
    struct tally *only_child; /* The first table of children. */
    uint32_t context_tag;     /* One more than its node's context. */
    uint32_t node : NODE_BITS;
    uint32_t miss_count : MISS_COUNT_BITS;
    uint32_t is_due : 1; /* While tallies_list_active works. */
    uint64_t amounts[];  /* By `enum context_column`. A leaf has only the first. */
};

/* The child that one place in a trace found last. The processor can go on with it before it has
 * checked the tag, so recursive calls do not wait for each other's search. */
struct guess {
    struct tally *child;
    uint64_t context_tag;
};

struct node_list {
    uint32_t *nodes;
    size_t count;
    size_t size; /* In bytes. */
};

struct context_counts {
    struct arena storage;
    struct tally **by_node;
    size_t by_node_size;     /* In bytes. */
    struct node_list all;    /* The nodes that have tallies, each after its parent and context. */
    struct node_list active; /* See tallies_list_active. */
    struct guess *guesses;   /* GUESS_LIMIT of them, if translated code uses these counts. */
    uint32_t next_node, end_node; /* The ids that the thread has in hand. */
    uint32_t new_node_count;      /* Those it has taken since it last had no tallies. */
};

/* Held while a thread's own memory moves or goes. The child of a fork frees what the other threads
 * had, and must find it in order. */
extern struct lock context_memory_lock;

void context_counts_deinit(struct context_counts *counts);
