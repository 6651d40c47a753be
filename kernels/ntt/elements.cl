// Numbers as the elements of the matrix: what the passes need besides their DFTs.
// fft/elements.cl has the same functions for complex numbers.

// Conjugates x if `lane` is 1. Loose to loose.
INLINE number conjugate_if(number x, uint lane) {
    return number_of(x.large.x, lane ? 8 * M61 - x.large.y : x.large.y, x.small.x,
                     lane ? -x.small.y : x.small.y, x.estimate * (float2)(1, lane ? -1 : 1));
}

// Conjugates x if `lane` is 1, from tight to tight.
INLINE number conjugate_tight_if(number x, uint lane) {
    x = conjugate_if(x, lane);
    x.large.y = fold61(x.large.y);
    return x;
}

// a + b * (-i)^quarters, for tight a and b. 0 to 4.
INLINE number plus_turned(number a, number b, uint quarters) {
    const number turned = quarters == 1   ? minus_i(a, b)
                          : quarters == 2 ? minus(a, b)
                                          : plus_i(a, b);
    return quarters == 0 ? plus(a, b) : lift(turned, 2);
}

// The product that passes/rows.cl describes, for the bin whose z is `root` turned by i / ROW_LAST.
// From the outputs of a DFT of 2 or 4 to tight.
// The inverse weights undo the 2^31 in its large part.
LONG_FUNCTION void multiply_bin(number *bin, number *mirror, number other_bin, number other_mirror,
                                bool is_square, twiddle root, uint i) {
    const number differences =
        product(lift(minus(*bin, tighten(*mirror)), 2),
                lift(minus(other_bin, tighten(other_mirror)), 2), is_square, zero());
    const number four_c = plus_turned(differences, multiply(differences, root), i * 4 / ROW_LAST);
    const number c = rotate_parts(four_c, 61 - 2, 31 - 2, 0.25f); // 0 to 2
    *bin = product(*bin, other_bin, is_square, c);
    *mirror = product(*mirror, other_mirror, is_square, c);
}

// Memory holds a number as its large part and the rest, which is the small part or the estimate.
// The parts meet only at the carries, so they need not go through a transform together:
//
//     MAIN_SWEEP      the large part and the rest
//     ESTIMATE_SWEEP  the estimate, where a number has three parts: too many for a tile at once
//     LARGE_SWEEP     then REST_SWEEP: the main sweep in two, for rows that are too long for it
//
// A sweep reads 0 for the parts that it lacks and never stores them, so their work is dropped.
#define HAS_ESTIMATE_SWEEP (WITH_M31 && WITH_ESTIMATE)

INLINE bool takes_large(uint sweep) { return sweep == MAIN_SWEEP || sweep == LARGE_SWEEP; }
INLINE bool takes_rest(uint sweep) { return sweep != LARGE_SWEEP; }
INLINE bool rest_is_small(uint sweep) { return WITH_M31 && sweep != ESTIMATE_SWEEP; }

INLINE ulong rest_of(number x, uint sweep) {
    return rest_is_small(sweep) ? from_halves(x.small.x, x.small.y) : as_ulong(x.estimate);
}

INLINE number join_parts(ulong2 large, ulong rest, uint sweep) {
    const number x = {large, rest_is_small(sweep) ? as_int2(halves(rest)) : 0,
                      as_float2(rest_is_small(sweep) ? 0 : rest)};
    return x;
}

INLINE number join_sweeps(number first, number second) {
    return number_of(first.large.x, first.large.y, first.small.x, first.small.y, second.estimate);
}

// Where an element is in global memory: all the large parts, all the rests, then a third part's.
typedef struct {
    global ulong2 *large;
    global ulong *rest;
} place;

INLINE place first_place(global part2 *data) {
    const place start = {data, (global ulong *)(data + WORDS / 2)};
    return start;
}

INLINE place place_after(place start, long count) {
    const place next = {start.large + count, start.rest + count};
    return next;
}

INLINE global ulong *rest_at(place p, uint sweep) {
    return p.rest + (sweep == ESTIMATE_SWEEP ? WORDS / 2 : 0);
}

INLINE number load_element(place from, uint sweep) {
    return join_parts(takes_large(sweep) ? load_coherent(from.large) : 0,
                      takes_rest(sweep) ? load_coherent_part(rest_at(from, sweep)) : 0, sweep);
}

INLINE void store_element(place to, number x, uint sweep) {
    if (takes_large(sweep)) store_coherent(to.large, x.large);
    if (takes_rest(sweep)) store_coherent_part(rest_at(to, sweep), rest_of(x, sweep));
}

INLINE void prefetch_elements(place from) {
    prefetch_line(from.large);
    prefetch_line(rest_at(from, MAIN_SWEEP));
    if (HAS_ESTIMATE_SWEEP) prefetch_line(rest_at(from, ESTIMATE_SWEEP));
}

// Where an element is in a group's tile, which holds one sweep at a time.
typedef struct {
    local ulong2 *large;
    local ulong *rest;
} site;

INLINE site first_site(local part2 *memory, uint rest_start) {
    const site start = {memory, (local ulong *)(memory + rest_start)};
    return start;
}

INLINE site site_after(site start, uint count) {
    const site next = {start.large + count, start.rest + count};
    return next;
}

INLINE number read_site(site from, uint sweep) {
    return join_parts(takes_large(sweep) ? *from.large : 0, takes_rest(sweep) ? *from.rest : 0,
                      sweep);
}

INLINE void write_site(site to, number x, uint sweep) {
    if (takes_large(sweep)) *to.large = x.large;
    if (takes_rest(sweep)) *to.rest = rest_of(x, sweep);
}

INLINE local part *parts_of(site s) { return (local part *)s.large; }

// A cut tile takes the large part's x, then its y, and then the rest.
#define NUMBER_PIECES 3

INLINE bool has_several_pieces(uint sweep) { return takes_large(sweep); }
INLINE bool takes_piece(uint sweep, uint piece) { return piece < 2 || takes_rest(sweep); }
INLINE local part *piece_in(site s) { return s.rest; }

INLINE part piece_of(number x, uint piece, uint sweep) {
    return piece == 0 ? x.large.x : piece == 1 ? x.large.y : rest_of(x, sweep);
}

INLINE number with_piece(number x, uint piece, part value, uint sweep) {
    return join_parts((ulong2)(piece == 0 ? value : x.large.x, piece == 1 ? value : x.large.y),
                      piece == 2          ? value
                      : takes_rest(sweep) ? rest_of(x, sweep)
                                          : 0,
                      sweep);
}
