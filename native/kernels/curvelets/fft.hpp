// The fast Fourier transform, of any length.
//
// An element is a complex vector, each lane of which belongs to a line of its own. Lanes never
// meet, so a line gets the same bits at every vector width.
//
// A length that is a product of 2, 3 and 5 is transformed in place, by Cooley and Tukey's
// decimation in time. That wants its inputs in a scrambled order, which costs nothing: whoever
// fetches input j stores it at `places[j]`. For a length of 6, with stages of radix 3 and then 2:
//
//     inputs as placed     x0  x2  x4    x1  x3  x5
//     after one stage     [E0  E1  E2]  [O0  O1  O2]     the transforms of the even and the odd
//     after two           [X0  X1  X2    X3  X4  X5]     Xk = Ek + wᵏOk, and Xk+3 = Ek - wᵏOk
//
// The opposite direction is the same transform with input j taken for input -j, so it differs only
// in its places.
#pragma once

#include "kernels/curvelets/butterflies.hpp"
#include "kernels/curvelets/tables.hpp"

namespace imkern::curvelets {
namespace {

template <Index kRadix, class Real, class T>
[[gnu::flatten, gnu::noinline]] void join(const Stage& stage, Complex<T>* data, Index length) {
  const Index span = stage.span;
  const auto* twiddles = static_cast<const Complex<Real>*>(stage.twiddles);
  const auto join_one = [span](Complex<T>* first, const auto& twiddled) {
    Complex<T> x[kRadix] = {*first};
    unroll<kRadix - 1>([&](auto i) { x[i + 1] = twiddled(first[(i + 1) * span], i); });
    butterfly<Real>(x);
    unroll<kRadix>([&](auto i) { first[i * span] = {x[i].re, x[i].im}; });
  };
  for (Complex<T>* block = data; block < data + length; block += kRadix * span) {
    join_one(block, [](const Complex<T>& value, Index) { return Complex<T>{value.re, value.im}; });
    for (Index k = 1; k < span; ++k) {
      const Complex<Real>* own = twiddles + k * (kRadix - 1);
      join_one(block + k, [own](const Complex<T>& value, Index i) { return value * own[i]; });
    }
  }
}

template <class Real, class T>
void run_stage(const Stage& stage, Complex<T>* data, Index length) {
  switch (stage.radix) {
    case 2:
      return join<2, Real>(stage, data, length);
    case 3:
      return join<3, Real>(stage, data, length);
    case 4:
      return join<4, Real>(stage, data, length);
    case 5:
      return join<5, Real>(stage, data, length);
    default:
      return join<8, Real>(stage, data, length);
  }
}

// A transform that is too long for the nearest cache finishes each of its parts before the next.
template <class Real, class T>
void run_stages(const Stage* stages, int count, Complex<T>* data, Index length) {
  constexpr Index kCached = (32 << 10) / sizeof(Complex<T>);
  if (length <= kCached) {
    for (int i = 0; i < count; ++i) run_stage<Real>(stages[i], data, length);
    return;
  }
  const Stage& last = stages[count - 1];
  for (Index start = 0; start < length; start += last.span) {
    run_stages<Real>(stages, count - 1, data + start, last.span);
  }
  run_stage<Real>(last, data, length);
}

template <class Real, class T>
void transform_smooth(const Fft& fft, Complex<T>* data) {
  run_stages<Real>(fft.stages, fft.stage_count, data, fft.length);
}

// Bluestein's method. Since 2jk = j² + k² - (k - j)², the transform is a product by the chirp
// exp(-πi j²/n), a convolution with its conjugate, and another such product. The convolution can be
// padded to a length that suits the FFT; `filter` is the conjugate's transform.
template <class Real, class T>
void transform_by_chirps(const Fft& fft, Complex<T>* data) {
  const Fft& padded = *fft.padded;
  const auto* chirp = static_cast<const Complex<Real>*>(fft.chirp);
  const auto* filter = static_cast<const Complex<Real>*>(fft.filter);
  const int32_t *there = padded.places[kToFrequencies], *back = padded.places[kToSamples];
  Complex<T>* product = data + padded.length;
  for (Index j = 0; j < fft.length; ++j) product[there[j]] = data[j] * chirp[j];
  for (Index j = fft.length; j < padded.length; ++j) product[there[j]] = {T{}, T{}};
  transform_smooth<Real>(padded, product);
  for (Index k = 0; k < padded.length; ++k) data[back[k]] = product[k] * filter[k];
  transform_smooth<Real>(padded, data);
  for (Index k = 0; k < fft.length; ++k) data[k] = data[k] * chirp[k];
}

// Transforms a workspace whose inputs are at their places. The outputs are left in order.
template <class Real, class T>
void transform(const Fft& fft, Complex<T>* workspace) {
  fft.padded ? transform_by_chirps<Real>(fft, workspace) : transform_smooth<Real>(fft, workspace);
}

}  // namespace
}  // namespace imkern::curvelets
