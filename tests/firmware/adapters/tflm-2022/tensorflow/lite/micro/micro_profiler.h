/* A stand-in for the header of TFLM 22.09, which has no MicroProfilerInterface. */
#ifndef MICRO_PROFILER_H
#define MICRO_PROFILER_H

#include <cstdint>

#include "tensorflow/lite/micro/compatibility.h"

namespace tflite
{
class MicroProfiler
{
public:
    virtual ~MicroProfiler() = default;
    virtual uint32_t BeginEvent(const char * /* tag */)
    {
        return 0;
    }
    virtual void EndEvent(uint32_t /* event_handle */) {}

private:
    TF_LITE_REMOVE_VIRTUAL_DELETE
};
} // namespace tflite

#endif
