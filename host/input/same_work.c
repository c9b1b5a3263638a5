#include "input/same_work.h"

/* One network moves much the same data every time, however long that takes. */
#define SAME_TRAFFIC 0.1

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

/* Of its streams in any order; 0 if any is not identified. */
static guint64 sum_of_hashes(const struct run *run)
{
    guint64 sum = 0;

    FOR_EACH (const struct run_stream, stream, run->streams) {
        if (!stream->identified)
            return 0;
        sum += stream->hash;
    }
    return sum;
}

/* Logs give different networks the same title and no hash, so there the traffic decides. */
bool same_model(const struct run *a, const struct run *b)
{
    return npu_agrees(a->npu, b->npu) && sum_of_hashes(a) == sum_of_hashes(b) &&
           (sum_of_hashes(a) || traffic_agrees(a, b));
}

bool same_work(const struct run *a, const struct run *b)
{
    return g_strcmp0(a->title, b->title) == 0 && same_model(a, b);
}
