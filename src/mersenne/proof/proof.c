#include "mersenne/proof/proof.h"

#include "mersenne/gerbicz.h"
#include "mersenne/proof_spans.h"

enum { POWER_STEPS = 128 /* about what raising to a hash costs, in squarings */ };

/* reg = reg^exponent, from the top bit down. It overwrites register `spare`. */
static bool raise_to(computation *s, unsigned reg, uint64_t exponent, unsigned spare) {
    engine *e = s->engine;
    if (exponent == 0) {
        const mp_limb_t one = 1;
        mpz_t view;
        e->ops->load(e, reg, mpz_roinit_n(view, &one, 1));
        return true;
    }
    e->ops->copy(e, spare, reg);
    uint32_t squarings = 0;
    for (int bit = 62 - __builtin_clzll(exponent); bit >= 0 && computation_step(s, 0); bit--) {
        squarings++;
        if ((exponent >> bit & 1) == 0) continue;
        e->ops->square(e, reg, squarings);
        e->ops->multiply(e, reg, spare);
        squarings = 0;
    }
    e->ops->square(e, reg, squarings);
    return computation_step(s, POWER_STEPS);
}

typedef struct {
    computation *computation;
    const point_store *points;
    uint64_t hashes[MAX_PROOF_POWER];
    mpz_t point;
    failure *why;
} builder;

/* The middle of `level` is the point half a span on, folded as all the earlier claims were:
 * T(depth, offset) = T(depth + 1, offset)^h(depth) * T(depth + 1, offset + S(depth + 1)). */
static bool fold(builder *b, uint32_t level, uint32_t depth, uint32_t offset, unsigned reg) {
    engine *e = b->computation->engine;
    const uint32_t further = offset + proof_span(e->modulus.exponent, depth + 1);
    if (depth == level) {
        if (!point_read(b->points, further, b->point, b->why)) return false;
        e->ops->load(e, reg, b->point);
        return true;
    }
    if (!fold(b, level, depth + 1, offset, reg) ||
        !raise_to(b->computation, reg, b->hashes[depth], reg + 1))
        return false;

    /* Each further depth takes a register. Where they would run out, the first factor waits on the
     * host, so that a proof needs no more of the device than its test did. */
    bool folded = false;
    if (reg + level - depth < GERBICZ_REGISTERS) {
        folded = fold(b, level, depth + 1, further, reg + 1);
    } else {
        AUTO_INTEGER(first);
        folded = computation_fetch(b->computation, reg, first) &&
                 fold(b, level, depth + 1, further, reg);
        if (folded) e->ops->load(e, reg + 1, first);
    }
    if (folded) e->ops->multiply(e, reg, reg + 1);
    return folded;
}

computation_outcome proof_build(computation *s, const point_store *points, uint32_t power,
                                const mpz_t last, bytes *residues, failure *why) {
    const modulus m = points->modulus;
    builder b = {.computation = s, .points = points, .why = why};
    mpz_init(b.point);
    computation_begin(s, "building the proof", (double)POWER_STEPS * (1u << power));
    hash_chain chain = {0};
    hash_chain_add(&chain, last, m);
    residues[0] = residue_to_bytes(last, m);

    uint32_t level = 0;
    for (; level < power && fold(&b, level, 0, 0, 0) && computation_fetch(s, 0, b.point); level++) {
        b.hashes[level] = hash_chain_add(&chain, b.point, m);
        residues[level + 1] = residue_to_bytes(b.point, m);
    }
    mpz_clear(b.point);
    return computation_end(s, level == power);
}

computation_outcome proof_verify(computation *s, const proof_file *file, failure *why) {
    enum { A, B, MIDDLE, SPARE };
    engine *e = s->engine;
    const modulus m = file->modulus;
    const uint32_t p = m.exponent, squarings = proof_span(p, file->power);
    computation_begin(s, "verifying the proof", squarings + 2.0 * POWER_STEPS * file->power);
    hash_chain chain = {0};
    AUTO_INTEGER(value);
    AUTO_INTEGER(other);
    mpz_set_ui(value, file->base);
    residue_reduce(value, m);
    e->ops->load(e, A, value);

    bool valid = proof_file_read(file, 0, value, why);
    if (valid) {
        hash_chain_add(&chain, value, m);
        e->ops->load(e, B, value);
    }
    for (uint32_t level = 0; valid && level < file->power && computation_step(s, 0); level++) {
        valid = proof_file_read(file, level + 1, value, why);
        if (!valid) break;
        const uint64_t hash =
            hash_chain_add(&chain, value, m) << (64 - file->hash_bits) >> (64 - file->hash_bits);
        e->ops->square(e, B, proof_span(p, level) % 2); /* an odd span is rounded up */
        e->ops->load(e, MIDDLE, value);
        raise_to(s, A, hash, SPARE);
        e->ops->multiply(e, A, MIDDLE);
        raise_to(s, MIDDLE, hash, SPARE);
        e->ops->multiply(e, B, MIDDLE);
    }
    valid = valid && computation_square(s, A, squarings) && computation_fetch(s, A, value) &&
            computation_fetch(s, B, other) &&
            ((mpz_sgn(value) != 0 && mpz_cmp(value, other) == 0) ||
             fail_job(why, "its residues do not satisfy the proof's equation"));
    return computation_end(s, valid);
}
