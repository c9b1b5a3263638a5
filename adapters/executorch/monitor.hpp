// What the monitor's files share.
#ifndef NPUPROF_EXECUTORCH_MONITOR_HPP
#define NPUPROF_EXECUTORCH_MONITOR_HPP

#include "../common/adapter.h"

#ifndef ET_ARM_ETHOSU_MAX_PROFILED_DELEGATES
#define ET_ARM_ETHOSU_MAX_PROFILED_DELEGATES 16
#endif

namespace npuprof_executorch
{

constexpr size_t max_delegates = ET_ARM_ETHOSU_MAX_PROFILED_DELEGATES;

struct Copies {
    uint64_t calls, bytes;
};

// The back end's work, for one delegate or for all.
struct Work {
    uint64_t calls;
    npuprof_sums npu;
    Copies copies[2]; // by enum npuprof_copy
};

struct Delegate {
    const void *identity; // its handle or, where no hook gives that, its payload
    Work work;
};

// All that was seen from StartMeasurements to StopMeasurements.
struct Measurement {
    uint64_t inferences;
    uint64_t cpu_cycles, backend_cycles;
    Work all;
    Delegate delegates[max_delegates];
    size_t delegate_count;
    bool too_many_delegates;
};

// text_report.cpp
void print_text_report(const Measurement &measurement);

// arm_perf_monitor.cpp
void log_info(const char *line);
void log_error(const char *line);
void count_timed_copy(size_t bytes, uint64_t began, uint64_t ended);

} // namespace npuprof_executorch

#endif
