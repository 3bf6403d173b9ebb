#include "kernels/curvelets/fft_tables.hpp"

#include <cmath>
#include <numeric>

#include "kernels/curvelets/fft.hpp"

namespace imkern::curvelets {
namespace {

// exp(-2πi k/n), for k >= 0. Whole quarters of a circle are taken out exactly, since a large angle
// would round by more than the result does.
std::complex<double> root_of_unity(Index k, Index n) {
  const Index quarters = (4 * k + n / 2) / n;
  std::complex<double> root = std::polar(1.0, -kPi / 2 * double(4 * k - quarters * n) / double(n));
  for (Index i = 0; i < quarters % 4; ++i) root = {root.imag(), -root.real()};
  return root;
}

// Fewer stages mean fewer trips through the cache, so the twos are taken in eights.
std::vector<int> radices_of(Index smooth) {
  std::vector<int> radices;
  for (const int radix : {8, 5, 4, 3, 2}) {
    for (; smooth % radix == 0; smooth /= radix) radices.push_back(radix);
  }
  return radices;
}

}  // namespace

Index next_smooth(Index n) {
  for (;; ++n) {
    Index rest = n;
    for (const int prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return n;
  }
}

template <class Real>
const Fft* FftTables<Real>::of_length(Index length) {
  Entry& entry = entries_[length];
  if (entry.fft.length) return &entry.fft;
  entry.fft.length = length;
  next_smooth(length) == length ? plan_stages(entry) : plan_chirps(entry);

  const std::vector<int32_t>& places = entry.places[kToFrequencies];
  for (Index j = 0; j < length; ++j) {
    entry.places[kToSamples].push_back(places[j ? length - j : 0]);
  }
  for (const Direction direction : {kToFrequencies, kToSamples}) {
    entry.fft.places[direction] = entry.places[direction].data();
  }
  return &entry.fft;
}

template <class Real>
void FftTables<Real>::plan_stages(Entry& entry) {
  // The stages have length - 1 twiddles in all, so their pointers stay valid.
  entry.twiddles.reserve(entry.fft.length);
  std::vector<int32_t> places = {0};
  for (const int radix : radices_of(entry.fft.length)) {
    const Index span = places.size();
    entry.stages.push_back({radix, span, entry.twiddles.data() + entry.twiddles.size()});
    for (Index k = 0; k < span; ++k) {
      for (int part = 1; part < radix; ++part) {
        entry.twiddles.emplace_back(root_of_unity(k * part, radix * span));
      }
    }
    // The inputs of the joined transform are dealt out to its parts like cards.
    std::vector<int32_t> joined;
    for (const int32_t place : places) {
      for (int part = 0; part < radix; ++part) joined.push_back(int32_t(part * span + place));
    }
    places = std::move(joined);
  }
  entry.places[kToFrequencies] = std::move(places);
  entry.fft.workspace = entry.fft.length;
  entry.fft.stages = entry.stages.data();
  entry.fft.stage_count = int(entry.stages.size());
}

template <class Real>
void FftTables<Real>::plan_chirps(Entry& entry) {
  const Index length = entry.fft.length, padded = next_smooth(2 * length - 1);
  FftTables<double> precise;
  const Fft& fft = *precise.of_length(padded);
  std::vector<Complex<double>> filter(padded);
  for (Index j = 0; j < length; ++j) {
    const std::complex<double> chirp = root_of_unity(j * j % (2 * length), 2 * length);
    entry.chirp.emplace_back(chirp);
    // The filter is even, so it has this value at j and at -j.
    for (const int32_t* places : fft.places) filter[places[j]] = {chirp.real(), -chirp.imag()};
  }
  transform_smooth<double>(fft, filter.data());
  for (const auto& [re, im] : filter) entry.filter.emplace_back(re / padded, im / padded);

  entry.places[kToFrequencies].resize(length);
  std::iota(entry.places[kToFrequencies].begin(), entry.places[kToFrequencies].end(), 0);
  entry.fft.workspace = 2 * padded;
  entry.fft.padded = of_length(padded);
  entry.fft.chirp = entry.chirp.data();
  entry.fft.filter = entry.filter.data();
}

template class FftTables<float>;
template class FftTables<double>;

}  // namespace imkern::curvelets
