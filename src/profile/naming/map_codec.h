/* Maps, variables and code as bytes. docs/internals/format/symbols.md is the specification. */
#pragma once

#include "recording/writer.h"
#include "symbols/symbol_map.h"
#include "symbols/variables.h"

void encode_map(struct record_buffer *out, const struct symbol_map *map);
/* NULL unless every index is in range and every array in order. */
struct symbol_map *decode_map(struct byte_reader in);

void encode_variables(struct record_buffer *out, const struct variable_table *table);
/* NULL if it is damaged. */
struct variable_table *decode_variables(struct byte_reader in);

void encode_chunks(struct record_buffer *out, const struct code_chunk *chunks, size_t count);
/* Appends struct code_chunk that point into the input. */
void decode_chunks(struct byte_reader in, GArray *chunks);
