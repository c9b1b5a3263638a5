/* The usual stand-in, without the newer TFLM's headers beside it. */
#include "../include/pmu_ethosu.h"
