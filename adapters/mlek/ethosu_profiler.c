/* Takes the place of the file of this name in the ML Embedded Evaluation Kit, behind the kit's own
 * header. The kit prints its report from what ethosu_get_pmu_counters returns.
 *
 * The kit reads the counters before and after whatever it profiles. If the NPU ran between the
 * two readings, that stretch is an inference. */
#include <ethosu_profiler.h>

#include <stdio.h>
#include <string.h>

#if __has_include(<hal_log.h>)
#include <hal_log.h>
#else
#include <log_macros.h>
#endif

#include "../common/event_choice.h"
#include "../driver/driver_hooks.h"

#define SLOTS (sizeof((ethosu_pmu_counters *)0)->npu_evt_counters / sizeof(npu_evt_counter))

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

#include "../../format/records.h"

/* Some vendors define CPU_PROFILE_ENABLED in a C file of their own. So unless the build says
 * otherwise, the kit is taken to read its CPU clock just after the NPU's counters. */
#ifndef NPUPROF_KIT_TIMES_CPU
#define NPUPROF_KIT_TIMES_CPU 1
#endif

#define MAX_MODELS 8
#define IDLE_SLOT SLOTS /* the derived counter's place among the sums */

/* NPU ACTIVE is the cycle counter less idle, so it takes no counter and works on every NPU. */
static const struct npuprof_event_choice usual_events = {
    .lists = {NPUPROF_LIST_FOR(U55, NPUPROF_U55_PRESET_MEMORY),
              NPUPROF_LIST_FOR(U65, NPUPROF_U55_PRESET_MEMORY),
              NPUPROF_LIST_FOR(U85, NPUPROF_U85_PRESET_MEMORY NPUPROF_U85_PRESET_COMPUTE)},
    .select = npuprof_count_together,
};
const struct npuprof_runtime npuprof_runtime = {.usual_events = &usual_events};

static const char *const unit_names[] = {
    [NPUPROF_UNIT_NONE] = "",
    [NPUPROF_UNIT_CYCLES] = "cycles",
    [NPUPROF_UNIT_PORT_CYCLES] = "cycles",
    [NPUPROF_UNIT_BEATS] = "beats",
    [NPUPROF_UNIT_TRANSACTIONS] = "transactions",
    [NPUPROF_UNIT_TRANSFERS] = "transfers",
    [NPUPROF_UNIT_EVENTS] = "events",
};

enum stretch {
    NO_STRETCH,
    AFTER_FIRST_READING,
    IN_INFERENCE, /* a job has followed that reading, and the region is open */
};

static struct {
    enum stretch stretch;
    bool has_trouble; /* since the reset: something that a second reading has to warn of */
    bool has_lost_jobs;
    bool warned_of_isolation;
    uint32_t overflowed; /* a bit for each slot */
    uint32_t first_reading_at, phase_marks;
    const struct npuprof_npu *named_for; /* NULL until a job has shown what the slots hold */
    const uint32_t *sources[SLOTS + 1];  /* of each slot after the first, in the job's reading */
    ethosu_pmu_counters counters;        /* since the reset */
} kit;

/* Numbers the models of a program by their first payload, to keep their figures apart. */
static IN_LINE uint32_t model_index(const void *payload, size_t payload_bytes)
{
    static struct {
        const void *payload;
        size_t bytes;
    } models[MAX_MODELS];

    for (uint32_t i = 0; i < MAX_MODELS; i++) {
        if (models[i].payload == payload && models[i].bytes == payload_bytes)
            return i;
        if (!models[i].payload) {
            models[i].payload = payload;
            models[i].bytes = payload_bytes;
            npuprof_schedule_hasten();
            return i;
        }
    }
    /* An address is not a small number, but it keeps further models apart as well. */
    return (uint32_t)(uintptr_t)payload;
}

static void before_job(const void *payload, size_t payload_bytes)
{
    /* A region cannot be dated back past a phase of the program's own. */
    if (kit.stretch == AFTER_FIRST_READING && kit.phase_marks == npuprof_adapter.phase_marks) {
        kit.stretch = IN_INFERENCE;
        npuprof_adapter_region_begin(NPUPROF_KIND_INFERENCE, "inference",
                                     model_index(payload, payload_bytes), kit.first_reading_at);
    } else if (kit.stretch != IN_INFERENCE) {
        npuprof_schedule_note();
    }
}

