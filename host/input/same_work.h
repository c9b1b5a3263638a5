/* The one rule for whether two runs measured the same thing. */
#ifndef NPUPROF_INPUT_SAME_WORK_H
#define NPUPROF_INPUT_SAME_WORK_H

#include "input/run.h"

/* Whether they ran the same model on the same NPU, in whatever mode. */
bool same_model(const struct run *a, const struct run *b);

/* Whether they also have the same name. */
bool same_work(const struct run *a, const struct run *b);

/* Whether an event counts data beats on a port. */
bool is_traffic_event(const char *name);

#endif
