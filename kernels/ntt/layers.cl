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
    const uint step = top_element * LAYER_STRIDE % LAYERS * DEPTH + i;
    return min(step, step - COLUMN_FIRST);
}

// The input at depth d whose even word is of sequence number b, in some order that is the same for
// all threads. The odd word of that sequence is LAYER_SKEW inputs further on.
INLINE uint layer_input(uint d, uint b) { return (d * LAYERS * LAYERS + b * DEPTH) % COLUMN_FIRST; }

// The sum over j of x[j] times the real constant table[(j + 1) k]. From below 7 units to tight.
INLINE number sum_of_products(const number *x, uint count, constant real_constant *table, uint k) {
    products real = no_products(0), imaginary = no_products(0);
    EACH(j, count) {
        if (k > 0 && (j + 1) * k % LAYERS == 0) continue;
        real =
            add_product(real, balanced_limbs_of(x[j].large.x), table[(j + 1) * k % LAYERS].large);
        imaginary = add_product(imaginary, balanced_limbs_of(x[j].large.y),
                                table[(j + 1) * k % LAYERS].large);
    }
    int2 small = 0;
    EACH(pair, DIVIDE_UP(count, 2)) {
        const uint j = 2 * pair;
        const int2 a = x[j].small, b = j + 1 < count ? x[j + 1].small : 0;
        const int u = k > 0 && (j + 1) * k % LAYERS == 0 ? 0 : table[(j + 1) * k % LAYERS].small,
                  v = table[(j + 2) * k % LAYERS].small;
        const int2 terms = (int2)(reduce31(product31(a.x, u) + product31(b.x, v)),
                                  reduce31(product31(a.y, u) + product31(b.y, v)));
        small = pair == 0 ? terms : (int2)(add31(small.x, terms.x), add31(small.y, terms.y));
    }
    return number_of(reduce61(real), reduce61(imaginary), small.x, small.y, 0);
}

// A DFT of LAYERS numbers, from tight to loose. With w the root, SINES hold (w^k - w^-k) / 2 and
// COSINES (w^k + w^-k) / 2 - 1, so that each output is output 0 plus two sums. The inverse's are
// divided by LAYERS, since no rotation can do that later; COSINES[way][0] is that factor alone.
LONG_FUNCTION void odd_dft(number *x, direction way) {
    number sums[HALF + 1], differences[HALF + 1], total = x[0];
    EACH(i, CHECKS_RANGES * LAYERS) expect_tight(x[i]);
    EACH(j, HALF) {
        sums[j] = plus(x[j + 1], x[LAYERS - 1 - j]);
        differences[j] = lift(minus(x[j + 1], x[LAYERS - 1 - j]), 2);
        total = plus(j == 2 || j == 4 ? tighten(total) : total, sums[j]);
    }
    total = way == FORWARD ? tighten(total) : sum_of_products(&total, 1, COSINES[way], 0);
    EACH(k, HALF) {
        const number even = plus(total, sum_of_products(sums, HALF, COSINES[way], k + 1));
        const number odd = sum_of_products(differences, HALF, SINES[way], k + 1);
        x[k + 1] = plus(even, odd);
        x[LAYERS - 1 - k] = lift(minus(even, odd), 2);
    }
    x[0] = total;
}

INLINE number real_and_imaginary(number a, number b) {
    return number_of(a.large.x, b.large.y, a.small.x, b.small.y, 0);
}

// The power of 2 in the first radix, on outputs in their final order.
INLINE void depth_dfts(number *x, direction way) {
    EACH(layer, LAYERS) {
        number y[MAX_RADIX];
        EACH(d, DEPTH) y[d] = x[layer + d * LAYERS];
        twisted_dft(DEPTH, y, way);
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
