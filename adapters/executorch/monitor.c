/* Measurements, and the hooks of every generation of ExecuTorch's Ethos-U back end. */
#include "monitor.h"

#if NPUPROF_MONITOR
#include "../../firmware/src/internal.h"
#include "../driver/driver_hooks.h"

enum state {
    UNASKED,  /* StartMeasurements has never been called, and may never be */
    IMPLICIT, /* so the back end's first call began to measure */
    MEASURING,
    STOPPED,
};

static struct {
    enum state state;
    bool has_copies, has_timed_copies; /* the call under way */
    bool skips[NPUPROF_NPUS];          /* the measurement began during a flush in steps */
    uint32_t clock_seen;
    uint32_t jobs_before, lost_jobs_before;
    uint64_t cycles_outside;      /* of the back end */
    struct npuprof_calls jobless; /* calls that belong to no delegate */
    /* The copies of the call under way, as its hooks count them and as the wrapper times them */
    struct {
        uint32_t calls, bytes;
    } counted[2], timed[2];
    uint32_t copy_cycles[2];
} monitor;

static bool may_flush(void)
{
    if (monitor.state == IMPLICIT)
        npuprof_book_work(NULL);
    return monitor.state == IMPLICIT;
}

static void begin_measuring(enum state state)
{
    static const struct npuprof_listener listener = {.may_flush = may_flush};

    npuprof_adapter_start();
    npuprof_adapter_listen(&listener);
    npuprof_schedule_exit();
    npuprof_reserve_regions();
    npuprof_zero(&monitor, sizeof monitor);
    monitor.state = state;
    monitor.jobs_before = npuprof_adapter.jobs;
    monitor.lost_jobs_before = npuprof_adapter.lost_jobs;
    monitor.clock_seen = npuprof_adapter_now();
}

static IN_LINE uint32_t cycles_since_last_seen(void)
{
    uint32_t now = npuprof_adapter_now();
    uint32_t cycles = now - monitor.clock_seen;

    monitor.clock_seen = now;
    return cycles;
}

void npuprof_monitor_see_clock(void)
{
    monitor.cycles_outside += cycles_since_last_seen();
}

/* A flush in steps may end in mid-measurement, which would leave all of its inferences with only
 * some of their jobs. A region that begins during a flush is skipped to its end. */
static void begin_skipping(void)
{
    for (unsigned i = 0; i < NPUPROF_NPUS; i++) {
        struct npuprof *profiler = npuprof_adapter_context(i);

        monitor.skips[i] = profiler->step_line;
        if (monitor.skips[i])
            npuprof_region_begin_at(profiler, NPUPROF_KIND_INFERENCE, NULL, 0, 0);
    }
}

static void end_skipping(void)
{
    for (unsigned i = 0; i < NPUPROF_NPUS; i++)
        if (monitor.skips[i])
            npuprof_region_end_at(npuprof_adapter_context(i), 0);
}

void npuprof_monitor_start(void)
{
    /* A warm-up, and what was never stopped, are dropped, as the runner expects. */
    if (monitor.state == IMPLICIT || monitor.state == MEASURING) {
        end_skipping();
        if (!npuprof_adapter_context(0)->open)
            npuprof_adapter_restart();
        npuprof_book_work(NULL);
        npuprof_schedule_hasten();
    }
    npuprof_settings_prepare(); /* a debugger or the program may have stopped the clock */
    begin_measuring(MEASURING);
    begin_skipping();
}

static void warn_of_silent_hooks(const struct npuprof_calls *calls)
{
    bool saw_jobs = npuprof_adapter.jobs != monitor.jobs_before;

    if (!saw_jobs)
        npuprof_adapter_warn(calls->count ? NPUPROF_WARNING_BACKEND_WITHOUT_JOBS
                                          : NPUPROF_WARNING_NO_HOOKS);
    else if (!calls->count)
        npuprof_adapter_warn(NPUPROF_WARNING_NO_BACKEND_HOOKS);
#ifdef ET_ARM_ETHOSU_PROFILE_IO_COPIES
    if (calls->count && !calls->copies[NPUPROF_COPY_INPUT].calls &&
        !calls->copies[NPUPROF_COPY_OUTPUT].calls)
        npuprof_adapter_warn(NPUPROF_WARNING_NO_COPY_HOOKS);
#endif
}

void npuprof_monitor_stop(uint32_t inferences)
{
    static uint32_t streams_seen;
    struct npuprof_measurement measurement;

    if (monitor.state != MEASURING) {
        npuprof_log_error("npuprof: StopMeasurements came without StartMeasurements");
        return;
    }
    npuprof_monitor_see_clock();
    npuprof_adapter_listen(NULL);
    monitor.state = STOPPED;
    npuprof_zero(&measurement, sizeof measurement);
    npuprof_add_calls(&measurement.all.calls, &monitor.jobless);
    npuprof_add_work(&measurement.all, NPUPROF_ALL_DELEGATES);
    measurement.inferences = inferences;
    measurement.lost_jobs = npuprof_adapter.lost_jobs - monitor.lost_jobs_before;
    measurement.cpu_cycles = monitor.cycles_outside + measurement.all.calls.cycles;
    warn_of_silent_hooks(&measurement.all.calls);
    if (npuprof_settings.text_report && !npuprof_settings.isolation)
        npuprof_print_text_report(&measurement);
    npuprof_book_work(&measurement);
    end_skipping();

    /* A server measures each inference on its own, and must not print a capture for each. */
    if (inferences != 1 || streams_seen != npuprof_adapter_context(0)->stream_count)
        npuprof_schedule_hasten();
    streams_seen = npuprof_adapter_context(0)->stream_count;
    npuprof_schedule_count(1);
    npuprof_schedule_offer();
    /* The runner may now free the program, or load another in its place. */
    npuprof_adapter_model_changed();
}

