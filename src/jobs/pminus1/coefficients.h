/* The polynomial of stage 2, built on the device by a product tree.
 *
 * With a = x^j for each of the n values of j, F(X) is the product of (a - X)(a - 1/X), which is the
 * sum of f(|i|) X^i for i from -n to n. */
#pragma once

#include "jobs/pminus1/method.h"

/* Leaves f(i) in slot FIRST_TABLE_SLOT + i, and uses the n + 2 slots after those. */
void coefficients_build(computation *work, const grid *s);

/* About how many products that takes, which are also its steps of progress. */
double coefficients_products(uint32_t d);
