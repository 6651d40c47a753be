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

// For an array that some threads never fill. Left unset, it would hold its registers in every pass.
#define CLEAR_NUMBERS(count, x)                                                                    \
    EACH(i, count) x[i] = zero()

// The first stage of all, which has no twiddles.
INLINE void outermost_dft(number *x, direction way) {
#if LAYERS > 1
    way == FORWARD ? split_layers(x) : join_layers(x);
#else
    way == FORWARD ? dft(COLUMN_FIRST, x) : inverse_dft(COLUMN_FIRST, x);
#endif
    FAULT_SITE(AFTER_BUTTERFLY, x, COLUMN_FIRST);
}

INLINE void forward_first(axis a, number *x, uint item) {
    if (is_outermost(a.shape)) {
        outermost_dft(x, FORWARD);
    } else {
        rotate_numbers(a.shape.first, x, a.shape.first / 2);
        FORWARD_BUTTERFLY(a.shape.first, x, first_twiddles(a), false);
    }
    begin_round(a, x, item);
}

INLINE void inverse_first(axis a, number *x, uint item) {
    end_round(a, x, item);
    if (is_outermost(a.shape)) {
        outermost_dft(x, INVERSE);
    } else {
        INVERSE_BUTTERFLY(a.shape.first, x, first_twiddles(a), false);
        rotate_numbers(a.shape.first, x, from_middle(0, a.shape.first));
    }
}

// The second stage or the third. Each butterfly belongs to a set that shares its twiddles:
//
//     stage    a set for each    a butterfly's slots are
//     second   k1                a line apart
//     third    line              a block apart
//
// The second's twiddles are trivial if k1 only says which layer it is.
INLINE void inner_stage(axis a, bool is_third, direction way) {
    const axis_shape s = a.shape;
    const uint radix = is_third ? s.third : s.second;
    const uint set_size = (is_third ? 1 : s.third) * block_size(s);
    const bool trivial = is_outermost(s) && s.first == LAYERS && !is_third;
    EACH_SQUAD_ITEM(item, a, (is_third ? s.second : s.third) * block_size(s)) {
        const uint set = item / set_size;
        const strided_slots slots = slots_at(a, is_third ? set : set * s.second, item % set_size,
                                             is_third ? block_size(s) : s.pitch);
        twiddle_list w =
            later_twiddles(a) + (is_third ? s.third_twiddles : 0) + set * twiddle_count(radix);
        number x[MAX_RADIX];
        gather(radix, x, slots);
        if (way == FORWARD) {
            FORWARD_BUTTERFLY(radix, x, w, trivial);
        } else {
            INVERSE_BUTTERFLY(radix, x, w, trivial);
        }
        scatter(radix, x, slots);
    }
}

// An estimate's stages are too short to gain from a stagger.
INLINE bool staggers_warps(axis a) {
    const bool is_marked = a.shape.pass == ROW_PASS
                               ? ROW_STAGGERS_WARPS
                               : is_outermost(a.shape) && COLUMN_STAGGERS_WARPS;
    return is_marked && a.sweep != ESTIMATE_SWEEP;
}

// All the inner stages, with the barriers on either side. Only the one next to the first stage is
// for more than a squad.
INLINE void inner_stages(axis a, direction way) {
    const axis_shape s = a.shape;
    sync_threads(way == FORWARD || s.second == 1 ? s.threads : s.squad);
    if (s.second == 1) return;
    if (way == FORWARD && staggers_warps(a))
        stagger_warps(is_outermost(s) ? TO_STORES : TO_PRODUCTS);
    if (s.third > 1) {
        inner_stage(a, way == INVERSE, way);
        sync_threads(s.squad);
    }
    inner_stage(a, way == FORWARD && s.third > 1, way);
    sync_threads(way == FORWARD ? s.squad : s.threads);
}

INLINE void forward_last(axis a, number *x, const twiddle *w, uint block, uint lane) {
    gather(a.shape.last, x, last_stage_slots(a, block, lane));
    FORWARD_BUTTERFLY(a.shape.last, x, w, false);
}

INLINE void inverse_last(axis a, number *x, const twiddle *w, uint block, uint lane) {
    INVERSE_BUTTERFLY(a.shape.last, x, w, false);
    scatter(a.shape.last, x, last_stage_slots(a, block, lane));
}

// The last stage for lanes that lie side by side in global memory, `stride` from one frequency to
// the next. These are the elements of one of its items.
INLINE strided_elements last_stage_elements(axis a, uint item, uint stride) {
    const axis_shape s = a.shape;
    const strided_elements elements = {block_frequency(s, item / s.lanes) * stride + item % s.lanes,
                                       axis_blocks(s) * stride, s.last, a.sweep};
    return elements;
}

INLINE void store_last_stage(axis a, spectrum band, uint stride) {
    const axis_shape s = a.shape;
    EACH_SQUAD_ITEM(item, a, inner_blocks(s) * s.lanes) {
        number x[MAX_RADIX];
        twiddle w[MAX_RADIX];
        get_last_twiddles(a, w, item / s.lanes);
        forward_last(a, x, w, item / s.lanes, item % s.lanes);
        store_elements(x, band, last_stage_elements(a, item, stride), BY_COLUMNS);
    }
}

// The inverse comes in two calls, between which the first loads into x are under way.
INLINE void start_last_stage(axis a, number *x, spectrum band, uint stride) {
    const uint each = inner_blocks(a.shape) * a.shape.lanes;
    CLEAR_NUMBERS(a.shape.last, x);
    if (squad_start(a, each) < squad_end(a, each))
        start_loading(x, band, last_stage_elements(a, squad_start(a, each), stride));
}

INLINE void finish_last_stage(axis a, number *x, spectrum band, uint stride) {
    const axis_shape s = a.shape;
    const uint each = inner_blocks(s) * s.lanes;
    // Whether the registers have room for the next item to be on its way too.
    const bool has_room = s.last * sizeof(number) <= 128;
    EACH_SQUAD_ITEM(item, a, each) {
        const bool has_next =
            squad_share(s) * each > s.squad && item + s.squad < squad_end(a, each);
        twiddle w[MAX_RADIX];
        number next[MAX_RADIX];
        CLEAR_NUMBERS(s.last, next);
        if (has_next && has_room)
            start_loading(next, band, last_stage_elements(a, item + s.squad, stride));
        get_last_twiddles(a, w, item / s.lanes);
        finish_loading(x, band, last_stage_elements(a, item, stride), BY_ROWS);
        inverse_last(a, x, w, item / s.lanes, item % s.lanes);
        if (has_next && !has_room)
            start_loading(next, band, last_stage_elements(a, item + s.squad, stride));
        EACH(i, s.last) x[i] = next[i];
    }
}
