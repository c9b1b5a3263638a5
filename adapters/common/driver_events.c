/* The driver's event enum is renumbered between releases, so the compiler matches it to ours by
 * name. Each list is in the order of npuprof_events. */
#include "adapter.h"

#if NPUPROF_ENABLE && __has_include(<pmu_ethosu.h>)
#include <pmu_ethosu.h>

#define END_OF_LIST (-1)

#define EVENT(name, number, unit, status) ETHOSU_PMU_##name,
static const int16_t u55_enumerators[] = {
#if !defined(ETHOSU85) || defined(ETHOSU_MULTI_VARIANT)
#include "../../format/events_u55.def"
#endif
    END_OF_LIST,
};
static const int16_t u85_enumerators[] = {
#if defined(ETHOSU85) || defined(ETHOSU_MULTI_VARIANT)
#include "../../format/events_u85.def"
#endif
    END_OF_LIST,
};
#undef EVENT

static const int16_t *enumerators_of(enum npuprof_product product)
{
    return product == NPUPROF_PRODUCT_U85 ? u85_enumerators : u55_enumerators;
}

const struct npuprof_event *npuprof_event_of_enumerator(enum npuprof_product product,
                                                        int enumerator)
{
    const int16_t *enumerators = enumerators_of(product);

    for (size_t i = 0; enumerators[i] != END_OF_LIST; i++)
        if (enumerators[i] == enumerator)
            return &npuprof_events(product)[i];
    return NULL;
}

int npuprof_enumerator_of_event(enum npuprof_product product, const struct npuprof_event *event)
{
    const int16_t *enumerators = enumerators_of(product);

    if (enumerators[0] == END_OF_LIST) /* the driver was built for another product */
        return ETHOSU_PMU_NO_EVENT;
    return enumerators[event - npuprof_events(product)];
}
#endif
