/* Chooses a plan's shape by a model of its running time. */
#pragma once

#include "engine/plan/plan.h"

enum { SHORTLIST_SIZE = 96 };

/* The most promising plans so far, best first. Begin with a zeroed one. */
typedef struct {
    struct {
        device_plan plan;
        double cost;
    } entries[SHORTLIST_SIZE];
    size_t count;
} shortlist;

void planner_propose(const arithmetic *numbers, plan_form form, uint32_t words,
                     const plan_limits *limits, shortlist *list);

/* The length at which a hybrid might stand in for `usual` at `words`. It is 0 for an arithmetic
 * that is no hybrid of that engine, if the request rules it out, or if the data would be much
 * larger. */
uint32_t hybrid_length(const arithmetic *hybrid, const arithmetic *usual, uint32_t words,
                       const engine_request *request);

/* The plans of the hybrids that might stand in for `numbers` at `words`, on a GPU. They save
 * arithmetic but not traffic, so none has a third axis. */
void planner_propose_hybrids(const arithmetic *numbers, uint32_t words,
                             const engine_request *request, const plan_limits *limits,
                             shortlist *list);

/* The best that planner_propose finds. False if the limits allow none. */
bool planner_choose(const arithmetic *numbers, plan_form form, uint32_t words,
                    const plan_limits *limits, device_plan *plan);

/* The fastest form that the device allows: for the FFT on NVIDIA's GPUs a resident or pipelined
 * one, on other GPUs the fused one, and the portable one on a CPU, where waiting crawls.
 * If the request allows, the next length or a hybrid is taken where that is clearly faster. */
bool planner_default(const arithmetic *numbers, uint32_t words, const engine_request *request,
                     const plan_limits *limits, device_plan *plan);

/* The plan with other shapes for one of its passes. */
void planner_vary(const device_plan *plan, pass_kind kind, const plan_limits *limits,
                  shortlist *list);
