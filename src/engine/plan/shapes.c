#include "engine/plan/shapes.h"

#include "fft/butterflies.h"

enum { MAX_WIDTH = 32, UNIT_BARRIERS = 16, LITERAL_BARRIERS = 4 };
enum { LARGE_GROUP = 256, STAGGERED_THREADS = 512 };

typedef struct {
    const cost_setting *setting;
    const shape_search *options;
    pass_kind kind;
    shape_visitor *visit;
    void *context;
} search;

static bool suits_threads(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const radices r = shape.stages;
    /* Resident teams drift apart only if each is whole warps, with a barrier of its own. */
    const uint32_t team_multiple = setting->form == PLAN_RESIDENT && setting->limits->is_gpu
                                       ? WARP_THREADS
                                   : setting->limits->is_batched ? 2
                                                                 : 8;
    if (kind == ROW_PASS ? setting->threads % (team_multiple * shape.width) != 0
                         : setting->words / 2 / radices_length(r) % shape.width != 0)
        return false;
    /* A large resident group pays for its threads in registers, so most must have work from the
     * first stage on. */
    if (setting->form == PLAN_RESIDENT && setting->threads > LARGE_GROUP &&
        2 * pass_first_items(kind, shape) <= pass_threads(kind, shape, setting->threads))
        return false;
    const uint32_t squad = pass_squad(kind, shape, setting->threads);
    if (shape.warps && (pass_threads(kind, shape, setting->threads) <= squad || r.second == 1))
        return false;
    /* Each squad of several warps has a barrier, and so has each group
     * (kernels/vendor/barriers.cl). */
    if (squad > WARP_THREADS && squad < setting->threads && setting->groups_per_unit > 1 &&
        (setting->threads / squad > LITERAL_BARRIERS ||
         (setting->threads / squad + 1) * setting->groups_per_unit > UNIT_BARRIERS))
        return false;
    /* A pipeline's tasks should be large, so there a thread may take two butterflies. */
    const uint32_t butterflies = setting->form == PLAN_PIPELINED ? 2 : 1;
    return (kind != MIDDLE_PASS ||
            pass_first_items(kind, shape) <= butterflies * setting->threads) &&
           !pass_fault(setting->numbers, kind, shape, setting->threads);
}

static bool has_room(const cost_setting *setting, pass_kind kind, pass_shape shape) {
    const uint32_t tables = kind == COLUMN_PASS ? column_table_room(setting->numbers, shape) : 0;
    return room_fits(pass_room(setting->numbers, kind, shape, setting->threads) + tables +
                         counter_room(setting->numbers, kind, shape, setting->threads),
                     setting->groups_per_unit, setting->limits);
}

/* With no other group in the unit, only its own warps can overlap memory with arithmetic. Their
 * pauses suit four warps to a scheduler. Two teams of rows overlap without them. */
static bool may_stagger_warps(const search *s, pass_shape shape) {
    const cost_setting *setting = s->setting;
    return setting->limits->ptx_generation && !setting->limits->is_batched &&
           setting->form != PLAN_PORTABLE && setting->groups_per_unit == 1 &&
           setting->threads == STAGGERED_THREADS &&
           (s->kind == COLUMN_PASS || (s->kind == ROW_PASS && shape.width == 1));
}

/* Warps stay apart only if their squads go long without a barrier for all. */
static bool has_long_stages(const search *s, pass_shape shape) {
    const uint32_t least =
        s->kind == ROW_PASS ? s->options->stagger_rows_from : s->options->stagger_columns_from;
    const uint32_t lanes = s->kind == ROW_PASS ? 2 : shape.width;
    return least && shape.warps && radices_length(shape.stages) * lanes >= least;
}

static void visit_shape(const search *s, pass_shape shape) {
    shape.staggers_warps = may_stagger_warps(s, shape) && has_long_stages(s, shape);
    shape.is_persistent =
        shape.staggers_warps && s->kind == COLUMN_PASS && s->setting->form == PLAN_FUSED;
    s->visit(s->context, shape);
}

