#include "npu/pmu.h"

enum {
    PMCR = 0x00,
    PMCNTENSET = 0x04,
    PMCNTENCLR = 0x08,
    PMOVSSET = 0x0c,
    PMOVSCLR = 0x10,
    PMCCNTR_LOW = 0x20,
    PMCCNTR_HIGH = 0x24,
    PMCCNTR_CFG = 0x28,
    PMCAXI_CHAN = 0x2c,
    PMEVCNTR = 0x180,
    PMEVTYPER = 0x200,

    PMCR_ENABLE = 1,
    PMCR_ZERO_EVENTS = 2,
    PMCR_ZERO_CYCLES = 4,
    PMCR_MASK_ENABLE = 8,
    PMCR_COUNT_SHIFT = 11,

    CYCLES_BIT = 31,
    CYCLES_WIDTH = 48,
    EVENT_MASK = PMU_EVENT_NUMBERS - 1,
    EVENT_CYCLE = 17,
    SPURIOUS_COUNTS = 500,
};

static unsigned counter_count(const struct pmu *pmu)
{
    return pmu->system->npu.kind == NPU_U85 ? 8 : 4;
}

static bool is_counting(const struct pmu *pmu, unsigned bit)
{
    return pmu->state.clocked && pmu->state.control & PMCR_ENABLE && pmu->state.enabled >> bit & 1;
}

static void update_counter(struct pmu *pmu, unsigned index, uint64_t now)
{
    struct pmu_counter *counter = &pmu->state.counters[index];
    uint64_t total = counter->formula ? activity_value(pmu->activity, counter->formula, now) : 0;
    uint64_t value = counter->value + (is_counting(pmu, index) ? total - counter->seen : 0);

    pmu->state.overflows |= (uint32_t)(value > UINT32_MAX) << index;
    counter->value = (uint32_t)value;
    counter->seen = total;
}

static void update_cycles(struct pmu *pmu, uint64_t now)
{
    struct pmu_state *state = &pmu->state;

    if (is_counting(pmu, CYCLES_BIT) && !state->cycles_wait)
        state->cycles += now - state->cycles_seen;
    state->overflows |= (uint32_t)(state->cycles >> CYCLES_WIDTH != 0) << CYCLES_BIT;
    state->cycles %= UINT64_C(1) << CYCLES_WIDTH;
    state->cycles_seen = now;
}

static void update_all(struct pmu *pmu, uint64_t now)
{
    for (unsigned i = 0; i < counter_count(pmu); i++)
        update_counter(pmu, i, now);
    update_cycles(pmu, now);
}

static void choose_formula(struct pmu *pmu, struct pmu_counter *counter, uint64_t now)
{
    unsigned event = counter->event & EVENT_MASK;
    void *key = GUINT_TO_POINTER(pmu->state.channel * PMU_EVENT_NUMBERS + event);

    if (!g_hash_table_contains(pmu->formulas, key)) {
        struct formula formula = event_formula(pmu->system, event, pmu->state.channel);

        g_hash_table_insert(pmu->formulas, key, g_memdup2(&formula, sizeof formula));
    }
    pmu->was_selected[event] = event != NPUPROF_EVENT_NONE;
    if (pmu->state.channel & NPUPROF_CHANNEL_RESTRICT && npuprof_event_has_channel(event))
        pmu->selected_channels[event] |= 1u << (pmu->state.channel & NPUPROF_CHANNEL_MASK);
    counter->formula = g_hash_table_lookup(pmu->formulas, key);
    counter->seen = activity_value(pmu->activity, counter->formula, now);
}

/* Only these three events can start or stop the model's cycle counter. */
static bool is_happening(const struct pmu *pmu, unsigned event)
{
    if (event == NPUPROF_EVENT_NPU_ACTIVE)
        return pmu->activity->running && !pmu->system->options->switches[SWITCH_LACKS_NPU_ACTIVE];
    return event == EVENT_CYCLE || (event == NPUPROF_EVENT_NPU_IDLE && !pmu->activity->running);
}

static void gate_cycles(struct pmu *pmu)
{
    struct pmu_state *state = &pmu->state;

    if (is_happening(pmu, state->cycles_config >> 16 & EVENT_MASK)) {
        state->cycles_were_stopped |= !state->cycles_wait;
        state->cycles_wait = true;
    } else if (is_happening(pmu, state->cycles_config & EVENT_MASK) &&
               !(state->cycles_were_stopped &&
                 pmu->system->options->switches[SWITCH_CYCLES_STAY_STOPPED])) {
        state->cycles_wait = false;
    }
}

void pmu_follow(struct pmu *pmu, bool clocked, uint64_t now)
{
    update_all(pmu, now);
    pmu->state.clocked = clocked && !pmu->system->options->faults[FAULT_STOPPED_PMU_CLOCK];
    gate_cycles(pmu);
}

