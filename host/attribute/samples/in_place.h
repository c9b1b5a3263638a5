/* Puts what samples say of a stream's units into its rows. docs/sampling.md has the method. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_IN_PLACE_H
#define NPUPROF_ATTRIBUTE_SAMPLES_IN_PLACE_H

#include "attribute/rows.h"

/* Means for one job. A gap is the time between two samples in different units. */
struct unit_time {
    double cycles;       /* the estimate; UNKNOWN if the unit's samples are missing */
    double dwell;        /* between its own samples */
    double leave;        /* in gaps that begin in it */
    double crossing_in;  /* in gaps that span its start; UNKNOWN if sampling began later */
    double crossing_out; /* the same for its end */
    bool seen;
};

struct attribution {
    guint count;             /* of units */
    struct unit_time *times; /* one for each unit, then one for what follows the last */
    double jobs;
    double cycles; /* of a whole job */
    double gap;    /* mean time between samples */
    bool starts_exactly;

    struct counters totals; /* for one job */
    double **counts;        /* by counter of `totals`, then by unit; NULL where not apportioned */
};

struct attribution *attribution_new(guint count);
void attribution_free(struct attribution *attribution);

typedef struct attribution Attribution;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Attribution, attribution_free)

/* Hard bounds on the time of the units from `first` to `last`. */
void attribution_bounds(const struct attribution *attribution, guint first, guint last, double *low,
                        double *high);

/* The part of a gap that goes to the `skipped` units inside it that no job's samples ever hit.
 * Their boundaries could lie anywhere in it, and each job that misses them makes them shorter. */
static inline double unseen_share(double skipped, double seen_ends, double jobs)
{
    return skipped > 0 ? skipped / (skipped + seen_ends) / jobs : 0;
}

/* Adds `scale` jobs to the units' rows, and what is left of them to `remainder`. */
void in_place_add(const struct attribution *attribution, const GArray *units, double scale,
                  struct in_place *remainder);

#endif
