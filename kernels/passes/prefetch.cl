// While a group computes, its next task's data moves into the second-level cache.
//
// Copying into local memory instead would starve the first-level cache. A pass's last tasks
// prefetch for the other pass, if that has persistent groups. Some of that is yet to be written,
// which does no harm: all units see one second-level cache.

#define LINE_BYTES 128
#define LINE_ELEMENTS (LINE_BYTES / 16)

INLINE void prefetch_bytes(global const void *from, uint count, uint thread, uint threads) {
    EACH_ITEM(line, count / LINE_BYTES, thread, threads) {
        prefetch_line((global const char *)from + line * LINE_BYTES);
    }
}

// A band has only a few bytes of each row, and memory is faster in long runs. So the groups share
// out the whole wave that the band is in, row after row.
INLINE void prefetch_band(spectrum data, uint index) {
    const uint width = SIDES * COLUMN_WIDTH, span = SIDES * SPAN; // interleaved rows count as one
    const uint rank = index % CONCURRENT_GROUPS, first = (index - rank) * width;
    // The columns in a full wave and in the last. Both are constants, and quick to divide by.
    const uint full = CONCURRENT_GROUPS * width, rest = (span - 1) % full + 1;
    EACH_ITEM(line, HEIGHT * COLUMN_WIDTH / LINE_ELEMENTS, thread_index(), THREADS) {
        const uint at = rank * HEIGHT * COLUMN_WIDTH + line * LINE_ELEMENTS;
        const uint row = first + rest == span ? at / rest : at / full;
        const uint column = first + rest == span ? at % rest : at % full;
        prefetch_elements(place_after(data.start, row * span + first + column));
    }
}

INLINE void prefetch_pair(spectrum data, uint frequency) {
    const uint lines = ROW_LENGTH < LINE_ELEMENTS ? 1 : ROW_LENGTH / LINE_ELEMENTS;
    EACH_ITEM(line, 2 * lines, thread_index() % ROW_THREADS, ROW_THREADS) {
        const uint start = row_start(lane_frequency(frequency, line >= lines));
        prefetch_elements(place_after(data.start, start + line % lines * LINE_ELEMENTS));
    }
}

// `task` is the group's next in the column pass, as forms/handoff.cl numbers them.
INLINE void prefetch_after_band(spectrum data, uint task) {
    if (!COLUMN_PREFETCH) return;
    if (task < BANDS) {
        prefetch_band(data, task);
    } else if (in_resident_launch(data) && first_resident_pair() < PAIRS) {
        prefetch_pair(data, first_resident_pair());
    }
}

// A team's next pair and its twiddles or, after the last, a band of the columns' first wave.
INLINE void prefetch_after_pair(spectrum data, uint frequency, axis a) {
    if (!ROW_PREFETCH) return;
    if (ROWS > HEIGHT) return; // with a third axis, the pairs are not taken in this order
    if (frequency + CONCURRENT_TEAMS < PAIRS) {
        prefetch_pair(data, frequency + CONCURRENT_TEAMS);
        prefetch_bytes(record_of(a.shape, a.record, CONCURRENT_TEAMS),
                       record_length(a.shape) * sizeof(twiddle), a.thread, ROW_THREADS);
    } else if (in_resident_launch(data)) {
        prefetch_band(data, get_group_id(0) % BANDS);
    } else if (COLUMN_PERSISTENT) {
        prefetch_band(data, frequency % CONCURRENT_GROUPS % BANDS);
    }
}
