/* What became of the source operators that have no kernel. */
#ifndef NPUPROF_MODEL_COMPANIONS_IDLE_OPERATORS_H
#define NPUPROF_MODEL_COMPANIONS_IDLE_OPERATORS_H

#include "model/companions/companions.h"

/* Lists in the model each row of the databases' `source` tables that is no key of `in_layers`. */
void idle_operators_list(struct model *model, const struct stream_origin *origins,
                         const GPtrArray *graphs, GHashTable *in_layers);

#endif
