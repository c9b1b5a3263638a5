/* How far a mean could move if the same thing were measured again. */
#ifndef NPUPROF_COMPARE_NOISE_H
#define NPUPROF_COMPARE_NOISE_H

#include "profile/profile.h"

struct reading {
    double value;
    double noise;  /* give or take this much; UNKNOWN if nothing tells */
    bool repeated; /* the noise comes from repeats, not just from a sampler's bounds */
    bool partial;  /* some of the runs lack the figure */
};

/* A value with nothing known of its noise. */
struct reading reading_of(double value);

/* With the noise that the run's least and most of a job, or of an inference, allow. */
struct reading reading_of_npu_time(const struct run *run, double value);
struct reading reading_of_cpu_time(const struct run *run, double value);

/* With the row's sampling interval or, failing that, its hard bounds; and with its part of how
 * the run's jobs varied. */
struct reading reading_in_place(const struct run *run, const struct in_place *in_place);

/* The top of that interval, or of those bounds. */
double in_place_ceiling(const struct in_place *in_place);

struct reading reading_sum(struct reading a, struct reading b);

/* One figure over repeated runs. Starts zeroed. */
struct repeats {
    double count, mean, squares; /* Welford's running variance */
    double weight, weighted_sum;
    double own_noise; /* the most that any run reported */
    bool has_own_noise, own_noise_repeated;
};

void repeats_add(struct repeats *repeats, const struct run *run, struct reading reading);

/* `runs` is how many should have had the figure. */
struct reading repeats_reading(const struct repeats *repeats, guint runs);

#endif
