// Histograms of colours: points whose coordinates are bytes.
//
// Each axis has a table of the bin of all 256 values, so any edges cost the same. A point's bins
// are the digits of its code, and the codes are counted. The channels are read where they lie.
#include "kernels/common/counting.hpp"
#include "kernels/common/ice_lake.hpp"
#include "kernels/histograms/declarations.hpp"
#include "kernels/histograms/integer_bins.hpp"
#include "kernels/histograms/job.hpp"
#include "kernels/histograms/paged_counter.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr int kMostAxes = 4;
constexpr Index kBlock = 2048, kMostCodes = 1 << 16;

// One coordinate. The tables are indexed by a value's bits.
struct Axis {
  Spaced<uint8_t> values;
  // The values that have a bin are `first` and the `more` after it, which may wrap round past 255.
  uint8_t first, more;
  uint16_t bins;
  alignas(64) uint8_t bin_of[256];
  // What a value adds to the code: its bin times the later axes' bins, or kMostCodes if it has
  // none.
  uint32_t term_of[256];

  // Returns false if no value has a bin.
  bool set(const View& column, const View& edges, uint32_t later_bins) {
    const Values inside = values_inside(edges, column.dtype);
    if (inside.count() == 0) return false;
    values = {static_cast<const uint8_t*>(column.data), column.strides[0]};
    first = uint8_t(inside.first);
    more = uint8_t(inside.count() - 1);
    bins = uint16_t(edges.shape[0] - 1);
    fill<uint8_t>(bin_of, 256, 0);
    fill<uint32_t>(term_of, 256, kMostCodes);
    Buffer<int32_t> ends;
    find_bin_ends(edges, inside, ends);
    for (int32_t bin = 0, place = 0; bin < bins; ++bin) {
      for (; place < ends[bin]; ++place) {
        bin_of[uint8_t(first + place)] = uint8_t(bin);
        term_of[uint8_t(first + place)] = bin * later_bins;
      }
    }
    return true;
  }
};

// The encoders write the codes of `count` points from `start` on. A point that is outside, or whose
// byte in `used` is zero, gets code 0, and they return the number of those.

template <Index kAxes>
Index encode_singly(const Axis* axes, Index start, Index count, const uint8_t* used,
                    uint16_t* __restrict codes) {
  Spaced<uint8_t> values[kAxes];
  for (Index d = 0; d < kAxes; ++d) values[d] = axes[d].values;
  uint32_t sums[kBlock];
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) {
    uint32_t sum = 0;
    unroll<kAxes>(
        [&](auto d) { sum += axes[d].term_of[values[d].first[(start + i) * values[d].step]]; });
    // Plain loads beat the compiler's imitation of a gather, which this empty statement prevents.
    asm("" : "+r"(sum));
    sums[i] = sum;
  }
  for (Index i = 0; used && i < count; ++i) sums[i] |= used[i] ? 0 : uint32_t{kMostCodes};
  uint32_t dropped = 0;
  for (Index i = 0; i < count; ++i) {
    codes[i] = uint16_t(sums[i] < kMostCodes ? sums[i] : 0);
    dropped += sums[i] >= kMostCodes;
  }
  return dropped;
}

#if defined(__AVX512BW__)

