/* The driver's event enum is renumbered between releases, so it is matched to ours by name. */
#include "adapter.h"

#if NPUPROF_ENABLE && __has_include(<pmu_ethosu.h>)
#include <pmu_ethosu.h>

#include "../../format/events.h"

#define UNIT_NONE ""
#define UNIT_CYCLES "cycles"
#define UNIT_PORT_CYCLES "cycles"
#define UNIT_BEATS "beats"
#define UNIT_TRANSACTIONS "transactions"
#define UNIT_TRANSFERS "transfers"
#define UNIT_EVENTS "events"

#define EVENT(name, number, unit, status) {#name, UNIT_##unit, number, ETHOSU_PMU_##name},
static const struct npuprof_driver_event u55_events[] = {
#if !defined(ETHOSU85) || defined(ETHOSU_MULTI_VARIANT)
#include "../../format/events_u55.def"
#endif
    {NULL, NULL, 0, 0},
};
static const struct npuprof_driver_event u85_events[] = {
#if defined(ETHOSU85) || defined(ETHOSU_MULTI_VARIANT)
#include "../../format/events_u85.def"
#endif
    {NULL, NULL, 0, 0},
};

static const struct npuprof_driver_event *events_of(unsigned product)
{
    return product == NPUPROF_PRODUCT_U85 ? u85_events : u55_events;
}

const struct npuprof_driver_event *npuprof_driver_event_numbered(unsigned product, uint16_t number)
{
    for (const struct npuprof_driver_event *event = events_of(product); event->name; event++)
        if (event->number == number)
            return event;
    return NULL;
}

const struct npuprof_driver_event *npuprof_driver_event_for(unsigned product, int enumerator)
{
    for (const struct npuprof_driver_event *event = events_of(product); event->name; event++)
        if (event->enumerator == enumerator)
            return event;
    return NULL;
}
#endif
