/* What the dialects share. Each file turns its lines into a block, and a closed block is a run. */
#ifndef NPUPROF_INPUT_DIALECTS_READER_H
#define NPUPROF_INPUT_DIALECTS_READER_H

#include "input/capture.h"
#include "input/dialects/event_names.h"
#include "input/dialects/log.h"
#include "input/dialects/pattern.h"

/* Dialects that print the same lines are one family. Each family has a block of its own, so that
 * one's lines can fall among another's. */
enum family {
    FAMILY_NONE,
    FAMILY_PMU_REPORT, /* ExecuTorch, Zephyr and Arm's core software */
    FAMILY_KIT,
    FAMILY_TICKS,
    FAMILY_LINUX,
    FAMILY_MONITOR,
    FAMILY_VENDOR,
    FAMILY_COUNT,
};

/* The order in which FAMILY_PMU_REPORT prints. A line out of order starts the next report. */
enum stage {
    STAGE_INFERENCES = 1,
    STAGE_DELEGATIONS,
    STAGE_OPERATOR_HEADER,
    STAGE_OPERATORS,
    STAGE_INPUT_COPIES,
    STAGE_OUTPUT_COPIES,
    STAGE_OPERATOR_TOTAL,
    STAGE_RUNTIME,
    STAGE_WAIT,
    STAGE_PMU_HEADER,
    STAGE_DEVICES,
    STAGE_CYCLES,
    STAGE_COUNTER_0,
    STAGE_LATE_CYCLES = STAGE_COUNTER_0 + MAX_NUMBERED_COUNTERS,
    STAGE_DELEGATES,
    STAGE_EVENT_LIST,
};

/* Programs that a log shows traces of; they choose the advice for a log without a report. */
enum sign {
    SIGN_LAYER_ROWS,
    SIGN_NO_TIMER,
    SIGN_SMALL_BUFFER,
    SIGN_PMU_HEADER,
    SIGN_NXP_DELEGATE,
    SIGN_INFERENCE_RUNNER,
    SIGN_KIT,
    SIGN_EXECUTORCH,
    SIGN_ZEPHYR,
    SIGN_DRIVER,
    SIGN_VELA,
    SIGN_COUNT,
};

/* What the log has said of the system since it last started. */
struct setting {
    struct npu npu;
    enum origin origin;
    double cpu_hz;
    bool clock_is_assumed;
    double architecture; /* its major version */
    double stream_bytes;
    bool lists_operators;
    double cpu_operators;
    const char *first_cpu_operator;
    struct programmed_events events;
    enum family reporter; /* whose report came after all this; FAMILY_NONE until one has */
};

struct block {
    struct run *run;        /* NULL while closed */
    struct setting setting; /* as it was when the block opened */
    double first_line, last_line;
    int stage;      /* of the last line, where lines come in order */
    guint64 seen;   /* a bit for each stage or field so far */
    double damaged; /* lines */
    bool incomplete, open_ended, cpu_wrapped, follows_rows;
    const char *names[MAX_NUMBERED_COUNTERS]; /* that the report gives its numbered counters */
    void (*finish)(struct log *log, struct block *block); /* called before it becomes a run */

    /* operators.c */
    GArray *operators;
    struct counters upcoming; /* of the operator whose time comes next */
    double list_line;
    bool list_interrupted;

    /* executorch.c */
    GString *event_list;
    struct counters device_events;
    double implied_inferences;
    bool per_inference, cycles_overflowed;

    double rows;          /* samples, or rows of a table, so far */
    bool figures_go_on;   /* a unit or a mean follows them, so one that ends its line was cut */
    bool counters_differ; /* pmu_report.c */

    /* kit.c */
    double cpu_active, announced_samples;
    struct counters overflows;
};

struct found_run {
    struct run *run;
    double line;
    bool may_echo_capture; /* npuprof's adapters can print its dialect beside a capture */
};

struct log {
    const char *file;
    const struct input_options *options;
    struct lines lines;
    struct form_index *forms;
    struct event_names *event_names;
    GStringChunk *strings;

