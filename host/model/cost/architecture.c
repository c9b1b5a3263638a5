#include "model/cost/architecture.h"

#include <glib.h>

/* Vela gives read buffers only for the U85. The others are taken to be like a U85 of their size. */
static const struct architecture architectures[] = {
    {{NPU_U55, 32}, 1, 8192, {64, 104, 128, 0}, {2, 3, 3, 3, 4, 6, 1, 2, 1}},
    {{NPU_U55, 64}, 1, 8192, {64, 104, 128, 0}, {1, 1.5, 1.5, 1.5, 2, 3, 0.5, 1, 1}},
    {{NPU_U55, 128}, 1, 8192, {64, 104, 128, 0}, {0.75, 1.25, 0.75, 0.75, 1, 1.5, 0.25, 0.5, 1}},
    {{NPU_U55, 256},
     1,
     16384,
     {104, 128, 128, 0},
     {0.625, 1.125, 0.5, 0.375, 0.5, 0.75, 0.125, 0.25, 1}},
    {{NPU_U65, 256},
     1,
     16384,
     {104, 128, 128, 0},
     {0.625, 1.125, 0.5, 0.375, 0.5, 0.75, 0.125, 0.25, 1}},
    {{NPU_U65, 512},
     2,
     16384,
     {128, 128, 256, 0},
     {0.3125, 0.5625, 0.25, 0.1875, 0.25, 0.375, 0.0625, 0.125, 0.5}},
    {{NPU_U85, 128}, 1, 8192, {64, 104, 128, 128}, {0.5, 0.5, 0.5, 1, 1, 1}},
    {{NPU_U85, 256}, 1, 16384, {104, 128, 128, 128}, {0.25, 0.25, 0.25, 0.5, 0.5, 0.5}},
    {{NPU_U85, 512}, 2, 16384, {128, 128, 256, 256}, {0.125, 0.125, 0.25, 0.5, 0.25, 0.25}},
    {{NPU_U85, 1024}, 4, 16384, {256, 256, 416, 208}, {0.0625, 0.125, 0.25, 0.5, 0.125, 0.25}},
    {{NPU_U85, 2048},
     4,
     32768,
     {256, 256, 512, 256},
     {0.03125, 0.0625, 0.125, 0.25, 0.0625, 0.125}},
};

const struct architecture *architecture_of(struct npu npu)
{
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (architectures[i].npu.kind == npu.kind &&
            architectures[i].npu.macs_per_cycle == npu.macs_per_cycle)
            return &architectures[i];
    return NULL;
}

unsigned architecture_burst_bytes(const struct architecture *architecture)
{
    static const unsigned bytes[] = {[NPU_U55] = 64, [NPU_U65] = 128, [NPU_U85] = 256};

    return bytes[architecture->npu.kind];
}

unsigned architecture_dmas_in_flight(const struct architecture *architecture)
{
    static const unsigned counts[] = {[NPU_U55] = 1, [NPU_U65] = 2, [NPU_U85] = 4};

    return counts[architecture->npu.kind];
}
