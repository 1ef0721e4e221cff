/* Strongly connected components of a directed graph: the cycles of a call graph. */
#pragma once

#include <stdint.h>

/* Returns each vertex's component. An arc never leads to a component with a greater id. */
uint32_t *find_components(uint32_t vertex_count, const uint32_t *tails, const uint32_t *heads,
                          uint32_t arc_count, uint32_t *component_count);
