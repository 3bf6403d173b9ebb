#include "core/entropy_terms.hpp"

#include <cmath>

namespace imkern {

EntropyTerms::EntropyTerms() {
  for (int n = 1; n < kCount; ++n) n_log_n[n] = n * std::log(n);
}

const EntropyTerms kEntropyTerms;

}  // namespace imkern
