// Wrapping a band of a wedge from the spectrum straight into the strips of its first FFT, and the
// adjoint of that.
//
// A run is always read as a whole band's worth of vectors, and the lanes outside it are ignored.
#pragma once

#include "kernels/curvelets/strips.hpp"
#include "kernels/curvelets/tables.hpp"

namespace imkern::curvelets {
namespace {

template <class Real>
constexpr Index kStripsPerBand = kBandColumns / kLanes<Real>;

// The strips of one band.
template <class Real>
struct BandStrips {
  Element<Real>* first;
  Index spacing;

  Element<Real>* operator[](Index strip) const { return first + strip * spacing; }
};

// Calls `body(row, strip, frequencies, weights, inside, mirrored)` for each strip of each run.
// `frequencies` points to the lanes' pairs in the spectrum, `inside` tells which lanes are the
// run's, and `mirrored` is a constant.
template <class Real, class Body>
[[gnu::flatten]] void for_each_vector(const Transform& plan, const Band* band, Real* spectrum,
                                      const Body body) {
  constexpr Index kCount = kLanes<Real>, kPairBytes = 2 * sizeof(Real);
  // Each run is in another row of the spectrum, so the processor can't foresee it.
  constexpr Index kRunsAhead = 12, kWeightBytesAhead = 2048;
  Vec<Real> lanes;
  for (Index i = 0; i < kCount; ++i) lanes[i] = Real(i);
  const Real* weights = static_cast<const Real*>(plan.weights) + band->first_weight;
  const Run* const end = plan.runs + band[1].first_run;
  for (const Run* next = plan.runs + band->first_run; next < end; ++next) {
    const Run run = *next;
    if (end - next > kRunsAhead) {
      prefetch(spectrum, lowest_frequency(next[kRunsAhead]) * kPairBytes,
               kBandColumns * kPairBytes + 1);
    }
    prefetch(weights, kWeightBytesAhead, kBandColumns * sizeof(Real));
    const auto visit_strips = [&](auto mirrored) {
      unroll<kStripsPerBand<Real>>([&](auto strip) {
        constexpr Index kColumn = decltype(strip)::value * kCount;
        const Vec<Real> columns = lanes + Real(kColumn);
        const Index lowest = run.frequency + (mirrored ? -(kColumn + kCount - 1) : kColumn);
        body(run.row, strip, spectrum + 2 * lowest, load(weights - run.begin + kColumn),
             (columns >= Real(run.begin)) & (columns < Real(run.end)), mirrored);
      });
    };
    run.mirrored ? visit_strips(std::true_type{}) : visit_strips(std::false_type{});
    weights += run.end - run.begin;
  }
}

// Stores window × spectrum in strips of zeros, with each row at its place.
template <class Real>
void wrap(const Transform& plan, const Band* band, Real* spectrum, const int32_t* places,
          const BandStrips<Real> strips) {
  const auto wrap_one = [=](Index row, Index strip, const Real* frequencies, Vec<Real> weights,
                            auto inside, auto mirrored) {
    Element<Real> value = split<mirrored>(load(frequencies), load(frequencies + kLanes<Real>));
    if (mirrored) value = value.conjugate();
    Element<Real>& element = strips[strip][places[row]];
    element.re = inside ? weights * value.re : element.re;
    element.im = inside ? weights * value.im : element.im;
  };
  for_each_vector(plan, band, spectrum, wrap_one);
}

// Adds window × strips to the spectrum.
template <class Real>
void unwrap(const Transform& plan, const Band* band, const BandStrips<Real> strips,
            Real* spectrum) {
  const auto unwrap_one = [=](Index row, Index strip, Real* frequencies, Vec<Real> weights,
                              auto inside, auto mirrored) {
    const Element<Real>& element = strips[strip][row];
    Element<Real> value = {inside ? weights * element.re : 0, inside ? weights * element.im : 0};
    if (mirrored) value = value.conjugate();
    Real* second = frequencies + kLanes<Real>;
    store(frequencies, load(frequencies) + paired<0, mirrored>(value));
    store(second, load(second) + paired<1, mirrored>(value));
  };
  for_each_vector(plan, band, spectrum, unwrap_one);
}

}  // namespace
}  // namespace imkern::curvelets
