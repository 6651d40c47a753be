// Which rows make a pair, where they lie, and which team of threads takes them.
//
// A pair is the rows of frequency q and -q, and goes by the number q. A group holds TEAMS teams.
// Modulo 2^p + 1, row q has the frequency q + 1/2, and so its mirror is row -1 - q.

#define TEAMS ROW_WIDTH
#define CONCURRENT_TEAMS (TEAMS * CONCURRENT_GROUPS)

// With a third axis, the rows whose frequencies are q or -q modulo HEIGHT form a slab. Its passes,
// from the middle's forward one to its inverse, need nothing from the other slabs.
#define SLAB_PAIRS (ROWS / HEIGHT)

// Minus a frequency modulo `count`, in the same layer.
INLINE uint mirror_of(uint frequency, uint count) {
    if (NEGACYCLIC) return count - LAYERS - frequency + 2 * (frequency % LAYERS);
    return frequency < LAYERS ? frequency : count - frequency + 2 * (frequency % LAYERS);
}

INLINE bool is_own_mirror(uint frequency, uint count) {
    if (NEGACYCLIC) return count / LAYERS % 2 && frequency / LAYERS == count / LAYERS / 2;
    return 2 * (frequency / LAYERS) % (count / LAYERS) == 0;
}

// The column pass orders the rows by frequency modulo HEIGHT, and the middle pass by the rest.
// Of two interleaved rows, this gives each a half of the lines that they share.
INLINE uint row_start(uint frequency) {
    if (INTERLEAVED) return interleaved_row(frequency) * ROW_LENGTH;
    return frequency % HEIGHT * SPAN + frequency / HEIGHT * ROW_LENGTH;
}

INLINE uint lane_frequency(uint frequency, uint lane) {
    return lane && (NEGACYCLIC || frequency >= LAYERS) ? mirror_of(frequency, ROWS) : frequency;
}

INLINE uint own_team(void) { return thread_index() / ROW_THREADS; }

// This thread's pair in a task, or PAIRS or more if its team is not needed. The last slab comes
// first.
INLINE uint pair_in_task(uint task) {
    if (ROWS == HEIGHT) return task * TEAMS + own_team();
    const uint slab = SLABS - 1 - task / SLAB_ROW_TASKS,
               pair = task % SLAB_ROW_TASKS * TEAMS + own_team();
    if (slab >= SLABS || pair >= SLAB_PAIRS) return PAIRS;
    const uint frequency = slab + pair * HEIGHT;
    return frequency < PAIRS || is_own_mirror(slab, HEIGHT) ? frequency
                                                            : mirror_of(frequency, ROWS);
}

// In the resident plan a team takes this pair and then every CONCURRENT_TEAMS'th. Every group gets
// one before any gets two, so that a last wave which is half full takes little more than half as
// long.
INLINE uint first_resident_pair(void) { return own_team() * RESIDENT_GROUPS + get_group_id(0); }
