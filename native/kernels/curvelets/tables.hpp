// What a plan gives the kernels: plain pointers to tables, which are the same for every instruction
// set. A `const void*` points to numbers of the plan's precision.
#pragma once

#include "imkern/view.hpp"

namespace imkern::curvelets {

// The sign in the exponent: to frequencies is exp(-2πi jk/n). Neither direction divides by n.
enum Direction { kToFrequencies, kToSamples };

// Joins `radix` adjacent transforms of length `span` into one.
struct Stage {
  int radix;
  Index span;
  const void* twiddles;  // complex (span, radix - 1)
};

// The Fourier transform of one length. See fft.hpp.
struct Fft {
  Index length;
  Index workspace;           // how many elements it works in
  const int32_t* places[2];  // by direction, where in the workspace each input belongs

  // If the length is a product of 2, 3 and 5:
  const Stage* stages;
  int stage_count;

  // If it is not:
  const Fft* padded;
  const void* chirp;   // complex (length)
  const void* filter;  // complex (padded->length)
};

// A wedge's columns are wrapped and transformed this many at a time. Every vector's length divides
// it.
constexpr Index kBandColumns = 16;

// Frequencies that are adjacent in the spectrum, and in one row of one band.
struct Run {
  int64_t frequency;   // in the spectrum, where the band's column 0 would come from
  int32_t row;         // in the wedge
  uint8_t begin, end;  // the band's columns that it covers
  bool mirrored;       // whether a half spectrum holds it backwards and conjugated
};

// Where a whole band's worth of frequencies would start in memory.
static constexpr Index lowest_frequency(const Run& run) {
  return run.frequency - (run.mirrored ? kBandColumns - 1 : 0);
}

struct Band {
  Index first_run;  // the next band's is where its runs end
  Index first_weight;
};

struct Wedge {
  const Fft *down, *across;  // their lengths are its rows and its columns
  Index first_coefficient;
  const Band* bands;
};

// Wedges overlap, and the sum of three floats depends on their order. So the inverse transform
// gives each wedge a turn, and adds it to the spectrum once the first `after` turns are over.
struct Turn {
  Index wedge, after;
};

// The spectrum of a real image has just the columns 0 to columns / 2. A run's vectors may overhang
// it by a band at either end, and so may the weights': both have a margin of that length.
struct Transform {
  bool real, single_precision;
  const Fft *down, *across;  // of the image
  Index spectrum_columns, spectrum_pitch;
  Index wedge_count;
  const Wedge* wedges;
  const Turn* turns;
  const Run* runs;
  const void* weights;  // for each run's frequencies, the window times the FFTs' normalisation
};

static constexpr Index bands_in(Index columns) {
  return (columns + kBandColumns - 1) / kBandColumns;
}

// The distance between rows of complex numbers in scratch memory. It is an odd number of cache
// lines, so that the elements of a column don't compete for one set of the cache.
static constexpr Index pitch_for(Index columns, Index bytes_per_real) {
  const Index per_line = 64 / (2 * bytes_per_real);
  return ((columns + per_line - 1) / per_line | 1) * per_line;
}

}  // namespace imkern::curvelets
