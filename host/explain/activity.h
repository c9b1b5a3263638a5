/* What the counters of a run or a row say, under the same names on every NPU. */
#ifndef NPUPROF_EXPLAIN_ACTIVITY_H
#define NPUPROF_EXPLAIN_ACTIVITY_H

#include "profile/profile.h"

struct port_activity {
    double read_beats, write_beats;
    /* On a U85, these are sums over the ports. */
    double refused_cycles; /* in which the memory would not take a request or a write */
    double capped_cycles;  /* in which the NPU had as many reads under way as it may */
};

/* NPU cycles unless named otherwise. UNKNOWN where nothing credible was counted. */
struct activity {
    double cycles;
    double macs, output_unit, decoder; /* in which each was working */
    double waits_for_weights, waits_for_previous;
    double waits_for_feature_maps; /* of the MACs or the output unit, whichever waited longer */
    struct port_activity ports[PORT_COUNT];
    bool faulty;  /* a run with a count that cannot be right */
    bool blurred; /* a row too short for its samples: it has a time at most */
};

struct activity activity_of_run(const struct profile *profile);

struct activity activity_in_isolation(const struct profile *profile, const struct row *row);

/* In place if the profile has such times, and else in isolation. In place, an event that is UNKNOWN
 * in `whole`, the run's activity, is not believed of a row either. */
struct activity activity_of_row(const struct profile *profile, const struct row *row,
                                const struct activity *whole);

/* Reads and writes, as far as they were counted. */
double port_beats(const struct port_activity *port);

/* The reads or the writes, whichever are more: a port can carry both at once. */
double port_peak_beats(const struct port_activity *port);

/* The events that a breakdown needs and the activity lacks, as a list in words. */
GString *activity_missing_events(const struct activity *activity, enum npu_kind npu);

/* Whether the count is more than the run's cycles allow. */
bool counter_is_too_high(const struct profile *profile, const struct counter *counter);

/* Adds the names of counters that read 0 and cannot have, to `names`. */
void activity_find_impossible_zeros(const struct profile *profile, GPtrArray *names);

#endif