void npuprof_monitor_time_copy(size_t bytes, uint32_t cycles)
{
    enum npuprof_copy direction =
        npuprof_adapter.last_npu ? NPUPROF_COPY_OUTPUT : NPUPROF_COPY_INPUT;

    monitor.has_copies = monitor.has_timed_copies = true;
    monitor.timed[direction].calls++;
    monitor.timed[direction].bytes += (uint32_t)bytes;
    monitor.copy_cycles[direction] += cycles;
}

static OUT_OF_LINE void take_timed_copies(struct npuprof_calls *calls)
{
    for (unsigned i = 0; i < 2; i++) {
        if (!monitor.counted[i].calls)
            monitor.counted[i] = monitor.timed[i];
        calls->copies[i].cycles += monitor.copy_cycles[i];
        monitor.timed[i].calls = monitor.timed[i].bytes = monitor.copy_cycles[i] = 0;
    }
    monitor.has_timed_copies = false;
}

static IN_LINE void take_copies(struct npuprof_calls *calls)
{
    if (monitor.has_timed_copies)
        take_timed_copies(calls);
    UNROLLED
    for (unsigned i = 0; i < 2; i++) {
        calls->copies[i].calls += monitor.counted[i].calls;
        calls->copies[i].bytes += monitor.counted[i].bytes;
        monitor.counted[i].calls = monitor.counted[i].bytes = 0;
    }
    monitor.has_copies = false;
}

/* With no StopMeasurements to mark it, an inference has ended if its first stream comes next. */
static OUT_OF_LINE void end_implicit_call(const struct npuprof_npu *npu)
{
    if (!npu) {
        npuprof_adapter_warn(NPUPROF_WARNING_BACKEND_WITHOUT_JOBS);
    } else {
        const struct npuprof_stream_record *record = &npu->profiler.stream->record;
        const struct npuprof_stream *next = stream_at(&npu->profiler, record->next);

        if (!(record->flags & NPUPROF_STREAM_FOLLOWED) || next > npu->profiler.stream) {
            npuprof_schedule_note();
            return;
        }
    }
    npuprof_schedule_count(1);
    npuprof_schedule_offer();
}

void EthosUBackend_execute_begin(void);
void EthosUBackend_execute_end(void);
void EthosUBackend_delegate_begin(const void *handle);
void EthosUBackend_delegate_end(void);
void EthosUBackend_input_memcpy(size_t bytes);
void EthosUBackend_output_memcpy(size_t bytes);

void EthosUBackend_execute_begin(void)
{
    if (monitor.state == UNASKED && !npuprof_settings.isolation)
        begin_measuring(IMPLICIT);
    npuprof_adapter.last_npu = NULL;
    monitor.cycles_outside += cycles_since_last_seen();
}

void EthosUBackend_execute_end(void)
{
    uint32_t cycles = cycles_since_last_seen();
    const struct npuprof_npu *npu = npuprof_adapter.last_npu;
    struct npuprof_calls *calls = &monitor.jobless;

    if (npu && !npu->profiler.held.by.claimed)
        calls = stream_spare(&npu->profiler, npu->profiler.stream);
    calls->count++;
    calls->cycles += cycles;
    if (monitor.has_copies)
        take_copies(calls);
    if (monitor.state == IMPLICIT)
        end_implicit_call(npu);
}

/* The job's stream tells the delegates apart, and the execute hooks time them. */
void EthosUBackend_delegate_begin(const void *handle)
{
    (void)handle;
}

void EthosUBackend_delegate_end(void) {}

static IN_LINE void count_copy(enum npuprof_copy direction, size_t bytes)
{
    monitor.has_copies = true;
    monitor.counted[direction].calls++;
    monitor.counted[direction].bytes += (uint32_t)bytes;
}

void EthosUBackend_input_memcpy(size_t bytes)
{
    count_copy(NPUPROF_COPY_INPUT, bytes);
}

void EthosUBackend_output_memcpy(size_t bytes)
{
    count_copy(NPUPROF_COPY_OUTPUT, bytes);
}

#ifdef NPUPROF_DRIVER

/* ethosu_execution_stats owns the driver's hooks, and passes them on without the driver. */
extern struct ethosu_driver NPUPROF_DRIVER;
void EthosUBackend_npu_begin(void);
void EthosUBackend_npu_end(void);

void EthosUBackend_npu_begin(void)
{
    if (NPUPROF_DRIVER.job.custom_data_ptr)
        npuprof_adapter_job_begin(&NPUPROF_DRIVER);
}

void EthosUBackend_npu_end(void)
{
    if (NPUPROF_DRIVER.job.custom_data_ptr)
        npuprof_adapter_job_end(&NPUPROF_DRIVER);
}

#elif NPUPROF_DRIVER_HOOKS

NPUPROF_DEFINE_DRIVER_HOOKS(npuprof_adapter_job_begin, npuprof_adapter_job_end)

#endif

#endif
