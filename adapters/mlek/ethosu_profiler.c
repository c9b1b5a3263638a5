/* Takes the place of the file of this name in the ML Embedded Evaluation Kit, behind the kit's own
 * header. The kit prints its report from what ethosu_get_pmu_counters returns.
 *
 * The kit reads the counters before and after whatever it profiles. If the NPU ran between the
 * two readings, that stretch is an inference. */
#include <ethosu_profiler.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<hal_log.h>)
#include <hal_log.h>
#else
#include <log_macros.h>
#endif

#include "../common/adapter.h"
#include "../driver/driver_hooks.h"

#define SLOTS (sizeof((ethosu_pmu_counters *)0)->npu_evt_counters / sizeof(npu_evt_counter))
#define NAME_BYTES 48

/* The kit prints every slot, so one without a figure says so in its name. */
#define NOT_MEASURED "(not measured)"

/* Which of these a kit has depends on its release and its vendor. */
void ethosu_clear_cache_states(void) __attribute__((weak));
void platform_ethosu_inference_begin(void) __attribute__((weak));
void platform_ethosu_inference_end(void) __attribute__((weak));

/* Older headers lack it. */
void ethosu_pmu_final(void); /* NOLINT(readability-redundant-declaration) */

static void blank_counters(ethosu_pmu_counters *counters)
{
    memset(counters, 0, sizeof *counters);
    counters->num_total_counters = ETHOSU_PROFILER_NUM_COUNTERS;
    for (size_t i = 0; i < SLOTS; i++) {
        npu_evt_counter *slot = &counters->npu_evt_counters[i];

        slot->event_type = ETHOSU_PMU_NO_EVENT;
        slot->event_mask = 1u << i;
        slot->name = NOT_MEASURED;
        slot->unit = "";
    }
    for (size_t i = 0; i < ETHOSU_DERIVED_NCOUNTERS; i++) {
        counters->npu_derived_counters[i].name = NOT_MEASURED;
        counters->npu_derived_counters[i].unit = "";
    }
}

#if !NPUPROF_ENABLE

void ethosu_pmu_init(void) {}
void ethosu_pmu_reset_counters(void) {}
void ethosu_pmu_final(void) {}

ethosu_pmu_counters ethosu_get_pmu_counters(void)
{
    ethosu_pmu_counters counters;

    blank_counters(&counters);
    return counters;
}

#else

/* NPU ACTIVE is the cycle counter less idle, so it takes no counter and works on every NPU. */
#define AXI_EVENTS "AXI0_RD_DATA_BEAT_RECEIVED,AXI0_WR_DATA_BEAT_WRITTEN,AXI1_RD_DATA_BEAT_RECEIVED"
static const char *const usual_events[] = {
    AXI_EVENTS,
    AXI_EVENTS,
    ("SRAM_RD_DATA_BEAT_RECEIVED,SRAM_WR_DATA_BEAT_WRITTEN,EXT_RD_DATA_BEAT_RECEIVED,"
     "EXT_WR_DATA_BEAT_WRITTEN,MAC_ACTIVE,AO_ACTIVE,WD_ACTIVE"),
};

static const char *const unit_names[] = {
    [NPUPROF_UNIT_NONE] = "",
    [NPUPROF_UNIT_CYCLES] = "cycles",
    [NPUPROF_UNIT_PORT_CYCLES] = "cycles",
    [NPUPROF_UNIT_BEATS] = "beats",
    [NPUPROF_UNIT_TRANSACTIONS] = "transactions",
    [NPUPROF_UNIT_TRANSFERS] = "transfers",
    [NPUPROF_UNIT_EVENTS] = "events",
};

static struct {
    struct npuprof_sums since_reset;
    struct npuprof_sums before_reset; /* names the slots until the next job */
    uint64_t first_reading_at;
    bool between_readings;
    bool has_region;
    bool has_news; /* for the capture */
    bool hooks_fired;
    bool warned_of_silence;
    bool warned_of_isolation;
} state;

static void before_job(void *context, const void *payload, size_t payload_bytes)
{
    (void)context;
    state.hooks_fired = state.has_news = true;
    if (state.between_readings && !state.has_region) {
        npuprof_adapter_region_begin(NPUPROF_KIND_INFERENCE, "inference",
                                     npuprof_adapter_model_index(payload, payload_bytes),
                                     state.first_reading_at);
        state.has_region = true;
    }
}

static void after_job(void *context, const struct npuprof_sums *job)
{
    (void)context;
    npuprof_sums_add(&state.since_reset, job);
}

static struct npuprof_listener listener = {before_job, after_job, NULL, NULL};

static void end_stretch(void)
{
    if (state.has_region)
        npuprof_adapter_region_end(npuprof_adapter_now());
    state.between_readings = state.has_region = false;
}

static void flush_news(void)
{
    if (state.has_news)
        npuprof_adapter_flush();
    state.has_news = false;
}

void ethosu_pmu_reset_counters(void)
{
    end_stretch();
    flush_news();
    if (state.since_reset.jobs)
        state.before_reset = state.since_reset;
    memset(&state.since_reset, 0, sizeof state.since_reset);
}