static void name_slot(size_t place, const struct npuprof_npu *npu,
                      const struct npuprof_event *event)
{
    static char names[SLOTS - 1][sizeof "NPU ETHOSU_PMU_" + NPUPROF_LONGEST_EVENT_NAME];
    npu_evt_counter *slot = &kit.counters.npu_evt_counters[place];

    /* The kit spells a U85's events with the driver's prefix, and the others' without. */
    snprintf(names[place - 1], sizeof *names, "NPU %s%s",
             npu->product == NPUPROF_PRODUCT_U85 ? "ETHOSU_PMU_" : "", event->name);
    slot->name = names[place - 1];
    slot->unit = unit_names[event->unit];
    slot->event_type =
        (enum ethosu_pmu_event_type)npuprof_enumerator_of_event(npu->product, event->number);
}

static const uint32_t no_count = 0;

static OUT_OF_LINE void name_slots(const struct npuprof_npu *npu)
{
    const struct npuprof_turn *turn = npu->profiler.turn;
    const uint32_t *counts = npu->profiler.reading.counters;
    npu_evt_counter *active = &kit.counters.npu_evt_counters[0];
    size_t filled = 1;
    uint32_t started = npuprof_adapter_now();

    for (size_t slot = 0; slot <= IDLE_SLOT; slot++)
        kit.sources[slot] = &no_count;
    kit.named_for = npu;
    active->event_type = ETHOSU_PMU_NPU_ACTIVE;
    active->name = "NPU ACTIVE";
    active->unit = "cycles";
    if (turn->idle_counter != NPUPROF_NO_IDLE_COUNTER) {
        kit.sources[IDLE_SLOT] = &counts[turn->idle_counter];
        kit.counters.npu_derived_counters[0].name = "NPU IDLE";
        kit.counters.npu_derived_counters[0].unit = "cycles";
    }
    for (uint8_t i = 0; npuprof_adapter_counts_in_full(npu) && i < turn->count; i++) {
        const struct npuprof_event *event = npuprof_adapter_event(npu, turn->events[i]);

        if (!event || event->number == NPUPROF_EVENT_NPU_ACTIVE ||
            event->number == NPUPROF_EVENT_NPU_IDLE || event->number == NPUPROF_EVENT_NONE ||
            filled == SLOTS)
            continue;
        kit.sources[filled] = &counts[i];
        name_slot(filled++, npu, event);
    }
    npuprof_adapter_context(0)->left_out += npuprof_adapter_now() - started;
}

static IN_LINE uint32_t *value_of(size_t slot)
{
    return slot == IDLE_SLOT ? &kit.counters.npu_derived_counters[0].counter_value
                             : &kit.counters.npu_evt_counters[slot].counter_value;
}

/* The kit's values have 32 bits. One that does not fit is the most that does, with a warning. */
static OUT_OF_LINE void overflow(size_t slot)
{
    *value_of(slot) = UINT32_MAX;
    kit.overflowed |= 1u << slot;
    kit.has_trouble = true;
}

static IN_LINE void add_to_slot(size_t slot, uint32_t count)
{
    *value_of(slot) += count;
    if (*value_of(slot) < count)
        overflow(slot);
}

static OUT_OF_LINE void add_overflows(const struct npuprof *profiler)
{
    const struct npuprof_job *job = &profiler->job;

    kit.counters.npu_total_ccnt += (uint64_t)job->npu_cycles_high << 32;
    if (job->npu_cycles_high)
        overflow(0);
    for (size_t slot = 1; slot < SLOTS && kit.sources[slot] != &no_count; slot++)
        if (job->overflowed & 1u << (kit.sources[slot] - profiler->reading.counters))
            overflow(slot);
}

static void after_job(void *context)
{
    const struct npuprof_npu *npu = npuprof_adapter.last_npu;

    (void)context;
    if (!npu || !npu->profiler.job.valid || npu != kit.named_for) {
        if (!npu || !npu->profiler.job.valid || npuprof_settings.isolation) {
            kit.has_lost_jobs = kit.has_trouble = true;
            kit.named_for = NULL; /* NPU_IDLE may now take an event's place */
            return;
        }
        name_slots(npu);
    }
    const struct npuprof *profiler = &npu->profiler;
    uint32_t cycles = profiler->reading.npu_cycles, idle = *kit.sources[IDLE_SLOT];
    kit.counters.npu_total_ccnt += (uint64_t)cycles + idle;
    add_to_slot(0, cycles);
    add_to_slot(IDLE_SLOT, idle);
    UNROLLED
    for (size_t slot = 1; slot < SLOTS; slot++)
        add_to_slot(slot, *kit.sources[slot]);
    if (profiler->job.overflowed || profiler->job.npu_cycles_high)
        add_overflows(profiler);
}

