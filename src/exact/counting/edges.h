/* Call edges: one for each call site and target that the program has joined. */
#pragma once

#include "exact/counting/counters.h"
#include "exact/counting/nodes.h"

/* Edges outlive a flush, since open frames refer to them. */
struct edge {
    const uint8_t *landings[VARIANT_COUNT]; /* Where a return from it goes. */
    uint64_t return_address;
    struct edge *next_return[VARIANT_COUNT];
    /* Making a context reads only what follows, so that lies together. */
    struct place site;
    struct place target;
    uint32_t inclusive_counters; /* NO_ID until they are needed; so is the next. */
    uint32_t calls_counter;
    uint32_t seat;
    bool is_tail : 1;
    /* To the dynamic linker, which will go on to the function that was meant. */
    bool is_binding : 1;
    bool is_observed;
    bool is_skipped; /* By --fn-skip, which says so in `observes`. */
    bool has_returned;
};

/* `landing` is code that brings a return to the dispatcher. Also call it after each flush. */
void edges_reset(const uint8_t *landing);
void edge_unlink(struct edge *edge, enum code_variant variant);
bool edge_is_linked(const struct edge *edge, enum code_variant variant);

/* Add a frame's `edge` to get its landing. */
const void *edges_first_landing(enum code_variant variant);

/* Finds or makes the edge between `like`'s site and target. Needs the translator lock. */
struct edge *edge_intern(struct edge like);

/* Has no site: it stands for the start of a thread, a signal handler or a coroutine. */
struct edge *edge_to_start(struct place start);

/* Readies that search, for a call between these addresses in memory. */
void edge_prefetch(uint64_t return_address, uint64_t target);

struct edge *edge_of(const struct frame *frame);
uint32_t edge_number(const struct edge *edge);
uint32_t call_key(const struct edge *edge);
struct edge *edge_of_key(uint32_t key);
uint32_t edge_offset(const struct edge *edge);
uint32_t edge_counters(struct edge *edge);
uint32_t edge_calls_counter(struct edge *edge);
