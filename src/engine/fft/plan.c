#include "engine/fft/plan.h"

#include "base/memory.h"
#include "fft/butterflies.h"

#include <string.h>

static const char *const FORM_NAMES[] = {"portable", "fused", "resident"};

enum { MOST_CACHED_WORDS = 5 << 19, MOST_STAGGER = 100, UNIT_REGISTERS = 65536 };

bool plan_is_streaming(uint32_t words, const plan_limits *limits) {
    return limits->ptx_generation && words > MOST_CACHED_WORDS;
}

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

/* Registers are dealt out in eights, to warps that each live in one quarter of a unit. */
uint32_t thread_registers(uint32_t threads, uint32_t groups_per_unit) {
    const uint32_t warps = DIVIDE_UP(DIVIDE_UP(threads, WARP_THREADS) * groups_per_unit, 4) * 4;
    return SMALLER(UNIT_REGISTERS / (WARP_THREADS * warps) / 8 * 8, 255);
}

uint32_t pass_threads(pass_kind kind, pass_shape pass, uint32_t threads) {
    return kind == ROW_PASS ? threads / pass.width : threads;
}

/* Local memory serves eight complex numbers at once if their places differ modulo 8. In the last
 * stage, neighbouring threads take `in_step` lanes from each of several blocks. */
uint32_t pass_pitch(pass_kind kind, pass_shape pass) {
    const uint32_t in_step = kind == ROW_PASS ? 1 : pass.width;
    const uint32_t size = pass.stages.last * (kind == ROW_PASS ? 2 : pass.width);
    return in_step < 8 && size / in_step % 2 == 0 ? size + in_step : size;
}

uint32_t pass_room(pass_kind kind, pass_shape pass, uint32_t threads) {
    const radices r = pass.stages;
    const uint32_t tile = r.first * r.second * pass_pitch(kind, pass);
    if (kind == COLUMN_PASS) return tile;
    const uint32_t squads = pass.by_warps ? pass_threads(kind, pass, threads) / WARP_THREADS : 1;
    const uint32_t twiddles = twiddle_record_count(r) + (squads - 1) * r.first;
    return (tile + twiddles) * (kind == ROW_PASS ? pass.width : 1);
}

uint32_t column_table_room(pass_shape columns) {
    const radices r = columns.stages;
    return twiddle_record_count(r) + r.second * r.last + 2 * columns.width;
}

/* The resident kernel keeps the columns' tables through the row pass. */
static uint32_t plan_room(const fft_plan *plan) {
    const uint32_t tables = column_table_room(plan->columns);
    const uint32_t columns = pass_room(COLUMN_PASS, plan->columns, plan->threads) + tables;
    const uint32_t middle =
        plan_has_middle(plan) ? pass_room(MIDDLE_PASS, plan->middle, plan->threads) : 0;
    const uint32_t rows =
        pass_room(ROW_PASS, plan->rows, plan->threads) + (plan->form == PLAN_RESIDENT ? tables : 0);
    return LARGER(columns, LARGER(middle, rows));
}

bool room_fits(uint32_t room, uint32_t groups_per_unit, const plan_limits *limits) {
    const uint32_t size = (room + 1) * sizeof(twiddle); /* one more for a few counters */
    const uint32_t driver_reserve = limits->ptx_generation ? 1024 + 128 : 0;
    return size <= limits->local_memory &&
           (size + driver_reserve) * groups_per_unit <= limits->unit_local_memory;
}

bool plan_fits(const fft_plan *plan, const plan_limits *limits) {
    return plan->threads <= limits->max_threads &&
           room_fits(plan_room(plan), plan->groups_per_unit, limits);
}

static label pass_text(pass_shape pass) {
    return label_of(":%u.%u.%ux%u%s%s%s", pass.stages.first, pass.stages.second, pass.stages.last,
                    pass.width, pass.by_warps ? "w" : "", pass.prefetch ? "p" : "",
                    pass.stagger ? label_of("+%u", pass.stagger).text : "");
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
    const bool read = read_field(text, ':', 2, MAX_RADIX, &pass->stages.first) &&
                      read_field(text, '.', 1, MAX_RADIX, &pass->stages.second) &&
                      read_field(text, '.', 2, MAX_RADIX, &pass->stages.last) &&
                      read_field(text, 'x', 1, 64, &pass->width);
    pass->by_warps = **text == 'w';
    *text += pass->by_warps;
    pass->prefetch = **text == 'p';
    *text += pass->prefetch;
    pass->stagger = 0;
    return read && (**text != '+' || read_field(text, '+', 0, MOST_STAGGER, &pass->stagger));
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
    if (((plan->columns.by_warps || plan->middle.by_warps) && plan->threads % WARP_THREADS != 0) ||
        (plan->rows.by_warps && plan->threads / plan->rows.width % WARP_THREADS != 0))
        return "a pass by warps needs a multiple of 32 threads";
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
