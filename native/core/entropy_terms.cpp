#include "core/entropy_terms.hpp"

#include <cmath>

namespace imkern {

EntropyTerms::EntropyTerms() {
  double previous = 0;
  for (int n = 1; n <= kSteps; ++n) {
    const double value = n * std::log(n);
    if (n < kCount) values[n] = value;
    steps[n - 1] = value - previous;
    previous = value;
  }
}

const EntropyTerms kEntropyTerms;

}  // namespace imkern
