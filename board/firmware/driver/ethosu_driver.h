/* A stand-in for Arm's Ethos-U core driver 1.0.0, for the test board only. It has that driver's
 * names, calls the hooks in the same order, and resets the NPU at the same moments. */
#ifndef ETHOSU_DRIVER_H
#define ETHOSU_DRIVER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ETHOSU_DRIVER_VERSION_MAJOR 1
#define ETHOSU_DRIVER_VERSION_MINOR 0
#define ETHOSU_DRIVER_VERSION_PATCH 0
#define ETHOSU_SEMAPHORE_WAIT_FOREVER UINT64_MAX

enum ethosu_job_state {
    ETHOSU_JOB_IDLE,
    ETHOSU_JOB_RUNNING,
    ETHOSU_JOB_DONE,
};

enum ethosu_job_result {
    ETHOSU_JOB_RESULT_OK,
    ETHOSU_JOB_RESULT_TIMEOUT,
    ETHOSU_JOB_RESULT_ERROR,
};

struct ethosu_driver {
    struct {
        volatile void *reg;
        uint32_t secure, privileged;
    } dev;
    struct ethosu_job {
        const void *custom_data_ptr;
        int custom_data_size;
        int num_base_addr;
        const uint64_t *base_addr;
        const size_t *base_addr_size;
        void *user_arg;
        volatile enum ethosu_job_state state;
        volatile enum ethosu_job_result result;
    } job;
    void *semaphore;
    uint64_t fast_memory;
    size_t fast_memory_size;
    uint32_t power_request_counter;
    bool reserved;
    struct ethosu_driver *next;
};

/* Those that return int give 0, or -1 on failure. */
int ethosu_init(struct ethosu_driver *drv, void *base_address, const void *fast_memory,
                size_t fast_memory_size, uint32_t secure_enable, uint32_t privilege_enable);
int ethosu_soft_reset(struct ethosu_driver *drv);
int ethosu_request_power(struct ethosu_driver *drv);
void ethosu_release_power(struct ethosu_driver *drv);
void ethosu_irq_handler(struct ethosu_driver *drv);

/* NULL if every driver is taken. */
struct ethosu_driver *ethosu_reserve_driver(void);
void ethosu_release_driver(struct ethosu_driver *drv);

int ethosu_invoke_v3(struct ethosu_driver *drv, const void *custom_data_ptr, int custom_data_size,
                     uint64_t *base_addr, const size_t *base_addr_size, int num_base_addr,
                     void *user_arg);
int ethosu_invoke_async(struct ethosu_driver *drv, const void *custom_data_ptr,
                        int custom_data_size, uint64_t *base_addr, const size_t *base_addr_size,
                        int num_base_addr, void *user_arg);
#define ethosu_invoke(...) ethosu_invoke_v3(__VA_ARGS__, NULL)

/* Also 1 if the job is running and `block` is false, and -2 if there is no job. */
int ethosu_wait(struct ethosu_driver *drv, bool block);

/* Weak. Taking one sleeps until any interrupt, and gives -1 if the job timed out. */
void *ethosu_semaphore_create(void);
int ethosu_semaphore_take(void *sem, uint64_t timeout);
int ethosu_semaphore_give(void *sem);

/* Weak and empty. */
void ethosu_inference_begin(struct ethosu_driver *drv, void *user_arg);
void ethosu_inference_end(struct ethosu_driver *drv, void *user_arg);
void ethosu_flush_dcache(const uint64_t *base_addr, const size_t *base_addr_size,
                         int num_base_addr);
void ethosu_invalidate_dcache(const uint64_t *base_addr, const size_t *base_addr_size,
                              int num_base_addr);

#ifdef __cplusplus
}
#endif

#endif
