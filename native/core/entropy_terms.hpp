#pragma once

namespace imkern {

// n ln n for small whole numbers, filled as the library loads.
struct EntropyTerms {
  static constexpr int kCount = 2048, kSteps = 65535;
  EntropyTerms();
  double values[kCount] = {};
  double steps[kSteps];  // from n to n + 1
};

extern const EntropyTerms kEntropyTerms;

namespace {

inline double n_log_n(double n) {
  const int whole = n < EntropyTerms::kCount ? int(n) : 0;
  return __builtin_expect(whole == n, 1) ? kEntropyTerms.values[whole] : n * __builtin_log(n);
}

}  // namespace

}  // namespace imkern
