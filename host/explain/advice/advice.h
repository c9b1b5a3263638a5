/* Adds advice in one form, with its promise. */
#ifndef NPUPROF_EXPLAIN_ADVICE_ADVICE_H
#define NPUPROF_EXPLAIN_ADVICE_ADVICE_H

#include "explain/study.h"

/* Advice that promises less of the time than this is not given. */
#define MIN_SAVING_SHARE 0.01

/* The message is `change`, then the most that it could save. NULL if that is too little. */
struct finding *advice_add(struct study *study, enum finding_kind kind, const char *change,
                           double saving_cycles, const char *method);

/* Words a saved report's promise for the present clock, where it cannot be worked out afresh. */
void advice_restate(const struct study *study, enum finding_kind kind);

#define SLACK_METHOD                                                                               \
    "The NPU's cycles, less those in which the MACs or the output unit are known to be working."

#endif