// The count is a multiple of 64, another point follows, and the steps suit load_spaced.
template <Index kAxes>
[[IMKERN_ICE_LAKE]] Index encode_vectors(const Axis* axes, Index start, Index count,
                                         const uint8_t* used, uint16_t* __restrict codes) {
  using Words = Vec<uint16_t>;
  constexpr Index kPointsAhead = 2 * kBlock;
  Index dropped = 0;
  for (Index i = 0; i < count; i += kVectorBytes) {
    uint64_t inside = used ? differing_bytes(load(used + i), Vec<uint8_t>{}) : ~uint64_t{};
    Words low{}, high{};
#pragma GCC unroll 4
    for (Index d = 0; d < kAxes; ++d) {
      const Axis& axis = axes[d];
      const Index step = axis.values.step;
      const uint8_t* first = axis.values.first + (start + i) * step;
      // If the axes are interleaved, they share out the lines to fetch.
      prefetch(first, kPointsAhead * step + d * kVectorBytes,
               (d == kAxes - 1 ? 2 : 1) * kVectorBytes);
      const __m512i values = load_spaced(first, step);
      const __m512i places = __m512i(Vec<uint8_t>(values) - axis.first);
      inside = _mm512_mask_cmple_epu8_mask(inside, places, __m512i(splat(axis.more)));
      const __m512i bins = look_up(axis.bin_of, 4, values);
      low = low * axis.bins + Words(_mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(bins, 0)));
      high = high * axis.bins + Words(_mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(bins, 1)));
    }
    store(codes + i, _mm512_maskz_mov_epi16(uint32_t(inside), __m512i(low)));
    store(codes + i + 32, _mm512_maskz_mov_epi16(uint32_t(inside >> 32), __m512i(high)));
    dropped += __builtin_popcountll(~inside);
  }
  return dropped;
}

#endif

template <Index kAxes>
Index encode(const Axis* axes, Index start, Index count, [[maybe_unused]] bool is_last,
             const uint8_t* used, uint16_t* codes) {
#if defined(__AVX512BW__)
  bool by_vectors = count == kBlock && !is_last && has_ice_lake();
  for (Index d = 0; d < kAxes; ++d) {
    by_vectors &= axes[d].values.step >= 1 && axes[d].values.step <= kMostChannels;
  }
  if (by_vectors) return encode_vectors<kAxes>(axes, start, count, used, codes);
#endif
  return encode_singly<kAxes>(axes, start, count, used, codes);
}

template <class CodeCounter>
void count_codes(const Job& job, const Axis* axes) {
  const auto encode_block = job.dims == 2 ? encode<2> : job.dims == 3 ? encode<3> : encode<4>;
  sum_pieces<int64_t>(job, job.bins, 0.15 * job.dims, [&](const auto& for_each_piece) {
    PlaneReader<uint8_t> mask(job.mask);
    CodeCounter counter(job.bins);
    for_each_piece([&](Index begin, Index end, int64_t* totals) {
      counter.start(totals);
      for_each_block(job, begin, end, kBlock, [&](Index start, Index count) {
        const bool is_last = start + count == job.columns[0].shape[0];
        const uint8_t* used = mask.read(start, count);
        counter.drop_zeros(encode_block(axes, start, count, is_last, used, counter.extend(count)));
      });
      counter.finish();
    });
  });
}

}  // namespace

bool count_colours(const Job& job) {
  if (job.dims > kMostAxes || job.bins > kMostCodes || job.length < max(kBlock, job.bins)) {
    return false;
  }
  for (int d = 0; d < job.dims; ++d) {
    const View& column = job.columns[d];
    const bool is_byte = column.dtype == DType::U8 || column.dtype == DType::I8;
    if (!is_byte || column.ndim != 1 || job.edges[d].shape[0] - 1 > 256) return false;
  }
  Axis axes[kMostAxes];
  uint32_t later_bins = 1;
  for (int d = job.dims - 1; d >= 0; later_bins *= axes[d--].bins) {
    if (!axes[d].set(job.columns[d], job.edges[d], later_bins)) return true;
  }

#if defined(__AVX512BW__)
  // Bit sets pay only on long runs of bytes.
  constexpr Index kWorthPages = 1 << 16;
  using Paged = PagedCounter<kBlock>;
  if (job.bins <= Paged::kMostCodes && job.length >= kWorthPages && has_ice_lake()) {
    count_codes<Paged>(job, axes);
    return true;
  }
#endif
  count_codes<Counter<uint16_t>>(job, axes);
  return true;
}

}  // namespace imkern::IMKERN_ISA
