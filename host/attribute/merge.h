/* Lets one profile have both the sampled and the isolated figures of a model. */
#ifndef NPUPROF_ATTRIBUTE_MERGE_H
#define NPUPROF_ATTRIBUTE_MERGE_H

#include "input/run.h"

/* Folds each isolated run into the sampled run of the same model on the same system, if there is
 * exactly one of each. */
void merge_isolated_runs(GPtrArray *runs);

#endif
