#include "profile/schema.h"

#include <stddef.h>

/* Each table defines OWNER as the struct that it describes. */
#define AT(name, kind, member) .key = (name), .type = (kind), .offset = offsetof(OWNER, member)
#define SAME(kind, member) AT(#member, kind, member)
#define FIGURE(member) SAME(FIELD_FIGURE, member)
#define COUNTERS SAME(FIELD_COUNTERS, counters)
#define COUNTER_RUNS AT("counter_runs", FIELD_COUNTER_RUNS, counters)

const char *const basis_keys[] = {"total", "mean", NULL};
const char *const clock_keys[] = {"npu", "cpu", NULL};
const char *const row_kind_keys[] = {"layer",    "operation", "copy", "stream",
                                     "reported", "remainder", NULL};
const char *const part_kind_keys[] = {"npu-job", "cpu-operator", "copy", "backend", "other", NULL};
const char *const region_kind_keys[] = {"phase", "inference", "operator", "delegate", "copy", NULL};
static const char *const npu_keys[] = {"", "u55", "u65", "u85", NULL};

json_t *json_simulated(enum origin origin)
{
    return origin == ORIGIN_UNKNOWN ? json_null() : json_boolean(origin == ORIGIN_SIMULATOR);
}

static void *add_stream(struct profile *profile)
{
    return run_add_stream(profile->run);
}

static void *add_region(struct profile *profile)
{
    return run_add_region(profile->run, REGION_PHASE, "");
}

static void *add_finding(struct profile *profile)
{
    return findings_add(profile->run->findings, FINDING_OTHER, "%s", "");
}

static void *add_row(struct profile *profile)
{
    return profile_add_row(profile, ROW_LAYER, "");
}

static void *add_part(struct profile *profile)
{
    return profile_add_part(profile, PART_OTHER, "");
}

#define OWNER struct copies
static const struct field copies_fields[] = {{FIGURE(calls)}, {FIGURE(bytes)}, {0}};
#undef OWNER

#define OWNER struct run_stream
static const struct field stream_fields[] = {
    {.key = "hash", .type = FIELD_STREAM_HASH},
    {FIGURE(payload_bytes)},
    {SAME(FIELD_FLAG, changed)},
    {AT("stream", FIELD_INDEX, in_model)},
    {AT("region", FIELD_INDEX, owner)},
    {FIGURE(jobs)},
    {FIGURE(jobs_per_inference)},
    {FIGURE(failed_jobs)},
    {FIGURE(npu_cycles)},
    {FIGURE(npu_min)},
    {FIGURE(npu_max)},
    {FIGURE(overhead_cycles)},
    {FIGURE(cpu_cycles)},
    {COUNTERS},
    {COUNTER_RUNS},
    {FIGURE(turn_spread)},
    {FIGURE(sample_gap)},
    {FIGURE(phase_spread)},
    {0},
};
#undef OWNER

#define OWNER struct run_region
static const struct field region_fields[] = {
    {SAME(FIELD_TEXT, name), .required = true},
    {SAME(FIELD_CHOICE, kind), .choices = region_kind_keys},
    {FIGURE(index)},
    {SAME(FIELD_INDEX, parent)},
    {FIGURE(count)},
    {FIGURE(cpu_cycles)},
    {FIGURE(cpu_min)},
    {FIGURE(cpu_max)},
    {FIGURE(jobs)},
    {FIGURE(npu_cycles)},
    {FIGURE(npu_min)},
    {FIGURE(npu_max)},
    {FIGURE(cpu_wait_cycles)},
    {COUNTERS},
    {COUNTER_RUNS},
    {SAME(FIELD_OBJECT, inputs), .members = copies_fields},
    {SAME(FIELD_OBJECT, outputs), .members = copies_fields},
    {0},
};
#undef OWNER

#define OWNER struct finding
static const struct field finding_fields[] = {
    {SAME(FIELD_NAME, code), .required = true},
    {SAME(FIELD_CHOICE, severity), .choices = severity_keys},
    {SAME(FIELD_TEXT, message), .required = true},
    {FIGURE(saving_cycles)},
    {SAME(FIELD_TEXT, method)},
    {AT("layers", FIELD_NUMBERS, rows)},
    {SAME(FIELD_TEXTS, weight_ranges)},
    {0},
};
#undef OWNER

