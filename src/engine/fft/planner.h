/* Chooses a plan's shape by a model of its running time. */
#ifndef CLLUCAS_ENGINE_FFT_PLANNER_H
#define CLLUCAS_ENGINE_FFT_PLANNER_H

#include "engine/fft/plan.h"

/* The most promising shape of this form and length. False if the limits allow none. */
bool planner_choose(plan_form form, uint32_t words, const plan_limits *limits, fft_plan *plan);

#endif
