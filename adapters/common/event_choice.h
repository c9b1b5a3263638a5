/* Makes the lists of a struct npuprof_event_choice out of those of format/event_lists.h. Only the
 * names that a list has are linked, and only for the products that the driver serves. */
#ifndef NPUPROF_EVENT_CHOICE_H
#define NPUPROF_EVENT_CHOICE_H

#include "../../format/event_lists.h"
#include "adapter.h"

/* clang-format off */
#define NPUPROF_COUNT_ON(family, name, channel) \
    {#name, NPUPROF_CHOICE_OF(family, name, channel), NPUPROF_##family##_UNIT_OF_##name},
#define NPUPROF_LIST_FOR(product, ...) \
    [NPUPROF_PRODUCT_##product] = NPUPROF_SERVES(product) \
        ? (const struct npuprof_event[]){__VA_ARGS__ {NULL, NPUPROF_END_OF_LIST, 0}} : NULL
/* clang-format on */

#endif
