/* An NPU as the CPU sees it: registers and an interrupt line. Times here are CPU cycles. */
#ifndef BOARD_NPU_DEVICE_H
#define BOARD_NPU_DEVICE_H

#include "npu/pmu.h"
#include "npu_registers.h"

#define NEVER UINT64_MAX

struct truth;

struct npu_device {
    unsigned index;
    struct npu_system system;
    struct npu_activity activity;
    struct pmu pmu;
    struct stream_state state;
    struct truth *truth;

    uint32_t plain[NPU_PLAIN_END / 4]; /* registers that only hold what was written */
    uint32_t status, qread, last_read;
    struct submission job;
    uint64_t ends; /* in NPU cycles */
    bool times_out;
};

/* `config` and `id` are the words of a payload's configuration action. */
struct npu_device *npu_device_new(unsigned index, uint32_t config, uint32_t id,
                                  const struct options *options, const struct memory *memory,
                                  struct truth *truth);
void npu_device_free(struct npu_device *device);

uint32_t npu_device_read(struct npu_device *device, uint32_t offset, uint64_t now);
void npu_device_write(struct npu_device *device, uint32_t offset, uint32_t value, uint64_t now);

/* When the interrupt line rose or will rise, or NEVER. */
uint64_t npu_device_interrupt_time(const struct npu_device *device);

/* When a wait for the job should give up, or NEVER. */
uint64_t npu_device_timeout_time(const struct npu_device *device);

/* Ends the job, if its time has come. */
void npu_device_advance(struct npu_device *device, uint64_t now);

#endif
