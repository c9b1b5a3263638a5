#include "input/log/event_names.h"

#include <string.h>

#define NUMBERED_PREFIX "cntr"
#define NO_EVENT "NO_EVENT"

enum {
    ON_U55 = 1,
    ON_U85 = 2,
};

struct event_names {
    GHashTable *products; /* from interned name to ON_U55 | ON_U85, or 0 if it is unknown */
    unsigned unknown_count;
    const char *supplied[MAX_NUMBERED_COUNTERS];
    unsigned supplied_count;
};

static unsigned products_with(const struct event_names *names, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(names->products, name));
}

static void add_events(struct event_names *names, enum npuprof_product product, unsigned bit)
{
    for (const struct npuprof_event *event = npuprof_events(product); event->name; event++) {
        const char *name = g_intern_static_string(event->name);

        g_hash_table_insert(names->products, (void *)name,
                            GUINT_TO_POINTER(products_with(names, name) | bit));
    }
}

struct event_names *event_names_new(void)
{
    struct event_names *names = g_new0(struct event_names, 1);

    names->products = g_hash_table_new(g_str_hash, g_str_equal);
    add_events(names, NPUPROF_PRODUCT_U55, ON_U55);
    add_events(names, NPUPROF_PRODUCT_U85, ON_U85);
    return names;
}

void event_names_free(struct event_names *names)
{
    g_hash_table_unref(names->products);
    g_free(names);
}

const char *numbered_counter(unsigned index)
{
    static const char *const names[MAX_NUMBERED_COUNTERS] = {
        "cntr0", "cntr1", "cntr2",  "cntr3",  "cntr4",  "cntr5",  "cntr6",  "cntr7",
        "cntr8", "cntr9", "cntr10", "cntr11", "cntr12", "cntr13", "cntr14", "cntr15",
    };

    return names[index];
}

/* -1 for a counter that has a name. */
static int number_of(const char *name)
{
    if (!g_str_has_prefix(name, NUMBERED_PREFIX))
        return -1;
    for (int index = 0; index < MAX_NUMBERED_COUNTERS; index++)
        if (g_str_equal(name, numbered_counter((unsigned)index)))
            return index;
    return -1;
}

const char *event_without_prefix(const char *name)
{
    bool prefixed = g_str_has_prefix(name, EVENT_PREFIX) && name[strlen(EVENT_PREFIX)];

    return name + (prefixed ? strlen(EVENT_PREFIX) : 0);
}

const char *event_names_keep(struct event_names *names, const char *name)
{
    void *kept;

    if (g_hash_table_lookup_extended(names->products, name, &kept, NULL))
        return kept;
    if (names->unknown_count == MAX_UNKNOWN_NAMES)
        return NULL;
    names->unknown_count++;
    name = g_intern_string(name);
    g_hash_table_insert(names->products, (void *)name, NULL);
    return name;
}

bool event_is_known(const struct event_names *names, const char *name)
{
    return products_with(names, name) != 0;
}

static bool is_among(const char *const *names, unsigned count, const char *name)
{
    for (unsigned i = 0; i < count; i++)
        if (names[i] == name && !g_str_equal(name, NO_EVENT))
            return true;
    return false;
}

bool event_names_supply(struct event_names *names, char **supplied, GError **error)
{
    for (; supplied && *supplied; supplied++) {
        g_autofree char *text = g_strstrip(g_ascii_strup(*supplied, -1));
        const char *name = event_without_prefix(text);

        if (names->supplied_count == MAX_NUMBERED_COUNTERS)
            return fail(error, "--events: no report has more than %d counters",
                        MAX_NUMBERED_COUNTERS);
        if (!*name || g_str_equal(name, "-"))
            name = NULL;
        else if (!event_is_known(names, name))
            return fail(error, "--events: '%s' is not an event; 'npuprof events' lists them",
                        *supplied);
        name = g_intern_string(name);
        if (name && is_among(names->supplied, names->supplied_count, name))
            return fail(error, "--events: %s is given twice", name);
        names->supplied[names->supplied_count++] = name;
    }
    return true;
}

enum npu_kind event_names_family(const struct event_names *names, const struct counters *counters)
{
    unsigned possible = ON_U55 | ON_U85;

    FOR_EACH_COUNTER (counter, counters) {
        unsigned products = products_with(names, counter->name);

        possible &= products ? products : possible;
    }
    return possible == ON_U85 ? NPU_U85 : possible == ON_U55 ? NPU_U55 : NPU_UNKNOWN;
}

