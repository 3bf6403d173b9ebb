// A strip is as many lines of a matrix as a vector has lanes, laid out for fft.hpp.
//
// Columns lie side by side in memory, so a row of them only has to be split into its real and
// imaginary parts. Rows have to be transposed, a square tile at a time:
//
//     rows a, b, c and d                 elements 0 and 1 of their strip
//     a0.re a0.im a1.re a1.im ...        a0.re b0.re c0.re d0.re
//     b0.re b0.im b1.re b1.im ...        a0.im b0.im c0.im d0.im
//     c0.re c0.im c1.re c1.im ...        a1.re b1.re c1.re d1.re
//     d0.re d0.im d1.re d1.im ...        a1.im b1.im c1.im d1.im
#pragma once

#include "kernels/curvelets/lanes.hpp"

namespace imkern::curvelets {
namespace {

template <class Real>
using Element = Complex<Vec<Real>>;

// Sizes count reals, of which a complex number has two.
template <class Real>
struct Matrix {
  Real* data;
  Index rows, width, pitch;

  Real* row(Index y) const { return data + y * pitch; }
  Matrix rows_from(Index first, Index most) const {
    return {row(first), min(rows - first, most), width, pitch};
  }
  // The even rows (0), or the odd (1).
  Matrix alternate_rows(Index parity) const {
    return {row(parity), (rows + 1 - parity) / 2, width, 2 * pitch};
  }
};

template <class Real>
void load_columns(const Matrix<Real> from, Index first, const int32_t* places,
                  Element<Real>* strip) {
  constexpr Index kCount = kLanes<Real>;
  const Index left = from.width - 2 * first;
  for (Index y = 0; y < from.rows; ++y) {
    const Real* pairs = from.row(y) + 2 * first;
    strip[places[y]] = split(load_first(pairs, left), load_first(pairs + kCount, left - kCount));
  }
}

template <class Real>
void store_columns(const Element<Real>* strip, const Matrix<Real> to, Index first) {
  constexpr Index kCount = kLanes<Real>;
  const Index left = to.width - 2 * first;
  for (Index y = 0; y < to.rows; ++y) {
    Real* pairs = to.row(y) + 2 * first;
    const Element<Real> element = {strip[y].re, strip[y].im};
    store_first(pairs, left, paired<0>(element));
    store_first(pairs + kCount, left - kCount, paired<1>(element));
  }
}

// The processor doesn't foresee a walk along so many rows at once. So with each tile, as much of
// the next strip is fetched.
template <class Real>
void prefetch_next(const Matrix<Real>& strip, Index x) {
  prefetch(strip.data, (strip.pitch + x) * kVectorBytes, kLanes<Real> * kVectorBytes);
}

// Calls `take(x, vector)` with each column of reals in a strip of rows.
template <class Real, class Take>
[[gnu::flatten, gnu::noinline]] void read_across(const Matrix<Real> from, const Take take) {
  constexpr Index kSide = kLanes<Real>;
  Vec<Real> tile[kSide];
  Index x = 0;
  for (; from.rows == kSide && x + kSide <= from.width; x += kSide) {
    prefetch_next(from, x);
    unroll<kSide>([&](auto y) { tile[y] = load(from.row(y) + x); });
    transpose(tile);
    unroll<kSide>([&](auto i) { take(x + i, tile[i]); });
  }
  for (; x < from.width; x += kSide) {
    const Index left = from.width - x;
    unroll<kSide>(
        [&](auto y) { tile[y] = y < from.rows ? load_first(from.row(y) + x, left) : Vec<Real>{}; });
    transpose(tile);
    unroll<kSide>([&](auto i) {
      if (i < left) take(x + i, tile[i]);
    });
  }
}

// Fills a strip of rows with the columns that `give(x)` returns. It may be asked for up to a tile
// too many.
template <class Real, class Give>
[[gnu::flatten, gnu::noinline]] void write_across(const Matrix<Real> to, const Give give) {
  constexpr Index kSide = kLanes<Real>;
  for (Index x = 0; x < to.width; x += kSide) {
    prefetch_next(to, x);
    Vec<Real> tile[kSide];
    unroll<kSide>([&](auto i) { tile[i] = give(x + i); });
    transpose(tile);
    const Index left = to.width - x;
    if (to.rows == kSide && left >= kSide) {
      unroll<kSide>([&](auto y) { store(to.row(y) + x, tile[y]); });
    } else {
      unroll<kSide>([&](auto y) {
        if (y < to.rows) store_first(to.row(y) + x, left, tile[y]);
      });
    }
  }
}

// A strip's vectors are alternately real parts and imaginary parts.
template <class Real>
Vec<Real>* vectors_of(Element<Real>* strip) {
  return &strip->re;
}

template <class Real>
void load_rows(const Matrix<Real> from, const int32_t* places, Element<Real>* strip) {
  Vec<Real>* vectors = vectors_of<Real>(strip);
  read_across(from, [=](std::size_t x, Vec<Real> column) {
    vectors[2 * Index(places[x / 2]) + x % 2] = column;
  });
}

template <class Real>
void store_rows(Element<Real>* strip, const Matrix<Real> to) {
  const Vec<Real>* vectors = vectors_of<Real>(strip);
  write_across(to, [=](Index x) { return vectors[x]; });
}

}  // namespace
}  // namespace imkern::curvelets
