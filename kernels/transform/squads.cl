// Which thread takes which item of each stage.
//
// All threads share the first stage. For the later ones they form squads that each take some
// branches, and so need no barrier but their own until they are back at the first stage.

// The branches that a squad takes.
INLINE uint squad_share(axis_shape s) {
    const uint together = interleaves(s) && s.squad < s.threads ? 2 : 1;
    return DIVIDE_UP(s.first, together * s.threads / s.squad) * together;
}

// The items that a later stage has for every branch.
INLINE uint items_each(axis_shape s, uint stage) {
    return first_stage_items(s) / item_size(s, stage);
}

// A run of items is shared out among so many threads, each of which takes one in each turn.
INLINE uint run_threads(axis_shape s, uint stage) {
    return stage == FIRST_STAGE ? s.threads : s.squad;
}

INLINE uint run_items(axis_shape s, uint stage) {
    return stage == FIRST_STAGE ? first_stage_items(s) : squad_share(s) * items_each(s, stage);
}

INLINE uint turns_in(axis_shape s, uint stage) {
    return DIVIDE_UP(run_items(s, stage), run_threads(s, stage));
}

// Where the items do not come out even, a squad's first warps have one turn more. In a group that
// has a unit to itself, those of all squads would burden the same schedulers. So there each squad
// begins at another warp.
INLINE uint place_in_run(axis a, uint stage) {
    const uint threads = run_threads(a.shape, stage);
    const bool rotates = GROUPS_PER_UNIT == 1 && stage != FIRST_STAGE &&
                         (threads == 2 * 32 || threads == 4 * 32) &&
                         run_items(a.shape, stage) % threads != 0;
    return (a.thread + (rotates ? 32 * scheduling_rank() : 0)) % threads;
}

INLINE uint item_in_turn(axis a, uint stage, uint turn) {
    const uint threads = run_threads(a.shape, stage);
    const uint run = stage == FIRST_STAGE ? 0 : a.thread / threads;
    return run * run_items(a.shape, stage) + place_in_run(a, stage) + turn * threads;
}

// Whether an item from item_in_turn is still within this thread's run.
INLINE bool is_own_item(axis a, uint stage, uint item) {
    const axis_shape s = a.shape;
    if (stage == FIRST_STAGE) return item < first_stage_items(s);
    return item < min((a.thread / s.squad + 1) * squad_share(s), s.first) * items_each(s, stage);
}

// Where the items come out even, the compiler should know that no thread is ever idle.
INLINE bool has_item(axis a, uint stage, uint turn) {
    const axis_shape s = a.shape;
    const bool is_even = run_items(s, stage) % run_threads(s, stage) == 0 &&
                         (stage == FIRST_STAGE || squad_share(s) * s.threads == s.first * s.squad);
    return turn < turns_in(s, stage) &&
           (is_even || is_own_item(a, stage, item_in_turn(a, stage, turn)));
}

// With a cut tile (tile.cl), a thread holds the numbers of all its items, and an array stays in
// registers only if every index is a constant. So each turn works on the numbers at the front, and
// then sends them to the back. After the last turn all are in order again, which is why a thread
// goes through every turn even if it has no item. Unrolling makes those moves free, but with many
// numbers the code would outgrow the cache for instructions.
INLINE uint unrolled_turns(axis a, uint stage) {
    const uint turns = turns_in(a.shape, stage);
    return is_cut(a) && turns * item_size(a.shape, stage) <= MOST_UNROLLED ? turns : 1;
}

// Ends the `nth` of the turns that are unrolled together.
INLINE void end_turn(axis a, uint stage, uint nth) {
    if (!is_cut(a) || nth >= unrolled_turns(a, stage)) return;
    const uint size = item_size(a.shape, stage), count = turns_in(a.shape, stage) * size;
    const held_numbers before = *a.held;
    EACH_HELD(i, count) a.held->of[i] = before.of[(i + size) % count];
}

INLINE bool takes_turn(axis a, uint stage, uint turn, uint item) {
    if (is_cut(a)) return turn < turns_in(a.shape, stage);
    return (turn == 0 || !runs_once(run_items(a.shape, stage), run_threads(a.shape, stage))) &&
           is_own_item(a, stage, item);
}

// The loop over this thread's items of a stage. Its body may read `turn`.
// clang-format off
#define EACH_OWN_ITEM(item, a, stage)                                                              \
    _Pragma("unroll 1")                                                                            \
    for (uint turns_done = 0, next_item = item_in_turn(a, stage, 0);                               \
         takes_turn(a, stage, turns_done, next_item);                                              \
         turns_done += unrolled_turns(a, stage),                                                   \
         next_item += unrolled_turns(a, stage) * run_threads((a).shape, stage))                    \
        _Pragma("unroll")                                                                          \
        for (uint nth = 0, turn = turns_done, item = next_item; nth < MOST_TURNS;                  \
             end_turn(a, stage, nth++), turn++, item += run_threads((a).shape, stage))             \
            if (nth < unrolled_turns(a, stage) && (!is_cut(a) || has_item(a, stage, turn)))
// clang-format on
