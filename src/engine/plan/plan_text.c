/* Plans as people see and type them. */
#include "engine/plan/plan.h"

#include "base/memory.h"
#include "fft/butterflies.h"

#include <string.h>

static const char *const FORM_NAMES[] = {"portable", "fused", "pipelined", "resident"};

enum { MOST_STAGGER = 100 };

/* A field of a plan's text, which is left out for the usual value. */
static label field_text(char separator, uint32_t value, uint32_t usual) {
    return value == usual ? (label){""} : label_of("%c%u", separator, value);
}

static label pass_text(pass_shape pass) {
    const radices r = pass.stages;
    return label_of(
        ":%u.%u%s.%ux%u%s%s%s%s%s%s%s%s", r.first, r.second, field_text('.', r.third, 1).text,
        r.last, pass.width, field_text('/', pass.parts, 1).text, pass.unpadded ? "u" : "",
        pass.warps == 1 ? "w" : field_text('w', pass.warps, 0).text, pass.interleaves ? "i" : "",
        pass.prefetch ? "p" : "", pass.staggers_warps ? "s" : "", pass.is_persistent ? "r" : "",
        field_text('+', pass.stagger, 0).text);
}

label plan_text(const device_plan *plan) {
    return label_of("%s%s:%ux%u%s%s%s", plan->numbers->plan_prefix, FORM_NAMES[plan->form],
                    plan->threads, plan->groups_per_unit, pass_text(plan->columns).text,
                    plan_has_middle(plan) ? pass_text(plan->middle).text : "",
                    pass_text(plan->rows).text);
}

/* Reads `separator` and then a number from `least` to `most`. */
static bool read_field(const char **text, char separator, uint32_t least, uint32_t most,
                       uint32_t *value) {
    if (**text != separator) return false;
    const int digits = (int)strspn(++*text, DECIMAL_DIGITS);
    uint64_t number = 0;
    if (!parse_whole(label_of("%.*s", digits, *text).text, &number)) return false;
    *text += digits;
    *value = (uint32_t)number;
    return number >= least && number <= most;
}

static bool read_radices(const char **text, radices *r) {
    r->third = 1;
    if (!read_field(text, ':', 2, MAX_FIRST_RADIX, &r->first) ||
        !read_field(text, '.', 1, MAX_RADIX, &r->second) ||
        !read_field(text, '.', 2, MAX_RADIX, &r->last))
        return false;
    if (**text != '.') return true;
    r->third = r->last;
    return r->second > 1 && read_field(text, '.', 2, MAX_RADIX, &r->last);
}

static bool read_mark(const char **text, const char *mark) {
    const bool is_there = starts_with(*text, mark);
    if (is_there) *text += strlen(mark);
    return is_there;
}

static bool read_pass(const char **text, pass_shape *pass) {
    const bool read =
        read_radices(text, &pass->stages) && read_field(text, 'x', 1, 64, &pass->width);
    pass->parts = read_mark(text, "/2") ? 2 : read_mark(text, "/3") ? 3 : 1;
    pass->unpadded = read_mark(text, "u");
    pass->warps = read_mark(text, "w4") ? 4 : read_mark(text, "w2") ? 2 : read_mark(text, "w");
    pass->interleaves = read_mark(text, "i");
    pass->prefetch = read_mark(text, "p");
    pass->staggers_warps = read_mark(text, "s");
    pass->is_persistent = read_mark(text, "r");
    pass->stagger = 0;
    return read && (**text != '+' || read_field(text, '+', 0, MOST_STAGGER, &pass->stagger));
}

/* After a failure, `text` is left where it could not be read. */
static bool read_shape(const char **text, device_plan *plan) {
    if (!read_field(text, ':', 1, 1024, &plan->threads) ||
        !read_field(text, 'x', 1, 32, &plan->groups_per_unit) || !read_pass(text, &plan->columns) ||
        !read_pass(text, &plan->rows))
        return false;
    if (!**text) return true;
    plan->middle = plan->rows;
    return read_pass(text, &plan->rows) && !**text;
}

/* The first arithmetic has no prefix. */
static const arithmetic *arithmetic_named_by(const char *text) {
    for (const arithmetic *const *next = ARITHMETICS + 1; *next; next++) {
        if (strncasecmp(text, (*next)->plan_prefix, strlen((*next)->plan_prefix)) == 0)
            return *next;
    }
    return ARITHMETICS[0];
}

bool plan_parse(const char *text, device_plan *plan, failure *why) {
    const arithmetic *numbers = arithmetic_named_by(text);
    const char *name = text + strlen(numbers->plan_prefix);
    const size_t name_length = strcspn(name, ":");
    for (size_t form = 0; form < COUNT_OF(FORM_NAMES); form++) {
        if (strcasecmp(label_of("%.*s", (int)name_length, name).text, FORM_NAMES[form]) != 0)
            continue;
        *plan = (device_plan){.numbers = name != text ? numbers : NULL, .form = (plan_form)form};
        if (!name[name_length]) return true;
        plan->numbers = numbers;
        const char *rest = name + name_length;
        const bool is_read = read_shape(&rest, plan);
        if (!is_read && *rest == 'a')
            return fail_input(
                why, "the plan '%s' has the mark a, which is gone; write /2 in its place", text);
        if (!is_read) break;
        const char *fault = plan_fault(plan);
        return !fault || fail_input(why, "the plan '%s' cannot work: %s", text, fault);
    }
    return fail_input(
        why,
        "'%s' is not a plan; use portable, fused, pipelined, resident, or a full plan as "
        "--benchmark prints it",
        text);
}
