/* Names what a call reaches, following it through the PLT and the GOT as the linker would. */
#pragma once

#include "symbols/instruction.h"
#include "symbols/symbol_table.h"

struct imports *imports_create(const struct binary *binary, struct symbol_table *symbols);
void imports_destroy(struct imports *imports);

/* Both return a symbol that may end in "@VERSION", or NULL. */
const char *imports_stub_symbol(struct imports *imports, uint64_t stub);
const char *imports_called_symbol(struct imports *imports, const struct instruction *call);
