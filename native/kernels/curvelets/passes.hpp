// One thread's passes over the rows and columns of the image, the spectrum and the wedges.
#pragma once

#include "imkern/context.hpp"
#include "kernels/curvelets/fft.hpp"
#include "kernels/curvelets/wrapping.hpp"

namespace imkern::curvelets {
namespace {

template <class Real>
class Passes {
 public:
  static constexpr Index kCount = kLanes<Real>;

  explicit Passes(Context& context) : context_(context) {}

  // Transforms each row of complex numbers. The two matrices may be the same.
  void rows(const Fft& fft, Direction direction, const Matrix<Real>& from, const Matrix<Real>& to) {
    Element<Real>* strip = strips(fft, 1)[0];
    for (Index y = 0; y < from.rows; y += kCount) {
      load_rows(from.rows_from(y, kCount), fft.places[direction], strip);
      run(fft, strip);
      store_rows(strip, to.rows_from(y, kCount));
    }
  }

  // Transforms one band of columns, in place.
  void columns(const Fft& fft, Direction direction, const Matrix<Real>& matrix, Index band) {
    Element<Real>* strip = strips(fft, 1)[0];
    for_each_strip(matrix, band, [&](Index, Index column) {
      load_columns(matrix, column, fft.places[direction], strip);
      run(fft, strip);
      store_columns(strip, matrix, column);
    });
  }

  // Two real rows a and b are transformed as one complex row, z = a + ib. A real row's frequency -k
  // is the conjugate of its frequency k, which tells them apart again:
  //
  //     A(k) = (Z(k) + Z*(-k)) / 2        B(k) = (Z(k) - Z*(-k)) / 2i
  void real_rows_to_frequencies(const Fft& fft, const Matrix<Real>& image,
                                const Matrix<Real>& spectrum) {
    const Index kept = spectrum.width / 2;
    const BandStrips<Real> both = strips(fft, 1, kept);
    Element<Real>*z = both[0], *a = z, *b = both[1];
    const int32_t* places = fft.places[kToFrequencies];
    for (Index y = 0; y < image.rows; y += 2 * kCount) {
      const Matrix<Real> from = image.rows_from(y, 2 * kCount);
      const Matrix<Real> to = spectrum.rows_from(y, 2 * kCount);
      for (const Index parity : {0, 1}) {
        Vec<Real>* parts = vectors_of<Real>(z) + parity;
        read_across(from.alternate_rows(parity),
                    [=](Index x, Vec<Real> column) { parts[2 * Index(places[x])] = column; });
      }
      run(fft, z);
      for (Index k = 0; k < kept; ++k) {
        const Element<Real> own = z[k].scaled(kHalf);
        const Element<Real> opposite = z[k ? fft.length - k : 0].conjugate().scaled(kHalf);
        const Element<Real> difference = own - opposite;
        a[k] = own + opposite;
        b[k] = {difference.im, -difference.re};
      }
      store_rows(a, to.alternate_rows(0));
      store_rows(b, to.alternate_rows(1));
    }
  }

  // The adjoint of the last.
  void real_rows_to_samples(const Fft& fft, const Matrix<Real>& spectrum,
                            const Matrix<Real>& image) {
    const Index kept = spectrum.width / 2;
    const BandStrips<Real> all = strips(fft, 1, 2 * kept);
    Element<Real>*z = all[0], *a = all[1], *b = a + kept;
    const int32_t* places = fft.places[kToSamples];
    for (Index y = 0; y < image.rows; y += 2 * kCount) {
      const Matrix<Real> from = spectrum.rows_from(y, 2 * kCount);
      const Matrix<Real> to = image.rows_from(y, 2 * kCount);
      for (const Index parity : {0, 1}) {
        Vec<Real>* vectors = vectors_of<Real>(parity ? b : a);
        read_across(from.alternate_rows(parity),
                    [=](Index x, Vec<Real> column) { vectors[x] = column; });
      }
      for (Index k = 0; k < kept; ++k) {
        const Element<Real> own = plus_i(a[k], b[k]).scaled(kHalf);
        const Element<Real> opposite = minus_i(a[k], b[k]).conjugate().scaled(kHalf);
        if (k == 0 || 2 * k == fft.length) {
          z[places[k]] = own + opposite;
        } else {
          z[places[k]] = own;
          z[places[fft.length - k]] = opposite;
        }
      }
      run(fft, z);
      for (const Index parity : {0, 1}) {
        const Vec<Real>* parts = vectors_of<Real>(z) + parity;
        write_across(to.alternate_rows(parity), [=](Index x) { return parts[2 * x]; });
      }
    }
  }

