// The "- 2" of Lucas-Lehmer on a value that is shifted left by t bits.

// t * WORDS is held as word * p + remainder. Bit t is then bit remainder / WORDS of that word.
typedef struct {
    uint word, remainder;
    uint exponent; // p, or 0 to subtract nothing
} subtrahend;

// Squaring doubles the shift, modulo p.
INLINE subtrahend after_squaring(subtrahend two) {
    const bool wraps = 2 * two.remainder >= two.exponent;
    two.remainder = 2 * two.remainder - (wraps ? two.exponent : 0);
    two.word = (2 * two.word + wraps) % WORDS;
    return two;
}

// What to subtract from the two words of the element that holds bit t.
INLINE part2 amount_of(subtrahend two) {
    const part amount = two.exponent ? (stored_digit)2 << two.remainder / WORDS : 0;
    return two.word % 2 ? (part2)(0, amount) : (part2)(amount, 0);
}
