/* The parts of the summary after a run. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/calls/call_graph.h"
#include "analysis/view/quality.h"
#include "cli/output/table.h"

struct summary {
    struct output output;
    const struct view *view;
    struct breakdown *lines;  /* Of own code; NULL if little of the cost has such a line. */
    struct call_graph *graph; /* Of own code, unless the table of functions is shown. */
    struct run_facts facts;
    bool has_advice;
    bool has_mpi_calls;    /* By more than one rank. */
    bool has_idle_threads; /* OpenMP threads spent much of their time without work. */
};

/* The costliest lines of own code, with their text and what they were charged for. */
void print_own_lines(const struct summary *summary);

/* The functions with the most self cost, and who calls them. Returns the first, or NO_ID. */
uint32_t print_hottest(const struct summary *summary);

/* The user's line below which `function` has the most self cost, with its share if that is less
 * than half. NULL where the profile does not tell. */
char *describe_mostly_under(const struct summary *summary, uint32_t function);

/* One line each: how the cost divides among the graph's functions, among the main program's calls,
 * and among its libraries. */
void print_functions(const struct summary *summary);
void print_main_calls(const struct summary *summary);
void print_libraries(const struct summary *summary);

/* The lines of Python below which own native code has its cost. Only with `lines`. */
void print_python_callers(const struct summary *summary);

/* The phases that the run marked. Returns whether it had any. */
bool print_marked_phases(const struct summary *summary);
/* If start-up took over a fifth of the run: how long, and how to leave it out. */
void print_start_up(const struct summary *summary);

/* The miss rates of simulated caches and branches, if there are any. */
void print_simulation(const struct summary *summary);

/* The peak size, and the bytes read and written. */
void print_resources(const struct summary *summary);

/* Wraps `text` after a label such as "Cache:". */
static inline void print_summary_line(const struct summary *summary, const char *label,
                                      const char *text)
{
    terminal_wrap_labelled(&summary->output.terminal, SUMMARY_LABEL_WIDTH, label, text);
}

/* The command most worth trying, for the profile at `path`. */
char *next_command(const struct summary *summary, uint32_t hottest, const char *path);
