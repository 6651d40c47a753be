// The instructions that are particular to one maker's GPUs. Most of it is NVIDIA's PTX, followed by
// the same in plain OpenCL C.

#define ON_NVIDIA CAPS_REGISTERS // with or without PTX; no other maker's compiler takes a cap

// The cap on registers, which sets how many groups share a unit, is ignored under a required size.
#if CAPS_REGISTERS
#define GROUP_KERNEL kernel
#else
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(THREADS, 1, 1)))
#endif

#if PTX_GENERATION
#define PIN(x, kind) __asm__ volatile("" : "+" kind(x))
#elif AMD_ASSEMBLY && defined __AMDGCN__
#define PIN(x, kind) __asm__ volatile("" : "+v"(x))
#else
#define PIN(x, kind)
#endif

// These have x computed here. The optimiser would put that off until its use, beyond several
// barriers, and keep all its operands in registers meanwhile.
INLINE part compute_now(part x) {
    PIN(x, PART);
    return x;
}

INLINE uint count_now(uint x) {
    PIN(x, "r");
    return x;
}

// Lets NVIDIA's compiler drop a loop in which no thread has a second item. PoCL 3.1 would
// miscompile the branch that remains.
INLINE bool runs_once(uint items, uint threads) { return PTX_GENERATION && items <= threads; }

// No launch has an offset, but no compiler or assembler can know that. PoCL inlines any function
// that asks for it.
INLINE uint hidden_zero(void) { return SAVES_BUILD_TIME ? 0 : get_global_offset(0); }

#if PTX_GENERATION

// Opaque to the optimiser, which would otherwise keep every address of both passes in registers
// throughout the resident loop.
INLINE uint thread_index(void) {
    uint index;
    __asm__ volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    ASSUME(index < THREADS);
    return index;
}

// Keeps the optimiser from merging what made x into its uses, which can take more instructions.
INLINE uint as_computed(uint x) {
    __asm__("" : "+r"(x));
    return x;
}

INLINE ulong wide_as_computed(ulong x) {
    __asm__("" : "+l"(x));
    return x;
}

INLINE uint hidden_constant(uint x) { return x; }

// The optimiser would otherwise work on all 64 bits, even where one half is enough.
INLINE uint2 halves(part x) {
    uint low, high;
    __asm__("mov.b64 {%0, %1}, %2;" : "=r"(low), "=r"(high) : PART(x));
    return (uint2)(low, high);
}

INLINE part from_halves(uint low, uint high) {
    part x;
    __asm__("mov.b64 %0, {%1, %2};" : "=" PART(x) : "r"(low), "r"(high));
    return x;
}

// Data that is too large to stay in the caches should not push out what could.
#if STREAMING
#define SHARED ".relaxed.gpu.global.L1::no_allocate"
#else
#define SHARED ".relaxed.gpu.global"
#endif

// Reads and writes that all groups see.
INLINE part2 load_shared(global const part2 *from) {
    part x, y;
    __asm__ volatile("ld" SHARED ".v2.b64 {%0, %1}, [%2];" : "=" PART(x), "=" PART(y) : "l"(from));
    return (part2)(x, y);
}

INLINE void store_shared(global part2 *to, part2 value) {
    __asm__ volatile("st" SHARED ".v2.b64 [%0], {%1, %2};"
                     :
                     : "l"(to), PART(value.x), PART(value.y));
}

INLINE part load_shared_part(global const part *from) {
    part x;
    __asm__ volatile("ld" SHARED ".b64 %0, [%1];" : "=" PART(x) : "l"(from));
    return x;
}

INLINE void store_shared_part(global part *to, part x) {
    __asm__ volatile("st" SHARED ".b64 [%0], %1;" : : "l"(to), PART(x));
}

// Orders this group's accesses, as far as a barrier has ordered them, for all the others too.
INLINE void fence_all_groups(void) { __asm__ volatile("fence.acq_rel.gpu;" : : : "memory"); }

// Volatile accesses already pass a unit's own cache by.
INLINE void flush_unit_cache(void) {}

// Starts moving the line of 128 bytes at `from` into the second-level cache.
INLINE void load_soon(global const void *from) {
    __asm__ volatile("prefetch.global.L2 [%0];" : : "l"(from));
}

// Threads that leave a loop at different times would run the code after it once each.
INLINE uint threads_in_step(void) {
    uint mask;
    __asm__ volatile("activemask.b32 %0;" : "=r"(mask));
    return mask;
}

