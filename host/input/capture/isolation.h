/* Isolated mode's records, and the self-test's. */
#ifndef NPUPROF_INPUT_CAPTURE_ISOLATION_H
#define NPUPROF_INPUT_CAPTURE_ISOLATION_H

#include "input/capture/groups.h"

/* Completes a run whose streams are the group's. */
void isolation_finish(const struct capture_sums *sums, const struct group *group, struct run *run);

/* self_test.c: a finding for each SELF_TEST record. */
void self_test_add_findings(const struct capture_sums *sums, struct run *run);

/* The self-test ends by starting a run. Removes any such, from `first` on, that stayed empty. */
void self_test_drop_empty_sequels(GPtrArray *runs, guint first);

#endif
