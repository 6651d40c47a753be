// Complex doubles as the elements of the matrix: what the passes need besides their DFTs.
// ntt/ has the same functions for its own numbers.

typedef number twiddle;

INLINE number zero(void) { return 0; }
INLINE number tighten(number x) { return x; } // floating point needs no reduction
INLINE twiddle twiddle_product(twiddle a, twiddle b) { return multiply(a, b); }

// Conjugates x if `lane` is 1, by flipping a sign bit.
INLINE number conjugate_if(number x, uint lane) {
    return (number)(x.x, from_halves(halves(x.y).x, halves(x.y).y ^ lane << 31));
}

// The same as conjugate_if here. Only the exact engine must also reduce the result.
INLINE number conjugate_tight_if(number x, uint lane) { return conjugate_if(x, lane); }

// The product that passes/rows.cl describes, for the bin whose z is `root` turned by i / ROW_LAST.
INLINE void multiply_bin(number *bin, number *mirror, number other_bin, number other_mirror,
                         bool is_square, twiddle root, uint i) {
    const number minus_quarter_z = multiply(root, -0.25 * root_of_unity(ROW_LAST, i));
    const number minus_c = multiply(multiply(*bin - *mirror, other_bin - other_mirror),
                                    (number)(minus_quarter_z.x - 0.25, minus_quarter_z.y));
    *bin = multiply_add(*bin, other_bin, minus_c);
    *mirror = multiply_add(*mirror, other_mirror, minus_c);
}

#define HAS_ESTIMATE_SWEEP 0 // a number goes through a transform whole

INLINE number join_sweeps(number first, number second) { return first; }

// Where an element is in global memory.
typedef global number *place;

INLINE place first_place(global part2 *data) { return data; }
INLINE place place_after(place start, long count) { return start + count; }
INLINE number load_element(place from, uint sweep) { return load_coherent(from); }
INLINE void store_element(place to, number x, uint sweep) { store_coherent(to, x); }
INLINE void prefetch_elements(place from) { prefetch_line(from); }

// Where an element is in a group's tile: the first pointer serves a whole tile, the second a cut
// one.
typedef struct {
    local number *whole;
    local part *piece;
} site;

INLINE site first_site(local part2 *memory, uint rest_start) {
    const site start = {memory, (local part *)memory};
    return start;
}

INLINE site site_after(site start, uint count) {
    const site next = {start.whole + count, start.piece + count};
    return next;
}

INLINE number read_site(site from, uint sweep) { return *from.whole; }
INLINE void write_site(site to, number x, uint sweep) { *to.whole = x; }
INLINE local part *parts_of(site s) { return (local part *)s.whole; }

// A cut tile takes the real part and then the imaginary part.
#define NUMBER_PIECES 2

INLINE bool has_several_pieces(uint sweep) { return true; }
INLINE bool takes_piece(uint sweep, uint piece) { return true; }
INLINE local part *piece_in(site s) { return s.piece; }
INLINE part piece_of(number x, uint piece, uint sweep) { return piece ? x.y : x.x; }

INLINE number with_piece(number x, uint piece, part value, uint sweep) {
    return piece ? (number)(x.x, value) : (number)(value, x.y);
}

// Replaces the bits of x's mantissa under the mask. Tags live there, below the round-off.
INLINE double with_low_bits(double x, uint mask, uint bits) {
    return from_halves((halves(x).x & ~mask) | bits, halves(x).y);
}
