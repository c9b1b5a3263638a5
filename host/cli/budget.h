/* --budget, and the exit status of gates. */
#ifndef NPUPROF_CLI_BUDGET_H
#define NPUPROF_CLI_BUDGET_H

#include "cli/cli.h"

extern const GOptionEntry budget_flag[];

/* Holds an array of struct profile * to the budget, if there is one, and adds to `checks`. */
bool budget_hold(const GPtrArray *profiles, GPtrArray *checks, GError **error);

/* Says on standard error which checks failed, since the output may be going to a file. */
enum status gate_conclude(const GPtrArray *checks);

#endif
