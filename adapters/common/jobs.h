/* Between the one file that knows the driver's structures and those that do not. */
#ifndef NPUPROF_ADAPTER_JOBS_H
#define NPUPROF_ADAPTER_JOBS_H

#include "adapter.h"

/* driver_jobs.c: the product that the driver was built for; a guess if it serves several. */
enum npuprof_product npuprof_adapter_expected_product(void);
volatile void *npuprof_adapter_registers(const struct ethosu_driver *driver);

/* adapter.c */
void npuprof_adapter_begin_on(void *driver, const void *payload, size_t payload_bytes);
void npuprof_adapter_end_on(const void *driver, bool succeeded);

/* text.c: prints the warnings since the last call, and hands each to `note`. */
void npuprof_adapter_deliver_warnings(void (*note)(const char *text));

#endif
