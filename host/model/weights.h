/* The constants that operations need. */
#ifndef NPUPROF_MODEL_WEIGHTS_H
#define NPUPROF_MODEL_WEIGHTS_H

#include "model/model.h"

/* The encoded weights and scales of an array of struct operation *. Stripes read the same weights
 * again, and a buffer holds many in turn, so they are counted where they are stored. */
double stored_weight_bytes(const GPtrArray *operations);

#endif
