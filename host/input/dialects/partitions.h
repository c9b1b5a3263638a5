/* NXP's delegate reports each partition of a model on its own. This sums them into inferences. */
#ifndef NPUPROF_INPUT_DIALECTS_PARTITIONS_H
#define NPUPROF_INPUT_DIALECTS_PARTITIONS_H

#include "input/log/reader.h"

void partitions_announce(struct log *log, double count);

/* For a block that is about to become a run. */
void partitions_add_job(struct log *log, const struct block *block);

#endif
