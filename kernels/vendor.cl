// All that is particular to one maker's GPUs: NVIDIA's PTX, then the same in plain OpenCL C.

#if USE_PTX

// The register cap that sets how many groups share a unit is ignored under a required size.
#define GROUP_KERNEL kernel

// Opaque to the optimiser, which would otherwise keep every address of both passes in registers
// throughout the resident loop.
INLINE uint thread_index(void) {
    uint index;
    __asm__ volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    __builtin_assume(index < THREADS);
    return index;
}

// These have x computed here. The optimiser would put that off until its use, beyond several barriers,
// and keep all its operands in registers meanwhile.
INLINE double compute_now(double x) {
    __asm__ volatile("" : "+d"(x));
    return x;
}

INLINE uint count_now(uint x) {
    __asm__ volatile("" : "+r"(x));
    return x;
}

// Reads a value that is used once, leaving the first-level cache to the tables.
INLINE number load_once(global const number *from) {
    double x, y;
    __asm__ volatile("ld.global.cg.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(from));
    return (number)(x, y);
}

// Starts moving the 64 bytes at `from` into the second-level cache.
INLINE void load_soon(global const number *from) {
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(from));
}

INLINE void increment_and_release(volatile global uint *counter) {
    __asm__ volatile("red.release.gpu.global.add.u32 [%0], 1;" : : "l"(counter) : "memory");
}

INLINE uint load_and_acquire(volatile global uint *counter) {
    uint value;
    __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(counter) : "memory");
    return value;
}

#else

#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))

INLINE uint thread_index(void) { return get_local_id(0); }

INLINE double compute_now(double x) { return x; }
INLINE uint count_now(uint x) { return x; }

// Within one launch, only a volatile read is sure to see what another group wrote.
INLINE number load_once(global const number *from) {
    return RESIDENT_GROUPS ? *(volatile global const number *)from : *from;
}

INLINE void load_soon(global const number *from) { (void)from; }

INLINE void increment_and_release(volatile global uint *counter) {
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    atomic_inc(counter);
}

INLINE uint load_and_acquire(volatile global uint *counter) {
    const uint value = *counter;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    return value;
}

#endif
