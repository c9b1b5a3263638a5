#include "compare/workload.h"

#include "base/error.h"
#include "profile/quantity.h"

/* One network moves much the same data every time, however long that takes. */
#define SAME_TRAFFIC 0.1

static void workload_free(void *item)
{
    struct workload *workload = item;

    g_ptr_array_unref(workload->profiles);
    g_free(workload);
}

bool is_traffic_event(const char *name)
{
    return g_str_has_suffix(name, "_DATA_BEAT_RECEIVED") ||
           g_str_has_suffix(name, "_DATA_BEAT_WRITTEN");
}

static bool traffic_agrees(const struct run *a, const struct run *b)
{
    double moved = 0;
    double apart = 0;

    FOR_EACH_COUNTER (counter, &a->counters) {
        double in_a = run_mean(a, counter->value);
        double in_b = run_mean(b, counters_get(&b->counters, counter->name));

        if (is_traffic_event(counter->name) && known(in_a - in_b)) {
            moved += fmax(in_a, in_b);
            apart += fabs(in_a - in_b);
        }
    }
    return apart <= SAME_TRAFFIC * moved;
}

/* Logs give different networks the same title and no hash, so there the traffic decides. */
static bool is_repeat(const struct profile *a, const struct profile *b)
{
    return g_strcmp0(a->run->title, b->run->title) == 0 &&
           g_strcmp0(a->model_hash, b->model_hash) == 0 &&
           g_strcmp0(a->run->mode, b->run->mode) == 0 && npu_agrees(a->run->npu, b->run->npu) &&
           a->clock == b->clock && is_per_inference(a->run) == is_per_inference(b->run) &&
           ((a->model_hash && g_str_equal(a->run->dialect, "capture")) ||
            traffic_agrees(a->run, b->run));
}

static struct workload *workload_for(GPtrArray *workloads, const struct profile *profile)
{
    FOR_EACH (struct workload, workload, workloads)
        if (is_repeat(workload->first, profile))
            return workload;
    struct workload *workload = g_new0(struct workload, 1);

    workload->first = profile;
    workload->profiles = g_ptr_array_new();
    workload->per_inference = is_per_inference(profile->run);
    g_ptr_array_add(workloads, workload);
    return workload;
}

GPtrArray *workloads_find(const GPtrArray *profiles, GError **error)
{
    g_autoptr(GPtrArray) workloads = g_ptr_array_new_with_free_func(workload_free);

    FOR_EACH (struct profile, profile, profiles) {
        struct workload *workload = workload_for(workloads, profile);

        g_ptr_array_add(workload->profiles, profile);
        workload->inferences += profile->run->inferences;
        if (workloads->len > WORKLOAD_LIMIT) {
            set_error(error, "more than %d different workloads; cut it down to those to compare",
                      WORKLOAD_LIMIT);
            return NULL;
        }
    }
    return g_steal_pointer(&workloads);
}

const char *workload_title(const struct workload *workload)
{
    return workload->first->run->title ? workload->first->run->title : "untitled";
}
