// Which thread takes which item of the stages after the first.
//
// The threads form squads that each take some k1, and so need no barrier but their own until they
// are back at the first stage.

// A stage has `each` items for every k1. This thread's in this round run from its start to its end,
// `squad` apart.
INLINE uint squad_start(axis a, uint each) {
    const axis_shape s = a.shape;
    const uint k1 = a.round * round_share(s) + a.thread / s.squad * squad_share(s);
    return k1 * each + a.thread % s.squad;
}

INLINE uint squad_end(axis a, uint each) {
    const axis_shape s = a.shape;
    const uint in_round = min((a.thread / s.squad + 1) * squad_share(s), round_share(s));
    return (a.round * round_share(s) + in_round) * each;
}

INLINE bool has_one_item(axis a, uint each) {
    return runs_once(squad_share(a.shape) * each, a.shape.squad);
}

// The loop over those items.
#define EACH_SQUAD_ITEM(item, a, each)                                                             \
    _Pragma("unroll 1") for (uint item = squad_start(a, each), goes_on = true;                     \
                             goes_on && item < squad_end(a, each);                                 \
                             item += (a).shape.squad, goes_on = !has_one_item(a, each))
