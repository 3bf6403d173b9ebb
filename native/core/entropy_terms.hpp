#pragma once

namespace imkern {

// n ln n for small whole numbers, filled as the library loads.
struct EntropyTerms {
  static constexpr int kCount = 2048;
  EntropyTerms();
  double n_log_n[kCount] = {};
};

extern const EntropyTerms kEntropyTerms;

}  // namespace imkern
