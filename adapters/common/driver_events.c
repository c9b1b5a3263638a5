/* The driver's event enum is renumbered between releases, so the compiler matches it to the
 * hardware's numbers by name. */
#include "adapter.h"

#if NPUPROF_ENABLE && __has_include(<pmu_ethosu.h>)
#include <pmu_ethosu.h>

#define END_OF_LIST (-1)

struct pair {
    int16_t number, enumerator;
};

#define EVENT(name, number, unit, status) {number, ETHOSU_PMU_##name},
static const struct pair u55_pairs[] = {
#if !defined(ETHOSU85) || defined(ETHOSU_MULTI_VARIANT)
#include "../../format/events_u55.def"
#endif
    {END_OF_LIST, ETHOSU_PMU_NO_EVENT},
};
static const struct pair u85_pairs[] = {
#if defined(ETHOSU85) || defined(ETHOSU_MULTI_VARIANT)
#include "../../format/events_u85.def"
#endif
    {END_OF_LIST, ETHOSU_PMU_NO_EVENT},
};
#undef EVENT

int npuprof_event_of_enumerator(enum npuprof_product product, int enumerator)
{
    const struct pair *pair = product == NPUPROF_PRODUCT_U85 ? u85_pairs : u55_pairs;

    while (pair->number != END_OF_LIST && pair->enumerator != enumerator)
        pair++;
    return pair->number;
}

int npuprof_enumerator_of_event(enum npuprof_product product, unsigned number)
{
    const struct pair *pair = product == NPUPROF_PRODUCT_U85 ? u85_pairs : u55_pairs;

    while (pair->number != END_OF_LIST && pair->number != (int)number)
        pair++;
    return pair->enumerator;
}
#endif
