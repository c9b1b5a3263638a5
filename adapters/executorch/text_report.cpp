// The report that ExecuTorch's own monitor prints, line for line. A line whose figure was not
// measured is left out.
#include "npuprof.h"

#if defined(ETHOSU) && NPUPROF_ENABLE
#include <cstdarg>
#include <cstdio>

#include "monitor.hpp"

namespace npuprof_executorch
{
namespace
{

#ifdef ET_ARM_ETHOSU_PER_DELEGATE_PROFILING
constexpr bool wants_delegates = true;
#else
constexpr bool wants_delegates = false;
#endif
#ifdef ET_ARM_ETHOSU_PROFILE_IO_COPIES
constexpr bool wants_copies = true;
#else
constexpr bool wants_copies = false;
#endif

constexpr size_t line_bytes = 384;

__attribute__((format(printf, 1, 2))) void say(const char *format, ...)
{
    char line[line_bytes];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    log_info(line);
}

void say_total(const Measurement &measurement, const char *label, uint64_t total, const char *unit)
{
    say("%s %s%s (%s per inference)", label, npuprof_decimal(total).text, unit,
        npuprof_quotient(total, measurement.inferences).text);
}

bool has_copies(const Work &work)
{
    return wants_copies &&
           (work.copies[NPUPROF_COPY_INPUT].calls || work.copies[NPUPROF_COPY_OUTPUT].calls);
}

void say_copies(const char *subject, const Work &work)
{
    static const char *const directions[] = {"input", "output"};

    for (size_t i = 0; i < 2; i++)
        say("%s %s copy: %s calls, %s bytes", subject, directions[i],
            npuprof_decimal(work.copies[i].calls).text, npuprof_decimal(work.copies[i].bytes).text);
}

void say_all_copies(const Measurement &measurement)
{
    const Copies &inputs = measurement.all.copies[NPUPROF_COPY_INPUT];
    const Copies &outputs = measurement.all.copies[NPUPROF_COPY_OUTPUT];

    say_total(measurement, "Ethos-U IO copy calls:", inputs.calls + outputs.calls, "");
    say_total(measurement, "Ethos-U IO copy bytes:", inputs.bytes + outputs.bytes, " bytes");
    say_copies("Ethos-U", measurement.all);
}

void say_unknown_ratios()
{
    say("Inference CPU ratio: ?.?? %%");
    say("Inference NPU ratio: ?.?? %%");
}

void say_ratios(const Measurement &measurement)
{
    uint64_t total = measurement.cpu_cycles;
    const npuprof_sums &npu = measurement.all.npu;
    uint64_t waiting = npu.cpu_cycles;

    if (waiting < npuprof_least_wait(npuprof_adapter_context(0), npu.npu_cycles, npu.idle_cycles)) {
        say("NOTE: the CPU's cycles leave out its sleep, or this is a simulator");
        say_unknown_ratios();
    } else {
        say("NOTE: the ratios are shares of CPU time, and mean nothing on a simulator");
        say("Inference CPU ratio: %s %%", npuprof_quotient(100 * (total - waiting), total).text);
        say("Inference NPU ratio: %s %%", npuprof_quotient(100 * waiting, total).text);
    }
    say_total(measurement, "cpu_wait_for_npu_cntr :", waiting, " CPU cycles");
}

void say_cpu_figures(const Measurement &measurement)
{
    const Work &all = measurement.all;
    bool timed = measurement.cpu_cycles && !all.npu.cpu_cycles_unknown;

    if (timed && all.calls) {
        say("Profiler report, CPU cycles per operator:");
        say_total(measurement, "ethos-u : cycle_cnt :", measurement.backend_cycles, " cycles");
    }
    if (has_copies(all))
        say_all_copies(measurement);
    if (timed && all.calls)
        say_total(measurement, "Operator(s) total:", measurement.backend_cycles, " CPU cycles");
    if (timed)
        say_total(measurement, "Inference runtime:", measurement.cpu_cycles, " CPU cycles total");
    if (timed && all.npu.jobs && all.npu.cpu_cycles <= measurement.cpu_cycles)
        say_ratios(measurement);
    else
        say_unknown_ratios();
}

const char *event_name(const npuprof_sums &sums, unsigned counter)
{
    const npuprof_event *event = npuprof_event_numbered(sums.product, sums.events[counter]);

    return event ? event->name : "UNKNOWN";
}

void say_counters(const Measurement &measurement)
{
    const npuprof_sums &sums = measurement.all.npu;

    say("Ethos-U PMU report:");
    say_total(measurement, "ethosu_pmu_cycle_cntr :", sums.npu_cycles, "");
    for (unsigned i = 0; i < sums.event_count; i++) {
        char label[sizeof "ethosu_pmu_cntr255 :"];

        snprintf(label, sizeof label, "ethosu_pmu_cntr%u :", i);
        if (!npuprof_sums_overflowed(&sums, i))
            say_total(measurement, label, sums.counters[i], "");
        else
            say("Counter overflow detected for %s.", event_name(sums, i));
    }
    if (!sums.event_count)
        say("npuprof: the jobs did not all count the same events; the capture has the counters");
}

void say_delegate(const Measurement &measurement, unsigned index)
{
    const Work &work = measurement.delegates[index].work;
    char subject[sizeof "Ethos-U delegate 4294967295"];

    snprintf(subject, sizeof subject, "Ethos-U delegate %u", index);
    say("%s: %s backend invocations, %s NPU invocations", subject, npuprof_decimal(work.calls).text,
        npuprof_decimal(work.npu.jobs).text);
    if (work.npu.jobs)
        say("%s PMU cycles: %s", subject, npuprof_decimal(work.npu.npu_cycles).text);
    // Counters go by position, so they mean something only under the one list of events.
    for (unsigned i = 0; i < work.npu.event_count && i < measurement.all.npu.event_count; i++)
        if (!npuprof_sums_overflowed(&work.npu, i))
            say("%s PMU counter %u: %s", subject, i, npuprof_decimal(work.npu.counters[i]).text);
    if (has_copies(measurement.all))
        say_copies(subject, work);
}

void say_delegates(const Measurement &measurement)
{
    say("Ethos-U per-delegate PMU report:");
    for (unsigned i = 0; i < measurement.delegate_count; i++)
        say_delegate(measurement, i);
    if (measurement.too_many_delegates) {
        char line[line_bytes];

        snprintf(line, sizeof line,
                 "Ethos-U per-delegate profiling exceeded its capacity of %u delegates",
                 static_cast<unsigned>(max_delegates));
        log_error(line);
    }
}

void say_events(const npuprof_sums &sums)
{
    char list[line_bytes] = "";
    size_t length = 0;

    for (unsigned i = 0; i < sums.event_count && length < sizeof list; i++)
        length +=
            static_cast<size_t>(snprintf(list + length, sizeof list - length, "%sETHOSU_PMU_%s",
                                         i ? ", " : "", event_name(sums, i)));
    say("Ethos-U PMU Events:[%s]", list);
}

} // namespace

void print_text_report(const Measurement &measurement)
{
    const npuprof_sums &npu = measurement.all.npu;

    // Means over whole inferences are all that this report can say.
    if (!measurement.inferences || npu.lost_jobs) {
        log_error(npu.lost_jobs
                      ? "npuprof: no text report, as an NPU job failed or was not measured"
                      : "npuprof: no text report, as no inference was completed");
        return;
    }
    say("NPU Inferences : %s", npuprof_decimal(measurement.inferences).text);
    if (npu.jobs)
        say_total(measurement, "NPU delegations:", npu.jobs, "");
    say_cpu_figures(measurement);
    if (!npu.jobs)
        return;
    say_counters(measurement);
    if (wants_delegates && measurement.delegate_count)
        say_delegates(measurement);
    if (npu.event_count)
        say_events(npu);
}

} // namespace npuprof_executorch

#endif
