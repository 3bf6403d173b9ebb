// The formulas that need no vectors, and are compiled once. Each writes its features to `out` in
// the order of docs/table-formulas.md.
#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// Of at least one value. All are finite.
void statistics_features(Context&, const double* values, Index count, double* out);

// Of at least one grey level, each from 0 to `level_count` - 1 and standing for 1 more.
void histogram_features(Context&, const uint32_t* levels, Index count, Index level_count,
                        double* out);

// A grey level, from 1, its pixels, and the sum of their differences from their neighbours.
struct Tone {
  double level, pixels, difference;
};

// Of at least one tone.
void tone_features(Context&, const Tone* tones, Index count, double* out);

}  // namespace imkern