static const char *by_hardware_number(enum npu_kind kind, unsigned number)
{
    if (kind != NPU_UNKNOWN)
        return npu_event_name(kind, number);
    const char *name = npu_event_name(NPU_U55, number);
    return g_strcmp0(name, npu_event_name(NPU_U85, number)) == 0 ? name : NULL;
}

static const char *by_driver_enum(enum npu_kind kind, unsigned number)
{
    if (kind == NPU_UNKNOWN)
        return number == 0 ? NO_EVENT : NULL;
    const struct npuprof_event *event = npuprof_events(npu_product(kind));
    for (; number && event->name; number--)
        event++;
    return event->name;
}

static const char *programmed_name(const struct programmed_events *programmed, unsigned index,
                                   enum npu_kind kind)
{
    unsigned number = programmed->counters[index].number;

    if (programmed->counters[index].by == EVENT_BY_HARDWARE_NUMBER)
        return g_intern_static_string(by_hardware_number(kind, number));
    if (programmed->counters[index].by == EVENT_BY_DRIVER_ENUM && !programmed->enum_is_renumbered)
        return g_intern_static_string(by_driver_enum(kind, number));
    return NULL;
}

static void rename_counters(struct counters *counters, const char *const *chosen)
{
    size_t kept = 0;

    for (size_t i = 0; i < counters->count; i++) {
        struct counter counter = counters->items[i];
        int index = number_of(counter.name);
        const char *name = index < 0 ? NULL : chosen[index];
        bool counts_nothing = name && g_str_equal(name, NO_EVENT);

        if (name && !counts_nothing)
            counter.name = name;
        if (!counts_nothing || counter.value != 0)
            counters->items[kept++] = counter;
    }
    counters->count = kept;
}

static struct trace *trace_of(const struct run *run)
{
    const struct run_stream *stream = length_of(run->streams) ? run->streams->pdata[0] : NULL;

    return stream && length_of(stream->traces) ? stream->traces->pdata[0] : NULL;
}

/* One more than the highest number among the run's counters. */
static unsigned count_numbered(const struct run *run)
{
    const struct trace *trace = trace_of(run);
    int highest = -1;

    FOR_EACH_COUNTER (counter, &run->counters)
        highest = MAX(highest, number_of(counter->name));
    for (guint i = 0; trace && i < trace->events->len; i++)
        highest = MAX(highest, number_of(trace->events->pdata[i]));
    FOR_EACH (struct run_region, region, run->regions) {
        const struct counters *counters = &region->counters;

        FOR_EACH_COUNTER (counter, counters)
            highest = MAX(highest, number_of(counter->name));
    }
    return (unsigned)(highest + 1);
}

static const char *choose_name(unsigned index, const char *printed, const char *programmed,
                               const char *supplied, struct run *run)
{
    const char *logged = programmed ? programmed : printed;

    if (printed && logged != printed)
        findings_add(run->findings, FINDING_EVENT_MISMATCH,
                     "The report calls counter %u %s, but the driver set it to %s, and it is "
                     "shown as that.",
                     index, printed, programmed);
    if (logged && supplied && logged != supplied)
        findings_add(run->findings, FINDING_EVENT_MISMATCH,
                     "--events calls counter %u %s, but the log says %s, and it is shown as that.",
                     index, supplied, logged);
    return logged ? logged : supplied;
}

void event_names_apply(const struct event_names *names, const char *const *printed,
                       const struct programmed_events *programmed, struct run *run)
{
    const char *chosen[MAX_NUMBERED_COUNTERS] = {0};
    unsigned count = count_numbered(run);
    struct trace *trace = trace_of(run);
    bool any = false;

    for (unsigned i = 0; i < count; i++) {
        const char *name = choose_name(i, printed[i], programmed_name(programmed, i, run->npu.kind),
                                       names->supplied[i], run);

        chosen[i] = name && !is_among(chosen, i, name) ? name : NULL;
        any |= chosen[i] != NULL;
    }
    if (count && names->supplied_count > count)
        findings_add(run->findings, FINDING_EVENT_MISMATCH,
                     "--events gives %u names, but the report has %u counter%s. Check that they "
                     "are this firmware's.",
                     names->supplied_count, count, plural(count));
    if (!any)
        return;
    rename_counters(&run->counters, chosen);
    FOR_EACH (struct run_region, region, run->regions)
        rename_counters(&region->counters, chosen);
    for (guint i = 0; trace && i < trace->events->len; i++) {
        int index = number_of(trace->events->pdata[i]);
        const char *name = index < 0 ? NULL : chosen[index];

        if (name && !g_str_equal(name, NO_EVENT))
            trace->events->pdata[i] = (void *)name;
    }
}