#define OWNER struct run
static const struct field samples_fields[] = {
    {AT("kept", FIELD_FIGURE, samples_kept)},
    {AT("rejected", FIELD_FIGURE, samples_rejected)},
    {0},
};

const struct field run_fields[] = {
    {SAME(FIELD_NAME, file)},
    {SAME(FIELD_NAME, dialect)},
    {SAME(FIELD_NAME, mode)},
    {SAME(FIELD_TEXT, title)},
    {AT("simulated", FIELD_ORIGIN, origin)},
    {AT("npu", FIELD_CHOICE, npu.kind), .choices = npu_keys},
    {AT("macs_per_cycle", FIELD_SIZE, npu.macs_per_cycle)},
    {FIGURE(npu_hz)},
    {FIGURE(cpu_hz)},
    {SAME(FIELD_TEXTS, labels)},
    {SAME(FIELD_CHOICE, basis), .choices = basis_keys},
    {FIGURE(inferences)},
    {FIGURE(inferences_needed)},
    {FIGURE(jobs)},
    {FIGURE(npu_cycles)},
    {FIGURE(overhead_cycles)},
    {FIGURE(cpu_cycles)},
    {FIGURE(cpu_operator_cycles)},
    {FIGURE(cpu_wait_cycles)},
    {FIGURE(profiler_cpu_cycles)},
    {FIGURE(milliseconds)},
    {COUNTERS},
    {COUNTER_RUNS},
    {SAME(FIELD_OBJECT, inputs), .members = copies_fields},
    {SAME(FIELD_OBJECT, outputs), .members = copies_fields},
    {.key = "samples", .type = FIELD_OBJECT, .members = samples_fields},
    {SAME(FIELD_LIST, findings), .members = finding_fields, .add = add_finding},
    {SAME(FIELD_LIST, streams), .members = stream_fields, .add = add_stream},
    {SAME(FIELD_LIST, regions), .members = region_fields, .add = add_region},
    {0},
};
#undef OWNER

#define OWNER struct port_use
static const struct field port_fields[] = {
    {FIGURE(read_bytes)},           {FIGURE(write_bytes)}, {FIGURE(bytes_per_cycle)},
    {FIGURE(megabytes_per_second)}, {FIGURE(busy)},        {0},
};
#undef OWNER

#define OWNER struct metrics
static const struct field metrics_fields[] = {
    {FIGURE(milliseconds)},
    {FIGURE(mac_active)},
    {FIGURE(mac_utilisation)},
    {FIGURE(versus_estimate)},
    {FIGURE(macs_per_cycle)},
    {FIGURE(macs_per_byte)},
    {AT("sram", FIELD_OBJECT, ports[PORT_SRAM]), .members = port_fields},
    {AT("external", FIELD_OBJECT, ports[PORT_EXTERNAL]), .members = port_fields},
    {SAME(FIELD_NAME, bound)},
    {SAME(FIELD_TEXT, evidence)},
    {0},
};
#undef OWNER

#define OWNER struct setting
static const struct field setting_fields[] = {{FIGURE(value)}, {SAME(FIELD_NAME, source)}, {0}};
#undef OWNER

#define OWNER struct system
static const struct field system_fields[] = {
    {SAME(FIELD_OBJECT, npu_hz), .members = setting_fields},
    {SAME(FIELD_OBJECT, cpu_hz), .members = setting_fields},
    {AT("sram_bytes_per_cycle", FIELD_OBJECT, bytes_per_cycle[PORT_SRAM]),
     .members = setting_fields},
    {AT("external_bytes_per_cycle", FIELD_OBJECT, bytes_per_cycle[PORT_EXTERNAL]),
     .members = setting_fields},
    {0},
};
#undef OWNER

#define OWNER struct vela_settings
static const struct field vela_fields[] = {
    {SAME(FIELD_NAME, version)},      {SAME(FIELD_NAME, system_config)},
    {SAME(FIELD_NAME, memory_mode)},  {FIGURE(clock_hz)},
    {FIGURE(sram_bytes_per_second)},  {FIGURE(external_bytes_per_second)},
    {SAME(FIELD_NAME, weights_area)}, {SAME(FIELD_NAME, feature_map_area)},
    {FIGURE(estimate_cycles)},        {0},
};
#undef OWNER

