// Numbers as the elements of the matrix: what the passes need besides their DFTs.
// fft/elements.cl has the same functions for complex numbers.

// Conjugates x if `lane` is 1. Loose to loose.
INLINE number orient(number x, uint lane) {
    return number_of(x.large.x, lane ? 8 * M61 - x.large.y : x.large.y, x.small.x,
                     lane ? negate31(x.small.y) : x.small.y,
                     x.estimate * (float2)(1, lane ? -1 : 1));
}

// a + b * (-i)^quarters, for tight a and b. 0 to 4.
INLINE number plus_turned(number a, number b, uint quarters) {
    const number turned = quarters == 1   ? minus_i(a, b)
                          : quarters == 2 ? minus(a, b)
                                          : plus_i(a, b);
    return quarters == 0 ? plus(a, b) : lift(turned, 2);
}

// The product that rows.cl describes, for the bin whose z is `root` turned by i / ROW_LAST. From
// the outputs of a DFT of 2 or 4 to tight. The inverse weights undo the 2^31 in its large part.
INLINE void multiply_bin(number *bin, number *mirror, number other_bin, number other_mirror,
                         bool is_square, twiddle root, uint i) {
    const number differences =
        product(lift(minus(*bin, tighten(*mirror)), 2),
                lift(minus(other_bin, tighten(other_mirror)), 2), is_square, zero());
    const number four_c = plus_turned(differences, multiply(differences, root), i * 4 / ROW_LAST);
    const number c = rotate_parts(four_c, 61 - 2, 31 - 2, 0.25f); // 0 to 2
    *bin = product(*bin, other_bin, is_square, c);
    *mirror = product(*mirror, other_mirror, is_square, c);
}

// All of a number but its large part, as memory holds it.
#if WITH_M31 && WITH_ESTIMATE

typedef ulong2 rest;
#define load_rest load_shared
#define store_rest store_shared

INLINE rest rest_of(number x) {
    return (ulong2)(from_halves(x.small.x, x.small.y), as_ulong(x.estimate));
}

INLINE number join_parts(ulong2 large, rest r) {
    const number x = {large, halves(r.x), as_float2(r.y)};
    return x;
}

#else

typedef ulong rest;
#define load_rest load_shared_part
#define store_rest store_shared_part

INLINE rest rest_of(number x) {
    return WITH_M31 ? from_halves(x.small.x, x.small.y) : as_ulong(x.estimate);
}

INLINE number join_parts(ulong2 large, rest r) {
    const number x = {large, WITH_M31 ? halves(r) : 0, as_float2(WITH_M31 ? 0 : r)};
    return x;
}

#endif

// Where an element is in global memory: all the large parts come first, then the rests.
typedef struct {
    global ulong2 *large;
    global rest *rest;
} place;

INLINE place first_place(global part2 *data) {
    const place start = {data, (global rest *)(data + WORDS / 2)};
    return start;
}

INLINE place place_after(place start, long count) {
    const place next = {start.large + count, start.rest + count};
    return next;
}

INLINE number load_element(place from) {
    return join_parts(load_shared(from.large), load_rest(from.rest));
}

INLINE void store_element(place to, number x) {
    store_shared(to.large, x.large);
    store_rest(to.rest, rest_of(x));
}

INLINE void load_four_soon(place from) {
    load_soon(from.large);
    load_soon(from.rest);
}

// Where it is in a group's tile, which is laid out likewise.
typedef struct {
    local ulong2 *large;
    local rest *rest;
} slot;

INLINE slot first_slot(local part2 *memory, uint slot_count) {
    const slot start = {memory, (local rest *)(memory + slot_count)};
    return start;
}

INLINE slot slot_after(slot start, uint count) {
    const slot next = {start.large + count, start.rest + count};
    return next;
}

INLINE number read_slot(slot from) { return join_parts(*from.large, *from.rest); }

INLINE void write_slot(slot to, number x) {
    *to.large = x.large;
    *to.rest = rest_of(x);
}

INLINE local part *parts_of(slot s) { return (local part *)s.large; }
