// The tests' FAULT_SITE (kernels/prelude.cl), which planter.c puts into each program.

// Many faults leave a group waiting in vain, and a CPU would wait for seconds. So from the launch
// of a fault on, groups are less patient.
enum { USUAL_WAIT_TRIES = MAX_WAIT_TRIES };
#undef MAX_WAIT_TRIES
#define MAX_WAIT_TRIES                                                                             \
    (get_global_offset(1) ? min((int)USUAL_WAIT_TRIES, 1 << 23) : USUAL_WAIT_TRIES)

__attribute__((noinline)) static void visit_site(ulong address, uint site, uint thread,
                                                 uchar *bytes, uint size) {
    global kernel_fault *fault = (global kernel_fault *)address;
    if (address <= AFTER_THE_FAULT || fault->site != site) return;
    global uint *visits = (global uint *)(fault + 1);
    if (visits[thread]++ != fault->visit || (site < IN_SHIFT && thread != fault->thread)) return;
    bytes[fault->bit / 8 % size] ^= 1 << fault->bit % 8;
    fault->has_struck = 1;
}

#define FAULT_SITE(site, values, count)                                                            \
    visit_site((ulong)get_global_offset(2) << ADDRESS_HALF_BITS | get_global_offset(1), site,      \
               get_global_id(0), (uchar *)(values), (count) * sizeof *(values))

kernel void own_address(global ulong *buffer) { *buffer = (ulong)buffer; }