/* The portable form is the last resort, should a driver refuse a tile that is exactly full. */
static bool may_go_in_parts(const search *s, pass_shape shape) {
    const cost_setting *setting = s->setting;
    if (!setting->limits->is_gpu || setting->form == PLAN_PIPELINED) return false;
    /* An Arc's compiler spills with more than is easily held, even from twice the registers. */
    const uint32_t most_held =
        (setting->limits->doubles_registers ? 1 : 2) * setting->numbers->effort.easily_held;
    if (pass_is_cut(setting->numbers, shape) &&
        pass_load(s->kind, shape, setting->threads).numbers > most_held)
        return false;
    return setting->form != PLAN_PORTABLE ||
           !pass_goes_apart(setting->numbers, s->kind, shape, setting->threads);
}

static bool is_possible(const search *s, pass_shape shape) {
    return suits_threads(s->setting, s->kind, shape) && has_room(s->setting, s->kind, shape);
}

/* A tile gives up its padding, or takes the numbers in parts, only for want of room. */
static void visit_layout(const search *s, pass_shape shape) {
    const arithmetic *numbers = s->setting->numbers;
    shape.parts = 1;
    if (!suits_threads(s->setting, s->kind, shape)) return;
    shape.unpadded = s->options->may_drop_padding && !has_room(s->setting, s->kind, shape);
    if (has_room(s->setting, s->kind, shape)) {
        visit_shape(s, shape);
        return;
    }
    shape.unpadded = false;
    for (shape.parts = 2; shape.parts <= numbers->number_pieces; shape.parts++) {
        if (is_possible(s, shape) && may_go_in_parts(s, shape)) visit_shape(s, shape);
    }
}

/* A single column is too narrow for it to help, and a whole line needs no help. */
static bool may_interleave(const search *s, uint32_t width) {
    return s->options->may_interleave && s->kind == COLUMN_PASS && s->setting->limits->is_gpu &&
           width > 1 && width < LINE_ELEMENTS;
}

static void visit_radices(const search *s, radices stages) {
    const cost_setting *setting = s->setting;
    const uint32_t most_warps = setting->limits->ptx_generation ? s->options->most_warps : 0;
    if (!pass_has_radices(setting->numbers, s->kind, stages)) return;
    /* A batch's shortest lengths are best in one band, whatever its width. */
    const uint32_t span = setting->words / 2 / radices_length(stages);
    if (setting->limits->is_batched && s->kind == COLUMN_PASS && span < MAX_WIDTH &&
        (span & (span - 1)))
        visit_layout(s, (pass_shape){.stages = stages, .width = span});
    for (uint32_t width = 1; width <= MAX_WIDTH; width *= 2) {
        for (uint32_t warps = 0; warps <= most_warps; warps++)
            visit_layout(s, (pass_shape){.stages = stages, .width = width, .warps = warps});
        /* Interleaved rows come in pairs, and so can keep a squad of twice the size busy. */
        for (uint32_t warps = 0; may_interleave(s, width) && warps <= 2 * most_warps;
             warps = LARGER(1, 2 * warps))
            visit_layout(
                s, (pass_shape){
                       .stages = stages, .width = width, .warps = warps, .interleaves = true});
    }
}

void shapes_visit(const cost_setting *setting, pass_kind kind, uint32_t length,
                  shape_visitor *visit, void *context) {
    const shape_search *options = &model_of(setting->numbers, setting->form)->search;
    const search s = {setting, options, kind, visit, context};
    const uint32_t most_third = length > options->four_stages_above ? options->most_third_radix : 1;
    const uint32_t most_first = kind == COLUMN_PASS ? setting->limits->max_first_radix
                                : kind == ROW_PASS  ? options->most_row_radix
                                                    : MAX_RADIX;
    for (uint32_t first = 2; first <= most_first; first++) {
        for (uint32_t last = 2; length % first == 0 && last <= MAX_RADIX; last++) {
            for (uint32_t third = 1; third <= most_third; third *= 2) {
                const radices stages = {first, length / (first * third * last), third, last};
                if (stages.second <= MAX_RADIX && stages.second >= third &&
                    radices_length(stages) == length)
                    visit_radices(&s, stages);
            }
        }
    }
}
