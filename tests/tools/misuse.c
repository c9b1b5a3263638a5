/* Uses the library properly, but for the one misuse that its argument names. For test_assertion.py.
 */
#include <string.h>

#include "../../firmware/src/registers.h"
#include "npuprof.h"

#define U55_128 7

static const char *misuse;

static bool is(const char *name)
{
    return strcmp(misuse, name) == 0;
}

static void discard(void *context, const char *line, size_t length)
{
    (void)context;
    (void)line;
    (void)length;
}

static uint32_t lock(void *context)
{
    (void)context;
    return 0;
}

int main(int argc, char **argv)
{
    static struct npuprof profiler;
    static uint32_t registers[1024] = {[REG_CONFIG] = U55_128}, payload[8];
    static uint64_t buffer[NPUPROF_WORDS(1024)];
    struct npuprof_config config = {
        .registers = registers, .buffer = buffer, .buffer_bytes = 1024, .port.write = discard};

    misuse = argc > 1 ? argv[1] : "";
    if (is("unaligned-buffer"))
        config.buffer = (void *)((char *)buffer + 4);
    if (is("lock-without-unlock"))
        config.port.lock = lock;
    if (npuprof_init(&profiler, &config) < 0)
        return 1;
    if (!is("end-without-begin"))
        npuprof_region_begin(
            &profiler, is("unknown-kind") ? NPUPROF_KIND_COPY + 1 : NPUPROF_KIND_PHASE, "phase", 0);
    npuprof_job_begin(&profiler, is("no-payload") ? NULL : payload, sizeof payload);
    npuprof_job_end(&profiler, true);
    npuprof_region_end(&profiler);
    return -npuprof_flush(&profiler);
}
