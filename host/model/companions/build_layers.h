/* From a stream's rows in the database to its layers. */
#ifndef NPUPROF_MODEL_COMPANIONS_BUILD_LAYERS_H
#define NPUPROF_MODEL_COMPANIONS_BUILD_LAYERS_H

#include "model/companions/companions.h"

/* `origins` has an item for each of the model's streams; `graphs` are all that were read. */
void layers_build(struct model *model, const struct stream_origin *origins,
                  const GPtrArray *graphs);

#endif
