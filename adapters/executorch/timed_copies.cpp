// Times the back end's copies, which its hooks only count. Needs --wrap=arm_ethos_io_memcpy, so
// that a board's own version of that function stays in use.
#include "monitor.h"

extern "C" {
void __real_arm_ethos_io_memcpy(void *to, const void *from, size_t bytes);
void __wrap_arm_ethos_io_memcpy(void *to, const void *from, size_t bytes);

void __wrap_arm_ethos_io_memcpy(void *to, const void *from, size_t bytes)
{
#if NPUPROF_MONITOR
    uint32_t began = npuprof_adapter_now();

    __real_arm_ethos_io_memcpy(to, from, bytes);
    npuprof_monitor_time_copy(bytes, npuprof_adapter_now() - began);
#else
    __real_arm_ethos_io_memcpy(to, from, bytes);
#endif
}
}
