// Loading and storing the matrix, which the column pass and the row pass hand back and forth. It
// lies row after row, unless the plan interleaves its rows (interleave.cl).
//
// In the resident plan no barrier lies between the passes. Instead the lowest bit of each double
// says which pass wrote it, and a reader waits for just the elements that it needs. An element is
// only ever handed back and forth between two threads, so no fence is needed either.

typedef enum { BY_COLUMNS, BY_ROWS } writer;

typedef struct {
    place start;
    volatile global device_status *status; // 0 if earlier launches have written all there is
} spectrum;

INLINE spectrum written_spectrum(global part2 *data) {
    const spectrum whole = {first_place(data), 0};
    return whole;
}

INLINE bool in_resident_launch(spectrum data) { return data.status; }

INLINE spectrum spectrum_after(spectrum data, uint count) {
    data.start = place_after(data.start, count);
    return data;
}

// Counts one more failed try. OpenCL does not promise that a wait can end, so each is bounded.
INLINE bool keep_waiting(uint *tries, volatile global device_status *status) {
    flush_unit_cache();
    if (++*tries > MAX_WAIT_TRIES) atomic_or(&status->wait_expired, 1);
    return *tries % 32 != 0 || !status->wait_expired;
}

// `count` elements, `stride` apart, in one sweep.
typedef struct {
    uint first, stride, count, sweep;
} strided_elements;

INLINE place element_of(spectrum data, strided_elements elements, uint i) {
    return place_after(place_after(data.start, elements.first), i * elements.stride);
}

INLINE void start_loading(number *x, spectrum data, strided_elements elements) {
    EACH(i, elements.count) x[i] = load_element(element_of(data, elements, i), elements.sweep);
}

#if RESIDENT_GROUPS

// Marks x with the pass that writes it. That changes it by less than the round-off.
INLINE number tagged(number x, writer self) {
    return (number)(with_low_bits(x.x, 1, self), with_low_bits(x.y, 1, self));
}

// The lowest bit of the result is set if x lacks the tag.
INLINE uint tag_mismatch(part x, uint tag) { return halves(x).x ^ -tag; }

INLINE bool any_stale(const number *x, uint count, writer awaited) {
    uint stale = 0;
    EACH(i, count) stale |= tag_mismatch(x[i].x, awaited) | tag_mismatch(x[i].y, awaited);
    return compute_uint_now(stale) & 1;
}

INLINE void reload_stale(number *x, spectrum data, strided_elements elements, writer awaited) {
    if (SINGLE_WAVE) { // traffic is cheap then, and picking the stale ones out would take longer
        start_loading(x, data, elements);
        return;
    }
    // Otherwise the addresses would be worked out even if none is stale.
    elements.first = compute_uint_now(elements.first);
    EACH(i, elements.count)
        if (any_stale(x + i, 1, awaited))
            x[i] = load_element(element_of(data, elements, i), elements.sweep);
}

INLINE void finish_loading(number *x, spectrum data, strided_elements elements, writer awaited) {
    if (!in_resident_launch(data)) return;
    const uint mask = active_threads();
    uint tries = 0;
    while (any_stale(x, elements.count, awaited) && keep_waiting(&tries, data.status))
        reload_stale(x, data, elements, awaited);
    reconverge(mask);
}

#else

INLINE number tagged(number x, writer self) { return x; }
INLINE void finish_loading(number *x, spectrum data, strided_elements elements, writer awaited) {}

#endif

INLINE void store_elements(const number *x, spectrum data, strided_elements elements, writer self) {
    EACH(i, elements.count)
        store_element(element_of(data, elements, i), tagged(x[i], self), elements.sweep);
}
