/* A context for each NPU, all told of the same regions.
 *
 * A runtime opens regions before any job has shown which NPU will run it, and asking the driver
 * can block or name another. So contexts start unbound, and each is bound by its first job. */
#include "jobs.h"

#include <string.h>

#if NPUPROF_ENABLE

#define MAX_REOPENED_REGIONS 8
#define MAX_MODELS 8

struct npu {
    struct npuprof profiler; /* first, so that the port's context is both */
    const void *driver;      /* NULL until bound */
    enum npuprof_product product;
    bool counts_in_full; /* every event, in every job and on every channel */
    const char *fault;   /* why the settings were not followed */
};

struct open_region {
    enum npuprof_kind kind;
    const char *name;
    uint32_t index;
    uint32_t time;
};

static struct npu npus[NPUPROF_NPUS];
static struct npuprof_listener *listeners;
static const char *const *usual_events;
static bool started;

static struct {
    struct open_region open[MAX_REOPENED_REGIONS];
    uint32_t depth;
    bool any_closed; /* since the last flush */
} regions;

static const struct npuprof_config *const config = &npuprof_settings.config;

#define FOR_EACH_NPU(npu) for (struct npu * (npu) = npus; (npu) < npus + NPUPROF_NPUS; (npu)++)

/* The first context speaks even if it saw no job, since that is worth reporting. */
static void write_line(void *context, const char *line, size_t length)
{
    struct npu *npu = context;

    if (npuprof_settings.capture && (npu == npus || npu->driver))
        config->port.write(context, line, length);
}

static void select_events(struct npu *npu)
{
    const char *usual = usual_events ? usual_events[npu->product] : NULL;
    const char *events = npuprof_settings.events ? npuprof_settings.events : usual;
    int turns = npuprof_select_events(&npu->profiler, events);

    if (turns < 0) {
        npu->fault = turns == NPUPROF_ERROR_EVENT
                         ? "This NPU lacks one of the chosen events, so the usual ones were "
                           "counted. `npuprof events` lists its events."
                         : "The buffer is too small for the chosen events, so the usual ones were "
                           "counted. Raise NPUPROF_BUFFER_BYTES.";
        events = usual;
        turns = npuprof_select_events(&npu->profiler, events);
    }
    npu->counts_in_full = turns == 1 && !(events && strchr(events, NPUPROF_CHANNEL_SEPARATOR));
}

static void set_up(struct npu *npu, enum npuprof_product product)
{
    struct npuprof_config own = *config;
    size_t words = config->buffer_bytes / sizeof *config->buffer / NPUPROF_NPUS;

    own.buffer += words * (size_t)(npu - npus);
    own.buffer_bytes = words * sizeof *own.buffer;
    own.port.context = npu;
    own.port.write = write_line;
    npu->driver = NULL;
    npu->product = product;
    npu->fault = NULL;
    if (npuprof_init_unbound(&npu->profiler, &own, product) == 0)
        select_events(npu);
    else
        npu->fault = "The buffer is too small to measure anything. Raise NPUPROF_BUFFER_BYTES.";
}

static void announce_job(void *driver, const void *payload, size_t payload_bytes);

/* While nothing listens, jobs run whole. */
static void update_isolation(void)
{
    struct npuprof_isolation *isolation = npuprof_settings.isolation;

    if (isolation) {
        isolation->profiler = listeners ? &npus->profiler : NULL;
        isolation->driver = npus->driver;
        isolation->before_invoke = announce_job;
    }
}

void npuprof_adapter_restart(void)
{
    npuprof_settings_prepare();
    FOR_EACH_NPU (npu) {
        set_up(npu, npu->driver ? npu->product : npuprof_adapter_expected_product());
    }
    regions.any_closed = false;
    started = true;
    update_isolation();
}

void npuprof_adapter_start(const char *const *events)
{
    /* The self-test may have come first, and it does not know the runtime's events. */
    if (started && (usual_events || !events)) {
        npuprof_settings_prepare();
    } else {
        usual_events = events;
        npuprof_adapter_restart();
    }
}

