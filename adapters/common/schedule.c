/* When the capture is printed. Printing stalls the program, so an adapter does it ever more rarely.
 */
#include "adapter.h"

#include <stdlib.h>

#if NPUPROF_ENABLE

/* Inferences from one flush to the next. */
#define SHORTEST_INTERVAL 8u
#define LONGEST_INTERVAL 1024u

struct npuprof_schedule npuprof_schedule;

/* The first context speaks even if it saw no job, since that is worth reporting. */
static bool has_a_capture(const struct npuprof_npu *npu)
{
    return npu == npuprof_adapter.npus || npu->driver;
}

static int prepare_flush(void)
{
    const struct npuprof_listener *listener = npuprof_adapter.listener;

    if (listener && listener->may_flush && !listener->may_flush())
        return NPUPROF_ERROR_BUSY;
    return 0;
}

static void discard(void *context, const char *line, size_t length)
{
    (void)context;
    (void)line;
    (void)length;
}

int npuprof_adapter_flush(void)
{
    int result = prepare_flush();

    FOR_EACH_NPU (npu) {
        struct npuprof *profiler = &npu->profiler;
        bool speaks = npuprof_settings.capture && has_a_capture(npu);

        if (result < 0)
            return result;
        if (npu == npuprof_adapter.npus && npuprof_adapter.warnings & ~profiler->warnings)
            npuprof_settings_say(npuprof_adapter.warnings & ~profiler->warnings);
        if (!profiler->step_line) {
            profiler->warnings = npuprof_adapter.warnings;
            profiler->config.port.write = speaks ? npuprof_settings.config.port.write : discard;
        }
        result = npuprof_flush(profiler);
    }
    if (result == 0)
        npuprof_schedule.unprinted = 0;
    return result;
}

int npuprof_adapter_flush_step(npuprof_try_write *write, void *context)
{
    static unsigned place;
    struct npuprof *profiler = npuprof_adapter_context(place);

    if (!profiler->step_line) {
        if (prepare_flush() < 0)
            return NPUPROF_ERROR_BUSY;
        profiler->warnings = npuprof_adapter.warnings;
    }
    int result = npuprof_flush_step(profiler, write, context);

    if (result != 0)
        return result;
    if (++place < NPUPROF_NPUS && has_a_capture(&npuprof_adapter.npus[place]))
        return 1;
    place = 0;
    npuprof_schedule.unprinted = 0;
    return 0;
}

void npuprof_schedule_flush(void)
{
    static uint32_t inferences = SHORTEST_INTERVAL;

    if (!npuprof_settings.auto_flush || npuprof_adapter_flush() < 0)
        return;
    if (npuprof_settings_want_flushes())
        inferences = SHORTEST_INTERVAL;
    npuprof_schedule.interval = inferences - 1;
    if (inferences < LONGEST_INTERVAL)
        inferences *= 2;
}

static void flush_the_rest(void)
{
    npuprof_schedule_hasten();
    npuprof_schedule_offer();
}

void npuprof_schedule_exit(void)
{
    static bool is_registered;

    if (!is_registered)
        is_registered = atexit(flush_the_rest) == 0;
}

#endif
