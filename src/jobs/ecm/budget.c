#include "jobs/ecm/budget.h"

#include "factoring/primes.h"
#include "jobs/ecm/stage2.h"

#include <math.h>

enum { MOST_WIDTH = 12, MOST_PLACES_FOR_A_PARTNER = 64, GREATEST_D = 60060 };

/* Memory is not free: a thousand slots must save a hundredth of the time. */
static const double SLOT_SHARE = 1e-5;

/* What the gaps between launches add to the time of a batch that has its ideal size. */
static const double GAP_SHARE = 0.1;

static uint32_t stage1_slots(uint32_t width) {
    return FIRST_FREE_SLOT + multiples_count(width) * ADDEND_SLOTS;
}

static double stage1_cost(uint64_t b1, uint32_t width) {
    return EXPONENT_BITS_PER_B1 * (double)b1 * (DOUBLING_COST + ADDITION_COST / (width + 1.0)) +
           multiples_count(width) * (ADDITION_COST + ADDEND_SLOTS);
}

static double with_memory(double cost, uint32_t slots) { return cost * (1 + SLOT_SHARE * slots); }

grid stage2_grid_within(bounds b, uint64_t above, uint32_t slots) {
    grid best = {.d = 0};
    double least = INFINITY;
    for (size_t i = 0; i < D_CHOICES; i++) {
        grid s = {METHOD_PAIRING, above, b.b2, d_choice(i), least_table(d_choice(i)), 0};
        if (s.d > GREATEST_D || !grid_covers(&s, b.b1)) continue;
        const uint32_t longest = MOST_PLACES_FOR_A_PARTNER * s.table;
        for (; s.table <= longest && stage2_slots(&s) <= slots; s.table += DIVIDE_UP(s.table, 8)) {
            const double cost = with_memory(stage2_cost(&s), 4 * stage2_slots(&s));
            if (cost < least) best = s;
            least = fmin(least, cost);
        }
    }
    return best;
}

curve_plan curve_plan_within(bounds b, uint32_t slots) {
    curve_plan plan = {.stage1_cost = INFINITY};
    if (b.b2 > b.b1) {
        const grid s = stage2_grid_within(b, b.b1, slots);
        plan.slots = s.d ? stage2_slots(&s) : 0;
        plan.stage2_cost = s.d ? stage2_cost(&s) : INFINITY;
    }
    const uint32_t shared = plan.slots;
    for (uint32_t width = LEAST_WIDTH; width <= MOST_WIDTH && stage1_slots(width) <= slots;
         width++) {
        const uint32_t needed = LARGER(shared, stage1_slots(width));
        const double cost = stage1_cost(b.b1, width);
        if (with_memory(cost, needed) < with_memory(plan.stage1_cost, plan.slots))
            plan = (curve_plan){needed, width, cost, plan.stage2_cost};
    }
    return plan;
}

static uint32_t least_slots(bounds b) {
    return b.b2 > b.b1 ? stage2_slots(&(grid){.table = 1}) : stage1_slots(LEAST_WIDTH);
}

static bool check_memory(modulus m, uint64_t needed, uint64_t total, failure *why) {
    return needed <= total ||
           fail_job(why,
                    "ECM on %s needs at least %.3g GiB of device memory, and has %.3g; raise "
                    "--device-memory, or choose a larger device with -d",
                    modulus_name(m).text, 1.005 * (double)needed / 0x1p30, (double)total / 0x1p30);
}

/* For each member. */
typedef struct {
    uint64_t fixed, slot;
} member_bytes;

static void choose(batch_budget *found, bounds b, engine_memory memory, member_bytes each,
                   uint32_t ideal, uint32_t most) {
    double least = INFINITY;
    for (uint32_t members = most; members > 0; members = members * 3 / 4) {
        const uint64_t share = memory.total / members;
        const uint64_t room =
            SMALLER(share - SMALLER(share, each.fixed),
                    memory.for_slots / members - SMALLER(memory.for_slots / members, each.slot));
        const curve_plan plan =
            curve_plan_within(b, (uint32_t)SMALLER(room / each.slot, MOST_SLOTS));
        const double cost =
            (plan.stage1_cost + plan.stage2_cost) * (1 + GAP_SHARE * ideal / members);
        if (cost >= least) continue;
        least = cost;
        found->members = members;
        found->plan = plan;
    }
}

bool batch_budget_find(engine_request request, engine_opener *open_engine, uint64_t memory_limit,
                       bounds b, uint32_t curves, batch_budget *found, failure *why) {
    engine_problem *problem = &request.problem;
    const modulus m = problem->modulus;
    problem->members = 1;
    problem->slots = LEAST_SLOTS;
    problem->terms = FORMULA_TERMS;
    problem->squarings_ahead = (uint32_t)fmin(stage1_cost(b.b1, MOST_WIDTH) * curves, UINT32_MAX);
    engine_memory memory;
    uint32_t ideal = 0;
    if (!engine_memory_find(&request, memory_limit, &memory, why) ||
        !engine_batch_find(&request, &ideal, why))
        return false;
    /* No slot is smaller than the residue in it, and none takes eight times as much. */
    const uint64_t bare = least_slots(b) * (uint64_t)residue_size(m);
    if (!check_memory(m, bare, memory.total, why)) return false;
    const uint32_t most = SMALLER(ideal, curves);
    problem->members = (uint32_t)LARGER(SMALLER(most, memory.total / (8 * bare)), 1);
    problem->squarings_ahead /= problem->members;
    auto_engine *e = open_engine(&request, why);
    if (!e) return false;
    const uint64_t slot = e->about.slot_bytes;
    const member_bytes each = {e->about.device_bytes / e->members - LEAST_SLOTS * slot, slot};
    request.preferences.kind = e->about.kind;
    *found = (batch_budget){.request = request};
    choose(found, b, memory, each, ideal, most);
    return found->members > 0 ||
           (check_memory(m, each.fixed + least_slots(b) * slot, memory.total, why) &&
            fail_job(why, "no stage 2 reaches this B2 with this B1 and this much device memory; "
                          "lower B2, or raise one of those"));
}
