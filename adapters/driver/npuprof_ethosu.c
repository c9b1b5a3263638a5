#include "npuprof_ethosu.h"

#include "driver_hooks.h"

#if NPUPROF_ENABLE

static struct attachment {
    const struct ethosu_driver *driver;
    struct npuprof *profiler;
} attachments[NPUPROF_ETHOSU_MAX_NPUS];

#define LAST_ATTACHMENT (&attachments[NPUPROF_ETHOSU_MAX_NPUS - 1])

/* Every job pays for this twice, and a call would cost more than the search. */
#ifdef __GNUC__
__attribute__((always_inline))
#endif
static inline const struct attachment *
attachment_of(const struct ethosu_driver *driver)
{
    const struct attachment *attachment = attachments;

    while (attachment->driver != driver)
        if (attachment++ == LAST_ATTACHMENT)
            return NULL;
    return attachment;
}

int npuprof_ethosu_attach(struct ethosu_driver *driver, struct npuprof *profiler)
{
    struct attachment *attachment = attachments;

    if (!driver || !profiler)
        return NPUPROF_ERROR_CONFIG;
    while (attachment->driver && attachment->driver != driver)
        if (attachment++ == LAST_ATTACHMENT)
            return NPUPROF_ERROR_FULL;
    attachment->profiler = profiler;
    attachment->driver = driver;
    return 0;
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
