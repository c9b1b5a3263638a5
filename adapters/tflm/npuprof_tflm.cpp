#include "npuprof_tflm.hpp"

#include <cstring>

#include "../common/adapter.h"
#include "../driver/driver_hooks.h"

#if NPUPROF_ENABLE

namespace tflite
{
namespace
{

const npuprof_sums no_jobs = {};

uint32_t profilers_made;
uint32_t profilers_busy;
bool has_news; // for the capture

bool is_npu_operator(const char *tag)
{
    return strcmp(tag, "ethos-u") == 0;
}

} // namespace

NpuProfiler::NpuProfiler(const char *name)
    : name_(name), model_index_(profilers_made++), listener_{nullptr, AfterJob, this, nullptr}
{
}

NpuProfiler::~NpuProfiler()
{
    EndInference();
    NpuProfiler::EndEvent(0);
    Flush();
    npuprof_adapter_model_changed();
}

void NpuProfiler::Prepare()
{
    npuprof_adapter_start(nullptr);
}

void NpuProfiler::Ended(const Event & /* event */) {}

void NpuProfiler::AfterJob(void *context, const npuprof_sums *job)
{
    npuprof_sums_add(&static_cast<NpuProfiler *>(context)->jobs_, job);
}

void NpuProfiler::Enter()
{
    Prepare();
    npuprof_adapter_listen(&listener_);
    profilers_busy++;
    has_news = true;
}

void NpuProfiler::Leave()
{
    npuprof_adapter_forget(&listener_);
    profilers_busy--;
}

void NpuProfiler::BeginInference()
{
    EndInference();
    EndEvent(0);
    Enter();
    in_inference_ = true;
    operators_ = 0;
    npuprof_adapter_region_begin(NPUPROF_KIND_INFERENCE, name_, model_index_,
                                 npuprof_adapter_now());
}

void NpuProfiler::EndInference()
{
    if (!in_inference_)
        return;
    NpuProfiler::EndEvent(0);
    npuprof_adapter_region_end(npuprof_adapter_now());
    in_inference_ = false;
    jobs_ = no_jobs;
    Leave();
    if (!operators_)
        npuprof_adapter_warn("The interpreter marked no operator. Pass it the profiler, and build "
                             "it without TF_LITE_STRIP_ERROR_STRINGS.");
}

// The handle is the number of events that were open already.
uint32_t NpuProfiler::BeginEvent(const char *tag)
{
    if (depth_ >= kMaxDepth)
        return depth_++;
    if (!depth_ && !in_inference_)
        Enter();
    uint32_t &siblings = depth_ ? open_[depth_ - 1].inner_events : operators_;
    uint32_t index = in_inference_ ? siblings++ : NPUPROF_NO_INDEX;
    uint64_t now = npuprof_adapter_now();

    open_[depth_] = {tag ? tag : "", now, 0};
    npuprof_adapter_region_begin(NPUPROF_KIND_OPERATOR, open_[depth_].tag, index, now);
    return depth_++;
}

void NpuProfiler::EndInnermost(uint64_t now)
{
    depth_--;
    if (depth_ >= kMaxDepth)
        return;
    const OpenEvent &event = open_[depth_];
    bool is_npu = is_npu_operator(event.tag);
    bool takes_jobs = (jobs_.jobs || jobs_.lost_jobs) && (is_npu || !depth_);

    npuprof_adapter_region_end(now);
    if (is_npu && !takes_jobs)
        npuprof_adapter_warn("An ethos-u operator ran without the driver's hooks firing. The "
                             "driver refused it, or something else defines "
                             "ethosu_inference_begin.");
    Ended({event.tag, now - event.began, takes_jobs ? jobs_ : no_jobs, depth_});
    if (takes_jobs)
        jobs_ = no_jobs;
    if (!depth_ && !in_inference_)
        Leave();
}

void NpuProfiler::EndEvent(uint32_t handle)
{
    if (handle >= depth_)
        return;
    uint64_t now = npuprof_adapter_pause();

    while (depth_ > handle)
        EndInnermost(now);
    npuprof_adapter_resume();
}

void NpuProfiler::Flush()
{
    if (has_news && !profilers_busy) {
        npuprof_adapter_flush();
        has_news = false;
    }
}

} // namespace tflite

#if NPUPROF_DRIVER_HOOKS
extern "C" {
NPUPROF_DEFINE_DRIVER_HOOKS(npuprof_adapter_job_begin, npuprof_adapter_job_end)
}
#endif

#endif
