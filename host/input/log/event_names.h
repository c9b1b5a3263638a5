/* Names for the counters that a log only numbers. None is ever guessed. */
#ifndef NPUPROF_INPUT_LOG_EVENT_NAMES_H
#define NPUPROF_INPUT_LOG_EVENT_NAMES_H

#include "base/error.h"
#include "input/run.h"

#define MAX_NUMBERED_COUNTERS 16
#define MAX_UNKNOWN_NAMES 1024

/* How the log says each counter was set up. Zeroed, it says nothing. */
struct programmed_events {
    struct {
        enum {
            EVENT_UNSTATED,
            EVENT_BY_HARDWARE_NUMBER,
            EVENT_BY_DRIVER_ENUM,
        } by;
        guint16 number;
    } counters[MAX_NUMBERED_COUNTERS];
    bool enum_is_renumbered; /* the driver is 2.0.0 or later */
};

struct event_names;

struct event_names *event_names_new(void);
void event_names_free(struct event_names *names);

/* Takes the user's names, NULL-terminated; an empty one, or "-", leaves a counter unnamed. */
bool event_names_supply(struct event_names *names, char **supplied, GError **error);

/* "cntr0"... */
const char *numbered_counter(unsigned index);

/* Skips ETHOSU_PMU_. */
const char *event_without_prefix(const char *name);

/* Interns a name. That memory never comes back, so past MAX_UNKNOWN_NAMES it gives NULL. */
const char *event_names_keep(struct event_names *names, const char *name);

bool event_is_known(const struct event_names *names, const char *name);

/* NPU_U85 if only that has one of the events, NPU_U55 if only the U55 and U65 do. */
enum npu_kind event_names_family(const struct event_names *names, const struct counters *counters);

/* Names the run's numbered counters: by what the report printed, else by how they were set up, else
 * by what the user supplied. Counters that were set to count nothing are removed. */
void event_names_apply(const struct event_names *names, const char *const *printed,
                       const struct programmed_events *programmed, struct run *run);

#endif
