#include "compare/noise.h"

/* Student's t for a two-sided 95% interval; past the table, a fit that is within 1% of it. */
static double student_t(double degrees)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    size_t index = (size_t)fmin(degrees, 1000) - 1;

    return index < G_N_ELEMENTS(table) ? table[index] : 1.96 + 2.7 / degrees;
}

/* Values within a range deviate by at most half of it, which bounds the interval of their mean. */
static double noise_of_range(double least, double most, double count)
{
    return count >= 2 ? student_t(count - 1) * (most - least) / 2 / sqrt(count - 1) : UNKNOWN;
}

static double times_recorded(const struct run *run, double count)
{
    return run->basis == BASIS_MEAN ? count * run->inferences : count;
}

struct reading reading_of(double value)
{
    return (struct reading){.value = value, .noise = UNKNOWN};
}

static struct reading with_relative_noise(double value, double fraction)
{
    return (struct reading){
        .value = value, .noise = value * fraction, .repeated = known(value * fraction)};
}

struct reading reading_of_npu_time(const struct run *run, double value)
{
    double noise = 0;
    double cycles = 0;

    FOR_EACH (const struct run_stream, stream, run->streams) {
        double jobs = times_recorded(run, stream->jobs);

        noise += stream->jobs * noise_of_range(stream->npu_min, stream->npu_max, jobs);
        cycles += stream->npu_cycles;
    }
    return with_relative_noise(value, ratio(noise, cycles));
}

struct reading reading_of_cpu_time(const struct run *run, double value)
{
    double noise = 0;
    double cycles = 0;

    FOR_EACH (const struct run_region, region, run->regions) {
        double count = times_recorded(run, region->count);

        if (region->kind != REGION_INFERENCE)
            continue;
        noise += region->count * noise_of_range(region->cpu_min, region->cpu_max, count);
        cycles += region->cpu_cycles;
    }
    return with_relative_noise(value, ratio(noise, cycles));
}

static bool has_interval(const struct in_place *in_place)
{
    return in_place->seen && known(in_place->interval_high - in_place->interval_low);
}

double in_place_ceiling(const struct in_place *in_place)
{
    return has_interval(in_place) ? in_place->interval_high : in_place->high;
}

struct reading reading_in_place(const struct run *run, const struct in_place *in_place)
{
    bool repeated = has_interval(in_place);
    double low = repeated ? in_place->interval_low : in_place->low;
    double high = in_place_ceiling(in_place);
    /* The interval is for the inferences that ran, and others would differ as whole jobs do. Delays
     * that are independent add their variances, so a row has its share of the jobs' variance. */
    double jobs_noise = reading_of_npu_time(run, ratio(in_place->cycles, in_place->share)).noise;
    double between_jobs = known_or(jobs_noise * sqrt(in_place->share), 0);

    return (struct reading){
        .value = in_place->cycles,
        .noise = fmax(in_place->cycles - low, high - in_place->cycles) + between_jobs,
        .repeated = repeated,
    };
}

struct reading reading_sum(struct reading a, struct reading b)
{
    return (struct reading){a.value + b.value, a.noise + b.noise, a.repeated && b.repeated,
                            a.partial || b.partial};
}

void repeats_add(struct repeats *repeats, const struct run *run, struct reading reading)
{
    if (!known(reading.value))
        return;
    double weight = run->basis == BASIS_TOTAL && run->inferences > 0 ? run->inferences : 1;
    double step = reading.value - repeats->mean;

    repeats->count++;
    repeats->mean += step / repeats->count;
    repeats->squares += step * (reading.value - repeats->mean);
    repeats->weight += weight;
    repeats->weighted_sum += weight * reading.value;
    if (known(reading.noise)) {
        repeats->own_noise = fmax(repeats->own_noise, reading.noise);
        repeats->has_own_noise = true;
        repeats->own_noise_repeated |= reading.repeated;
    }
}

struct reading repeats_reading(const struct repeats *repeats, guint runs)
{
    double own = repeats->has_own_noise ? repeats->own_noise : UNKNOWN;
    double between = UNKNOWN;

    if (repeats->count >= 2)
        between = student_t(repeats->count - 1) *
                  sqrt(repeats->squares / (repeats->count - 1) / repeats->count);
    return (struct reading){
        .value = repeats->count && repeats->squares == 0
                     ? repeats->mean
                     : ratio(repeats->weighted_sum, repeats->weight),
        .noise = fmax(own, between),
        .repeated = repeats->own_noise_repeated || repeats->count >= 2,
        .partial = repeats->count > 0 && repeats->count < runs,
    };
}
