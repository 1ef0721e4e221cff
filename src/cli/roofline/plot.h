/* Draws a roofline in characters. */
#pragma once

#include "analysis/roofline/roofline.h"
#include "cli/output/terminal.h"

/* What stands for a row in the plot; 0 if it is not drawn. */
char plot_mark(const struct roofline *roofline, uint32_t row);

/* Draws those of the first `row_count` rows that have a mark; nothing if none has. */
void print_roofline_plot(const struct terminal *terminal, const struct roofline *roofline,
                         uint32_t row_count);
