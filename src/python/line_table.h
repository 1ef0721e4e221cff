/* Decodes the table that leads from a code object's instructions to lines. It has one format in
 * 3.9, another in 3.10 and a third since. CPython describes them in Objects/lnotab_notes.txt and
 * InternalDocs/code_objects.md. */
#pragma once

#include "base/bytes.h"

/* `offset` is in bytes. An instruction that has no line, such as a jump that the compiler added,
 * gets that of the one before. Gives 0 if the table is damaged or does not reach so far. */
uint32_t python_line_of(unsigned minor, struct byte_span table, uint32_t first_line,
                        uint64_t offset);
