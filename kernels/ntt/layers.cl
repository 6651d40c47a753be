// Lengths between the powers of 2: WORDS = LAYERS * 2^n, with LAYERS one of 3, 7, 9 and 11.
//
// Both fields have roots of unity of those orders, but real ones, which conjugation does not
// invert. So the odd factor is an axis of its own (Good and Thomas): word j counts as word
// j mod 2^n of sequence j mod LAYERS. A DFT across the sequences gives LAYERS layers, each of
// them real and squared on its own, with no twiddles between. Frequency k of the other axes then
// stands for frequency k / LAYERS of layer k % LAYERS.
//
// It all happens in the columns' first butterfly, whose inputs hold each sequence DEPTH times.

#define DEPTH (COLUMN_FIRST / LAYERS)
#define HALF (LAYERS / 2)

// Each thread starts its inputs at a row whose even word is of sequence 0.
INLINE uint layer_step(uint top_element, uint i) {
    const uint step = top_element * LAYER_TURN % LAYERS * DEPTH + i;
    return min(step, step - COLUMN_FIRST);
}

// The input at depth d whose even word is of sequence number b, in some order that is the same for
// all threads. The odd word of that sequence is LAYER_SKEW inputs further on.
INLINE uint layer_input(uint d, uint b) { return (d * LAYERS * LAYERS + b * DEPTH) % COLUMN_FIRST; }

// u a + v b for real u and v, each given as (two limbs, twice the small part, 0). Loose to tight.
INLINE number combine(number a, uint4 u, number b, uint4 v) {
    const limbs p = {u.x, u.y}, q = {v.x, v.y};
    return number_of(dot61(limbs_of(a.large.x), p, limbs_of(b.large.x), q),
                     dot61(limbs_of(a.large.y), p, limbs_of(b.large.y), q),
                     dot31(a.small.x, u.z, b.small.x, v.z), dot31(a.small.y, u.z, b.small.y, v.z));
}

// The sum over j from 1 to HALF of x[j - 1] * table[j k]. 0 to 2.
INLINE number sum_of_products(const number *x, constant uint4 *table, uint k) {
    number sum = zero();
    EACH(pair, DIVIDE_UP(HALF, 2)) {
        const uint j = 2 * pair + 1;
        const number two_terms = combine(x[j - 1], table[j * k % LAYERS], j < HALF ? x[j] : zero(),
                                         table[(j + 1) * k % LAYERS]);
        sum = pair == 0 ? two_terms : plus(pair > 1 ? tighten(sum) : sum, two_terms);
    }
    return sum;
}

// Tight to loose. With w the root, COSINES and SINES hold (w^k + w^-k) / 2 and (w^k - w^-k) / 2.
// The inverse's are divided by LAYERS, since no rotation can do that later.
INLINE void odd_dft(number *x, direction way) {
    number sums[HALF + 1], differences[HALF + 1], total = x[0], start = x[0];
    EACH(j, HALF) {
        sums[j] = plus(x[j + 1], x[LAYERS - 1 - j]);
        differences[j] = lift(minus(x[j + 1], x[LAYERS - 1 - j]), 2);
        total = plus(j == 3 ? tighten(total) : total, sums[j]);
    }
    if (way == INVERSE) {
        start = combine(start, COSINES[way][0], zero(), 0);
        total = combine(total, COSINES[way][0], zero(), 0);
    }
    x[0] = total;
    EACH(k, HALF) {
        const number even = plus(start, sum_of_products(sums, COSINES[way], k + 1));
        const number odd = sum_of_products(differences, SINES[way], k + 1);
        x[k + 1] = plus(even, odd);
        x[LAYERS - 1 - k] = lift(minus(even, odd), 3);
    }
}

INLINE number real_and_imaginary(number a, number b) {
    return number_of(a.large.x, b.large.y, a.small.x, b.small.y);
}

// The power of 2 in the first radix, on outputs in their final order.
INLINE void depth_dfts(number *x, direction way) {
    EACH(layer, LAYERS) {
        number y[MAX_RADIX];
        EACH(d, DEPTH) y[d] = x[layer + d * LAYERS];
        way == FORWARD ? dft(DEPTH, y) : inverse_dft(DEPTH, y);
        EACH(d, DEPTH) x[layer + d * LAYERS] = y[d];
    }
}

INLINE void split_layers(number *x) {
    number y[MAX_RADIX];
    EACH(i, COLUMN_FIRST) {
        const uint input = layer_input(i / LAYERS, i % LAYERS);
        y[i] = real_and_imaginary(x[input], x[(input + LAYER_SKEW) % COLUMN_FIRST]);
    }
    EACH(d, DEPTH) odd_dft(y + d * LAYERS, FORWARD);
    EACH(i, COLUMN_FIRST) x[i] = DEPTH > 1 ? tighten(y[i]) : y[i];
    depth_dfts(x, FORWARD);
}

INLINE void join_layers(number *x) {
    number y[MAX_RADIX];
    depth_dfts(x, INVERSE);
    EACH(i, DEPTH > 1 ? COLUMN_FIRST : 0) x[i] = tighten(x[i]);
    EACH(d, DEPTH) odd_dft(x + d * LAYERS, INVERSE);
    EACH(i, COLUMN_FIRST) y[layer_input(i / LAYERS, i % LAYERS)] = x[i];
    EACH(i, COLUMN_FIRST)
        x[i] = real_and_imaginary(y[i], y[(i + COLUMN_FIRST - LAYER_SKEW) % COLUMN_FIRST]);
}
