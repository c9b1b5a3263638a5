// Takes the place of the file of this name in ExecuTorch's Arm runner, for every generation of
// the back end's hooks.
//
// Only a job's payload says which model and delegate are running. So their regions are opened
// when the job begins, dated back to when they began.
#include <cstddef>

#include "npuprof.h"

void StartMeasurements();
void ConsumeMeasurements();
void StopMeasurements(int inferences);
void StopMeasurements(size_t inferences);

void StopMeasurements(int inferences)
{
    StopMeasurements(static_cast<size_t>(inferences > 0 ? inferences : 0));
}

#if !defined(ETHOSU) || !NPUPROF_ENABLE

// The back end has empty, weak definitions of its own hooks.
void StartMeasurements() {}
void ConsumeMeasurements() {}
void StopMeasurements(size_t /* inferences */) {}

#else

#include <cstring>

#include <executorch/runtime/platform/log.h>

#include "../driver/driver_hooks.h"
#include "monitor.hpp"

#define SPELL_OUT(...) #__VA_ARGS__
#define SPELL(...) SPELL_OUT(__VA_ARGS__)

namespace npuprof_executorch
{
namespace
{

// The runner's own choice, in its order, except that a U65 counts AXI1's writes in place of idle.
#define AXI_EVENTS "AXI0_RD_DATA_BEAT_RECEIVED,AXI1_RD_DATA_BEAT_RECEIVED,AXI0_WR_DATA_BEAT_WRITTEN"
const char *const usual_events[] = {
#ifdef ET_ARM_ETHOSU55_65_PMU_EVENTS
    SPELL(ET_ARM_ETHOSU55_65_PMU_EVENTS),
    SPELL(ET_ARM_ETHOSU55_65_PMU_EVENTS),
#else
    AXI_EVENTS ",NPU_IDLE",
    AXI_EVENTS ",AXI1_WR_DATA_BEAT_WRITTEN",
#endif
#ifdef ET_ARM_ETHOSU85_PMU_EVENTS
    SPELL(ET_ARM_ETHOSU85_PMU_EVENTS),
#else
    ("SRAM_RD_DATA_BEAT_RECEIVED,SRAM_WR_DATA_BEAT_WRITTEN,EXT_RD_DATA_BEAT_RECEIVED,"
     "EXT_WR_DATA_BEAT_WRITTEN,NPU_IDLE,MAC_ACTIVE,WD_ACTIVE"),
#endif
};

struct CallCopies {
    Copies counted; // by the back end's hooks
    Copies timed;
    uint64_t first_began, cycles;
};

// One call of the back end. The execute and delegate hooks both bracket it, in either order.
struct Call {
    unsigned depth;
    uint64_t began;
    const void *handle;
    bool has_region;
    Delegate *delegate;
    CallCopies copies[2];
};

struct {
    bool measuring;
    bool has_region;
    uint64_t began;
    Call call;
} state;

Measurement measurement;

void open_inference(uint32_t model)
{
    npuprof_adapter_region_begin(NPUPROF_KIND_INFERENCE, "inference", model, state.began);
    state.has_region = true;
}

Delegate *find_delegate(const void *identity)
{
    Delegate *const end = measurement.delegates + measurement.delegate_count;

    for (Delegate *delegate = measurement.delegates; delegate < end; delegate++)
        if (delegate->identity == identity)
            return delegate;
    if (measurement.delegate_count == max_delegates) {
        measurement.too_many_delegates = true;
        return nullptr;
    }
    measurement.delegate_count++;
    end->identity = identity;
    return end;
}

void add_copies(Work &work, npuprof_copy direction, const Copies &copies)
{
    work.copies[direction].calls += copies.calls;
    work.copies[direction].bytes += copies.bytes;
}

// Copies follow one another closely, so one region stands for all in a direction.
void record_copies(npuprof_copy direction)
{
    CallCopies &seen = state.call.copies[direction];
    const Copies &copies = seen.counted.calls ? seen.counted : seen.timed;

    npuprof_adapter_count_copies(direction, static_cast<uint32_t>(copies.calls),
                                 static_cast<size_t>(copies.bytes));
    add_copies(measurement.all, direction, copies);
    if (state.call.delegate)
        add_copies(state.call.delegate->work, direction, copies);
    if (seen.timed.calls) {
        npuprof_adapter_region_begin(NPUPROF_KIND_COPY,
                                     direction == NPUPROF_COPY_INPUT ? "inputs" : "outputs",
                                     NPUPROF_NO_INDEX, seen.first_began);
        npuprof_adapter_region_end(seen.first_began + seen.cycles);
    }
    seen = {};
}

void open_call(const void *payload)
{
    Call &call = state.call;
    const void *identity = call.handle ? call.handle : payload;

    call.delegate = identity ? find_delegate(identity) : nullptr;
    call.has_region = true;
    measurement.all.calls++;
    if (call.delegate)
        call.delegate->work.calls++;
    npuprof_adapter_region_begin(
        NPUPROF_KIND_DELEGATE, call.delegate ? "ethos-u" : "ethos-u, other delegates",
        call.delegate ? static_cast<uint32_t>(call.delegate - measurement.delegates)
                      : NPUPROF_NO_INDEX,
        call.began);
    record_copies(NPUPROF_COPY_INPUT);
}

void enter_backend()
{
    if (!state.measuring)
        return;
    if (state.call.depth == 0)
        state.call.began = npuprof_adapter_now();
    state.call.depth++;
}

void leave_backend()
{
    Call &call = state.call;

    if (call.depth == 0)
        return;
    call.depth--;
    if (call.depth > 0)
        return;
    uint64_t now = npuprof_adapter_pause();
    if (!state.has_region)
        open_inference(NPUPROF_NO_INDEX);
    if (!call.has_region)
        open_call(nullptr);
    record_copies(NPUPROF_COPY_INPUT);
    record_copies(NPUPROF_COPY_OUTPUT);
    npuprof_adapter_region_end(now);
    measurement.backend_cycles += now - call.began;
    call = {};
    npuprof_adapter_resume();
}

void before_job(void * /* context */, const void *payload, size_t payload_bytes)
{
    if (!state.has_region)
        open_inference(npuprof_adapter_model_index(payload, payload_bytes));
    if (state.call.depth && !state.call.has_region)
        open_call(payload);
}

void after_job(void * /* context */, const npuprof_sums *job)
{
    npuprof_sums_add(&measurement.all.npu, job);
    if (state.call.delegate)
        npuprof_sums_add(&state.call.delegate->work.npu, job);
}

npuprof_listener listener = {before_job, after_job, nullptr, nullptr};

void count_copy(npuprof_copy direction, size_t bytes)
{
    if (state.call.depth) {
        state.call.copies[direction].counted.calls++;
        state.call.copies[direction].counted.bytes += bytes;
    }
}

void warn_of_silent_hooks()
{
    const Work &all = measurement.all;
    bool saw_jobs = all.npu.jobs || all.npu.lost_jobs;

    if (all.calls && !saw_jobs)
        npuprof_adapter_warn("The back end ran, but the driver's hooks never fired, so nothing on "
                             "the NPU was measured. Something else may define "
                             "ethosu_inference_begin.");
    if (!all.calls && !saw_jobs)
        npuprof_adapter_warn("No hook fired: the model does not use the NPU, or neither the "
                             "driver's nor the back end's hooks are linked.");
    if (!all.calls && saw_jobs)
        npuprof_adapter_warn("EthosUBackend_execute_begin never fired, so there are no figures "
                             "for the back end or its delegates.");
#ifdef ET_ARM_ETHOSU_PROFILE_IO_COPIES
    if (all.calls && !all.copies[NPUPROF_COPY_INPUT].calls &&
        !all.copies[NPUPROF_COPY_OUTPUT].calls)
        npuprof_adapter_warn("The copy hooks never fired. Build the back end, too, with "
                             "ET_ARM_ETHOSU_PROFILE_IO_COPIES.");
#endif
    if (measurement.too_many_delegates)
        npuprof_adapter_warn("Delegates after the first " SPELL(
            ET_ARM_ETHOSU_MAX_PROFILED_DELEGATES) " have no figures of their own. Raise "
                                                  "ET_ARM_ETHOSU_MAX_PROFILED_DELEGATES.");
}

void finish(size_t inferences)
{
    uint64_t now = npuprof_adapter_now();

    npuprof_adapter_forget(&listener);
    state.measuring = false;
    measurement.inferences = inferences;
    measurement.cpu_cycles = now - state.began;
    if (!state.has_region)
        open_inference(NPUPROF_NO_INDEX);
    npuprof_adapter_region_repeat(static_cast<uint32_t>(inferences));
    npuprof_adapter_region_end(now);
}

} // namespace

namespace original
{
// ET_LOG starts a line with its function's name, and people's scripts may match on that.
static void StopMeasurements(const char *line)
{
    ET_LOG(Info, "%s", line);
    (void)line;
}
} // namespace original

void log_info(const char *line)
{
    original::StopMeasurements(line);
}

void log_error(const char *line)
{
    ET_LOG(Error, "%s", line);
    (void)line;
}

void count_timed_copy(size_t bytes, uint64_t began, uint64_t ended)
{
    if (!state.call.depth)
        return;
    CallCopies &seen =
        state.call.copies[state.call.has_region ? NPUPROF_COPY_OUTPUT : NPUPROF_COPY_INPUT];
    if (seen.timed.calls == 0)
        seen.first_began = began;
    seen.timed.calls++;
    seen.timed.bytes += bytes;
    seen.cycles += ended - began;
}

} // namespace npuprof_executorch

