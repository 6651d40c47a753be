// Conventions of every kernel file. docs/transform.md explains the method and its terms.
//
// A program is the plan's constants followed by these files. src/engine/device/source.c lists both,
// and says what each constant means. On a GPU every function is inlined, so radices and sizes are
// known to the compiler wherever they are used: loops unroll, arrays become registers, and an `if`
// on a constant costs nothing.

// The compiler for AMD's older cards under Windows may lack this, or the builtin that it asks
// about.
#ifndef __has_builtin
#define __has_builtin(name) 0
#endif

// Oclgrind can run neither an assumption nor what inlining leaves behind.
#if defined __SPIR__ && !defined __OPTIMIZE__
#define INLINE static
#define ASSUME(fact)
#else
#define INLINE static inline __attribute__((always_inline))
#if __has_builtin(__builtin_assume)
#define ASSUME(fact) __builtin_assume(fact)
#else
#define ASSUME(fact) (void)0
#endif
#endif

// On a CPU, the shortest lengths would take longer to build than to test if these were inlined too.
#if SAVES_BUILD_TIME
#define LONG_FUNCTION static __attribute__((noinline))
#else
#define LONG_FUNCTION INLINE
#endif

// States a range. The tests build with CHECKS_RANGES, and a value outside it then ends the program.
#if CHECKS_RANGES
// Inlined, thousands of branches would take the compiler minutes.
__attribute__((noinline)) static void EXPECT(bool fact) {
    if (!fact) __builtin_trap();
}
#else
#define EXPECT(fact) (void)0
#endif

// Marks `count` values at `address` as a place where the tests flip bits. They bring their own
// definition (tests/faults/sites.cl).
#ifndef FAULT_SITE
#define FAULT_SITE(site, address, count) (void)0
#endif

// Unrolled loop over i < count. The literal bound lets it unroll before `count` is known.
#define EACH(i, count) _Pragma("unroll") for (uint i = 0; i < MAX_RADIX; i++) if (i < (count))

// The same kind of loop, over the numbers that a thread holds between two stages
// (transform/tile.cl).
#define EACH_HELD(i, count) _Pragma("unroll") for (uint i = 0; i < MOST_HELD; i++) if (i < (count))

// Shares `count` items among `threads` threads, of which this one is number `thread`.
#define EACH_ITEM(item, count, thread, threads)                                                    \
    _Pragma("unroll 1") for (uint item = (thread); item < (count); item += (threads))

#define DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

typedef enum { FORWARD, INVERSE } direction;

// Which parts of the numbers go through a transform together (ntt/elements.cl).
enum { MAIN_SWEEP, ESTIMATE_SWEEP, LARGE_SWEEP, REST_SWEEP };

INLINE void sync_group(void) { barrier(CLK_LOCAL_MEM_FENCE); }
