// Guards transfers: the host computes the same two sums over what it sent or received.

// Adds the sums of a buffer to the status, less `offset`. After a write to the device, that is the
// sums that the host expects. Before a read it is a random challenge, which no dead device answers.
kernel void checksum(global const uint *words, uint count, uint2 offset,
                     volatile global device_status *status) {
    uint2 sums = get_global_id(0) == 0 ? -offset : 0;
    for (uint i = get_global_id(0); i < count; i += get_global_size(0))
        sums += (uint2)(words[i], words[i] * i);
    atomic_add(&status->checksum[0], sums.x);
    atomic_add(&status->checksum[1], sums.y);
}
