#include "engine/plan/planner.h"

#include "engine/arithmetic/lengths.h"
#include "engine/plan/shapes.h"
#include "fft/butterflies.h"

#include <math.h>
#include <string.h>

enum { LONGEST_AXIS = 6144 }; /* of a pair of rows that an H100's tile holds whole */
enum { MAX_AXIS_LENGTHS = 256 };
enum { MOST_GROUPS_ALONE = 8 }; /* in a unit; one value that is so finely cut would not fill them */
enum { USUAL_COLUMN_STAGGER = 10, USUAL_ROW_STAGGER = 12 };

static const double CLEARLY_FASTER = 0.95;

/* A cache is measured in coarse steps, and so is somewhat larger than it seems. */
static const double WAVE_ROOM = 1.1;

typedef struct {
    pass_shape shape;
    double cost;
} choice;

/* Once the group size is fixed the passes are independent: for each length that an axis might
 * have, find its best shape in each role. */
typedef struct {
    uint32_t length;
    choice best[PASS_KINDS];
} axis_choices;

typedef struct {
    const cost_setting *setting;
    pass_kind kind;
    choice best;
} comparison;

static void keep_cheapest(void *context, pass_shape shape) {
    comparison *c = context;
    const double cost = pass_cost(c->setting, c->kind, shape);
    if (cost < c->best.cost) c->best = (choice){shape, cost};
}

static axis_choices choose_axis(const cost_setting *setting, uint32_t length) {
    axis_choices axis = {.length = length};
    for (pass_kind kind = 0; kind < PASS_KINDS; kind++) {
        comparison c = {setting, kind, {.cost = INFINITY}};
        if (kind != MIDDLE_PASS || setting->form != PLAN_RESIDENT)
            shapes_visit(setting, kind, length, keep_cheapest, &c);
        axis.best[kind] = c.best;
    }
    return axis;
}

/* What is prefetched for a wave of groups must stay in the cache until they want it. */
static bool gains_from_prefetch(const device_plan *plan, const plan_limits *limits) {
    const uint64_t size = plan_spectrum_bytes(plan), cache = limits->memory.cache_bytes;
    const uint64_t wave_bytes = size / plan_bands(plan) * plan_concurrent_groups(plan, limits);
    return size > model_of(plan->numbers, plan->form)->search.prefetch_from * cache &&
           (double)wave_bytes <= (double)cache * WAVE_ROOM;
}

/* A pause at the start of a pass pays only where several waves follow, with no other group in the
 * unit to fill the gaps. */
static void add_streaming_marks(device_plan *plan, const plan_limits *limits) {
    if (!plan_is_streaming(plan, limits) || limits->is_batched) return;
    plan->columns.prefetch = gains_from_prefetch(plan, limits);
    plan->rows.prefetch = plan->columns.prefetch && !plan_has_middle(plan);
    if (plan->form != PLAN_RESIDENT || plan->groups_per_unit > 1) return;
    if (plan_bands(plan) > 2 * limits->units) plan->columns.stagger = USUAL_COLUMN_STAGGER;
    if (plan_row_tasks(plan) > 2 * limits->units) plan->rows.stagger = USUAL_ROW_STAGGER;
}

/* Plans that differ only in how many idle threads or groups they have are not worth timing twice.
 */
static bool are_alike(const device_plan *a, const device_plan *b) {
    const pass_shape *passes[][2] = {
        {&a->columns, &b->columns}, {&a->middle, &b->middle}, {&a->rows, &b->rows}};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if (passes[i][0]->width != passes[i][1]->width ||
            passes[i][0]->warps != passes[i][1]->warps ||
            passes[i][0]->interleaves != passes[i][1]->interleaves ||
            memcmp(&passes[i][0]->stages, &passes[i][1]->stages, sizeof(radices)) != 0)
            return false;
    }
    return a->form == b->form && a->numbers == b->numbers;
}

static void enter(shortlist *list, device_plan plan, double cost) {
    size_t place = 0;
    while (place < list->count && !are_alike(&list->entries[place].plan, &plan)) place++;
    if (place == SHORTLIST_SIZE) place--;
    if (place < list->count && list->entries[place].cost <= cost) return;
    if (place == list->count) list->count++;
    for (; place > 0 && list->entries[place - 1].cost > cost; place--)
        list->entries[place] = list->entries[place - 1];
    list->entries[place].plan = plan;
    list->entries[place].cost = cost;
}

