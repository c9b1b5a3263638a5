/* NXP's delegate and Zephyr's sample report each job on its own. This sums them into inferences. */
#include "input/log/reader.h"

/* A job that takes this many times as long as another is not the same partition. */
#define SAME_PARTITION 1.5

struct partition_job {
    guint place; /* in log->found */
    double cycles;
};

/* The jobs since a model was announced. They are summed when the next is, or the program ends. */
struct model_jobs {
    struct log *log;
    guint partitions; /* 0 if it is not known */
    bool is_one_of_several;
    GArray *jobs; /* of struct partition_job */
};

static struct partition_job *job_at(const struct model_jobs *model, guint index)
{
    return &g_array_index(model->jobs, struct partition_job, index);
}

static struct run **run_at(const struct model_jobs *model, guint index)
{
    return &g_array_index(model->log->found, struct found_run, job_at(model, index)->place).run;
}

static bool same_jobs(const struct model_jobs *model, guint first, guint other)
{
    for (guint i = 0; i < model->partitions && other + i < model->jobs->len; i++) {
        double a = job_at(model, first + i)->cycles, b = job_at(model, other + i)->cycles;

        if (a > b * SAME_PARTITION || b > a * SAME_PARTITION)
            return false;
    }
    return true;
}

/* Where a report was lost, the jobs differ from those of the inferences on both sides. */
static bool is_whole_inference(const struct model_jobs *model, guint first)
{
    guint next = first + model->partitions;

    if (model->is_one_of_several || next > model->jobs->len)
        return false;
    return model->partitions == 1 || model->partitions == model->jobs->len ||
           (first > 0 && same_jobs(model, first, first - model->partitions)) ||
           (next < model->jobs->len && same_jobs(model, first, next));
}

static GArray *samples_of(const struct run *run)
{
    const struct run_stream *stream = run->streams->pdata[0];

    return ((struct trace *)stream->traces->pdata[0])->samples;
}

static void add_job(struct run *sum, struct run *job)
{
    sum->jobs += job->jobs;
    sum->npu_cycles += job->npu_cycles;
    FOR_EACH_COUNTER (counter, &sum->counters)
        counter->value += counters_get(&job->counters, counter->name);
    if (sum->streams && job->streams)
        g_array_append_vals(samples_of(sum), samples_of(job)->data, samples_of(job)->len);
    for (guint i = job->findings->len; i-- > 0;)
        if (!findings_find(sum->findings, ((struct finding *)job->findings->pdata[i])->kind))
            g_ptr_array_add(sum->findings, g_ptr_array_steal_index(job->findings, i));
    run_free(job);
}

static void sum_inferences(const struct model_jobs *model)
{
    bool is_whole = false;

    for (guint i = 0; i < model->jobs->len; i++) {
        struct run **job = run_at(model, i);
        guint place = i % model->partitions;

        if (place == 0)
            is_whole = is_whole_inference(model, i);
        if (!is_whole)
            findings_add((*job)->findings, FINDING_PARTIAL_REPORT,
                         "This is one job of a model with %u partitions. %s", model->partitions,
                         model->is_one_of_several
                             ? "The program runs several models, so its jobs cannot be summed."
                             : "The log lacks some of the inference's other jobs.");
        else if (place > 0)
            add_job(*run_at(model, i - place), g_steal_pointer(job));
        else
            (*job)->inferences = 1;
    }
}

static void leave_apart(const struct model_jobs *model)
{
    g_autoptr(GPtrArray) findings = findings_new();

    findings_add(findings, FINDING_ONE_JOB,
                 "Each report in this log is one NPU job, and an inference may take several. Give "
                 "--model to have them summed, or --inferences 1 if each is a whole inference.");
    for (guint i = 0; i < model->jobs->len; i++)
        findings_add_all((*run_at(model, i))->findings, findings);
}

static void model_end(void *state)
{
    struct model_jobs *model = state;

    if (!model->jobs)
        return;
    const struct input_options *options = model->log->options;

    if (!model->partitions && !options->inferences_are_given)
        model->partitions = options->model_partitions;
    if (model->partitions)
        sum_inferences(model);
    else if (model->jobs->len > 1 && !options->inferences_are_given)
        leave_apart(model);
    g_array_unref(model->jobs);
}

static struct model_jobs *model_of(struct log *log)
{
    static const struct state_type type = {sizeof(struct model_jobs), model_end};

    return state_of(&log->core->states, &type);
}

void partitions_announce(struct log *log, double count)
{
    struct model_jobs *model = model_of(log);
    /* Two models were loaded before either ran. */
    guint waiting = model->jobs ? 0 : model->partitions;
    guint most = MAX((guint)MIN(count, G_MAXUINT16), waiting);

    model_end(model);
    *model = (struct model_jobs){log, most, waiting > 0 && most > 1, NULL};
}

void partitions_add_job(struct log *log, const struct run *run)
{
    struct model_jobs *model = model_of(log);
    const struct partition_job job = {log->found->len - 1, run->npu_cycles};

    model->log = log;
    if (!model->jobs)
        model->jobs = g_array_new(FALSE, FALSE, sizeof job);
    g_array_append_val(model->jobs, job);
}
