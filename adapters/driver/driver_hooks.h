/* The one definition of the two hooks that Arm's driver calls around each job.
 *
 * It is a macro because of where the hooks must be: in an object file that the program calls for
 * some other reason. Alone in a static archive they lose, without a word, to the driver's weak and
 * empty ones. */
#ifndef NPUPROF_DRIVER_HOOKS_H
#define NPUPROF_DRIVER_HOOKS_H

#include <ethosu_driver.h>

/* At 0 an adapter leaves the hooks to the application. */
#ifndef NPUPROF_DRIVER_HOOKS
#define NPUPROF_DRIVER_HOOKS 1
#endif

/* Each argument is a function of one struct ethosu_driver pointer. In C++, use it inside
 * extern "C". */
#define NPUPROF_DEFINE_DRIVER_HOOKS(on_begin, on_end)                                              \
    void ethosu_inference_begin(struct ethosu_driver *drv, void *user_arg)                         \
    {                                                                                              \
        (void)user_arg;                                                                            \
        on_begin(drv);                                                                             \
    }                                                                                              \
    void ethosu_inference_end(struct ethosu_driver *drv, void *user_arg)                           \
    {                                                                                              \
        (void)user_arg;                                                                            \
        on_end(drv);                                                                               \
    }

#endif
