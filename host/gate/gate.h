/* Gates: limits that a run must be shown to keep. What is missing or damaged shows nothing. */
#ifndef NPUPROF_GATE_GATE_H
#define NPUPROF_GATE_GATE_H

#include "compare/comparison.h"

enum check_result {
    CHECK_PASSED,
    CHECK_UNPROVEN, /* the figure is missing, or not sure enough */
    CHECK_EXCEEDED,
};

struct check {
    enum check_result result;
    char *message;       /* whole sentences; may hold users' text */
    double value, limit; /* a figure or a percentage; UNKNOWN where there is none */
    struct run *run;     /* a budget's: the run that came nearest to it, or went furthest over */
};

/* An array of struct check * that frees its items. */
GPtrArray *checks_new(void);

struct check *checks_add(GPtrArray *checks, enum check_result result, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

bool checks_passed(const GPtrArray *checks);

/* "passed", "unproven" or "exceeded". */
const char *check_result_key(enum check_result result);

/* Adds to diff.checks: no time may grow by more than `percent`. */
void gate_regression(struct diff *diff, double percent);

/* Holds every struct profile * to every struct budget_line *, with one check for each line. */
void gate_budget(const GPtrArray *budget, const GPtrArray *profiles, GPtrArray *checks);

/* Puts a budget's checks among the findings of their runs, in place of any from an earlier gate. */
void gate_record(const GPtrArray *checks, const GPtrArray *profiles);

#endif
