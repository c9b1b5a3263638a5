#include "npuprof_ethosu.h"

#include "../../firmware/src/compiler.h"
#include "driver_hooks.h"

#if NPUPROF_ENABLE

static struct attachment {
    const struct ethosu_driver *driver;
    struct npuprof *profiler;
} attachments[NPUPROF_ETHOSU_MAX_NPUS];

int npuprof_ethosu_attach(struct ethosu_driver *driver, struct npuprof *profiler)
{
    if (!driver || !profiler)
        return NPUPROF_ERROR_CONFIG;
    for (size_t i = 0; i < NPUPROF_ETHOSU_MAX_NPUS; i++) {
        if (!attachments[i].driver || attachments[i].driver == driver) {
            attachments[i].profiler = profiler;
            attachments[i].driver = driver;
            return 0;
        }
    }
    return NPUPROF_ERROR_FULL;
}

/* Every job pays for this twice, and a call would cost more than the search. */
static IN_LINE const struct attachment *attachment_of(const struct ethosu_driver *driver)
{
    const struct attachment *last = &attachments[NPUPROF_ETHOSU_MAX_NPUS - 1];

    for (const struct attachment *attachment = attachments;; attachment++) {
        if (attachment->driver == driver)
            return attachment;
        if (attachment == last)
            return NULL;
    }
}

struct npuprof *npuprof_ethosu_attached(const struct ethosu_driver *driver)
{
    const struct attachment *attachment = attachment_of(driver);

    return attachment ? attachment->profiler : NULL;
}

static void begin_job(const struct ethosu_driver *driver)
{
    const struct attachment *attachment = attachment_of(driver);

    if (attachment)
        npuprof_ethosu_begin(attachment->profiler, driver);
}

static void end_job(const struct ethosu_driver *driver)
{
    const struct attachment *attachment = attachment_of(driver);

    if (attachment)
        npuprof_ethosu_end(attachment->profiler, driver);
}

NPUPROF_DEFINE_DRIVER_HOOKS(begin_job, end_job)

#endif
