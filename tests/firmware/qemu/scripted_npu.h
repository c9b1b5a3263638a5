/* What the test loads into memory: a payload, and how long each of its kernels takes. */
#ifndef SCRIPTED_NPU_H
#define SCRIPTED_NPU_H

#include <stdint.h>

#define MAX_KERNELS 63

struct script {
    uint32_t payload_bytes, kernel_count;
    struct {
        uint32_t offset, cycles;
    } kernels[MAX_KERNELS];
    uint32_t payload[];
};

#define SCRIPT ((const struct script *)0x60000000u)

#endif