using namespace npuprof_executorch;

void StartMeasurements()
{
    if (state.measuring && state.has_region) {
        finish(0);
        npuprof_adapter_restart(); // what was never stopped is dropped, as the runner expects
    }
    npuprof_adapter_start(usual_events);
    npuprof_adapter_listen(&listener);
    memset(&measurement, 0, sizeof measurement); // too big for a temporary on the stack
    state = {};
    state.measuring = true;
    state.began = npuprof_adapter_now();
}

// The newest runner calls it between inferences. Reading the clock keeps track of its wraps.
void ConsumeMeasurements()
{
    npuprof_adapter_now();
}

void StopMeasurements(size_t inferences)
{
    if (!state.measuring) {
        log_error("npuprof: StopMeasurements came without StartMeasurements");
        return;
    }
    finish(inferences);
    warn_of_silent_hooks();
    if (npuprof_settings.text_report && !npuprof_settings.isolation)
        print_text_report(measurement);
    npuprof_adapter_flush();
    // The runner may now free the program, or load another in its place.
    npuprof_adapter_model_changed();
}

// In the file that the runner calls, so that an archive cannot leave them out.
extern "C" {

void EthosUBackend_execute_begin();
void EthosUBackend_execute_end();
void EthosUBackend_delegate_begin(const void *handle);
void EthosUBackend_delegate_end();
void EthosUBackend_input_memcpy(size_t bytes);
void EthosUBackend_output_memcpy(size_t bytes);

void EthosUBackend_execute_begin()
{
    enter_backend();
}

void EthosUBackend_execute_end()
{
    leave_backend();
}

void EthosUBackend_delegate_begin(const void *handle)
{
    enter_backend();
    if (state.call.depth)
        state.call.handle = handle;
}

void EthosUBackend_delegate_end()
{
    leave_backend();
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

// ethosu_execution_stats owns the driver's hooks, and passes them on without the driver.
extern ethosu_driver NPUPROF_DRIVER;
void EthosUBackend_npu_begin();
void EthosUBackend_npu_end();

void EthosUBackend_npu_begin()
{
    if (NPUPROF_DRIVER.job.custom_data_ptr)
        npuprof_adapter_job_begin(&NPUPROF_DRIVER);
}

void EthosUBackend_npu_end()
{
    if (NPUPROF_DRIVER.job.custom_data_ptr)
        npuprof_adapter_job_end(&NPUPROF_DRIVER);
}

#elif NPUPROF_DRIVER_HOOKS

NPUPROF_DEFINE_DRIVER_HOOKS(npuprof_adapter_job_begin, npuprof_adapter_job_end)

#endif
}

#endif
