/* Where each field lies in its record. format/records.h has the members that share one. */
#ifndef NPUPROF_INPUT_CAPTURE_FIELDS_H
#define NPUPROF_INPUT_CAPTURE_FIELDS_H

#include "format/records.h"
#include "input/capture/record.h"

enum {
    RUN_IDENTITY = NPUPROF_FIELD_OF(npuprof_run_record, identity),
    RUN_STREAMS = NPUPROF_FIELD_OF(npuprof_run_record, streams),
    RUN_STATS = NPUPROF_FIELD_OF(npuprof_run_record, stats),
    RUN_PREVIOUS_DIGEST = NPUPROF_FIELD_OF(npuprof_run_record, previous_digest),
    RUN_DIGEST = NPUPROF_FIELD_OF(npuprof_run_record, digest),

    CLOCKS_NPU_HZ = NPUPROF_FIELD_OF(npuprof_clocks_record, npu_hz),
    CLOCKS_CPU_HZ = NPUPROF_FIELD_OF(npuprof_clocks_record, cpu_hz),
    CLOCKS_AWAKE_NPU_CYCLES = NPUPROF_FIELD_OF(npuprof_clocks_record, awake_npu_cycles),
    CLOCKS_AWAKE_CPU_CYCLES = NPUPROF_FIELD_OF(npuprof_clocks_record, awake_cpu_cycles),

    TURN_DETAILS = NPUPROF_FIELD_OF(npuprof_turn, channel),
    TURN_EVENTS = NPUPROF_FIELD_OF(npuprof_turn, events),

    STREAM_PAYLOAD_BYTES = NPUPROF_FIELD_OF(npuprof_stream_record, payload_bytes),
    STREAM_HASH = NPUPROF_FIELD_OF(npuprof_stream_record, hash),
    STREAM_INVERTED_MIN = NPUPROF_FIELD_OF(npuprof_stream_record, inverted_min),
    STREAM_MAX = NPUPROF_FIELD_OF(npuprof_stream_record, max),
    STREAM_DETAILS = NPUPROF_FIELD_OF(npuprof_stream_record, turn),
    STREAM_NEXT_AND_ARENA = NPUPROF_FIELD_OF(npuprof_stream_record, next),

    TALLY_DETAILS = NPUPROF_FIELD_OF(npuprof_tally, turn),
    TALLY_JOBS = NPUPROF_FIELD_OF(npuprof_tally, jobs),
    TALLY_NPU_CYCLES = NPUPROF_FIELD_OF(npuprof_tally, npu_cycles),
    TALLY_CPU_CYCLES = NPUPROF_FIELD_OF(npuprof_tally, cpu_cycles),
    TALLY_COUNTERS = NPUPROF_FIELD_OF(npuprof_tally, counters),

    REGION_INDEX = NPUPROF_FIELD_OF(npuprof_region_record, index),
    REGION_PARENT_AND_KIND = NPUPROF_FIELD_OF(npuprof_region_record, parent),
};

static inline guint tally_turn(const struct record *record)
{
    return field_bits(record, TALLY_DETAILS) & 0xff;
}

#endif