struct npuprof *npuprof_adapter_context(unsigned npu)
{
    return npu < NPUPROF_NPUS ? &npus[npu].profiler : NULL;
}

void npuprof_adapter_forget(struct npuprof_listener *listener)
{
    for (struct npuprof_listener **link = &listeners; *link; link = &(*link)->next) {
        if (*link == listener) {
            *link = listener->next;
            break;
        }
    }
    update_isolation();
}

void npuprof_adapter_listen(struct npuprof_listener *listener)
{
    npuprof_adapter_forget(listener);
    listener->next = listeners;
    listeners = listener;
    update_isolation();
}

static void open_region_in(struct npu *npu, const struct open_region *region)
{
    npuprof_region_begin_at(&npu->profiler, region->kind, region->name, region->index,
                            region->time);
}

void npuprof_adapter_region_begin(enum npuprof_kind kind, const char *name, uint32_t index,
                                  uint64_t time)
{
    const struct open_region region = {kind, name, index, (uint32_t)time};

    npuprof_adapter_pause();
    if (regions.depth < MAX_REOPENED_REGIONS)
        regions.open[regions.depth] = region;
    regions.depth++;
    FOR_EACH_NPU (npu) {
        open_region_in(npu, &region);
    }
    npuprof_adapter_resume();
}

void npuprof_adapter_region_end(uint64_t time)
{
    npuprof_adapter_pause();
    if (regions.depth > 0)
        regions.depth--;
    regions.any_closed = true;
    FOR_EACH_NPU (npu) {
        npuprof_region_end_at(&npu->profiler, (uint32_t)time);
    }
    npuprof_adapter_resume();
}

void npuprof_adapter_region_repeat(uint32_t count)
{
    FOR_EACH_NPU (npu) {
        npuprof_region_repeat(&npu->profiler, count);
    }
}

void npuprof_adapter_count_copies(enum npuprof_copy direction, uint32_t calls, size_t bytes)
{
    FOR_EACH_NPU (npu) {
        /* Only the sums are kept, so the first call may carry all the bytes. */
        for (uint32_t call = 0; call < calls; call++)
            npuprof_count_copy(&npu->profiler, direction, call == 0 ? bytes : 0);
    }
}

uint32_t npuprof_adapter_model_index(const void *payload, size_t payload_bytes)
{
    static struct {
        const void *payload;
        size_t bytes;
    } models[MAX_MODELS];

    for (uint32_t i = 0; i < MAX_MODELS; i++) {
        if (!models[i].payload) {
            models[i].payload = payload;
            models[i].bytes = payload_bytes;
        }
        if (models[i].payload == payload && models[i].bytes == payload_bytes)
            return i;
    }
    /* An address is not a small number, but it keeps further models apart as well. */
    return (uint32_t)(uintptr_t)payload;
}

void npuprof_adapter_model_changed(void)
{
    FOR_EACH_NPU (npu) {
        npuprof_model_changed(&npu->profiler);
    }
}

/* For a driver that serves several products, when the context was made for another. */
static void change_product(struct npu *npu, enum npuprof_product product)
{
    static const struct open_region unnamed = {NPUPROF_KIND_PHASE, "", NPUPROF_NO_INDEX, 0};

    set_up(npu, product);
    for (uint32_t i = 0; i < regions.depth; i++) {
        struct open_region region = i < MAX_REOPENED_REGIONS ? regions.open[i] : unnamed;

        if (i >= MAX_REOPENED_REGIONS)
            region.time = (uint32_t)npuprof_adapter_now();
        open_region_in(npu, &region);
    }
    if (regions.any_closed)
        npuprof_adapter_warn("An NPU's capture lacks the operators that ended before its very "
                             "first job, when its kind was not yet known.");
}

static struct npu *npu_at(const void *driver)
{
    FOR_EACH_NPU (npu) {
        if (npu->driver == driver)
            return npu;
    }
    return NULL;
}

