// Fourier transforms of lengths 2, 3, 4, 5 and 8, in registers.
#pragma once

#include "core/simd.hpp"

namespace imkern::curvelets {
namespace {

// T is a real number, or a vector of them.
template <class T>
struct Complex {
  T re, im;

  Complex operator+(Complex other) const { return {re + other.re, im + other.im}; }
  Complex operator-(Complex other) const { return {re - other.re, im - other.im}; }
  Complex conjugate() const { return {re, -im}; }

  template <class Real>
  Complex scaled(Real factor) const {
    return {re * factor, im * factor};
  }
  template <class Real>
  Complex operator*(Complex<Real> other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }
};

// a + ib and a - ib.
template <class T>
Complex<T> plus_i(Complex<T> a, Complex<T> b) {
  return {a.re - b.im, a.im + b.re};
}
template <class T>
Complex<T> minus_i(Complex<T> a, Complex<T> b) {
  return {a.re + b.im, a.im - b.re};
}

// Each replaces x[k] by the sum over j of x[j]·exp(-2πi jk/n). Inputs j and n - j meet conjugate
// factors, so their sum is multiplied by a cosine and their difference by a sine.

template <class Real, class T>
[[gnu::always_inline]] inline void butterfly(Complex<T> (&x)[2]) {
  const Complex<T> difference = x[0] - x[1];
  x[0] = x[0] + x[1];
  x[1] = difference;
}

template <class Real, class T>
[[gnu::always_inline]] inline void butterfly(Complex<T> (&x)[3]) {
  constexpr Real kSin120 = 0.86602540378443864676;
  const Complex<T> sum = x[1] + x[2];
  const Complex<T> cosines = x[0] - sum.scaled(Real(0.5)), sines = (x[1] - x[2]).scaled(kSin120);
  x[0] = x[0] + sum;
  x[1] = minus_i(cosines, sines);
  x[2] = plus_i(cosines, sines);
}

template <class Real, class T>
[[gnu::always_inline]] inline void butterfly(Complex<T> (&x)[4]) {
  const Complex<T> even_sum = x[0] + x[2], even_difference = x[0] - x[2];
  const Complex<T> odd_sum = x[1] + x[3], odd_difference = x[1] - x[3];
  x[0] = even_sum + odd_sum;
  x[1] = minus_i(even_difference, odd_difference);
  x[2] = even_sum - odd_sum;
  x[3] = plus_i(even_difference, odd_difference);
}

template <class Real, class T>
[[gnu::always_inline]] inline void butterfly(Complex<T> (&x)[5]) {
  constexpr Real kCos72 = 0.30901699437494742410, kCos144 = -0.80901699437494742410;
  constexpr Real kSin72 = 0.95105651629515357212, kSin144 = 0.58778525229247312917;
  const Complex<T> sum_1 = x[1] + x[4], difference_1 = x[1] - x[4];
  const Complex<T> sum_2 = x[2] + x[3], difference_2 = x[2] - x[3];
  const Complex<T> cosines_1 = x[0] + sum_1.scaled(kCos72) + sum_2.scaled(kCos144);
  const Complex<T> cosines_2 = x[0] + sum_1.scaled(kCos144) + sum_2.scaled(kCos72);
  const Complex<T> sines_1 = difference_1.scaled(kSin72) + difference_2.scaled(kSin144);
  const Complex<T> sines_2 = difference_1.scaled(kSin144) - difference_2.scaled(kSin72);
  x[0] = x[0] + sum_1 + sum_2;
  x[1] = minus_i(cosines_1, sines_1);
  x[2] = minus_i(cosines_2, sines_2);
  x[3] = plus_i(cosines_2, sines_2);
  x[4] = plus_i(cosines_1, sines_1);
}

// Two of length 4, of which the odd one's output k is turned by k eighths of a circle.
template <class Real, class T>
[[gnu::always_inline]] inline void butterfly(Complex<T> (&x)[8]) {
  constexpr Real kSin45 = 0.70710678118654752440;
  Complex<T> even[] = {x[0], x[2], x[4], x[6]}, odd[] = {x[1], x[3], x[5], x[7]};
  butterfly<Real>(even);
  butterfly<Real>(odd);
  odd[1] = minus_i(odd[1], odd[1]).scaled(kSin45);
  odd[3] = minus_i(odd[3], odd[3]).scaled(kSin45);
  unroll<2>([&](auto k) {
    x[k] = even[k] + odd[k];
    x[k + 4] = even[k] - odd[k];
    // Multiplying by -i adds the other two eighths.
    x[k + 2] = minus_i(even[k + 2], odd[k + 2]);
    x[k + 6] = plus_i(even[k + 2], odd[k + 2]);
  });
}

}  // namespace
}  // namespace imkern::curvelets
