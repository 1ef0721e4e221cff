/* What to change in a program, by the rules in docs/reference/advice.md. */
#pragma once

#include "analysis/view/view.h"

/* Of shares, from 0 to 1. */
struct range {
    double least;
    double most;
};

struct finding {
    const char *kind;  /* "pow-constant": the same in every release, like... */
    const char *cause; /* ...this, which is NULL unless the kind has several. */
    uint32_t function; /* In own code. NO_ID, like `file`, for a finding about the whole run. */
    uint32_t file;
    uint32_t line;
    char *title;    /* A few words, without a full stop. */
    char *evidence; /* Whole sentences about this place. */
    char *remedy;   /* Whole sentences. Findings with the same title and remedy form a group. */

    /* At stake, in the view's measure; waiting counts as time. 0 if the finding has no price. */
    struct cost cost;
    uint64_t thread_time; /* For waiting: all the time that its threads had. */
    struct range saving;  /* The part of `cost` that the remedy removes; zero if that is unknown. */
    bool is_urgent;       /* It comes first, whatever it gains: the run hangs, or will fail. */

    uint32_t module;  /* With `address`, the start of the loop that it is about. */
    uint64_t address; /* 0 if it is about no loop. */

    /* The ranking fills in these. */
    double share;      /* `cost` over the advice's whole. */
    struct range gain; /* Of the elapsed time or, in a view without time, of the total. */
    uint32_t group;
};

/* The findings from `first` up to `end`, which have one cause and one remedy. */
struct finding_group {
    uint32_t first;
    uint32_t end;
    double share;
    struct range gain;
};

struct hot_loops;

struct advice {
    struct finding *findings;     /* By group, and then by falling gain. */
    struct finding_group *groups; /* By falling gain. */
    uint32_t finding_count, group_count;
    /* One for all findings, so that shares compare. It is the view's total or, where waiting is at
     * stake, the time of the threads that wait. */
    uint64_t whole;
    struct hot_loops *hot;
    char *next_step; /* Without findings: the top cost and what to look at, or NULL for no cost. */
};

struct roofline;

/* `roofline` may be NULL. One of its profiles is the view's. */
struct advice *advice_create(const struct view *view, const struct roofline *roofline);
void advice_destroy(struct advice *advice);
DEFINE_CLEANUP(advice, advice_destroy)

void finding_deinit(struct finding *finding);

/* "12 to 30%", or "up to 30%"; empty for a finding without a price. */
struct number_text format_gain(struct range gain);
