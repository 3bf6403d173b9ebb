// Window, gather and wrap in one pass between a spectrum and its curvelet wedges, and the adjoint.
#include "kernels/curvelets/declarations.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Calls `body(frequency, coefficient, weight, sign)` for each sample of the runs. The first two
// point to (real, imaginary) pairs, and `sign` is -1 where one is the other's conjugate.
template <class Real, class Body>
void for_each_sample(const View& spectrum, const View& runs, const View& window, Index first,
                     const View& wedges, const Body& body) {
  for (Index r = 0; r < runs.shape[0]; ++r) {
    const Run run = static_cast<const Run*>(runs.data)[r];
    Real* __restrict frequencies = static_cast<Real*>(spectrum.data) + 2 * run.spectrum;
    Real* __restrict coefficients = static_cast<Real*>(wedges.data) + 2 * (run.wedge - first);
    const Real* __restrict weights = static_cast<const Real*>(window.data) + run.window;
    for (Index i = 0; i < run.length; ++i) {
      body(frequencies + 2 * i, coefficients + 2 * i, weights[i], 1);
    }
    for (Index i = 0; i < -run.length; ++i) {
      body(frequencies - 2 * i, coefficients + 2 * i, weights[i], -1);
    }
  }
}

template <class Body>
void for_each_sample(const View& spectrum, const View& runs, const View& window, Index first,
                     const View& wedges, const Body& body) {
  if (window.dtype == DType::F32) {
    for_each_sample<float, Body>(spectrum, runs, window, first, wedges, body);
  } else {
    for_each_sample<double, Body>(spectrum, runs, window, first, wedges, body);
  }
}

}  // namespace

void wrap(const View& spectrum, const View& runs, const View& window, Index first,
          const View& wedges) {
  std::memset(wedges.data, 0, size(wedges) * itemsize(wedges.dtype));
  for_each_sample(spectrum, runs, window, first, wedges,
                  [](const auto* frequency, auto* coefficient, auto weight, int sign) {
                    coefficient[0] = weight * frequency[0];
                    coefficient[1] = weight * frequency[1] * sign;
                  });
}

void unwrap(const View& spectrum, const View& runs, const View& window, Index first,
            const View& wedges) {
  for_each_sample(spectrum, runs, window, first, wedges,
                  [](auto* frequency, const auto* coefficient, auto weight, int sign) {
                    frequency[0] += weight * coefficient[0];
                    frequency[1] += weight * coefficient[1] * sign;
                  });
}

}  // namespace imkern::IMKERN_ISA
