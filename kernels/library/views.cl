// Reading and writing points through a view. Every field of a pass is a constant, so only the
// lines that it needs are left in a kernel.

typedef struct {
    global part *real, *imaginary; // the second is for the planar format alone
} buffer;

typedef struct {
    int outer, inner;
} sequence;

INLINE int whole_length(pass p) { return p.before * p.length * p.after; }

INLINE int address(pass p, view v, sequence s, int n) {
    return v.start + s.outer * v.pitch + n * p.inner_count + s.inner;
}

INLINE number read_point(buffer b, int format, int at) {
    if (format == FORMAT_INTERLEAVED) return ((global number *)b.real)[at];
    return (number)(b.real[at], format == FORMAT_PLANAR ? b.imaginary[at] : 0);
}

INLINE void write_point(buffer b, int format, int at, number x) {
    if (format == FORMAT_INTERLEAVED) {
        ((global number *)b.real)[at] = x;
    } else {
        b.real[at] = x.x;
        if (format == FORMAT_PLANAR) b.imaginary[at] = x.y;
    }
}

INLINE number load_point(pass p, buffer b, global const number *tables, sequence s, int n) {
    const view v = p.from;
    const bool mirrored = v.extension != EXTEND_WITH_ZEROS && n >= v.count;
    const int stored = mirrored ? v.period - n : n;
    if (v.count < whole_length(p) && (n >= v.period || stored >= v.count)) return 0;

    number x = read_point(b, v.format, address(p, v, s, stored));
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
    write_point(b, v.format, address(p, v, s, stored), x);
}
