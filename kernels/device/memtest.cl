// Fills device memory with a pattern, and counts the words that no longer hold it.

// With `scramble` = 0 every word is `mask`. An odd one gives each address a word of its own, which
// shows up two addresses that share their cells.
ulong pattern_at(ulong address, ulong scramble, ulong mask) {
    const ulong mixed = address * scramble;
    return (mixed ^ mixed >> 29) * scramble ^ mask;
}

kernel void fill_memory(global ulong *words, ulong offset, ulong address, ulong scramble,
                        ulong mask) {
    const ulong i = offset + get_global_id(0);
    words[i] = pattern_at(address + i, scramble, mask);
}

// A dead device finds no errors either, so each launch also adds the host's challenge to counts[1].
kernel void check_memory(global const ulong *words, ulong offset, ulong address, ulong scramble,
                         ulong mask, volatile global uint *counts, uint challenge) {
    const ulong i = offset + get_global_id(0);
    if (words[i] != pattern_at(address + i, scramble, mask)) atomic_inc(counts);
    if (get_global_id(0) == 0) atomic_add(counts + 1, challenge);
}