  // Wraps a wedge, and transforms its columns.
  void columns_from_spectrum(const Transform& plan, const Wedge& wedge, Real* spectrum,
                             const Matrix<Real>& to) {
    const Fft& fft = *wedge.down;
    const BandStrips<Real> own = strips(fft, kStripsPerBand<Real>);
    for (Index band = 0; band < bands_in(to.width / 2); ++band) {
      for_each_strip(to, band, [&](Index strip, Index) {
        std::memset(static_cast<void*>(own[strip]), 0, fft.length * sizeof(Element<Real>));
      });
      wrap(plan, wedge.bands + band, spectrum, fft.places[kToSamples], own);
      for_each_strip(to, band, [&](Index strip, Index column) {
        run(fft, own[strip]);
        store_columns(own[strip], to, column);
      });
    }
  }

  // The adjoint of the last, which adds to the spectrum.
  void columns_to_spectrum(const Transform& plan, const Wedge& wedge, const Matrix<Real>& from,
                           Real* spectrum) {
    const Fft& fft = *wedge.down;
    const BandStrips<Real> own = strips(fft, kStripsPerBand<Real>);
    for (Index band = 0; band < bands_in(from.width / 2); ++band) {
      for_each_strip(from, band, [&](Index strip, Index column) {
        load_columns(from, column, fft.places[kToFrequencies], own[strip]);
        run(fft, own[strip]);
      });
      unwrap(plan, wedge.bands + band, own, spectrum);
    }
  }

  // It lasts until the next is asked for.
  Matrix<Real> scratch_like(const Matrix<Real>& matrix) {
    const Index pitch = 2 * pitch_for(matrix.width / 2, sizeof(Real));
    scratch_.reset(matrix.rows * pitch);
    return {scratch_.data(), matrix.rows, matrix.width, pitch};
  }

 private:
  static constexpr Real kHalf = 0.5;
  static constexpr Index kElementsPerCheckpoint = 1 << 16;

  // Calls `body(strip, its first column)` for the strips of a band that the matrix reaches.
  template <class Body>
  static void for_each_strip(const Matrix<Real>& matrix, Index band, const Body& body) {
    for (Index strip = 0; strip < kStripsPerBand<Real>; ++strip) {
      const Index column = band * kBandColumns + strip * kCount;
      if (2 * column < matrix.width) body(strip, column);
    }
  }

  // Room for `count` strips, and `extra` elements after them. Each ends with the tile that
  // write_across may ask for.
  BandStrips<Real> strips(const Fft& fft, Index count, Index extra = 0) {
    const Index spacing = fft.workspace + kCount;
    elements_.reset(count * spacing + extra + kCount);
    return {elements_.data(), spacing};
  }

  void run(const Fft& fft, Element<Real>* strip) {
    transform<Real>(fft, strip);
    unchecked_ += fft.workspace;
    if (unchecked_ < kElementsPerCheckpoint) return;
    unchecked_ = 0;
    context_.checkpoint();
  }

  Context& context_;
  Buffer<Element<Real>> elements_;
  Buffer<Real> scratch_;
  Index unchecked_ = 0;
};

}  // namespace
}  // namespace imkern::curvelets
