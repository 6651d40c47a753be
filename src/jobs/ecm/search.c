#include "jobs/ecm/search.h"

#include "base/task.h"
#include "factoring/export.h"

#include <string.h>

struct curve_search {
    task *task;
    search_order order; /* without its pointers; the copies follow */
    char *known;
    uint64_t *sigmas;
    integers values;
    integers sums; /* Z + Y, for the lines */
    bool is_sound;
    search_finding finding;
};

static void multiply(const curve_search *s, mpz_t product, const mpz_t a, const mpz_t b) {
    mpz_mul(product, a, b);
    residue_reduce(product, s->order.modulus);
}

/* Keeps the list free of common factors, so that curves which differ part a composite for free. */
static void add_coprime(factor_list *list, mpz_t number) {
    AUTO_INTEGER(common);
    for (size_t i = 0; i < list->count && mpz_cmp_ui(number, 1) > 0; i++) {
        mpz_gcd(common, number, list->factors[i]);
        if (mpz_cmp_ui(common, 1) == 0) continue;
        mpz_divexact(number, number, common);
        if (mpz_cmp(common, list->factors[i]) == 0) continue;
        mpz_divexact(list->factors[i], list->factors[i], common);
        factor_list_add(list, common);
    }
    if (mpz_cmp_ui(number, 1) > 0) factor_list_add(list, number);
}

/* `found` is the gcd of all the values' product. */
static void tell_apart(curve_search *s, const mpz_t found, const mpz_t cofactor) {
    auto_factor_list list = {0};
    AUTO_INTEGER(own);
    for (uint32_t i = 0; i < s->order.count; i++) {
        mpz_gcd(own, s->values.of + i, found);
        add_coprime(&list, own);
    }
    factor_list_split(&list, part_by_curves, NULL);
    s->is_sound =
        list.count > 0 && factor_list_write(&list, s->order.modulus, cofactor, &s->finding.factors);
    while (s->is_sound && s->finding.lucky + 1 < s->order.count &&
           !mpz_divisible_p(s->values.of + s->finding.lucky, list.factors[list.count - 1]))
        s->finding.lucky++;
}

/* Montgomery's A is 2 (a + d) / (a - d). A curve where that has no value gets no line. */
static void write_line(const curve_search *s, const export_subject *subject, uint32_t i,
                       const mpz_t x, text_builder *out) {
    if (s->order.family == SUYAMA) {
        export_suyama_curve(out, subject, s->sigmas[i], x);
        return;
    }
    auto_integers parts = integers_new(CURVE_PARTS);
    mpz_ptr a = parts.of + CURVE_A, d = parts.of + CURVE_D, inverse = parts.of + CURVE_X;
    curve_of_sigma(s->order.family, s->sigmas[i], s->order.modulus,
                   (mpz_ptr[]){a, d, inverse, parts.of + CURVE_Y, parts.of + CURVE_Z});
    mpz_sub(inverse, a, d);
    if (!mpz_invert(inverse, inverse, subject->cofactor)) return;
    mpz_add(a, a, d);
    mpz_mul_2exp(a, a, 1);
    mpz_mul(a, a, inverse);
    mpz_mod(a, a, subject->cofactor);
    export_curve(out, subject, a, x);
}

/* Montgomery's x is (Z + Y) / (Z - Y). Each numerator is multiplied by all the other denominators,
 * so that one inverse of their `product` serves. */
static void write_lines(curve_search *s, mpz_t product, const mpz_t cofactor) {
    const export_subject subject = {s->order.modulus, s->known, cofactor, s->order.export_b1};
    AUTO_INTEGER(later);
    mpz_set_ui(later, 1);
    for (uint32_t i = s->order.count; i-- > 0;) {
        multiply(s, s->sums.of + i, s->sums.of + i, later);
        multiply(s, later, later, s->values.of + i);
    }
    if (!mpz_invert(product, product, cofactor)) return;
    text_builder out = {0};
    for (uint32_t i = 0; i < s->order.count; i++) {
        mpz_ptr x = s->sums.of + i;
        multiply(s, x, x, product);
        mpz_mod(x, x, cofactor);
        write_line(s, &subject, i, x, &out);
        multiply(s, product, product, s->values.of + i);
    }
    s->finding.lines = text_end(&out);
}

static void compute(void *data) {
    curve_search *s = data;
    AUTO_INTEGER(cofactor);
    AUTO_INTEGER(product);
    AUTO_INTEGER(found);
    cofactor_value(cofactor, s->order.modulus, s->known);
    mpz_set_ui(product, 1);
    for (uint32_t i = 0; i < s->order.count; i++) multiply(s, product, product, s->values.of + i);
    mpz_gcd(found, product, cofactor);
    s->is_sound = true;
    if (mpz_cmp_ui(found, 1) > 0) {
        tell_apart(s, found, cofactor);
    } else if (s->order.export_b1) {
        write_lines(s, product, cofactor);
    }
}

static void dispose(void *data) {
    curve_search *s = data;
    integers_free(&s->values);
    integers_free(&s->sums);
    free(s->finding.lines);
    free(s->sigmas);
    free(s->known);
    free(s);
}

curve_search *curve_search_start(const search_order *order) {
    curve_search *s = allocate(1, sizeof *s);
    s->order = (search_order){order->modulus, .count = order->count, .export_b1 = order->export_b1,
                              .family = order->family};
    s->known = order->known ? must_have(strdup(order->known)) : NULL;
    s->sigmas = allocate(order->count, sizeof *s->sigmas);
    memcpy(s->sigmas, order->sigmas, order->count * sizeof *s->sigmas);
    s->values = integers_new(order->count);
    s->sums = integers_new(order->count);
    for (uint32_t i = 0; i < order->count; i++) {
        mpz_set(s->values.of + i, order->values + i);
        if (order->less) mpz_sub(s->values.of + i, s->values.of + i, order->less + i);
        if (order->export_b1) mpz_add(s->sums.of + i, order->values + i, order->less + i);
    }
    s->task = task_start(compute, s);
    return s;
}

bool curve_search_is_done(const curve_search *search) { return task_is_done(search->task); }

bool curve_search_has_found(const curve_search *search) {
    return curve_search_is_done(search) && search->finding.factors.text[0];
}

const search_finding *curve_search_finding(const curve_search *search, failure *why) {
    const bool is_sound = task_check(search->task, why) &&
                          (search->is_sound || fail_no_factor(search->order.modulus, why));
    return is_sound ? &search->finding : NULL;
}

void curve_search_discard(curve_search *search) {
    if (search) task_abandon(search->task, dispose);
}