    /* While set, is shown each line: for rows that no pattern can tell from other text. */
    void (*follow)(struct log *log, const struct line *line);

    struct setting setting;
    guint16 delegate_events[MAX_NUMBERED_COUNTERS]; /* as NXP's options give them; 0 is none */
    guint delegate_events_stated;                   /* a bit for each */
    struct block blocks[FAMILY_COUNT];
    double sign_lines[SIGN_COUNT]; /* where each was last seen, or 0 */

    /* Printed ahead of the report that they belong to. */
    double kit_inferences;
    struct counters kit_overflows;
    struct run *layer_rows;
    double layer_rows_announced;

    struct capture_reader *capture;
    double first_capture_line;
    double flushes_before_start;

    GArray *found; /* of struct found_run */
    guint found_before_start;
    double reports, echoes, stray_damage, reported_damage;
    bool counting_only;
};

extern const struct form executorch_forms[], pmu_report_forms[], core_software_forms[],
    tflm_forms[], kit_forms[], nxp_forms[], monitor_forms[], infineon_forms[], himax_forms[],
    driver_forms[], layer_row_forms[], platform_forms[], sign_forms[];

/* block.c */

/* The family's block, opened if need be, with the matched line counted in it. */
struct block *block_for(struct log *log, enum family family, const char *dialect,
                        const struct match *match);

/* The same for a line of that stage, after closing a block that is already there or past it. */
struct block *block_at_stage(struct log *log, enum family family, const char *dialect,
                             const struct match *match, int stage);

static inline bool block_has(const struct block *block, int stage)
{
    return block->seen >> stage & 1;
}

/* A figure as printed; UNKNOWN, and noted, if no counter can have held it. */
double block_count(struct block *block, double figure);
double block_cpu_cycles(struct block *block, double figure);

/* The trace of a block of QREAD samples, made if need be. */
struct trace *block_trace(struct block *block);

/* Hands over the block's run, if it has any figure, and leaves block->run NULL. */
void block_emit(struct log *log, struct block *block);
void block_close(struct log *log, enum family family);
void block_clear(struct block *block);

/* pmu_report.c */

struct block *pmu_report_block(struct log *log, const struct match *match, int stage);

/* For a stage that has any number of lines. */
struct block *pmu_report_block_again(struct log *log, const struct match *match, int stage);

/* executorch.c */

#define EXECUTORCH_DIALECT "executorch"

/* Returns the total, unless a "(N per inference)" behind it disagrees. */
double executorch_check_total(struct block *block, struct match *match, double total);
void executorch_finish(struct log *log, struct block *block);

/* core_software.c */

void core_software_finish(struct log *log, struct block *block);

/* operators.c */

#define NPU_OPERATOR "ethos-u"

/* `cycles` are the NPU's if block->upcoming holds counters. */
void operators_add(struct log *log, struct block *block, const char *name, size_t length,
                   double cycles, double line);

/* Counts a line that adds no operator as part of the list. */
void operators_continue(struct block *block, double line);

guint operators_count(const struct block *block);
double operators_sum(const struct block *block);
bool operators_include_npu(const struct block *block);
bool operators_use_npu_clock(const struct block *block);

/* Makes regions of them. Unless `delimited`, the list may be several inferences, and then all but
 * the last are emitted. `annotate`, if not NULL, is given each run. */
void operators_finish(struct log *log, struct block *block, bool delimited,
                      void (*annotate)(struct run *run));

/* layer_rows.c */

/* Moves the rows printed since the last report into this one. */
void layer_rows_attach(struct log *log, struct block *block);
void layer_rows_explain(const struct block *block);

/* signs.c */

bool take_sign(struct log *log, struct match *match);
bool refuse_for_lack_of_report(const struct log *log, GError **error);

/* log.c */

void log_add_run(struct log *log, struct found_run found);

/* The program has started afresh: what was said of the system no longer holds. */
void log_restart(struct log *log);

#endif
