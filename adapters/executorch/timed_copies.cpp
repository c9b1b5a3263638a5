// Times the back end's copies, which its hooks only count. Needs --wrap=arm_ethos_io_memcpy, so
// that a board's own version of that function stays in use.
#ifdef ETHOSU
#include "monitor.hpp"

extern "C" {
void __real_arm_ethos_io_memcpy(void *to, const void *from, size_t bytes);
void __wrap_arm_ethos_io_memcpy(void *to, const void *from, size_t bytes);

void __wrap_arm_ethos_io_memcpy(void *to, const void *from, size_t bytes)
{
#if NPUPROF_ENABLE
    uint64_t began = npuprof_adapter_now();

    __real_arm_ethos_io_memcpy(to, from, bytes);
    npuprof_executorch::count_timed_copy(bytes, began, npuprof_adapter_now());
#else
    __real_arm_ethos_io_memcpy(to, from, bytes);
#endif
}
}
#endif
