/* A run's totals, from the jobs that its traces hold. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_TRACE_TOTALS_H
#define NPUPROF_ATTRIBUTE_SAMPLES_TRACE_TOTALS_H

#include "attribute/samples/trace_stream.h"

/* Part of a job would pull every mean down, so parts are used only for want of a whole one.
 * Returns whether there is one. */
bool drop_partial_jobs(struct run *run, struct traced_stream *stream);

/* What a log printed itself stands. Streams that were traced less often count as often. */
void complete_totals(struct profile *profile, const GPtrArray *streams);

#endif
