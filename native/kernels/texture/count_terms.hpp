// n ln n for counts, in fixed point. Sums of these are exact, so an entropy doesn't depend on the
// order in which a matrix's cells were met.
#pragma once

#include <cstdint>

namespace imkern {

using WideSum = unsigned __int128;

// Filled as the library loads.
struct CountTerms {
  // What stands for 1. It keeps nearly every bit of a double, and lets the last value fit.
  static constexpr double kOne = 0x1p50;
  static constexpr int kValues = 2048, kSteps = 65535;

  CountTerms();
  static WideSum compute(uint64_t n);

  uint64_t values[kValues];
  uint64_t steps[kSteps];  // from n to n + 1; each is below 13 · kOne
};

extern const CountTerms kCountTerms;

namespace {

inline WideSum count_term(uint64_t n) {
  const bool listed = __builtin_expect(n < CountTerms::kValues, true);
  return listed ? kCountTerms.values[n] : CountTerms::compute(n);
}

// In nats, given the counts' total and the sum of their terms.
inline double entropy_of_counts(double total, WideSum terms) {
  return double(count_term(int64_t(total)) - terms) / CountTerms::kOne / total;
}

}  // namespace
}  // namespace imkern
