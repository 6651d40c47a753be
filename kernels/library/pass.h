// One pass of the FFT library, as the host describes it. This file is both C and OpenCL C.
#ifndef CLLUCAS_KERNELS_LIBRARY_PASS_H
#define CLLUCAS_KERNELS_LIBRARY_PASS_H

enum { MAX_STAGES = 4 };
enum { SUM_BLOCK = 4, MOST_LANES_EACH = 2 };
enum { NO_SUMS, SUMS_OF_DFT, SUMS_OF_DCT };

// The DFT of real and even data is real. So two such sequences can go through as the real and the
// imaginary part of one, and come out apart: that is what the paired formats are for.
enum { FORMAT_INTERLEAVED, FORMAT_PLANAR, FORMAT_REAL, FORMAT_PAIRED_ROWS, FORMAT_PAIRED_COLUMNS };
enum { EXTEND_WITH_ZEROS, EXTEND_HERMITIAN, EXTEND_EVEN };

// How the sequences along one axis lie in a buffer, and what happens to each point on its way in
// or out. Real and even transforms, padding and Bluestein's method are all just such views.
// Point n of sequence (outer, inner) is number start + outer * pitch + n * inner_count + inner.
typedef struct {
    int format, start, pitch;
    int siblings;  // if paired: of each run of so many, the first half goes with the second
    int period;    // of the sequence; points from here on are 0 going in, and dropped going out
    int count;     // of the points that are stored
    int extension; // going in: what the rest of the period is
    int filter;    // going in: where the tables have a factor for each (n, inner), or 0
    int factors;   // where they have one for each n, or 0
    int conjugated;
    int reversed, shift, divisor; // going out: n becomes -n, then n - shift; the value is divided
} view;

// A transform of length before * length * after takes several passes, as in Stockham's method.
// This one reads points [k < before][i < length][l < after] and writes [j < length][k][l]: k is
// the frequency that earlier passes have found, and k + before * j is that for the next.
typedef struct {
    int before, length, after;
    int outer_count, inner_count;
    view from, to;

    int stages, radices[MAX_STAGES];
    int twiddles; // their start in the tables

    // Whether the last stage is summed (sums.cl). If so, a thread takes SUM_BLOCK of the sums in
    // each of a few lanes.
    int sums, lanes_each;

    // A group takes `lanes` sequences. In its tile, the digit of each stage has its own pitch.
    int threads, lanes;
    int lane_pitch, pitches[MAX_STAGES];
} pass;

#endif
