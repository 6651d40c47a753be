// One launch may take many values through a pass, each in a matrix of its own.
//
// The launch's second dimension counts a batch's members, and the third counts the values that each
// member has under way. Matrices, registers, mailboxes and entries of the log lie in that order.

INLINE uint own_value(void) {
    return BATCHED ? get_group_id(2) * get_num_groups(1) + get_group_id(1) : 0;
}

INLINE global part2 *matrix_of(global part2 *data, uint value) {
    return data + (ulong)value * (WORDS / 2 * NUMBER_BYTES / 16);
}

INLINE spectrum own_spectrum(global part2 *data) {
    return written_spectrum(matrix_of(data, own_value()));
}
