// Reads and writes the first `count` pieces of the data, over and over. What is written is of no
// account, so neither are the races.
kernel void stream_memory(global uint4 *data, uint count) {
    const uint thread = get_global_id(0), first = thread / 64 * 256 % count + thread % 64;
    uint4 pieces[4];
    for (uint i = 0; i < 4; i++) pieces[i] = data[first + 64 * i];
    for (uint i = 0; i < 4; i++) data[first + 64 * i] = pieces[i] + thread;
}
