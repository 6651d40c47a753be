#include "engine/fft/plan.h"

#include "base/memory.h"
#include "fft/butterflies.h"

#include <string.h>

static const char *const FORM_NAMES[] = {"portable", "fused", "resident"};

uint32_t plan_row_count(const fft_plan *plan) {
    return radices_length(plan->columns.stages) *
           (plan_has_middle(plan) ? radices_length(plan->middle.stages) : 1);
}

uint32_t plan_length(const fft_plan *plan) {
    return 2 * plan_row_count(plan) * radices_length(plan->rows.stages);
}

uint32_t plan_bands(const fft_plan *plan) {
    return plan_length(plan) / 2 / radices_length(plan->columns.stages) / plan->columns.width;
}

uint32_t plan_row_tasks(const fft_plan *plan) {
    return DIVIDE_UP(plan_row_count(plan) / 2 + 1, plan->rows.width);
}

uint32_t plan_concurrent_groups(const fft_plan *plan, const plan_limits *limits) {
    return SMALLER(limits->units * plan->groups_per_unit,
                   LARGER(plan_bands(plan), plan_row_tasks(plan)));
}

/* Local memory serves eight complex numbers at once if their places differ modulo 8. In the last
 * stage, neighbouring threads take `lanes_in_step` lanes from each of several blocks. */
uint32_t tile_pitch(radices stages, uint32_t lanes, uint32_t lanes_in_step) {
    const uint32_t size = stages.last * lanes;
    return lanes_in_step < 8 && size / lanes_in_step % 2 == 0 ? size + lanes_in_step : size;
}

/* Likewise for sixteen doubles, which come from all the lanes. */
uint32_t carry_pitch(pass_shape columns) {
    return DIVIDE_UP(radices_length(columns.stages), 16) * 16 + DIVIDE_UP(16, columns.width) % 16;
}

static uint32_t twiddle_room(radices stages) { return stages.first * stages.second + stages.last; }

uint32_t column_room(pass_shape columns) {
    const radices r = columns.stages;
    const uint32_t tile = r.first * r.second * tile_pitch(r, columns.width, columns.width);
    const uint32_t carries = DIVIDE_UP((columns.width + 1) * carry_pitch(columns), 2);
    return twiddle_room(r) + LARGER(tile, carries);
}

uint32_t team_room(radices stages) {
    return twiddle_room(stages) + stages.first * stages.second * tile_pitch(stages, 2, 1);
}

uint32_t plan_room(const fft_plan *plan) {
    const uint32_t columns = column_room(plan->columns);
    const uint32_t middle = plan_has_middle(plan) ? column_room(plan->middle) : 0;
    const uint32_t rows = plan->rows.width * team_room(plan->rows.stages);
    return LARGER(columns, LARGER(middle, rows));
}

bool room_fits(uint32_t room, uint32_t groups_per_unit, const plan_limits *limits) {
    const uint32_t size = (room + 1) * sizeof(twiddle); /* one more for the ticket */
    const uint32_t driver_reserve = limits->unit_registers ? 1024 + 128 : 0;
    return size <= limits->local_memory &&
           (size + driver_reserve) * groups_per_unit <= limits->unit_local_memory;
}

static label pass_text(pass_shape pass) {
    return label_of(":%u.%u.%ux%u", pass.stages.first, pass.stages.second, pass.stages.last,
                    pass.width);
}

label plan_text(const fft_plan *plan) {
    return label_of("%s:%ux%u%s%s%s", FORM_NAMES[plan->form], plan->threads, plan->groups_per_unit,
                    pass_text(plan->columns).text,
                    plan_has_middle(plan) ? pass_text(plan->middle).text : "",
                    pass_text(plan->rows).text);
}

/* Reads `separator` and then a number from `least` to `most`. */
static bool read_field(const char **text, char separator, uint32_t least, uint32_t most,
                       uint32_t *value) {
    if (**text != separator) return false;
    const int digits = (int)strspn(++*text, "0123456789");
    uint64_t number = 0;
    if (!parse_whole(label_of("%.*s", digits, *text).text, &number)) return false;
    *text += digits;
    *value = (uint32_t)number;
    return number >= least && number <= most;
}

static bool read_pass(const char **text, pass_shape *pass) {
    return read_field(text, ':', 2, MAX_RADIX, &pass->stages.first) &&
           read_field(text, '.', 1, MAX_RADIX, &pass->stages.second) &&
           read_field(text, '.', 2, MAX_RADIX, &pass->stages.last) &&
           read_field(text, 'x', 1, 64, &pass->width);
}

static bool read_shape(const char *text, fft_plan *plan) {
    if (!read_field(&text, ':', 1, 1024, &plan->threads) ||
        !read_field(&text, 'x', 1, 32, &plan->groups_per_unit) ||
        !read_pass(&text, &plan->columns) || !read_pass(&text, &plan->rows))
        return false;
    if (!*text) return true;
    plan->middle = plan->rows;
    return read_pass(&text, &plan->rows) && !*text;
}

static const char *shape_fault(const fft_plan *plan) {
    const radices columns = plan->columns.stages;
    const uint32_t row_length = radices_length(plan->rows.stages);
    if ((uint64_t)plan_row_count(plan) * row_length > 1 << 30) return "it is far too long";
    if (plan_length(plan) / 2 / radices_length(columns) % plan->columns.width != 0 ||
        (plan_has_middle(plan) && row_length % plan->middle.width != 0))
        return "a width does not divide the number of columns";
    if (plan->threads < columns.second * columns.last * plan->columns.width)
        return "the columns' first stage needs a thread for each butterfly";
    if (plan->threads % plan->rows.width != 0) return "the rows' width must divide the threads";
    if (plan->form == PLAN_RESIDENT && plan_has_middle(plan))
        return "the resident form has only two axes";
    return NULL;
}

bool plan_parse(const char *text, fft_plan *plan, failure *why) {
    const size_t name_length = strcspn(text, ":");
    for (size_t form = 0; form < COUNT_OF(FORM_NAMES); form++) {
        if (strcasecmp(label_of("%.*s", (int)name_length, text).text, FORM_NAMES[form]) != 0)
            continue;
        *plan = (fft_plan){.form = (plan_form)form};
        if (!text[name_length]) return true;
        if (!read_shape(text + name_length, plan)) break;
        const char *fault = shape_fault(plan);
        return !fault || fail_input(why, "the plan '%s' cannot work: %s", text, fault);
    }
    return fail_input(why,
                      "'%s' is not a plan; use portable, fused, resident, or a full plan as "
                      "--benchmark prints it",
                      text);
}
