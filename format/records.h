/* The fields of each capture record, as the firmware holds them. A record is printed as the 32-bit
 * words of its struct, on a little-endian CPU. The checks pin each to docs/capture-format.md. */
#ifndef NPUPROF_FORMAT_RECORDS_H
#define NPUPROF_FORMAT_RECORDS_H

#include "capture.h"

/* C99 has no static_assert. */
#define NPUPROF_CHECK(name, condition) typedef char npuprof_check_##name[(condition) ? 1 : -1]

#define NPUPROF_FIELDS(bytes) ((uint32_t)((bytes) / sizeof(uint32_t)))
#define NPUPROF_FIELD_OF(record, member) NPUPROF_FIELDS(offsetof(struct record, member))

#define CHECK_LENGTH(record, fields)                                                               \
    NPUPROF_CHECK(record, sizeof(struct record) == (fields) * sizeof(uint32_t))
#define CHECK_FIELD(record, member, field, bit)                                                    \
    NPUPROF_CHECK(record##_##member, offsetof(struct record, member) * 8 == 32 * (field) + (bit))

#ifdef __BYTE_ORDER__
NPUPROF_CHECK(little_endian, __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
#endif

#define NPUPROF_RECORD_COUNTERS 8

struct npuprof_run_record {
    uint32_t identity;
    uint32_t streams;
    uint32_t stats[NPUPROF_STAT_COUNT];
    uint32_t previous_digest, digest;
    uint32_t warnings;
};
CHECK_LENGTH(npuprof_run_record, 12);
CHECK_FIELD(npuprof_run_record, streams, 1, 0);
CHECK_FIELD(npuprof_run_record, stats, 2, 0);
CHECK_FIELD(npuprof_run_record, digest, 10, 0);

struct npuprof_clocks_record {
    uint32_t npu_hz, cpu_hz;
    /* What each clock counted over one short stretch with the CPU awake. */
    uint32_t awake_npu_cycles, awake_cpu_cycles;
};
CHECK_LENGTH(npuprof_clocks_record, 4);
CHECK_FIELD(npuprof_clocks_record, cpu_hz, 1, 0);
CHECK_FIELD(npuprof_clocks_record, awake_cpu_cycles, 3, 0);

/* The events that are counted together: a TURN record.
 *
 * A job's time is the cycle counter less NPU_IDLE, which every NPU has. Only when exactly as many
 * other events are wanted as there are counters does NPU_ACTIVE gate the cycle counter instead. */
struct npuprof_turn {
    uint32_t cycles_config;
    uint16_t channel;
    uint8_t count; /* of the user's events, which come first */
    uint8_t idle_counter;
    uint16_t events[NPUPROF_RECORD_COUNTERS];
};
CHECK_LENGTH(npuprof_turn, 6);
CHECK_FIELD(npuprof_turn, channel, 1, 0);
CHECK_FIELD(npuprof_turn, count, 1, 16);
CHECK_FIELD(npuprof_turn, idle_counter, 1, 24);

struct npuprof_stream_record {
    uint32_t payload_bytes;
    uint32_t hash;
    /* NPU cycles: the run's least, inverted so that 0 means none yet, and the most since a flush */
    uint32_t inverted_min, max;
    uint8_t turn; /* the next */
    uint8_t flags;
    uint16_t owner; /* the region it first ran in */
    uint16_t next;  /* the index of the stream that last came after it */
    uint16_t arena; /* a digest of the address of its feature maps; 0 if that says nothing */
};
CHECK_LENGTH(npuprof_stream_record, 6);
CHECK_FIELD(npuprof_stream_record, hash, 1, 0);
CHECK_FIELD(npuprof_stream_record, max, 3, 0);
CHECK_FIELD(npuprof_stream_record, flags, 4, 8);
CHECK_FIELD(npuprof_stream_record, owner, 4, 16);
CHECK_FIELD(npuprof_stream_record, next, 5, 0);

/* Sums over the jobs of one turn: a STREAM_TALLY or REGION_TALLY record. */
struct npuprof_tally {
    uint8_t turn;
    uint8_t overflowed;
    uint16_t failed_jobs;
    uint32_t jobs;
    uint64_t npu_cycles, cpu_cycles;
    uint64_t counters[]; /* as many as the NPU has */
};
CHECK_LENGTH(npuprof_tally, 6);
CHECK_FIELD(npuprof_tally, overflowed, 0, 8);
CHECK_FIELD(npuprof_tally, failed_jobs, 0, 16);
CHECK_FIELD(npuprof_tally, npu_cycles, 2, 0);
CHECK_FIELD(npuprof_tally, cpu_cycles, 4, 0);

struct npuprof_region_record {
    uint64_t figures[NPUPROF_REGION_FIGURES]; /* the minima inverted, as in a stream */
    uint32_t index;
    uint16_t parent;
    uint16_t kind;
};
CHECK_LENGTH(npuprof_region_record, 24);
CHECK_FIELD(npuprof_region_record, index, 22, 0);
CHECK_FIELD(npuprof_region_record, kind, 23, 16);

/* Entries of a region that took about the same time. FRAMES records end in these. */
struct npuprof_bucket {
    uint32_t least, count;
};
CHECK_LENGTH(npuprof_bucket, 2);

struct npuprof_sampling_record {
    struct npuprof_sampling_sums {
        uint64_t samples;
        uint64_t last_gaps; /* from each job's last sample to its end */
        uint32_t jobs;      /* that began */
        uint32_t rejected;
        uint32_t inverted_first_min, first_max; /* when a job's first sample fell */
    } sums;
    uint32_t table_words;
    uint32_t sum_count;             /* in a slot */
    uint32_t kernels, part_kernels; /* in the stream, and with slots of their own in this table */
};
CHECK_LENGTH(npuprof_sampling_record, 12);
CHECK_FIELD(npuprof_sampling_sums, last_gaps, 2, 0);
CHECK_FIELD(npuprof_sampling_sums, rejected, 5, 0);
CHECK_FIELD(npuprof_sampling_sums, first_max, 7, 0);
CHECK_FIELD(npuprof_sampling_record, sum_count, 9, 0);

/* SLOTS records hold a table of these: one for the start of the job, one for each kernel, and one
 * for what follows the last. Before the sums can wrap, their top bits move to uint16_t that follow
 * them. */
struct npuprof_slot {
    uint32_t end; /* QREAD values below this belong here or to an earlier slot */
    uint32_t visits;
    uint16_t abandoned; /* jobs that failed while here */
    uint16_t flags;
    uint32_t sums[];
};
CHECK_LENGTH(npuprof_slot, NPUPROF_SLOT_SUMS);
CHECK_FIELD(npuprof_slot, visits, NPUPROF_SLOT_VISITS, 0);
CHECK_FIELD(npuprof_slot, flags, NPUPROF_SLOT_ABANDONED_AND_FLAGS, 16);

struct npuprof_isolation_record {
    uint32_t status; /* enum npuprof_split */
    uint32_t cut;
    uint32_t segments;
    uint32_t workspace_bytes;
    uint32_t split_runs; /* since the last flush */
    uint32_t sweeps;
    uint32_t measured; /* segments, in this sweep */
    uint32_t room;     /* bytes for results; only the first stream has any */
};
CHECK_LENGTH(npuprof_isolation_record, NPUPROF_ISOLATION_FIGURES);
CHECK_FIELD(npuprof_isolation_record, cut, NPUPROF_ISOLATION_CUT, 0);
CHECK_FIELD(npuprof_isolation_record, segments, NPUPROF_ISOLATION_SEGMENTS, 0);
CHECK_FIELD(npuprof_isolation_record, workspace_bytes, NPUPROF_ISOLATION_WORKSPACE_BYTES, 0);
CHECK_FIELD(npuprof_isolation_record, split_runs, NPUPROF_ISOLATION_SPLIT_RUNS, 0);
CHECK_FIELD(npuprof_isolation_record, sweeps, NPUPROF_ISOLATION_SWEEPS, 0);
CHECK_FIELD(npuprof_isolation_record, measured, NPUPROF_ISOLATION_MEASURED, 0);
CHECK_FIELD(npuprof_isolation_record, room, NPUPROF_ISOLATION_ROOM, 0);

/* One run of one segment. Its counters follow, as many as the NPU has. */
struct npuprof_segment_record {
    uint32_t start, end; /* in words of the stream */
    uint8_t turn;
    uint8_t reloaded_slots;
    uint8_t overflowed;
    uint8_t unused;
    uint32_t npu_cycles; /* 0 if unknown */
};
CHECK_LENGTH(npuprof_segment_record, NPUPROF_SEGMENT_COUNTERS);
CHECK_FIELD(npuprof_segment_record, end, NPUPROF_SEGMENT_END, 0);
CHECK_FIELD(npuprof_segment_record, reloaded_slots, NPUPROF_SEGMENT_DETAILS,
            NPUPROF_RELOADED_SHIFT);
CHECK_FIELD(npuprof_segment_record, overflowed, NPUPROF_SEGMENT_DETAILS, NPUPROF_OVERFLOWED_SHIFT);
CHECK_FIELD(npuprof_segment_record, npu_cycles, NPUPROF_SEGMENT_CYCLES, 0);

struct npuprof_self_test_record {
    uint32_t outcome; /* enum npuprof_outcome */
    uint32_t first, second;
};
CHECK_LENGTH(npuprof_self_test_record, 3);
CHECK_FIELD(npuprof_self_test_record, first, 1, 0);

#undef CHECK_LENGTH
#undef CHECK_FIELD

#endif
