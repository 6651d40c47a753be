/* Doubling and addition both first find the result as x = E / G and y = H / (C - G). The formulas
 * are those of Hisil, Wong, Carter and Dawson, with every sum formed between spectra. */
#include "jobs/ecm/edwards.h"

/* Those take the running point's own slots, and each is where the engine gains by it. */
enum { SLOT_E = SLOT_X, SLOT_H = SLOT_Y, SLOT_C = SLOT_Z, SLOT_G = SLOT_T };

enum { ADDEND_X, ADDEND_Y, ADDEND_Z, ADDEND_AX, ADDEND_DT };

void work_compute(curve_work *work, const formula *formulas, size_t count) {
    work->engine->batch->compute(work->engine, formulas, count);
    work->formulas += count;
}

void point_set_identity(curve_work *work) {
    work->z = SLOT_Z;
    COMPUTE(work, product_with_difference(SLOT_X, SLOT_ONE, SLOT_ONE, SLOT_ONE),
            copy_of(SLOT_Y, SLOT_ONE), copy_of(SLOT_Z, SLOT_ONE),
            product_with_difference(SLOT_T, SLOT_ONE, SLOT_ONE, SLOT_ONE));
}

void point_find_t(curve_work *work) {
    COMPUTE(work, product_of(SLOT_X, SLOT_X, work->z), product_of(SLOT_Y, SLOT_Y, work->z),
            product_of(work->z, work->z, work->z), product_of(SLOT_T, SLOT_X, SLOT_Y));
}

/* X comes first, since a doubling begins with that alone. */
static void join_fractions(curve_work *work, uint32_t z, bool wants_t) {
    const formula point[] = {
        product_with_difference(SLOT_X, SLOT_E, SLOT_C, SLOT_G), product_of(SLOT_Y, SLOT_G, SLOT_H),
        product_with_difference(z, SLOT_G, SLOT_C, SLOT_G), product_of(SLOT_T, SLOT_E, SLOT_H)};
    work_compute(work, point, wants_t ? 4 : 3);
    work->z = z;
}

/* 2 (x, y) = (2 x y / (y^2 + a x^2), (y^2 - a x^2) / (2 - y^2 - a x^2)) */
void point_double(curve_work *work, bool wants_t) {
    const uint32_t ax = SLOT_T;
    COMPUTE(work, product_of(ax, SLOT_A, SLOT_X));
    COMPUTE(work, twice_product(SLOT_E, SLOT_X, SLOT_Y),
            two_products(SLOT_H, SLOT_Y, SLOT_Y, -1, ax, SLOT_X),
            twice_product(SLOT_C, work->z, work->z),
            two_products(SLOT_G, SLOT_Y, SLOT_Y, 1, ax, SLOT_X));
    join_fractions(work, SLOT_Z, wants_t);
}

void point_make_addend(curve_work *work, uint32_t addend) {
    COMPUTE(work, copy_of(addend + ADDEND_X, SLOT_X), copy_of(addend + ADDEND_Y, SLOT_Y),
            copy_of(addend + ADDEND_Z, work->z));
    COMPUTE(work, product_of(addend + ADDEND_AX, SLOT_A, SLOT_X),
            product_of(addend + ADDEND_DT, SLOT_D, SLOT_T));
}

/* (x, y) + (u, v) = ((x v + y u) / (1 + d x y u v), (y v - a x u) / (1 - d x y u v)), which also
 * holds if the two are the same point. */
void point_add(curve_work *work, uint32_t addend, int sign, uint32_t z, bool wants_t) {
    COMPUTE(work, two_products(SLOT_E, SLOT_X, addend + ADDEND_Y, sign, SLOT_Y, addend + ADDEND_X),
            two_products(SLOT_H, SLOT_Y, addend + ADDEND_Y, -sign, SLOT_X, addend + ADDEND_AX),
            twice_product(SLOT_C, work->z, addend + ADDEND_Z),
            two_products(SLOT_G, work->z, addend + ADDEND_Z, sign, SLOT_T, addend + ADDEND_DT));
    join_fractions(work, z, wants_t);
}

/* (a X^2 + Y^2 - Z^2) Z^2 - d X^2 Y^2 */
void point_test(curve_work *work) {
    const uint32_t xx = SLOT_SPARE, yy = xx + 1, zz = xx + 2, rest = xx + 3, dxx = xx;
    COMPUTE(work, product_of(xx, SLOT_X, SLOT_X), product_of(yy, SLOT_Y, SLOT_Y),
            product_of(zz, work->z, work->z));
    COMPUTE(work, two_products(rest, SLOT_A, xx, -1, zz, SLOT_ONE), product_of(dxx, SLOT_D, xx));
    COMPUTE(work, two_products(rest, rest, zz, 1, yy, zz));
    COMPUTE(work, two_products(SLOT_SPARE, rest, SLOT_ONE, -1, dxx, yy));
}

static uint32_t addend_of(multiples table, uint32_t odd) {
    return table.first_slot + odd / 2 * ADDEND_SLOTS;
}

/* Twice the point waits in the last entry's place, until that entry is due. */
bool multiples_build(curve_work *work, multiples table) {
    const uint32_t last = 2 * multiples_count(table.width) - 1, twice = addend_of(table, last);
    point_make_addend(work, table.first_slot);
    if (last == 1) return true;
    point_double(work, true);
    point_make_addend(work, twice);
    for (uint32_t odd = 3; odd <= last; odd += 2) {
        if (!work->may_go_on(work)) return false;
        point_add(work, odd == 3 ? table.first_slot : twice, 1, SLOT_Z, true);
        point_make_addend(work, addend_of(table, odd));
    }
    return true;
}

/* With n(i) the whole number nearest to k / 2^i, this is n(top - count) - 2^count n(top). */
static int32_t signed_digit(const mpz_t k, uint64_t top, uint32_t count) {
    const mp_bitcnt_t bottom = (mp_bitcnt_t)(top - count);
    int32_t digit = -mpz_tstbit(k, bottom + count - 1);
    for (uint32_t i = count - 1; i-- > 0;) digit = 2 * digit + mpz_tstbit(k, bottom + i);
    return digit + (bottom > 0 && mpz_tstbit(k, bottom - 1));
}

/* A window opens at a digit of 1 or -1, and leaves the zeros at its end to later calls. So one bit
 * in width + 1 takes an addition, as in the non-adjacent form. */
uint64_t point_take_bits(curve_work *work, multiples table, const mpz_t k, uint64_t bits) {
    uint32_t count = signed_digit(k, bits, 1) ? (uint32_t)SMALLER(table.width, bits) : 1;
    int32_t digit = signed_digit(k, bits, count);
    for (; digit != 0 && digit % 2 == 0; count--) digit /= 2;
    for (uint32_t i = 1; i <= count; i++) point_double(work, digit != 0 && i == count);
    if (digit != 0)
        point_add(work, addend_of(table, (uint32_t)abs(digit)), digit > 0 ? 1 : -1, SLOT_Z, false);
    return bits - count;
}
