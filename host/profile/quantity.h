/* The figures that can be compared or given a budget, read from a profile in one way for both. */
#ifndef NPUPROF_PROFILE_QUANTITY_H
#define NPUPROF_PROFILE_QUANTITY_H

#include "profile/profile.h"
#include "settings/metric.h"

/* A mean for one inference. UNKNOWN if it was not measured, or means nothing. */
double quantity_of_run(const struct profile *profile, enum metric metric);
double quantity_of_row(const struct profile *profile, const struct row *row, enum metric metric);
double quantity_of_part(const struct profile *profile, const struct part *part, enum metric metric);

/* Whether a row's figure for it comes from in_place.cycles. */
static inline bool metric_is_in_place_time(enum metric metric)
{
    return metric <= METRIC_CPU_MS;
}

/* False where the CPU's cycles are not time, as on Arm's FVP. */
bool cpu_time_is_meaningful(const struct run *run);

/* False for a total over an unknown number of inferences. */
bool is_per_inference(const struct run *run);

/* As run_mean, for one of the run's counters. Where its streams lost different numbers of jobs,
 * each weighs as it does in one inference. */
double mean_count(const struct run *run, const char *event);

/* The finding that says why a run's totals cover only part of the model, or NULL. */
const struct finding *partial_totals(const struct run *run);

/* The first finding that says data is missing or wrong, or NULL. */
const struct finding *first_damage(const struct run *run);

/* The names of the layers that a row stands for: several for a chain. The caller frees them. */
char **row_member_names(const struct row *row);

#endif
