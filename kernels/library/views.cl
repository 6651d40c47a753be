// Reading and writing points through a view. Every field of a pass is a constant, so only the
// lines that it needs are left in a kernel.

typedef struct {
    global part *real, *imaginary; // the second is for the planar format alone
} buffer;

typedef struct {
    int outer, inner;
} sequence;

INLINE int whole_length(pass p) { return p.before * p.length * p.after; }

// Where a point is in a buffer and, in a paired format, how much further on its imaginary part is.
// An odd number of siblings leaves one without a partner, and then that distance is 0.
typedef struct {
    int at, partner;
} address;

INLINE address address_of(pass p, view v, sequence s, int n) {
    const bool of_rows = v.format == FORMAT_PAIRED_ROWS;
    const bool of_columns = v.format == FORMAT_PAIRED_COLUMNS;
    const uint pairs = of_rows || of_columns ? DIVIDE_UP(v.siblings, 2) : 1;
    const int pair = of_rows ? s.outer % pairs : s.inner;
    const int row = of_rows ? s.outer / pairs * v.siblings + pair : s.outer;
    const int at =
        v.start + row * v.pitch + n * (of_columns ? v.siblings : p.inner_count) + s.inner;
    const bool is_alone = v.siblings == 0 || (v.siblings % 2 && pair == pairs - 1);
    return (address){at, is_alone ? 0 : pairs * (of_rows ? v.pitch : 1)};
}

INLINE number read_point(buffer b, int format, address a) {
    if (format == FORMAT_INTERLEAVED) return ((global number *)b.real)[a.at];
    if (format == FORMAT_PLANAR) return (number)(b.real[a.at], b.imaginary[a.at]);
    return (number)(b.real[a.at], a.partner ? b.real[a.at + a.partner] : 0);
}

INLINE void write_point(buffer b, int format, address a, number x) {
    if (format == FORMAT_INTERLEAVED) {
        ((global number *)b.real)[a.at] = x;
    } else {
        b.real[a.at] = x.x;
        if (format == FORMAT_PLANAR) b.imaginary[a.at] = x.y;
        if (a.partner) b.real[a.at + a.partner] = x.y;
    }
}

INLINE number load_point(pass p, buffer b, global const number *tables, sequence s, int n) {
    const view v = p.from;
    const bool mirrored = v.extension != EXTEND_WITH_ZEROS && n >= v.count;
    const int stored = mirrored ? v.period - n : n;
    if (v.count < whole_length(p) && (n >= v.period || stored >= v.count)) return 0;

    number x = read_point(b, v.format, address_of(p, v, s, stored));
    if (v.filter) x = multiply(x, tables[v.filter + stored * p.inner_count + s.inner]);
    if (v.conjugated != (mirrored && v.extension == EXTEND_HERMITIAN)) x = conjugate(x);
    return v.factors ? multiply(x, tables[v.factors + n]) : x;
}

INLINE void store_point(pass p, buffer b, global const number *tables, sequence s, int n,
                        number x) {
    const view v = p.to;
    if (v.reversed && n > 0) n = whole_length(p) - n;
    const int stored = n - v.shift + (v.shift && n < v.shift ? v.period : 0);
    if (v.count < whole_length(p) && (n >= v.period || stored >= v.count)) return;

    if (v.factors) x = multiply(x, tables[v.factors + n]);
    if (v.conjugated) x = conjugate(x);
    if (v.divisor > 1) x *= 1 / (part)v.divisor;
    write_point(b, v.format, address_of(p, v, s, stored), x);
}
