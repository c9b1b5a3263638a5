/* Arm's monitor by default writes a record only when QREAD has moved. */
#ifndef NPUPROF_ATTRIBUTE_SAMPLES_UNMOVED_H
#define NPUPROF_ATTRIBUTE_SAMPLES_UNMOVED_H

#include "input/run.h"

/* If the trace is of that kind, puts back the last sample before each move, and sets its period. */
void trace_restore_unmoved(struct trace *trace);

#endif
