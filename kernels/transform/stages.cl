// The FFT along one axis of the matrix, stage by stage.
//
// Every stage has the same form. If earlier stages, of this axis or of those before it, have found
// the frequency to be k modulo K, then a stage of radix R multiplies input number i by
// exp(-2 pi I * k i / (K R)) and takes a DFT of length R. So no separate multiplication lies
// between the axes.
//
// To a DFT, input numbers i and i - R are the same. So the upper half count as negative: i and -i
// then have conjugate twiddles, and only half as many need be fetched or worked out. A butterfly's
// elements in the matrix are thus numbered from the middle one, and word 0 lies at FIRST_WORD,
// which is in the middle for every stage that has twiddles.

// Applies `for_positive` to each input i and `for_negative` to input -i, both with the twiddle
// w[i], which may be in any kind of memory. In this order a twiddle's registers are soon free. If
// the twiddles are `trivial`, all are 1.
#define APPLY_TWIDDLES(radix, x, w, trivial, for_positive, for_negative)                           \
    do {                                                                                           \
        x[0] = tighten(x[0]);                                                                      \
        EACH(pair, radix / 2) {                                                                    \
            const uint i = pair + 1, minus_i = radix - i;                                          \
            x[minus_i] = (trivial) ? tighten(x[minus_i]) : for_negative(x[minus_i], (w)[i]);       \
            if (i < minus_i) x[i] = (trivial) ? tighten(x[i]) : for_positive(x[i], (w)[i]);        \
        }                                                                                          \
    } while (0)

#define FORWARD_BUTTERFLY(radix, x, w, trivial)                                                    \
    do {                                                                                           \
        APPLY_TWIDDLES(radix, x, w, trivial, multiply, multiply_conjugate);                        \
        dft(radix, x);                                                                             \
        FAULT_SITE(AFTER_BUTTERFLY, x, radix);                                                     \
    } while (0)

#define INVERSE_BUTTERFLY(radix, x, w, trivial)                                                    \
    do {                                                                                           \
        inverse_dft(radix, x);                                                                     \
        APPLY_TWIDDLES(radix, x, w, trivial, multiply_conjugate, multiply);                        \
        FAULT_SITE(AFTER_BUTTERFLY, x, radix);                                                     \
    } while (0)

// Sets an array that some threads never fill. Left unset, it would hold its registers in every
// pass.
#define CLEAR_NUMBERS(count, x)                                                                    \
    EACH(i, count) x[i] = zero()

// Moves x[by] to the front, and what was before it to the end.
INLINE void rotate_numbers(uint count, number *x, uint by) {
    number before[MAX_RADIX];
    EACH(i, count) before[i] = x[i];
    EACH(i, count) x[i] = before[(i + by) % count];
}

// The first stage of all, which has no twiddles. With an odd factor m in its radix, the twist
// raises each frequency by m / 2, of which only the half is wanted.
INLINE void outermost_dft(number *x, direction way) {
#if LAYERS > 1
    way == FORWARD ? split_layers(x) : join_layers(x);
#else
    const uint excess = NEGACYCLIC ? COLUMN_FIRST / TWIST_DEPTH / 2 : 0;
    if (excess && way == INVERSE) rotate_numbers(COLUMN_FIRST, x, excess);
    twisted_dft(COLUMN_FIRST, x, way);
    if (excess && way == FORWARD) rotate_numbers(COLUMN_FIRST, x, COLUMN_FIRST - excess);
#endif
    FAULT_SITE(AFTER_BUTTERFLY, x, COLUMN_FIRST);
}

INLINE void forward_first(axis a, number *x, uint item) {
    if (is_outermost(a.shape)) {
        outermost_dft(x, FORWARD);
        if (INTERLEAVED) pair_branches(a.shape, x, FORWARD);
    } else {
        rotate_numbers(a.shape.first, x, a.shape.first / 2);
        FORWARD_BUTTERFLY(a.shape.first, x, first_twiddles(a), false);
    }
    scatter(a, FIRST_STAGE, x, item, 0);
}

INLINE void inverse_first(axis a, number *x, uint item) {
    gather(a, FIRST_STAGE, x, item, 0);
    if (is_outermost(a.shape)) {
        if (INTERLEAVED) pair_branches(a.shape, x, INVERSE);
        outermost_dft(x, INVERSE);
    } else {
        INVERSE_BUTTERFLY(a.shape.first, x, first_twiddles(a), false);
        rotate_numbers(a.shape.first, x, from_middle(0, a.shape.first));
    }
}

// The second stage or the third. The second's twiddles are trivial if k1 only says which layer it
// is, and nothing is twisted.
INLINE void inner_stage(axis a, uint stage, direction way) {
    const axis_shape s = a.shape;
    const uint radix = stage_radix(s, stage);
    const bool trivial =
        !NEGACYCLIC && is_outermost(s) && s.first == LAYERS && stage == SECOND_STAGE;
    EACH_OWN_ITEM(item, a, stage) {
        const uint branch_sets = stage == THIRD_STAGE ? s.second : 1;
        twiddle_list w =
            later_twiddles(a) + (stage == THIRD_STAGE ? s.third_twiddles : 0) +
            twiddled_as(s, item / set_size(s, stage), branch_sets) * twiddle_count(radix);
        number x[MAX_RADIX];
        gather(a, stage, x, item, 0);
        if (way == FORWARD) {
            FORWARD_BUTTERFLY(radix, x, w, trivial);
        } else {
            INVERSE_BUTTERFLY(radix, x, w, trivial);
        }
        scatter(a, stage, x, item, 0);
    }
}