static void bind_npu(const struct ethosu_driver *driver)
{
    volatile void *registers = npuprof_adapter_registers(driver);
    struct npu *npu = npu_at(NULL);

    if (!npu) {
        npuprof_adapter_warn("Jobs on another NPU were not measured. Raise NPUPROF_NPUS.");
        return;
    }
    int product = npuprof_bind(&npu->profiler, registers);
    if (product >= 0 && product != (int)npu->product) {
        change_product(npu, (enum npuprof_product)product);
        product = npuprof_bind(&npu->profiler, registers);
    }
    if (product == NPUPROF_ERROR_NPU)
        npuprof_adapter_warn("The driver's NPU is not an Ethos-U55, U65 or U85.");
    if (product < 0)
        return;
    npu->driver = driver;
    update_isolation();
}

static void announce_job(void *driver, const void *payload, size_t payload_bytes)
{
    if (!npu_at(driver))
        bind_npu(driver);
    for (struct npuprof_listener *listener = listeners; listener; listener = listener->next)
        if (listener->before_job)
            listener->before_job(listener->context, payload, payload_bytes);
}

void npuprof_adapter_begin_on(void *driver, const void *payload, size_t payload_bytes)
{
    if (!started || !listeners)
        return;
    uint64_t now = npuprof_adapter_pause();

    if (!npuprof_settings.isolation || npus->driver != driver)
        announce_job(driver, payload, payload_bytes);
    struct npu *npu = npu_at(driver);
    if (npu)
        npuprof_job_begin_at(&npu->profiler, payload, payload_bytes, (uint32_t)now);
    npuprof_adapter_resume();
}

/* With the clock rates unknown, the CPU is taken to be twice as fast, as the host takes it. */
static bool clock_may_have_wrapped(uint64_t npu_cycles)
{
    if (!config->cpu_hz || !config->npu_hz)
        return npu_cycles > INT32_MAX;
    return npu_cycles > UINT32_MAX || npu_cycles * config->cpu_hz >> 32 >= config->npu_hz;
}

static void read_job(const struct npu *npu, struct npuprof_sums *job)
{
    struct npuprof_totals totals;

    if (!npu || npuprof_settings.isolation || npuprof_read_job(&npu->profiler, &totals) < 0) {
        *job = (struct npuprof_sums){.lost_jobs = 1};
        return;
    }
    job->jobs = 1;
    job->lost_jobs = 0;
    job->product = npu->product;
    job->npu_cycles = totals.npu_cycles;
    job->idle_cycles = totals.idle_cycles;
    job->idle_unknown = !totals.has_idle;
    job->cpu_cycles = totals.cpu_cycles;
    job->cpu_cycles_unknown = clock_may_have_wrapped(totals.npu_cycles);
    job->event_count = npu->counts_in_full ? totals.event_count : 0;
    job->overflowed = (uint8_t)totals.overflowed;
    for (unsigned i = 0; i < job->event_count; i++) {
        job->events[i] = totals.events[i];
        job->counters[i] = totals.counters[i];
    }
}

void npuprof_adapter_end_on(const void *driver, bool succeeded)
{
    struct npu *npu = npu_at(driver);
    struct npuprof_sums job;

    if (!started || !listeners)
        return;
    uint64_t now = npuprof_adapter_pause();

    if (npu)
        npuprof_job_end_at(&npu->profiler, succeeded, (uint32_t)now);
    read_job(npu, &job);
    for (struct npuprof_listener *listener = listeners; listener; listener = listener->next)
        if (listener->after_job)
            listener->after_job(listener->context, &job);
    npuprof_adapter_resume();
}

static void note_everywhere(const char *text)
{
    FOR_EACH_NPU (npu) {
        npuprof_note(&npu->profiler, text);
    }
}

void npuprof_adapter_flush(void)
{
    if (!started)
        return;
    FOR_EACH_NPU (npu) {
        if (npu->fault && (npu == npus || npu->driver))
            npuprof_adapter_warn(npu->fault);
    }
    npuprof_adapter_deliver_warnings(note_everywhere);
    FOR_EACH_NPU (npu) {
        npuprof_flush(&npu->profiler);
    }
    regions.any_closed = false;
}

#endif
