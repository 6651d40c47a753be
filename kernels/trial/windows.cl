// Trial factoring's candidates, and how a launch shares them out (docs/trial-factoring.md).
//
// A launch takes a stretch of consecutive k. Laid out in lines of CLASS_PERIOD, each class is a
// column. A *window* is the part of one column that lies in a *row* of some thousands of lines, and
// is the task of one group. Its candidates are numbered from 0 by their *index*.
//
//                  offset 0    offset 1   ...   offset 4619      most classes can hold no factor,
//     row 0      | index 0  |  index 0  |     |  index 0  |      and have no windows
//                | index 1  |  index 1  |     |  index 1  |
//                |   ...    |    ...    |     |    ...    |
//     row 1      | index 0  |  index 0  |     |  index 0  |
//                | index 1  |                                    the stretch ends at any k

// A number below 2^96.
typedef struct {
    ulong low;
    uint high;
} candidate;

INLINE candidate candidate_plus(candidate f, ulong low, uint high) {
    const candidate sum = {f.low + low, f.high + high + (f.low + low < low)};
    return sum;
}

// Its bits from `lowest` on, for lowest < 96.
INLINE ulong bits_from(candidate f, uint lowest) {
    if (lowest >= 64) return f.high >> (lowest - 64);
    return f.low >> lowest | (ulong)f.high << 1 << (63 - lowest);
}

typedef struct {
    candidate first;
    ulong step; // from one index to the next; no index times this reaches 2^64
    uint offset, length;
} window;

// `start` is the stretch's first f, `span` its count of k, and `lines` the length of a whole
// window.
INLINE window open_window(candidate start, ulong twice_p, ulong span, uint lines, uint row,
                          uint offset) {
    const ulong k = (ulong)row * lines * CLASS_PERIOD + offset;
    const uint length = k < span ? min(DIVIDE_UP(span - k, CLASS_PERIOD), (ulong)lines) : 0;
    const window w = {candidate_plus(start, k * twice_p, mul_hi(k, twice_p)),
                      twice_p * CLASS_PERIOD, offset, length};
    return w;
}

INLINE candidate candidate_at(window w, uint index) {
    return candidate_plus(w.first, w.step * index, 0);
}