static void propose_in_setting(const cost_setting *setting, shortlist *list) {
    const uint32_t elements = setting->words / 2;
    axis_choices axes[MAX_AXIS_LENGTHS];
    const axis_choices *of_length[LONGEST_AXIS + 1] = {0};
    size_t count = 0;
    for (uint32_t length = 4; length <= LONGEST_AXIS && count < MAX_AXIS_LENGTHS; length++) {
        if (elements % length != 0 ||
            (setting->form == PLAN_RESIDENT && elements / length > LONGEST_AXIS))
            continue;
        axes[count] = choose_axis(setting, length);
        of_length[length] = &axes[count++];
    }

    for (size_t c = 0; c < count; c++) {
        for (size_t r = 0; r < count; r++) {
            if (elements / axes[c].length % axes[r].length != 0) continue;
            const uint32_t rest = elements / axes[c].length / axes[r].length;
            const choice columns = axes[c].best[COLUMN_PASS], rows = axes[r].best[ROW_PASS];
            choice middle = {.cost = 0};
            if (rest == 1 && setting->form == PLAN_PIPELINED) continue;
            if (rest > 1) {
                if (setting->form == PLAN_RESIDENT || rest > LONGEST_AXIS || !of_length[rest])
                    continue;
                middle = of_length[rest]->best[MIDDLE_PASS];
                if (!middle.shape.width || axes[r].length % middle.shape.width != 0) continue;
            }
            const double cost =
                columns.cost + middle.cost + rows.cost + slab_cost(setting, axes[c].length);
            device_plan plan = {setting->numbers,         setting->form, setting->threads,
                                setting->groups_per_unit, columns.shape, middle.shape,
                                .rows = rows.shape};
            if (cost == INFINITY || plan_fault(&plan) || !plan_fits(&plan, setting->limits))
                continue;
            add_streaming_marks(&plan, setting->limits);
            enter(list, plan, cost * (rest > 1 ? third_axis_handicap(setting) : 1));
        }
    }
}

void planner_propose(const arithmetic *numbers, plan_form form, uint32_t words,
                     const plan_limits *limits, shortlist *list) {
    static const uint32_t GROUP_SIZES[] = {32, 64, 96, 128, 160, 192, 256, 320, 384, 448, 512};
    static const uint32_t GROUPS_PER_UNIT[] = {1, 2, 3, 4, 8, 16};
    if (!has_form(numbers, form)) return;
    /* Without a cap on registers, only one group to a unit is sure to be resident. */
    const bool may_share = limits->is_gpu && (form != PLAN_RESIDENT || limits->ptx_generation);

    /* A CPU runs a group's threads in turn, so more of them only add overhead. */
    const size_t sizes = limits->is_gpu ? COUNT_OF(GROUP_SIZES) : 1;

    for (size_t t = 0; t < sizes && GROUP_SIZES[t] <= limits->max_threads; t++) {
        for (size_t g = 0; g < (may_share ? COUNT_OF(GROUPS_PER_UNIT) : 1); g++) {
            const cost_setting setting = {numbers, limits,         form,
                                          words,   GROUP_SIZES[t], GROUPS_PER_UNIT[g]};
            if (setting.threads * setting.groups_per_unit <= 1024 &&
                (limits->is_batched || setting.groups_per_unit <= MOST_GROUPS_ALONE))
                propose_in_setting(&setting, list);
        }
    }
}

uint32_t hybrid_length(const arithmetic *hybrid, const arithmetic *usual, uint32_t words,
                       const engine_request *request) {
    const double most_extra_data = 1.25;
    if (!is_hybrid(hybrid) || hybrid == usual || hybrid->kind != usual->kind ||
        has_fixed_length(request) || request->problem.slots)
        return 0;
    const uint32_t length = length_for(hybrid, request->problem.modulus.exponent);
    const double data = (double)length * hybrid->number_bytes / words / usual->number_bytes;
    return length >= request->ruled_out.least_length && data <= most_extra_data ? length : 0;
}

