// The twiddles of each stage, from a record as src/engine/arithmetic/roots.h describes it. The
// axis's shape says where in the record each stage's begin.

// A butterfly needs the powers of its root from 0 to half the radix.
INLINE uint twiddle_count(uint radix) { return radix / 2 + 1; }

INLINE uint record_length(axis_shape s) { return s.first_twiddles + twiddle_count(s.first); }

// The record for sequences whose frequency along the earlier axes is `outer`.
INLINE global const twiddle *record_of(axis_shape s, global const twiddle *table, uint outer) {
    return table + outer / LAYERS * record_length(s);
}

#if !LOCAL_TWIDDLES

// The tile leaves no room for copies, and there is arithmetic enough to hide the wait.
typedef global const twiddle *twiddle_list;

INLINE twiddle_list later_twiddles(axis a) { return a.record; }
INLINE twiddle_list first_twiddles(axis a) { return a.record + a.shape.first_twiddles; }
INLINE void copy_twiddles(axis a) {}

#else

// Tables are read from local memory, where they need not queue behind the data. Each squad has
// its own copy of the first stage's, which it can renew without waiting for the others.
typedef local twiddle *twiddle_list;

INLINE twiddle_list later_twiddles(axis a) { return a.copies; }

INLINE twiddle_list first_twiddles(axis a) {
    const axis_shape s = a.shape;
    return a.copies + s.first_twiddles + a.thread / s.squad * twiddle_count(s.first);
}

INLINE void copy_twiddles(axis a) {
    const axis_shape s = a.shape;
    const uint later = s.first_twiddles;
    EACH_ITEM(i, is_outermost(s) ? 0 : twiddle_count(s.first), a.thread % s.squad, s.squad) {
        start_copy(first_twiddles(a) + i, a.record + later + i);
    }
    EACH_ITEM(i, later, a.thread, s.threads) start_copy(a.copies + i, a.record + i);
}

#endif

// Tables of the last stage's twiddles for all rows would be as large as the data. They are the
// powers of one root, so those whose exponent is a power of 2 come from two small tables, and the
// others from them.
INLINE void get_last_twiddles(axis a, twiddle *w, uint block) {
    const axis_shape s = a.shape;
    twiddle_list factors = later_twiddles(a) + s.last_twiddles;
    EACH(i, twiddle_count(s.last)) {
        const uint lowest_bit = i & -i;
        if (i > 0 && is_outermost(s) && LISTS_COLUMN_TWIDDLES) {
            w[i] = factors[(i - 1) * axis_blocks(s) + block];
        } else if (i != lowest_bit) {
            w[i] = twiddle_product(w[i - lowest_bit], w[lowest_bit]);
        } else if (i > 0) {
            w[i] = factors[block / inner_blocks(s)];
            if (inner_blocks(s) > 1)
                w[i] = twiddle_product(w[i], factors[s.first + block % inner_blocks(s)]);
            factors += s.first + inner_blocks(s);
        }
    }
}