#define OWNER struct work
static const struct field work_fields[] = {
    {FIGURE(macs)},
    {FIGURE(padded_macs)},
    {FIGURE(weight_bytes)},
    {FIGURE(input_bytes)},
    {FIGURE(output_bytes)},
    {AT("height", FIELD_SIZE, shape[0])},
    {AT("width", FIELD_SIZE, shape[1])},
    {AT("channels", FIELD_SIZE, shape[2])},
    {0},
};
#undef OWNER

#define OWNER struct span
const struct field span_fields[] = {
    {FIGURE(start), .required = true},
    {FIGURE(cycles), .required = true},
    {0},
};
#undef OWNER

#define OWNER struct in_place
static const struct field in_place_fields[] = {
    {FIGURE(cycles)},
    {.key = "clock", .type = FIELD_CLOCK, .choices = clock_keys},
    {FIGURE(low)},
    {FIGURE(high)},
    {FIGURE(interval_low)},
    {FIGURE(interval_high)},
    {FIGURE(share)},
    {SAME(FIELD_FLAG, seen)},
    {COUNTERS},
    {0},
};
#undef OWNER

#define OWNER struct isolated
static const struct field isolated_fields[] = {
    {FIGURE(cycles)},   {FIGURE(share)},
    {FIGURE(segments)}, {SAME(FIELD_FLAG, near_fixed_cost)},
    {COUNTERS},         {0},
};
#undef OWNER

#define OWNER struct row
static const struct field row_fields[] = {
    {SAME(FIELD_TEXT, name), .required = true},
    {SAME(FIELD_TEXT, short_name)},
    {SAME(FIELD_CHOICE, kind), .choices = row_kind_keys},
    {SAME(FIELD_TEXT, type)},
    {SAME(FIELD_TEXT, tensor)},
    {SAME(FIELD_TEXT, module_path)},
    {SAME(FIELD_TEXT, source_line)},
    {SAME(FIELD_INDEX, stream)},
    {SAME(FIELD_NUMBERS, offsets)},
    {SAME(FIELD_NUMBERS, source_ops)},
    {FIGURE(estimate_cycles)},
    {SAME(FIELD_MEASUREMENT, in_place), .members = in_place_fields},
    {SAME(FIELD_MEASUREMENT, isolated), .members = isolated_fields},
    {SAME(FIELD_SPANS, spans)},
    {SAME(FIELD_OBJECT, work), .members = work_fields},
    {SAME(FIELD_OBJECT, metrics), .members = metrics_fields},
    {0},
};
#undef OWNER

#define OWNER struct part
static const struct field part_fields[] = {
    {SAME(FIELD_TEXT, name), .required = true},
    {SAME(FIELD_CHOICE, kind), .choices = part_kind_keys},
    {SAME(FIELD_INDEX, stream)},
    {FIGURE(calls)},
    {FIGURE(cpu_cycles)},
    {FIGURE(share)},
    {FIGURE(npu_cycles)},
    {FIGURE(copy_bytes)},
    {0},
};
#undef OWNER

#define OWNER struct profile
static const struct field model_fields[] = {
    {AT("path", FIELD_NAME, model_path)},
    {AT("hash", FIELD_NAME, model_hash)},
    {SAME(FIELD_TEXTS, files_used)},
    {SAME(FIELD_OBJECT, vela), .members = vela_fields},
    {0},
};

static const struct field per_inference_fields[] = {
    {FIGURE(npu_cycles)},
    {FIGURE(cpu_cycles)},
    {AT("milliseconds", FIELD_FIGURE, inference_milliseconds)},
    {FIGURE(estimate_cycles)},
    {AT("in_place_cycles", FIELD_FIGURE, row_cycles)},
    {AT("in_place_clock", FIELD_CHOICE, clock), .choices = clock_keys},
    {FIGURE(isolated_cycles)},
    {FIGURE(segment_fixed_cycles)},
    {0},
};

const struct field profile_fields[] = {
    {.key = "model", .type = FIELD_OBJECT, .members = model_fields},
    {SAME(FIELD_OBJECT, system), .members = system_fields},
    {.key = "per_inference", .type = FIELD_OBJECT, .members = per_inference_fields},
    {SAME(FIELD_OBJECT, work), .members = work_fields},
    {SAME(FIELD_OBJECT, metrics), .members = metrics_fields},
    {SAME(FIELD_LIST, parts), .members = part_fields, .add = add_part},
    {AT("layers", FIELD_LIST, rows), .members = row_fields, .add = add_row},
    {0},
};
#undef OWNER
