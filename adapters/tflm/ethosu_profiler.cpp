#include "ethosu_profiler.hpp"

#include <cstdio>
#include <cstring>
#include <new>

#include "../common/adapter.h"

#if NPUPROF_ENABLE

namespace tflite
{
namespace
{

constexpr uint64_t unknown = UINT64_MAX;

// The list that the NPUs are counting, if it is a profiler's choice and not the settings'.
constexpr size_t longest_name_bytes = 40;
char chosen_events[4 * longest_name_bytes];
const char *events_of_settings;

bool wants_text()
{
    return npuprof_settings.text_report && !npuprof_settings.isolation;
}

const char *name_of(ethosu_pmu_event_type enumerator)
{
    const npuprof_event *event = npuprof_event_of_enumerator(NPUPROF_PRODUCT_U55, enumerator);

    if (!event)
        event = npuprof_event_of_enumerator(NPUPROF_PRODUCT_U85, enumerator);
    return event ? event->name : "UNKNOWN";
}

void count_from_now_on(const char *list)
{
    NpuProfiler::Flush();
    if (!*chosen_events)
        events_of_settings = npuprof_settings.events;
    snprintf(chosen_events, sizeof chosen_events, "%s", list);
    npuprof_settings.events = *list ? chosen_events : events_of_settings;
    npuprof_adapter_restart();
}

} // namespace

EthosUProfiler::EthosUProfiler(ethosu_pmu_event_type event0, ethosu_pmu_event_type event1,
                               ethosu_pmu_event_type event2, ethosu_pmu_event_type event3,
                               size_t max_events)
    : events_{event0, event1, event2, event3}, entries_(new (std::nothrow) Entry[max_events]),
      max_entries_(entries_ ? max_events : 0)
{
}

EthosUProfiler::~EthosUProfiler()
{
    PrintNewEntries();
}

void EthosUProfiler::Prepare()
{
    static bool has_chosen;
    static ethosu_pmu_event_type chosen[kCounters];

    // Unmarked, this runs before every operator, so the usual case has to be quick.
    if (!has_chosen || memcmp(chosen, events_, sizeof chosen) != 0) {
        char list[sizeof chosen_events] = "";
        size_t length = 0;

        for (ethosu_pmu_event_type event : events_)
            if (event != ETHOSU_PMU_NO_EVENT && length < sizeof list)
                length += static_cast<size_t>(
                    snprintf(list + length, sizeof list - length, "%s,", name_of(event)));
        if (strcmp(list, chosen_events) != 0)
            count_from_now_on(list);
        memcpy(chosen, events_, sizeof chosen);
        has_chosen = true;
    }
    NpuProfiler::Prepare();
}

uint64_t EthosUProfiler::CounterIn(const npuprof_sums &sums, int counter) const
{
    if (events_[counter] == ETHOSU_PMU_NO_EVENT)
        return 0;
    const npuprof_event *event = npuprof_event_of_enumerator(sums.product, events_[counter]);
    int place = event ? npuprof_sums_find(&sums, event->number) : -1;

    if (place < 0 || npuprof_sums_overflowed(&sums, static_cast<unsigned>(place)))
        return unknown;
    return sums.counters[place];
}

void EthosUProfiler::Ended(const Event &event)
{
    const npuprof_sums &npu = event.npu;
    Entry entry = {event.tag, event.cpu_cycles, {}, npuprof_adapter_has_clock(), false};

    if (strcmp(event.tag, "ethos-u") == 0) {
        entry.ticks = npu.npu_cycles;
        entry.used_npu = npu.jobs && !npu.lost_jobs;
        entry.timed = entry.used_npu;
    }
    for (int i = 0; i < kCounters && npu.jobs; i++) {
        entry.counters[i] = CounterIn(npu, i);
        if (entry.counters[i] == unknown || totals_[i] == unknown)
            totals_[i] = unknown;
        else
            totals_[i] += entry.counters[i];
    }
    // The events inside an event are part of its time already.
    if (entry.timed && !event.depth)
        total_ticks_ += entry.ticks;
    if (entry_count_ < max_entries_)
        entries_[entry_count_++] = entry;
    else
        overflowed_ = true;
}

// The original prints these between operators, in the middle of the inference.
void EthosUProfiler::PrintNewEntries() const
{
    for (; wants_text() && printed_count_ < entry_count_; printed_count_++) {
        const Entry &entry = entries_[printed_count_];

        for (int i = 0; i < kCounters && entry.used_npu; i++) {
            if (entry.counters[i] == unknown)
                npuprof_adapter_print("npuprof: %s overflowed, or was not counted",
                                      name_of(events_[i]));
            else
                npuprof_adapter_print("%s : ethosu_pmu_cntr%d : %s", entry.tag, i,
                                      npuprof_decimal(entry.counters[i]).text);
        }
        if (entry.timed)
            npuprof_adapter_print("%s : cycle_cnt : %s cycles", entry.tag,
                                  npuprof_decimal(entry.ticks).text);
    }
}

void EthosUProfiler::Log() const
{
    PrintNewEntries();
    for (size_t i = 0; wants_text() && i < entry_count_; i++)
        if (entries_[i].timed)
            npuprof_adapter_print("%s took %s cycles", entries_[i].tag,
                                  npuprof_decimal(entries_[i].ticks).text);
    if (wants_text() && overflowed_)
        npuprof_adapter_print("Profiling event overflow, max: %s events",
                              npuprof_decimal(max_entries_).text);
    Flush();
}

uint64_t EthosUProfiler::GetTotalTicks() const
{
    return total_ticks_;
}

uint64_t EthosUProfiler::GetEthosuPMUTotal(int counter) const
{
    return counter >= 0 && counter < kCounters ? totals_[counter] : 0;
}

uint32_t EthosUProfiler::GetEthosuPMUCounter(int counter) const
{
    uint64_t total = GetEthosuPMUTotal(counter);

    return total < UINT32_MAX ? static_cast<uint32_t>(total) : UINT32_MAX;
}

} // namespace tflite

#endif
