/* Attribution from the sums that the firmware's sampler keeps. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_SAMPLED_H
#define NPUPROF_ATTRIBUTE_SAMPLES_SAMPLED_H

#include "attribute/samples/in_place.h"

/* False if the visits last longer than the job, as when the firmware believed a bad read.
 * `lost_jobs` says that some job of the run never reached its end hook. */
bool sampled_adds_up(const struct run_stream *stream, bool lost_jobs);

/* NULL if no sample fell inside any job. */
struct attribution *sampled_attribute(const struct run_stream *stream, const GArray *units);

/* windows.c: apportions the stream's counters, once the times are known. */
void sampled_attribute_counters(struct attribution *attribution, const struct run_stream *stream,
                                const GArray *units);

/* Steps `next` past the sums of a unit's kernels, and returns how many there are. The unit after
 * the last stands for the end of the stream. */
guint sampled_take_unit(const GArray *sums, const GArray *units, guint unit, guint *next);

#endif
