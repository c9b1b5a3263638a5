// Takes the place of the file of this name in ExecuTorch's Arm runner: the part of the monitor that
// has to be C++.
#include <cstddef>

#include "monitor.h"

void StartMeasurements();
void ConsumeMeasurements();
void StopMeasurements(int inferences);
void StopMeasurements(size_t inferences);

void StopMeasurements(int inferences)
{
    StopMeasurements(static_cast<size_t>(inferences > 0 ? inferences : 0));
}

#if !NPUPROF_MONITOR

// The back end has empty, weak definitions of its own hooks.
void StartMeasurements() {}
void ConsumeMeasurements() {}
void StopMeasurements(size_t /* inferences */) {}

#else

#include <executorch/runtime/platform/log.h>

void StartMeasurements()
{
    npuprof_monitor_start();
}

// The newest runner calls it between inferences. Reading the clock keeps track of its wraps.
void ConsumeMeasurements()
{
    npuprof_monitor_see_clock();
}

void StopMeasurements(size_t inferences)
{
    npuprof_monitor_stop(static_cast<uint32_t>(inferences));
}

namespace original
{
// ET_LOG starts a line with its function's name, and people's scripts may match on that.
static void StopMeasurements(const char *line)
{
    ET_LOG(Info, "%s", line);
    (void)line;
}
} // namespace original

void npuprof_log_info(const char *line)
{
    original::StopMeasurements(line);
}

void npuprof_log_error(const char *line)
{
    ET_LOG(Error, "%s", line);
    (void)line;
}

#endif
