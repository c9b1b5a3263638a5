/* A bad read returns the register read before it, which can be too high or too low. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_BAD_READS_H
#define NPUPROF_ATTRIBUTE_SAMPLES_BAD_READS_H

#include "attribute/samples/trace_view.h"

/* Replaces the bad values of samples that are too useful to drop, and returns how many it did. */
guint mend_bad_reads(const struct trace_view *view, struct trace *trace);

/* The indices of the samples to keep, of one job that lies from `first` up to `end`. */
GArray *believable_samples(const struct trace_view *view, guint first, guint end);

#endif
