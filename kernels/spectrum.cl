// Loading and storing the matrix, on which the column pass and the row pass take turns.
//
// In the resident plan no barrier lies between the passes. Instead the lowest bit of each double
// says which pass wrote it, and a reader waits for just the elements that it needs. An element is
// only ever handed back and forth between two threads, so no fence is needed either.

typedef enum { BY_COLUMNS, BY_ROWS } writer;

typedef struct {
    global number *start;
    volatile global device_status *status; // 0 if earlier launches have written all there is
} spectrum;

INLINE spectrum finished(global number *data) {
    const spectrum whole = {data, 0};
    return whole;
}

// Counts one more failed try. OpenCL does not promise that a wait can end, so each is bounded.
INLINE bool keep_waiting(uint *tries, volatile global device_status *status) {
    if (++*tries > MAX_WAIT_TRIES) atomic_or(&status->wait_expired, 1);
    return *tries % 32 != 0 || !status->wait_expired;
}

INLINE double with_tag(double x, uint tag) {
    return from_halves((halves(x).x & ~1u) | tag, halves(x).y);
}

// The lowest bit of the result is set if x lacks the tag.
INLINE uint tag_mismatch(double x, uint tag) { return halves(x).x ^ -tag; }

// `count` elements, `stride` apart.
typedef struct {
    uint first, stride, count;
} run;

INLINE global number *element_of(spectrum data, run r, uint i) {
    return data.start + r.first + i * r.stride;
}

INLINE void start_loading(number *x, spectrum data, run r) {
    EACH(i, r.count) x[i] = load_shared(element_of(data, r, i));
}

INLINE bool any_stale(const number *x, uint count, writer awaited) {
    uint stale = 0;
    EACH(i, count) stale |= tag_mismatch(x[i].x, awaited) | tag_mismatch(x[i].y, awaited);
    return count_now(stale) & 1;
}

INLINE void reload_stale(number *x, spectrum data, run r, writer awaited) {
    r.first = count_now(r.first); // or the addresses would be worked out even if none is stale
    EACH(i, r.count)
        if (any_stale(x + i, 1, awaited)) x[i] = load_shared(element_of(data, r, i));
}

INLINE void finish_loading(number *x, spectrum data, run r, writer awaited) {
    if (!data.status) return;
    const uint mask = threads_in_step();
    uint tries = 0;
    while (any_stale(x, r.count, awaited) && keep_waiting(&tries, data.status))
        reload_stale(x, data, r, awaited);
    fall_into_step(mask);
}

// Groups that begin a pass together would all use the memory at once, and then all leave it idle.
// So in its first task, number `place` of `places` pauses for its share of `cycles`.
INLINE void stagger(uint place, uint places, uint cycles) {
    if (cycles > 0 && place < places) pause_for(place * cycles / places);
}

INLINE void store_elements(const number *x, spectrum data, run r, writer self) {
    EACH(i, r.count) {
        const number tagged = (number)(with_tag(x[i].x, self), with_tag(x[i].y, self));
        store_shared(element_of(data, r, i), RESIDENT_GROUPS ? tagged : x[i]);
    }
}
