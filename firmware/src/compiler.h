/* Hints to the compiler. */
#ifndef NPUPROF_COMPILER_H
#define NPUPROF_COMPILER_H

/* Keeps a rare path, and the registers it needs, out of the function that runs for every job. */
#ifdef __GNUC__
#define OUT_OF_LINE __attribute__((noinline))
#define IN_LINE inline __attribute__((always_inline))
#define COMPILER_BARRIER() __asm__ volatile("" ::: "memory")
#define UNROLLED _Pragma("GCC unroll 8")
#define MAY_ALIAS __attribute__((may_alias))
#else
#define OUT_OF_LINE
#define IN_LINE inline
#define COMPILER_BARRIER()
#define UNROLLED
#define MAY_ALIAS
#endif

#endif
