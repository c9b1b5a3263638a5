/* Isolated mode for Arm's driver. Link with --wrap=ethosu_invoke_v3 or, where that cannot work,
 * compile the driver's ethosu_driver.c with -Dethosu_invoke_v3=__real_ethosu_invoke_v3 and this
 * file with -D__wrap_ethosu_invoke_v3=ethosu_invoke_v3. */
#include "ethosu_driver.h"
#include "npuprof_isolated.h"

#define MAX_REGIONS 8
#define CACHE_LINE_BYTES 32u

int __real_ethosu_invoke_v3(struct ethosu_driver *drv, const void *payload, int payload_bytes,
                            uint64_t *bases, const size_t *sizes, int regions, void *user_arg);
int __wrap_ethosu_invoke_v3(struct ethosu_driver *drv, const void *payload, int payload_bytes,
                            uint64_t *bases, const size_t *sizes, int regions, void *user_arg);

#if NPUPROF_ENABLE

/* With its own copy of the regions, since TFLM keeps them in the arena that the segments write. */
struct call {
    struct ethosu_driver *drv;
    int regions;
    void *user_arg;
    bool has_sizes; /* without them, drivers before 1.0.0 maintain the whole cache */
    size_t sizes[MAX_REGIONS];
    uint64_t bases[MAX_REGIONS];
};

static const struct npuprof_isolation *isolated;

void npuprof_ethosu_isolate(const struct npuprof_isolation *isolation)
{
    isolated = isolation;
}

static int run_payload(void *context, const void *payload, size_t payload_bytes)
{
    struct call *call = context;
    const size_t *sizes = call->has_sizes ? call->sizes : NULL;

    /* The driver cleans the cache for the regions, but not for the commands. Its hook may expect
     * to be given the start of a line. */
    const size_t into_line = (uintptr_t)payload % CACHE_LINE_BYTES;
    const uint64_t address = (uintptr_t)payload - into_line;
    const size_t bytes = payload_bytes + into_line;
#if ETHOSU_DRIVER_VERSION_MAJOR >= 1
    ethosu_flush_dcache(&address, &bytes, 1);
#else
    ethosu_flush_dcache((uint32_t *)(uintptr_t)address, bytes);
#endif
    /* For uncached memory the hook does nothing, and the write that starts the NPU could overtake
     * the segment's last words. */
#if defined(__ARM_ARCH_PROFILE) && defined(__GNUC__)
    __asm__ volatile("dsb sy" ::: "memory");
#endif
    return __real_ethosu_invoke_v3(call->drv, payload, (int)payload_bytes, call->bases, sizes,
                                   call->regions, call->user_arg);
}

static bool isolates(const struct ethosu_driver *drv)
{
    return isolated && isolated->profiler && isolated->profiler->config.mode == NPUPROF_ISOLATED &&
           (!isolated->driver || isolated->driver == drv);
}

/* Through volatile, or the compiler would turn the loop into calls of the C library. */
static void copy_regions(struct call *call, const volatile uint64_t *bases,
                         const volatile size_t *sizes, int regions)
{
    call->regions = regions;
    call->has_sizes = sizes != NULL;
    for (int i = 0; i < regions; i++) {
        call->bases[i] = bases[i];
        if (sizes)
            call->sizes[i] = sizes[i];
    }
}

static int invoke_isolated(struct call *call, const void *payload, size_t payload_bytes)
{
    const struct npuprof_isolation *isolation = isolated;

    /* Without it the driver resets the NPU before each segment. What the call returns differs
     * between releases, and a failure shows again in the first segment. */
    (void)ethosu_request_power(call->drv);
    if (isolation->before_invoke)
        isolation->before_invoke(call->drv, payload, payload_bytes);
    int error = npuprof_invoke(isolation, payload, payload_bytes, run_payload, call);
    ethosu_release_power(call->drv);
    return error;
}

#ifdef ETHOSU_MULTI_VARIANT
/* Runtimes pass no driver here, and each segment would then take whichever NPU was free. */
static int invoke_on_any(const void *payload, int payload_bytes, uint64_t *bases,
                         const size_t *sizes, int regions, void *user_arg)
{
    uint32_t product, log2_macs;

    if (ethosu_get_product_config_from_cop_data(payload, payload_bytes, &product, &log2_macs) != 0)
        return -1;
    struct ethosu_driver *drv = ethosu_reserve_driver_ex(product, log2_macs);
    if (!drv)
        return -1;
    int error =
        __wrap_ethosu_invoke_v3(drv, payload, payload_bytes, bases, sizes, regions, user_arg);
    ethosu_release_driver(drv);
    return error;
}
#endif

#endif

int __wrap_ethosu_invoke_v3(struct ethosu_driver *drv, const void *payload, int payload_bytes,
                            uint64_t *bases, const size_t *sizes, int regions, void *user_arg)
{
#if NPUPROF_ENABLE
#ifdef ETHOSU_MULTI_VARIANT
    if (!drv)
        return invoke_on_any(payload, payload_bytes, bases, sizes, regions, user_arg);
#endif
    if (isolates(drv) && regions >= 0 && regions <= MAX_REGIONS) {
        struct call call;

        call.drv = drv;
        call.user_arg = user_arg;
        copy_regions(&call, bases, sizes, regions);
        return invoke_isolated(&call, payload, (size_t)payload_bytes);
    }
#endif
    return __real_ethosu_invoke_v3(drv, payload, payload_bytes, bases, sizes, regions, user_arg);
}
