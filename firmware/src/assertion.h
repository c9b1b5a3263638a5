/* Catches misuse of the library. It is off unless the build defines NPUPROF_ASSERT(condition), as
 * with -DNPUPROF_ASSERT=assert. NPUPROF_ASSERT_HEADER names the header that another macro needs. */
#ifndef NPUPROF_ASSERTION_H
#define NPUPROF_ASSERTION_H

#if defined(NPUPROF_ASSERT_HEADER)
#include NPUPROF_ASSERT_HEADER
#elif defined(NPUPROF_ASSERT)
#include <assert.h>
#endif

#ifndef NPUPROF_ASSERT
#define NPUPROF_ASSERT(condition) ((void)0)
#endif

#endif