static IN_LINE void end_stretch(void)
{
    if (kit.stretch == IN_INFERENCE) {
        npuprof_adapter_region_end(npuprof_adapter_now());
        npuprof_schedule_count(1);
    }
    kit.stretch = NO_STRETCH;
}

/* The kit is timing nothing now, so printing would disturb no figure. */
static IN_LINE void end_profile(void)
{
    if (kit.stretch != NO_STRETCH)
        end_stretch();
    npuprof_schedule_offer();
}

void ethosu_pmu_final(void)
{
    end_profile();
}

void ethosu_pmu_reset_counters(void)
{
    end_profile();
    kit.has_trouble = kit.has_lost_jobs = false;
    kit.overflowed = 0;
    kit.counters.npu_total_ccnt = 0;
    *value_of(IDLE_SLOT) = 0;
    UNROLLED
    for (size_t slot = 0; slot < SLOTS; slot++)
        kit.counters.npu_evt_counters[slot].counter_value = 0;
}

static OUT_OF_LINE void set_up_kit(void)
{
    static const struct npuprof_listener listener = {.before_job = before_job,
                                                     .after_job = after_job};

    blank_counters(&kit.counters);
    npuprof_adapter_start();
    npuprof_adapter_listen(&listener);
    npuprof_schedule_exit();
}

void ethosu_pmu_init(void)
{
    if (!kit.counters.num_total_counters)
        set_up_kit();
    ethosu_pmu_reset_counters();
}

/* The kit's macro is two statements. */
static OUT_OF_LINE void warn_of_trouble(void)
{
    for (size_t slot = 0; slot <= IDLE_SLOT; slot++) {
        if (kit.overflowed & 1u << slot) {
            warn("Counter overflow detected for %s.\n",
                 slot == IDLE_SLOT ? "NPU IDLE" : kit.counters.npu_evt_counters[slot].name);
        }
    }
    if (npuprof_settings.isolation) {
        if (!kit.warned_of_isolation) {
            warn("Isolated mode has no figures for the kit's report: read the capture.\n");
        }
        kit.warned_of_isolation = true;
    } else if (kit.has_lost_jobs) {
        warn("An NPU job failed or was not measured, so the kit's means are too low.\n");
    }
    if (!npuprof_adapter.jobs && !npuprof_adapter.warnings) {
        npuprof_adapter_warn(NPUPROF_WARNING_NO_DRIVER_HOOKS);
        npuprof_schedule_count(1);
    }
}

ethosu_pmu_counters ethosu_get_pmu_counters(void)
{
    ethosu_pmu_counters counters;

    if (kit.stretch != NO_STRETCH) {
        if (kit.stretch != IN_INFERENCE) /* the hooks may be silent */
            kit.has_trouble = true;
        end_stretch();
        if (kit.has_trouble)
            warn_of_trouble();
        if (!NPUPROF_KIT_TIMES_CPU)
            npuprof_schedule_offer();
    } else {
        if (!kit.counters.num_total_counters)
            set_up_kit();
        kit.stretch = AFTER_FIRST_READING;
        kit.phase_marks = npuprof_adapter.phase_marks;
        kit.first_reading_at = npuprof_adapter_now();
    }
    /* Slot by slot, this takes half the instructions of the memcpy that a whole copy becomes. */
    counters.npu_total_ccnt = kit.counters.npu_total_ccnt;
    UNROLLED
    for (size_t slot = 0; slot < SLOTS; slot++)
        counters.npu_evt_counters[slot] = kit.counters.npu_evt_counters[slot];
    for (size_t slot = 0; slot < ETHOSU_DERIVED_NCOUNTERS; slot++)
        counters.npu_derived_counters[slot] = kit.counters.npu_derived_counters[slot];
    counters.num_total_counters = ETHOSU_PROFILER_NUM_COUNTERS;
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
