/* From a driver payload to a decoded stream. */
#ifndef NPUPROF_MODEL_STREAM_H
#define NPUPROF_MODEL_STREAM_H

#include "model/model.h"
#include "model/payload.h"

/* Decodes a copy of the payload and adds it to the model's streams. `region_bytes` is then as far
 * as the commands reach. */
struct stream *model_add_stream(struct model *model, const uint8_t *payload, size_t size,
                                GError **error);

/* Records the size that the container declares for a region. */
void stream_declare_region(struct stream *stream, unsigned region, double bytes);

#endif