// An estimate's stages are too short to gain from a stagger.
INLINE bool staggers_warps(axis a) {
    const bool is_marked = a.shape.pass == ROW_PASS
                               ? ROW_STAGGERS_WARPS
                               : is_outermost(a.shape) && COLUMN_STAGGERS_WARPS;
    return is_marked && a.sweep != ESTIMATE_SWEEP;
}

// From the first stage's outputs to the last stage's inputs.
INLINE void forward_inner_stages(axis a) {
    const axis_shape s = a.shape;
    exchange(a, FIRST_STAGE, s.second > 1 ? SECOND_STAGE : LAST_STAGE);
    if (s.second == 1) return;
    if (staggers_warps(a)) stagger_warps(is_outermost(s) ? TO_STORES : TO_PRODUCTS);
    inner_stage(a, SECOND_STAGE, FORWARD);
    exchange(a, SECOND_STAGE, s.third > 1 ? THIRD_STAGE : LAST_STAGE);
    if (!HAS_THIRD_STAGE || s.third == 1) return;
    inner_stage(a, THIRD_STAGE, FORWARD);
    exchange(a, THIRD_STAGE, LAST_STAGE);
}

INLINE void inverse_inner_stages(axis a) {
    const axis_shape s = a.shape;
    if (HAS_THIRD_STAGE && s.third > 1) {
        exchange(a, LAST_STAGE, THIRD_STAGE);
        inner_stage(a, THIRD_STAGE, INVERSE);
    }
    if (s.second > 1) {
        exchange(a, s.third > 1 ? THIRD_STAGE : LAST_STAGE, SECOND_STAGE);
        inner_stage(a, SECOND_STAGE, INVERSE);
    }
    exchange(a, s.second > 1 ? SECOND_STAGE : LAST_STAGE, FIRST_STAGE);
}

INLINE void forward_last(axis a, number *x, const twiddle *w, uint item, uint butterfly) {
    gather(a, LAST_STAGE, x, item, butterfly);
    FORWARD_BUTTERFLY(a.shape.last, x, w, false);
}

INLINE void inverse_last(axis a, number *x, const twiddle *w, uint item, uint butterfly) {
    INVERSE_BUTTERFLY(a.shape.last, x, w, false);
    scatter(a, LAST_STAGE, x, item, butterfly);
}

// The last stage for lanes that lie side by side in global memory, `stride` from one frequency to
// the next. These are the elements of one of its items.
INLINE strided_elements last_stage_elements(axis a, uint item, uint stride) {
    const axis_shape s = a.shape;
    const uint line = 2 * s.lanes; // of interleaved rows, which lie in the order of the items
    const uint first = interleaves(s)
                           ? item / line * 2 * stride + item % line
                           : block_frequency(s, item / s.lanes) * stride + item % s.lanes;
    const strided_elements elements = {first, axis_blocks(s) * stride, s.last, a.sweep};
    return elements;
}

INLINE void get_item_twiddles(axis a, twiddle *w, uint item) {
    const axis_shape s = a.shape;
    get_last_twiddles(a, w, twiddled_as(s, nth_block(s, item / s.lanes), inner_blocks(s)));
}

INLINE void store_last_stage(axis a, spectrum band, uint stride) {
    const axis_shape s = a.shape;
    EACH_OWN_ITEM(item, a, LAST_STAGE) {
        number x[MAX_RADIX];
        twiddle w[MAX_RADIX];
        get_item_twiddles(a, w, item);
        forward_last(a, x, w, item, 0);
        store_elements(x, band, last_stage_elements(a, item, stride), BY_COLUMNS);
    }
}

// The inverse comes in two calls, between which the first loads into x are under way.
INLINE void start_last_stage(axis a, number *x, spectrum band, uint stride) {
    const uint item = item_in_turn(a, LAST_STAGE, 0);
    CLEAR_NUMBERS(a.shape.last, x);
    if (is_own_item(a, LAST_STAGE, item))
        start_loading(x, band, last_stage_elements(a, item, stride));
}

INLINE void finish_last_stage(axis a, number *x, spectrum band, uint stride) {
    const axis_shape s = a.shape;
    // Whether the registers have room for the next item to be on its way too.
    const bool has_room = s.last * sizeof(number) <= 128;
    EACH_OWN_ITEM(item, a, LAST_STAGE) {
        const bool has_next =
            is_cut(a) ? has_item(a, LAST_STAGE, turn + 1)
                      : turns_in(s, LAST_STAGE) > 1 && is_own_item(a, LAST_STAGE, item + s.squad);
        twiddle w[MAX_RADIX];
        number next[MAX_RADIX];
        CLEAR_NUMBERS(s.last, next);
        if (has_next && has_room)
            start_loading(next, band, last_stage_elements(a, item + s.squad, stride));
        get_item_twiddles(a, w, item);
        finish_loading(x, band, last_stage_elements(a, item, stride), BY_ROWS);
        inverse_last(a, x, w, item, 0);
        if (has_next && !has_room)
            start_loading(next, band, last_stage_elements(a, item + s.squad, stride));
        EACH(i, s.last) x[i] = next[i];
    }
}
