#include "attribute/samples/unmoved.h"

/* Times that a jittery timer gave hardly ever have a common divisor this large. */
#define MIN_EXACT_PERIOD 50
/* A bad read of QREAD or STATUS also causes a record, so a few records may repeat a QREAD. */
#define MAX_REPEATED_SHARE 0.25

/* The NPU's cycles from the sample before; UNKNOWN unless QREAD moved on. */
static double move_cycles(const struct sample *sample)
{
    double cycles = sample->npu_cycles - sample[-1].npu_cycles;

    return sample->qread > sample[-1].qread && cycles > 0 ? cycles : UNKNOWN;
}

static double common_divisor(double a, double b)
{
    while (b > 0) {
        double rest = fmod(a, b);

        a = b;
        b = rest;
    }
    return a;
}

/* Every move took a whole number of periods, so the period is no longer than the shortest. A job's
 * first and last records may come from its hooks and not from the timer, so they do not count. */
static double find_period(const struct sample *samples, guint count)
{
    double shortest = UNKNOWN, divisor = 0, repeats = 0;

    for (guint i = 1; i + 1 < count; i++) {
        double cycles = move_cycles(&samples[i]);

        repeats += samples[i].qread == samples[i - 1].qread;
        if (known(cycles + move_cycles(&samples[i + 1])) && samples[i - 1].qread > 0) {
            shortest = fmin(shortest, cycles);
            divisor = common_divisor(divisor, cycles);
        }
    }
    if (repeats > MAX_REPEATED_SHARE * count)
        return UNKNOWN;
    return divisor >= MIN_EXACT_PERIOD ? divisor : shortest;
}

void trace_restore_unmoved(struct trace *trace)
{
    const struct sample *samples = (const struct sample *)(void *)trace->samples->data;
    guint count = trace->samples->len, events = trace->events->len;
    double period = find_period(samples, count);

    if (!known(period))
        return;
    GArray *old_samples = trace->samples;
    GArray *old_values = trace->values;
    trace->samples = g_array_new(FALSE, FALSE, sizeof(struct sample));
    trace->values = g_array_new(FALSE, FALSE, sizeof(double));
    trace->period = period;
    for (guint i = 0; i < count; i++) {
        const double *values = &g_array_index(old_values, double, (size_t)i *events);
        double cycles = i > 0 ? move_cycles(&samples[i]) : UNKNOWN;

        if (cycles > period) {
            struct sample unmoved = {samples[i - 1].qread, samples[i].npu_cycles - period, UNKNOWN};

            g_array_append_val(trace->samples, unmoved);
            for (guint event = 0; event < events; event++) {
                double rise = values[event] - (values - events)[event];
                double value = values[event] - round(rise * period / cycles);

                g_array_append_val(trace->values, value);
            }
        }
        g_array_append_val(trace->samples, samples[i]);
        g_array_append_vals(trace->values, values, events);
    }
    g_array_unref(old_samples);
    g_array_unref(old_values);
}