void planner_propose_hybrids(const arithmetic *numbers, uint32_t words,
                             const engine_request *request, const plan_limits *limits,
                             shortlist *list) {
    for (const arithmetic *const *hybrid = ARITHMETICS; limits->is_gpu && *hybrid; hybrid++) {
        const uint32_t length = hybrid_length(*hybrid, numbers, words, request);
        shortlist own = {0};
        if (length) planner_propose(*hybrid, PLAN_FUSED, length, limits, &own);
        for (size_t i = 0; i < own.count; i++) {
            if (!plan_has_middle(&own.entries[i].plan))
                enter(list, own.entries[i].plan, own.entries[i].cost);
        }
    }
}

bool planner_choose(const arithmetic *numbers, plan_form form, uint32_t words,
                    const plan_limits *limits, device_plan *plan) {
    shortlist list = {0};
    planner_propose(numbers, form, words, limits, &list);
    *plan = list.entries[0].plan;
    return list.count > 0;
}

/* A resident plan must know how many groups fit on the chip, which only NVIDIA's cap on registers
 * tells, and a pipelined one relies on fences that reach all groups. */
static void propose_fastest_forms(const arithmetic *numbers, uint32_t words,
                                  const plan_limits *limits, shortlist *list) {
    if (limits->ptx_generation && !limits->is_batched) {
        planner_propose(numbers, PLAN_RESIDENT, words, limits, list);
        planner_propose(numbers, PLAN_PIPELINED, words, limits, list);
    }
    if (list->count == 0)
        planner_propose(numbers, limits->is_gpu ? PLAN_FUSED : PLAN_PORTABLE, words, limits, list);
}

/* All that the default plan depends on. A length of 0 is no contender. */
typedef struct {
    const arithmetic *numbers;
    uint32_t words, longer, hybrid_words[ARITHMETIC_COUNT];
    plan_limits limits;
} contest;

static contest contest_of(const arithmetic *numbers, uint32_t words, const engine_request *request,
                          const plan_limits *limits) {
    contest c = {numbers, words, .limits = *limits};
    const uint32_t longer = has_fixed_length(request) ? 0 : length_after(numbers, words);
    if (limits->is_gpu && longer &&
        length_min_exponent(longer) <= request->problem.modulus.exponent)
        c.longer = longer;
    for (size_t i = 0; i < ARITHMETIC_COUNT; i++)
        c.hybrid_words[i] = hybrid_length(ARITHMETICS[i], numbers, words, request);
    return c;
}

/* The search takes up to 0.2 s, and jobs in a row often have one length, so the last answer is
 * kept. Padding that differs would only cost another search. */
bool planner_default(const arithmetic *numbers, uint32_t words, const engine_request *request,
                     const plan_limits *limits, device_plan *plan) {
    static _Thread_local contest last;
    static _Thread_local device_plan winner;
    const contest asked = contest_of(numbers, words, request, limits);
    /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c) */
    if (memcmp(&asked, &last, sizeof asked) != 0) {
        shortlist shortest = {0}, others = {0};
        propose_fastest_forms(numbers, words, limits, &shortest);
        if (shortest.count == 0) return false;
        if (asked.longer) propose_fastest_forms(numbers, asked.longer, limits, &others);
        planner_propose_hybrids(numbers, words, request, limits, &others);
        const bool is_other_faster =
            others.count > 0 && others.entries[0].cost < CLEARLY_FASTER * shortest.entries[0].cost;
        winner = (is_other_faster ? &others : &shortest)->entries[0].plan;
        memcpy(&last, &asked, sizeof asked);
    }
    *plan = winner;
    return true;
}

typedef struct {
    cost_setting setting;
    device_plan plan;
    pass_kind kind;
    shortlist *list;
} variation;

static void enter_variant(void *context, pass_shape shape) {
    variation *v = context;
    pass_shape *pass = plan_pass(&v->plan, v->kind);
    shape.prefetch = pass->prefetch;
    shape.stagger = pass->stagger;
    *pass = shape;
    const double cost = pass_cost(&v->setting, v->kind, shape);
    if (cost < INFINITY && !plan_fault(&v->plan) && plan_fits(&v->plan, v->setting.limits))
        enter(v->list, v->plan, cost);
}

void planner_vary(const device_plan *plan, pass_kind kind, const plan_limits *limits,
                  shortlist *list) {
    variation v = {{plan->numbers, limits, plan->form, plan_length(plan), plan->threads,
                    plan->groups_per_unit},
                   *plan,
                   kind,
                   list};
    shapes_visit(&v.setting, kind, radices_length(plan_pass(&v.plan, kind)->stages), enter_variant,
                 &v);
}