void pmu_init(struct pmu *pmu, const struct npu_system *system, const struct npu_activity *activity)
{
    *pmu = (struct pmu){.system = system,
                        .activity = activity,
                        .formulas = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
}

void pmu_clear(struct pmu *pmu)
{
    g_hash_table_unref(pmu->formulas);
}

void pmu_reset(struct pmu *pmu, uint64_t now)
{
    uint32_t start = pmu->system->options->faults[FAULT_COUNTER_START];

    pmu->state = (struct pmu_state){.cycles = start, .cycles_seen = now};
    for (unsigned i = 0; i < PMU_MAX_COUNTERS; i++)
        pmu->state.counters[i].value = start;
}

/* The index of the counter whose register this is, in the array at `first`; or -1. */
static int counter_at(const struct pmu *pmu, uint32_t offset, uint32_t first)
{
    return (offset - first) / 4 < counter_count(pmu) ? (int)(offset - first) / 4 : -1;
}

uint32_t pmu_read(struct pmu *pmu, uint32_t offset, uint64_t now)
{
    struct pmu_state *state = &pmu->state;
    int counter = counter_at(pmu, offset, PMEVCNTR), type = counter_at(pmu, offset, PMEVTYPER);

    if (counter >= 0) {
        update_counter(pmu, counter, now);
        return state->counters[counter].value;
    }
    if (type >= 0)
        return state->counters[type].event;
    update_cycles(pmu, now);
    switch (offset) {
    case PMCR:
        return state->control | counter_count(pmu) << PMCR_COUNT_SHIFT;
    case PMCNTENSET:
    case PMCNTENCLR:
        return state->enabled;
    case PMOVSSET:
    case PMOVSCLR:
        update_all(pmu, now);
        return state->overflows;
    case PMCCNTR_LOW:
        state->latched_high = state->cycles >> 32;
        return (uint32_t)state->cycles;
    case PMCCNTR_HIGH:
        return pmu->system->options->switches[SWITCH_LATCHES_CYCLES] ? state->latched_high
                                                                     : state->cycles >> 32;
    case PMCCNTR_CFG:
        return state->cycles_config;
    case PMCAXI_CHAN:
        return state->channel;
    default:
        return 0;
    }
}

static void write_control(struct pmu *pmu, uint32_t value)
{
    struct pmu_state *state = &pmu->state;
    uint32_t zeroed = 0;

    state->control = value & (PMCR_ENABLE | PMCR_MASK_ENABLE);
    for (unsigned i = 0; value & PMCR_ZERO_EVENTS && i < PMU_MAX_COUNTERS; i++) {
        uint32_t spurious = pmu->system->options->faults[FAULT_SPURIOUS_COUNTS];

        state->counters[i].value =
            spurious && state->counters[i].event == spurious ? SPURIOUS_COUNTS : 0;
        zeroed |= 1u << i;
    }
    if (value & PMCR_ZERO_CYCLES) {
        state->cycles = 0;
        zeroed |= 1u << CYCLES_BIT;
    }
    if (pmu->system->options->switches[SWITCH_ZEROING_CLEARS_OVERFLOW])
        state->overflows &= ~zeroed;
}

static void write_setting(struct pmu *pmu, uint32_t offset, uint32_t value, uint64_t now)
{
    struct pmu_state *state = &pmu->state;
    uint32_t counters = value & (1u << CYCLES_BIT | ((1u << counter_count(pmu)) - 1));

    switch (offset) {
    case PMCNTENSET:
        state->enabled |= counters;
        break;
    case PMCNTENCLR:
        state->enabled &= ~counters;
        break;
    case PMOVSSET:
        state->overflows |= counters;
        break;
    case PMOVSCLR:
        state->overflows &= ~counters;
        break;
    case PMCCNTR_LOW:
        state->cycles = state->cycles >> 32 << 32 | value;
        break;
    case PMCCNTR_HIGH:
        state->cycles = (uint64_t)(uint16_t)value << 32 | (uint32_t)state->cycles;
        break;
    case PMCCNTR_CFG:
        state->cycles_config = value;
        state->cycles_wait = value & EVENT_MASK;
        state->cycles_were_stopped = false;
        gate_cycles(pmu);
        break;
    case PMCAXI_CHAN:
        state->channel = value & 0x70f;
        for (unsigned i = 0; i < counter_count(pmu); i++)
            choose_formula(pmu, &state->counters[i], now);
        break;
    default:
        break;
    }
}

void pmu_write(struct pmu *pmu, uint32_t offset, uint32_t value, uint64_t now)
{
    int counter = counter_at(pmu, offset, PMEVCNTR), type = counter_at(pmu, offset, PMEVTYPER);

    update_all(pmu, now);
    if (offset == PMCR)
        write_control(pmu, value);
    if (!(pmu->state.control & PMCR_ENABLE))
        return;
    if (counter >= 0)
        pmu->state.counters[counter].value = value;
    if (type >= 0 && !pmu->system->options->faults[FAULT_STUCK_EVENTS]) {
        pmu->state.counters[type].event = value;
        choose_formula(pmu, &pmu->state.counters[type], now);
    }
    write_setting(pmu, offset, value, now);
}
