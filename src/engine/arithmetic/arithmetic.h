/* The numbers that a transform computes with, as the planner and the host need to know them. */
#pragma once

#include "engine/arithmetic/roots.h"
#include "engine/engine.h"

/* The kernels' part2, whose meaning depends on the arithmetic. */
typedef union {
    double real[2];
    uint64_t whole[2];
    float single[4];
} part_pair;

/* What the model of running time counts. The instructions are for one element, there and back. */
typedef struct {
    unsigned (*butterfly)(uint32_t radix); /* instructions for one DFT */
    double carry_stage, first_stage, inner_stage, last_stage, product_stage;
    double registers_per_number, other_registers;
    uint32_t easily_held;     /* numbers, by a thread of a cut tile */
    double cut_register_need; /* a factor for such a tile, except on a recent GeForce */
} arithmetic_effort;

/* The model's weights: nanoseconds for each instruction, element, row, warp, handoff or launch. */
typedef struct {
    double warp_instruction;   /* by any warp of a unit */
    double serial_instruction; /* by one thread, which a whole wave waits for */
    double spilled_instruction;
    double unshared_element, unshared_band_element; /* divided by the tiles that share a unit */
    double group_barrier_element;                   /* of a pass without squads */
    double cached_squad_element; /* of one with them, if there is no memory to hide */
    double fourth_stage_element, unpadded_element, streamed_element;
    double squeezed_element;                 /* if the tiles leave the unit little cache */
    double apart_element;                    /* of rows that go in sweeps */
    double cut_element, cut_barrier_element; /* of a cut tile, and the more if it has no squads */
    double crowded_element;                  /* and more again past `easily_held` */
    double narrow_row, single_column_row, cached_row, streamed_row; /* a band's piece of one row */
    double handoff, row_wave; /* each wave of the columns, and of the rows */
    double late_load;         /* in a wave of the columns, from memory */
    double warp, launch;      /* each of a unit's warps in a pass */
    double kept_element; /* of a batch's rows, for each thousand that a unit has in hand at once */
    double short_row;    /* each of a batch's, for the lines that it only partly fills */
    double staggered_share; /* of its time, that a pass with the mark s takes */
} time_weights;

/* Which options of a pass are worth the planner's while. */
typedef struct {
    uint32_t most_warps;        /* in a squad */
    uint32_t most_third_radix;  /* in a pass of four stages */
    uint32_t four_stages_above; /* the length of an axis; a shorter one is better off with three */
    uint32_t most_row_radix;    /* a larger first radix spills */
    bool may_drop_padding, may_interleave;
    /* The elements in a tile for a stagger of its warps to pay; 0 for never. */
    uint32_t stagger_columns_from, stagger_rows_from;
    uint32_t prefetch_from; /* prefetching pays for data of over so many times the cache */
} shape_search;

typedef struct {
    shape_search search;
    time_weights times;
} plan_model;

/* What an arithmetic must know of a plan, to write its part of the program. */
typedef struct {
    uint32_t words, outermost_radix, radix_set;
    uint32_t twist_depth; /* as in kernels/twist.cl; 0 modulo 2^p - 1 */
} source_shape;

typedef struct arithmetic {
    engine_kind kind;
    const char *plan_prefix;
    bool needs_fp64;
    bool has_m31, has_estimate; /* the parts beside M61, as in kernels/ntt/numbers.cl */
    bool has_layers; /* a length's odd factor has an axis of its own (kernels/ntt/layers.cl) */
    bool has_local_twiddles; /* a group copies them to local memory; otherwise they stay global */
    bool lists_column_twiddles; /* all are in the table, since multiplying two is too dear */
    uint32_t number_bytes, twiddle_bytes, digit_bytes;
    uint32_t number_pieces; /* of 64 bits, that a whole tile holds of a number */
    uint32_t store_pause;   /* cycles, for TO_STORES in kernels/vendor/stagger.cl */
    uint32_t most_unrolled; /* numbers of a thread whose code still fits the instruction cache */

    /* Each octave of lengths in 128ths, ending with 0. */
    const uint32_t *octave;
    double (*max_bits_per_word)(uint32_t words);
    double (*headroom_bits)(
        uint32_t terms); /* that a word gives up, for a sum of so many products */
    double (*proven_bits_per_word)(uint32_t words); /* no data at all can go wrong up to here */

    /* Sets of radices, as bit masks: for the columns' first stage, the rows' last, and the rest. */
    uint32_t outermost_radices, product_radices, other_radices;
    arithmetic_effort effort;
    /* The resident form has its own. That is NULL if several passes in one kernel run badly. */
    plan_model model;
    const plan_model *resident_model;
    time_weights batch_times; /* a batch searches as `model` does, but has no gaps to fill */

    /* The program's source, from after its constants to before the exact check's terms. */
    void (*write_source)(const struct arithmetic *numbers, text_builder *out, source_shape shape);

    void (*fill_twiddles)(const struct arithmetic *numbers, void *table, const root_index *roots,
                          size_t count);

    /* The weight 2^(phase / words). A word has one factor that `undoes_scaling` of the inverse. */
    part_pair (*weight)(uint32_t phase, uint32_t words, bool undoes_scaling);
    part_pair (*word_sizes)(uint32_t exponent, uint32_t words);

    uint64_t (*step_factor)(small_residue factor); /* doubled, as the kernels' sums.cl takes it */

    double (*roundoff)(uint32_t as_in_status);
} arithmetic;

/* Complex numbers in double precision; and Gaussian integers modulo M61 = 2^61 - 1 and
 * M31 = 2^31 - 1, which have no round-off. */
extern const arithmetic FFT_ARITHMETIC, NTT_ARITHMETIC;

/* The NTT engine's hybrids, named for the bits of their modulus: M61, or M61 M31, each with an
 * estimate in single precision. Their lengths are powers of 2, and they do not run P-1. */
extern const arithmetic HYBRID_61_ARITHMETIC, HYBRID_92_ARITHMETIC;

/* All of those, and NULL last. An engine's usual arithmetic comes before its others. */
enum { ARITHMETIC_COUNT = 4 };
extern const arithmetic *const ARITHMETICS[ARITHMETIC_COUNT + 1];

/* The usual arithmetic of that kind of engine; or the FFT's, if it has none. */
const arithmetic *arithmetic_of(engine_kind kind);

/* Sets the kinds of engine that a device can run, the usual one first, and returns their number. */
size_t arithmetic_kinds(bool has_fp64, engine_kind *kinds);

static inline bool is_hybrid(const arithmetic *numbers) { return numbers->has_estimate; }

static inline double nothing_proven(uint32_t words) {
    (void)words;
    return 0;
}

/* Whether its numbers have parts that a transform can take one at a time
 * (kernels/ntt/elements.cl). */
static inline bool has_parts(const arithmetic *numbers) {
    return numbers->has_m31 || numbers->has_estimate;
}

static inline uint32_t layers_of(const arithmetic *numbers, uint32_t length) {
    return numbers->has_layers ? length >> __builtin_ctz(length) : 1;
}