INLINE void fall_into_step(uint mask) { __asm__ volatile("bar.warp.sync %0;" : : "r"(mask)); }

// Sleeping leaves the scheduler to other warps, but is too coarse for a short pause.
INLINE void pause_for(uint cycles, bool sleeps) {
    uint start, now;
    __asm__ volatile("mov.u32 %0, %%clock;" : "=r"(start));
    do {
        if (sleeps) __asm__ volatile("nanosleep.u32 100;");
        __asm__ volatile("mov.u32 %0, %%clock;" : "=r"(now));
    } while (now - start < cycles);
}

// With a barrier's number in a register, a group reserves all 16, and a GeForce's unit has too few
// for two such groups.
INLINE void numbered_barrier(uint number, uint numbers, uint count) {
    if (GROUPS_PER_UNIT == 1) {
        __asm__ volatile("barrier.sync %0, %1;" : : "r"(number), "r"(count) : "memory");
        return;
    }
    _Pragma("unroll") for (uint i = 1; i < 16; i++) {
        if (i > numbers) continue;
        __asm__ volatile("{.reg .pred own; setp.eq.u32 own, %0, %1; @own barrier.sync %1, %2;}"
                         :
                         : "r"(number), "r"(i), "r"(count)
                         : "memory");
    }
}

INLINE bool has_own_barrier(uint count) {
    return count < THREADS && count % 32 == 0 && THREADS % count == 0 && THREADS / count < 16;
}

// A barrier for each run of `count` threads on its own. Warps that need not wait for each other
// drift apart, and then one computes while another moves data.
INLINE void sync_threads(uint count) {
    if (THREADS % 32 == 0 && 32 % count == 0) {
        __asm__ volatile("bar.warp.sync 0xffffffff;" : : : "memory");
    } else if (has_own_barrier(count)) {
        numbered_barrier(1 + thread_index() / count, THREADS / count, count);
    } else {
        sync_group();
    }
}

#else

INLINE uint thread_index(void) {
    const uint index = get_local_id(0);
    ASSUME(index < THREADS);
    return index;
}

INLINE uint as_computed(uint x) { return x; }

// Optimisers regroup only the sums that have one use, and an assumption counts as a second. No sum
// of products comes this near to 2^64 (ntt/m61.cl). With so many assumptions, AMD's compiler would
// spill registers, and PoCL's would take many minutes over a large plan.
INLINE ulong wide_as_computed(ulong x) {
    if (ON_NVIDIA) ASSUME(x != 31UL << 59);
    return x;
}

// Knowing x, an optimiser would turn some products of 32 bits into dearer ones of 64.
INLINE uint hidden_constant(uint x) { return x + hidden_zero(); }

INLINE uint2 halves(part x) { return as_uint2(x); }
INLINE part from_halves(uint low, uint high) { return as_part(upsample(high, low)); }

// Within one launch, only volatile accesses are sure to pass between groups.
#if RESIDENT_GROUPS || PIPELINED
#define SHARED volatile global
#else
#define SHARED global
#endif

INLINE part2 load_shared(SHARED const part2 *from) { return *from; }
INLINE void store_shared(SHARED part2 *to, part2 value) { *to = value; }
INLINE part load_shared_part(SHARED const part *from) { return *from; }
INLINE void store_shared_part(SHARED part *to, part x) { *to = x; }

INLINE void fence_all_groups(void) {
    write_mem_fence(CLK_GLOBAL_MEM_FENCE);
    read_mem_fence(CLK_GLOBAL_MEM_FENCE);
}

// On Intel's GPUs a unit's own cache serves even volatile accesses, until a fence.
INLINE void flush_unit_cache(void) { fence_all_groups(); }

INLINE void load_soon(global const void *from) {}
INLINE uint threads_in_step(void) { return 0; }
INLINE void fall_into_step(uint mask) {}
INLINE void pause_for(uint cycles, bool sleeps) {}

INLINE bool has_own_barrier(uint count) { return false; }
INLINE void sync_threads(uint count) { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }

#endif

// A copy into local memory, which has arrived once the same thread has called await_copies.
#if PTX_GENERATION >= 80

INLINE void copy_soon(local part2 *to, global const part2 *from) {
    __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 16;"
                     :
                     : "r"((uint)(ulong)to), "l"(from)
                     : "memory");
}

INLINE void await_copies(void) { __asm__ volatile("cp.async.wait_all;" : : : "memory"); }

#else

INLINE void copy_soon(local part2 *to, global const part2 *from) { *to = *from; }
INLINE void await_copies(void) {}

#endif
