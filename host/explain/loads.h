/* Decides what bounds a stretch of NPU time from how loaded each resource was in it. */
#ifndef NPUPROF_EXPLAIN_LOADS_H
#define NPUPROF_EXPLAIN_LOADS_H

#include "explain/study.h"

/* Sets `evidence` to a sentence that the caller frees, or to NULL if nothing bears on it. */
enum bound loads_judge(const struct study *study, const struct activity *activity,
                       const struct work *work, char **evidence);

#endif
