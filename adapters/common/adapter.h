/* For writing adapters, and private: a context for each NPU, regions in all of them at once, and
 * the parts of text reports. Everything here is for one thread at a time. */
#ifndef NPUPROF_ADAPTER_PRIVATE_H
#define NPUPROF_ADAPTER_PRIVATE_H

#include "../../firmware/src/for_adapters.h"
#include "job_sums.h"
#include "npuprof_adapter.h"

/* How many NPUs are measured. They share the buffer equally. */
#ifndef NPUPROF_NPUS
#define NPUPROF_NPUS 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Completes the settings before each measurement. An operating system replaces settings.c. */
void npuprof_settings_prepare(void);

void npuprof_sums_add(struct npuprof_sums *sums, const struct npuprof_sums *more);

static inline bool npuprof_sums_overflowed(const struct npuprof_sums *sums, unsigned place)
{
    return (sums->overflowed & (1u << place)) != 0;
}

/* The place in `sums` of the event with that hardware number, or -1. */
int npuprof_sums_find(const struct npuprof_sums *sums, uint16_t event);

/* Jobs are measured only while something listens. */
void npuprof_adapter_listen(struct npuprof_listener *listener); /* once, however often called */
void npuprof_adapter_forget(struct npuprof_listener *listener);

/* Call before each measurement; the first call starts a run. `usual_events` holds a list for the
 * U55, U65 and U85, or is NULL for the "default" preset. It is not copied. */
void npuprof_adapter_start(const char *const *usual_events);

/* Starts a new run with the settings as they are now. Call it with no region open. */
void npuprof_adapter_restart(void);

/* The context of the n-th NPU to have run a job; NULL from NPUPROF_NPUS on. */
struct npuprof *npuprof_adapter_context(unsigned npu);

/* The program's own CPU cycles: the clock stands still from a pause to its resume, which nest, and
 * so inside the functions here. It must be read, or a job end, once in every 2^32 cycles. */
uint64_t npuprof_adapter_now(void);
uint64_t npuprof_adapter_pause(void);
void npuprof_adapter_resume(void);
bool npuprof_adapter_has_clock(void);

/* A region may be marked after the fact, but never earlier than the last job or mark. */
void npuprof_adapter_region_begin(enum npuprof_kind kind, const char *name, uint32_t index,
                                  uint64_t time);
void npuprof_adapter_region_end(uint64_t time);
void npuprof_adapter_region_repeat(uint32_t count);
void npuprof_adapter_count_copies(enum npuprof_copy direction, uint32_t calls, size_t bytes);

/* Numbers the models of a program by their first payload, to keep their figures apart. */
uint32_t npuprof_adapter_model_index(const void *payload, size_t payload_bytes);
void npuprof_adapter_model_changed(void);

/* Has the next flush print `text`, and put it in the capture. The text is not copied. */
void npuprof_adapter_warn(const char *text);

/* Prints the warnings and the capture. Call it with no region open. */
void npuprof_adapter_flush(void);

/* Prints one line of at most 319 characters. Pass 64-bit numbers through npuprof_decimal, since
 * small C libraries print neither those nor floating point. */
#ifdef __GNUC__
__attribute__((format(printf, 1, 2)))
#endif
void npuprof_adapter_print(const char *format, ...);

struct npuprof_number {
    char text[24];
};
struct npuprof_number npuprof_decimal(uint64_t number);
struct npuprof_number npuprof_quotient(uint64_t dividend, uint64_t divisor); /* two decimals */

/* Between our events and enum ethosu_pmu_event_type, as the driver in use numbers it. The first
 * is NULL if the product, or the driver, lacks the event. */
const struct npuprof_event *npuprof_event_of_enumerator(enum npuprof_product product,
                                                        int enumerator);
int npuprof_enumerator_of_event(enum npuprof_product product, const struct npuprof_event *event);

#ifdef __cplusplus
}
#endif

#endif
