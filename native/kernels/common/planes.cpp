// With the step a constant, compilers turn a plain loop into whole loads and shuffles.
#include "kernels/common/planes.hpp"

namespace imkern::IMKERN_ISA {
namespace {

template <Index kStep, class T>
void pick(const T* __restrict first, Index count, T* __restrict out) {
  for (Index i = 0; i < count; ++i) out[i] = first[i * kStep];
}

}  // namespace

void pick_channel(DType dtype, const void* first, Index step, Index count, void* out) {
  visit_width(dtype, [&](auto zero) {
    using T = decltype(zero);
    const auto for_step = step == 2 ? pick<2, T> : step == 3 ? pick<3, T> : pick<4, T>;
    for_step(static_cast<const T*>(first), count, static_cast<T*>(out));
  });
}

}  // namespace imkern::IMKERN_ISA
