#include "mersenne/proof/repair.h"

#include "base/log.h"
#include "mersenne/proof_spans.h"

enum { MOST_WRONG_POINTS = 8 };

typedef struct {
    computation *computation;
    const point_store *points;
    uint32_t power;
    mpz_ptr value, other;
    failure *why;
} repair;

static uint32_t point_at(const repair *r, uint32_t index) {
    return proof_point(r->points->modulus.exponent, r->power, index);
}

uint32_t repair_affordable_power(const point_store *points, uint32_t power, uint32_t iteration) {
    const uint32_t p = points->modulus.exponent;
    for (; power > 0; power--) {
        uint32_t squarings = 0;
        for (uint32_t index = 1; index < 1u << power; index++) {
            const uint32_t point = proof_point(p, power, index);
            if (point <= iteration && point_is_missing(points, point))
                squarings += point - proof_point(p, power, index - 1);
        }
        if (squarings <= proof_span(p, 2)) break;
    }
    return power;
}

static bool load_point(repair *r, unsigned reg, uint32_t index) {
    if (!point_read(r->points, point_at(r, index), r->value, r->why)) return false;
    r->computation->engine->ops->load(r->computation->engine, reg, r->value);
    return computation_step(r->computation, 0);
}

static bool compute_point(repair *r, uint32_t index, mpz_t point) {
    const uint32_t squarings = point_at(r, index) - point_at(r, index - 1);
    computation_begin(r->computation, "recomputing a proof point", squarings);
    return load_point(r, 0, index - 1) && computation_square(r->computation, 0, squarings) &&
           computation_fetch(r->computation, 0, point);
}

/* The point is computed twice, so that a device that has begun to fail does not spoil a point that
 * was right. */
static bool recompute(repair *r, uint32_t index) {
    return compute_point(r, index, r->other) && compute_point(r, index, r->value) &&
           (mpz_cmp(r->value, r->other) == 0 ||
            fail_device(r->why, "a proof point came out differently in two runs")) &&
           point_write(r->points, point_at(r, index), r->value, r->why);
}

computation_outcome repair_lost_points(computation *s, const point_store *points, uint32_t power,
                                       failure *why) {
    AUTO_INTEGER(value);
    AUTO_INTEGER(other);
    repair r = {s, points, power, value, other, why};
    bool whole = true;
    for (uint32_t index = 1; whole && index < 1u << power; index++) {
        computation_begin(s, "reading the proof points", 1u << power);
        if (!computation_step(s, index)) break;
        if (point_read(points, point_at(&r, index), r.value, why)) continue;
        log_note("recomputing a proof point: %s", why->text);
        whole = recompute(&r, index);
    }
    return computation_end(s, whole);
}

/* Tests at once that each of the points `first` to `last` follows from the one before, at the
 * cost of one gap: the product of the earlier points, squared that often, must be the product of
 * the later ones. A point after a shorter gap is first squared on to the full span. */
static bool points_follow(repair *r, uint32_t first, uint32_t last, bool *follow) {
    enum { EARLIER, LATER, POINT };
    computation *s = r->computation;
    engine *e = s->engine;
    const uint32_t span = proof_span(e->modulus.exponent, r->power);
    computation_begin(s, "looking for a wrong proof point", span);
    if (!load_point(r, EARLIER, first - 1)) return false;
    for (uint32_t index = first; index <= last; index++) {
        if (!load_point(r, POINT, index)) return false;
        if (index < last) e->ops->multiply(e, EARLIER, POINT);
        e->ops->square(e, POINT, span - (point_at(r, index) - point_at(r, index - 1)));
        (index == first ? e->ops->copy : e->ops->multiply)(e, LATER, POINT);
    }
    if (!computation_square(s, EARLIER, span) || !computation_fetch(s, EARLIER, r->value) ||
        !computation_fetch(s, LATER, r->other))
        return false;
    *follow = mpz_cmp(r->value, r->other) == 0;
    return true;
}

/* Bisects for the first wrong point from `*index` on, and leaves `*index` past the end if none. */
static bool find_wrong_point(repair *r, uint32_t *index) {
    for (uint32_t beyond = 1u << r->power; *index < beyond;) {
        const uint32_t middle = (*index + beyond) / 2;
        bool follow = false;
        if (!points_follow(r, *index, middle, &follow)) return false;
        if (follow) {
            *index = middle + 1;
        } else {
            beyond = middle;
        }
    }
    return true;
}

computation_outcome repair_wrong_points(computation *s, const point_store *points, uint32_t power,
                                        failure *why) {
    AUTO_INTEGER(value);
    AUTO_INTEGER(other);
    repair r = {s, points, power, value, other, why};
    bool sound = true;
    for (uint32_t index = 1, repaired = 0; sound; index++, repaired++) {
        sound = find_wrong_point(&r, &index);
        if (!sound || index == 1u << power) break;
        log_note("the proof point at iteration %u is wrong; recomputing it", point_at(&r, index));
        sound =
            (repaired < MOST_WRONG_POINTS || fail_job(why, "too many of its points are wrong")) &&
            recompute(&r, index);
    }
    return computation_end(s, sound);
}