void ethosu_pmu_init(void)
{
#ifdef CPU_PROFILE_ENABLED
    static bool flushes_at_exit;

    if (!flushes_at_exit)
        flushes_at_exit = atexit(ethosu_pmu_final) == 0;
#endif
    ethosu_pmu_reset_counters();
    npuprof_adapter_start(usual_events);
    npuprof_adapter_listen(&listener);
}

void ethosu_pmu_final(void)
{
    end_stretch();
    flush_news();
}

/* The kit's values have 32 bits. One that does not fit is the most that does, with a warning. */
static uint32_t narrow(uint64_t value, bool overflowed, const char *name)
{
    if (!overflowed && value <= UINT32_MAX)
        return (uint32_t)value;
    warn("Counter overflow detected for %s.\n", name);
    (void)name;
    return UINT32_MAX;
}

/* The kit's CPU TOTAL includes this, so a name is made only when its slot's event changes. */
static const char *name_for(size_t slot, const struct npuprof_event *event, unsigned product)
{
    static const struct npuprof_event *named[SLOTS];
    static char names[SLOTS][NAME_BYTES];

    /* The kit spells a U85's events with the driver's prefix, and the others' without. */
    if (named[slot] != event)
        snprintf(names[slot], NAME_BYTES, "NPU %s%s",
                 product == NPUPROF_PRODUCT_U85 ? "ETHOSU_PMU_" : "", event->name);
    named[slot] = event;
    return names[slot];
}

static void fill_event_slots(npu_evt_counter *slots, const struct npuprof_sums *sums)
{
    const struct npuprof_sums *named = sums->jobs ? sums : &state.before_reset;
    size_t slot = 1;

    for (unsigned i = 0; i < named->event_count && slot < SLOTS; i++) {
        const struct npuprof_event *event =
            npuprof_event_numbered(named->product, named->events[i]);

        if (!event || event->number == NPUPROF_EVENT_NPU_ACTIVE ||
            event->number == NPUPROF_EVENT_NPU_IDLE || event->number == NPUPROF_EVENT_NONE)
            continue;
        slots[slot].event_type =
            (enum ethosu_pmu_event_type)npuprof_enumerator_of_event(named->product, event);
        slots[slot].name = name_for(slot, event, named->product);
        slots[slot].unit = unit_names[event->unit];
        if (sums->jobs)
            slots[slot].counter_value =
                narrow(sums->counters[i], npuprof_sums_overflowed(sums, i), slots[slot].name);
        slot++;
    }
}

static void fill_counters(ethosu_pmu_counters *counters, const struct npuprof_sums *sums)
{
    npu_evt_counter *active = &counters->npu_evt_counters[0];
    npu_derived_counter *idle = &counters->npu_derived_counters[0];

    counters->npu_total_ccnt = sums->npu_cycles;
    active->event_type = ETHOSU_PMU_NPU_ACTIVE;
    active->name = "NPU ACTIVE";
    active->unit = "cycles";
    active->counter_value = narrow(sums->npu_cycles, false, active->name);
    fill_event_slots(counters->npu_evt_counters, sums);
    if (!sums->idle_unknown) {
        counters->npu_total_ccnt += sums->idle_cycles;
        idle->name = "NPU IDLE";
        idle->unit = "cycles";
        idle->counter_value = narrow(sums->idle_cycles, false, idle->name);
    }
}

static void warn_of_missing_jobs(void)
{
    if (npuprof_settings.isolation) {
        if (!state.warned_of_isolation) { /* the kit's macro is two statements */
            warn("Isolated mode has no figures for the kit's report: read the capture.\n");
        }
        state.warned_of_isolation = true;
    } else if (state.since_reset.lost_jobs) {
        warn("An NPU job failed or was not measured, so the kit's means are too low.\n");
    }
    if (!state.hooks_fired && !state.warned_of_silence) {
        npuprof_adapter_warn("The driver's hooks had not fired by the end of the first profile: "
                             "it did not use the NPU, or something else defines "
                             "ethosu_inference_begin.");
        state.warned_of_silence = state.has_news = true;
    }
}

ethosu_pmu_counters ethosu_get_pmu_counters(void)
{
    ethosu_pmu_counters counters;
    bool is_second = state.between_readings;

    end_stretch();
    blank_counters(&counters);
    if (state.hooks_fired && !npuprof_settings.isolation)
        fill_counters(&counters, &state.since_reset);
    if (is_second) {
        warn_of_missing_jobs();
#ifndef CPU_PROFILE_ENABLED /* the kit reads its CPU clock next, and would time the printing */
        flush_news();
#endif
    } else {
        state.between_readings = true;
        state.first_reading_at = npuprof_adapter_now();
    }
    return counters;
}

#endif

#if NPUPROF_DRIVER_HOOKS
/* The kit needs its own calls here even with profiling off. */
static void begin_job(struct ethosu_driver *driver)
{
    if (ethosu_clear_cache_states)
        ethosu_clear_cache_states();
    if (platform_ethosu_inference_begin)
        platform_ethosu_inference_begin();
    npuprof_adapter_job_begin(driver);
}

static void end_job(struct ethosu_driver *driver)
{
    npuprof_adapter_job_end(driver);
    if (platform_ethosu_inference_end)
        platform_ethosu_inference_end();
}

NPUPROF_DEFINE_DRIVER_HOOKS(begin_job, end_job)
#endif
