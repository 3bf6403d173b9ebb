#pragma once

#include <vector>

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// Frequencies that are adjacent in the spectrum, in their wedge and in the window.
struct Run {
  int64_t spectrum, wedge, window;  // where it starts in each
  // Negative where a real transform's half spectrum holds the run backwards and conjugated.
  int64_t length;
};

struct Wedge {
  int64_t rows, columns, runs;
};

// The windows of all wedges, coarsest scale first. `Run::wedge` counts through all of them.
struct Tiling {
  std::vector<Wedge> wedges;
  std::vector<Run> runs;
  std::vector<double> window;
};

// `directions` holds the number of wedges round the full circle at each scale: 1 at the coarsest, 1
// for wavelets at the finest, else a multiple of 4. A real tiling keeps the first half of each
// circle, and addresses a spectrum of columns / 2 + 1 columns.
Tiling tile_spectrum(Context&, Index rows, Index columns, const std::vector<int>& directions,
                     bool real);

// Below, all views are contiguous. `runs` is int64 (n, 4). The others are all float32 or all
// float64, with complex numbers as pairs. `wedges` is the coefficients from number `first` on.

// wedges = window × spectrum, wrapped, and zero elsewhere.
using Wrap = void(const View& spectrum, const View& runs, const View& window, Index first,
                  const View& wedges);

// spectrum += window × wedges, unwrapped.
using Unwrap = void(const View& spectrum, const View& runs, const View& window, Index first,
                    const View& wedges);

#define IMKERN_CURVELETS_KERNELS(X) \
  X(Wrap, wrap)                     \
  X(Unwrap, unwrap)

}  // namespace imkern
