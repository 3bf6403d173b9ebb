#include "kernels/texture/count_terms.hpp"

#include <cmath>

namespace imkern {

WideSum CountTerms::compute(uint64_t n) { return n ? WideSum(n * std::log(n) * kOne) : 0; }

CountTerms::CountTerms() {
  WideSum value = 0;
  for (int n = 0; n < kSteps; ++n) {
    const WideSum next = compute(n + 1);
    if (n < kValues) values[n] = uint64_t(value);
    steps[n] = uint64_t(next - value);
    value = next;
  }
}

const CountTerms kCountTerms;

}  // namespace imkern
