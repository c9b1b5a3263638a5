/* Runs of one workload that differ by more than their noise, such as the boots of two builds in one
 * log. Their mean would hide what the slow ones show. */
#ifndef NPUPROF_COMPARE_SPREAD_H
#define NPUPROF_COMPARE_SPREAD_H

#include "compare/comparison.h"

enum pick {
    PICK_MEAN,
    PICK_SLOWEST,
    PICK_FASTEST,
    PICK_LAST,
    PICK_COUNT,
};

/* One total of one side. A run that is within its noise of the mean counts as the mean. */
struct spread {
    double values[PICK_COUNT];
};

/* For a total that the comparison has, as is the next. */
struct spread spread_of(const struct comparison *comparison, enum side side, enum metric metric);

/* The total's change, between whichever like runs of the two sides it grew most. `runs` is set to
 * words for them, such as " of the slowest run", or to "" for the means. */
struct change worst_change(const struct comparison *comparison, enum metric metric,
                           const char **runs);

/* A run's total, with the noise that the run itself shows. */
struct reading reading_of_total(const struct profile *profile, enum metric metric);

#endif
