/* The one way to the table of event names, so that it is linked only where it may be needed. */
#include "adapter.h"

#if NPUPROF_ENABLE

struct npuprof_settings *npuprof_adapter_settings(void)
{
    static const struct npuprof_event_names names = {npuprof_select_events, npuprof_event_numbered};

    npuprof_adapter.names = &names;
    return &npuprof_settings;
}

#endif
