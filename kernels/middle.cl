// The third axis, for lengths whose rows would not fit in local memory.
//
// After the column pass, each row of SPAN elements is itself a matrix whose rows have ROW_LENGTH
// elements. These kernels transform its columns, MIDDLE_LANES to a group.

#define MIDDLE_BANDS (ROW_LENGTH / MIDDLE_LANES)

INLINE void middle_pass(direction way, local number *memory, global number *data,
                        global const number *twiddles) {
    const axis_shape s = {MIDDLE_FIRST, MIDDLE_SECOND, MIDDLE_LAST, MIDDLE_LANES,
                          MIDDLE_PITCH, THREADS,       false};
    const uint frequency = get_group_id(0) / MIDDLE_BANDS;
    const axis a = open_axis(s, thread_index(), memory, twiddles, frequency);
    data += frequency * SPAN + get_group_id(0) % MIDDLE_BANDS * MIDDLE_LANES;

    if (way == INVERSE) {
        sync_group();
        last_stage(a, INVERSE, data, ROW_LENGTH);
        second_stage(a, INVERSE);
    }
    EACH_ITEM(item, first_items(s), a.thread, THREADS) {
        global number *column = data + item % MIDDLE_LANES;
        number x[MAX_RADIX];
        if (way == FORWARD) {
            EACH(i, s.first) x[i] = load_once(column + first_position(s, item, i) * ROW_LENGTH);
            forward_first(a, x, item);
        } else {
            inverse_first(a, x, item);
            EACH(i, s.first) column[first_position(s, item, i) * ROW_LENGTH] = x[i];
        }
    }
    if (way == FORWARD) {
        second_stage(a, FORWARD);
        last_stage(a, FORWARD, data, ROW_LENGTH);
    }
}

GROUP_KERNEL void middle_forward(global number *data, global const number *twiddles) {
    local number memory[LOCAL_ROOM];
    middle_pass(FORWARD, memory, data, twiddles);
}

GROUP_KERNEL void middle_inverse(global number *data, global const number *twiddles) {
    local number memory[LOCAL_ROOM];
    middle_pass(INVERSE, memory, data, twiddles);
}
