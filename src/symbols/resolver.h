/* Reads from one binary what a profile needs to know about a batch of addresses, in two steps:
 * first which functions hold them, and then as much about each function as the caller wants.
 * One thread at a time may use each resolver. */
#pragma once

#include "symbols/binary.h"
#include "symbols/by_address.h"
#include "symbols/instruction.h"
#include "symbols/symbol_map.h"

enum detail {
    DETAIL_NAMES, /* The lines of the given addresses. */
    DETAIL_CODE,  /* Also the machine code, with the line of every instruction. */
    DETAIL_CALLS, /* Also the names that it calls and the constants that it loads. */
};

struct wanted_address {
    uint64_t address;
    uint32_t owner;  /* For the caller's use. */
    bool wants_call; /* The name that the call here reaches. */
    bool ends_call;  /* It is that call's last byte, not its first. */
};

/* Takes over `binary`. `name` names the functions that have no symbol. */
struct resolver *resolver_create(struct binary *binary, const char *name);
void resolver_destroy(struct resolver *resolver);

const struct binary *resolver_binary(const struct resolver *resolver);

/* The bounds and the symbol that the extent around `address` would have. */
const char *resolver_symbol_at(struct resolver *resolver, uint64_t address);
struct address_range resolver_function_at(struct resolver *resolver, uint64_t address);

/* What a call or jump reaches, also through the PLT or GOT; or NULL. */
const char *resolver_called_symbol(struct resolver *resolver, const struct instruction *call);

/* A map with only the extents that hold the addresses, which are sorted. */
struct symbol_map *resolver_outline(struct resolver *resolver, const struct wanted_address *wanted,
                                    size_t count);

/* Does most of the work of a later outline that has some of the same functions. Only the first
 * call has an effect. */
void resolver_foresee(struct resolver *resolver, const struct wanted_address *wanted, size_t count);

/* Completes an outline, with one of `details` for each extent. Returns the code and constants, as
 * sorted struct code_chunk that last as long as the resolver. */
GArray *resolver_complete(struct resolver *resolver, struct symbol_map *map,
                          const enum detail *details, const struct wanted_address *wanted,
                          size_t count);
