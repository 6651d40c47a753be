// What an iteration does besides squaring: the "- 2" of Lucas-Lehmer, or the tripling of P-1.

// The value is shifted left by t bits, and t * WORDS is held as j * p + remainder. Bit t is then
// bit remainder / WORDS of word j.
typedef struct {
    uint word; // its position in the matrix, FIRST_WORD + j
    uint remainder;
    uint exponent;  // p, or 0 to subtract nothing
    uint triplings; // a bit for each iteration of the launch, from the lowest
} adjustment;

// Squaring doubles the shift, modulo p.
INLINE adjustment after_squaring(adjustment adjust) {
    const bool wraps = 2 * adjust.remainder >= adjust.exponent;
    adjust.remainder = 2 * adjust.remainder - (wraps ? adjust.exponent : 0);
    adjust.word = (2 * adjust.word + wraps + (WORDS - FIRST_WORD)) % WORDS;
    adjust.triplings /= 2;
    return adjust;
}

// What to subtract from the two words of the element that holds bit t.
INLINE part2 amount_of(adjustment adjust) {
    const part amount = adjust.exponent ? (stored_digit)2 << adjust.remainder / WORDS : 0;
    return adjust.word % 2 ? (part2)(0, amount) : (part2)(amount, 0);
}

// The kernels of a primality test are built without tripling.
INLINE int multiplier_of(adjustment adjust) { return TRIPLES && adjust.triplings % 2 ? 3 : 1; }
