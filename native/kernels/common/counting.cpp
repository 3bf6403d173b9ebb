#include "kernels/common/counting.hpp"

#include "core/simd.hpp"
#include "kernels/common/ice_lake.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Equal neighbours go to different tables, so that they don't wait on one counter. `amount(i)` is
// 1, or 0 to leave code i out.
template <class Step, class Amount>
void count_in_tables(const uint8_t* codes, Step step, const Amount& amount, Index count,
                     int64_t* totals) {
  constexpr int kTables = 8;
  uint32_t tables[kTables][256 + 16] = {};
  Index i = 0;
  for (; i + kTables <= count; i += kTables) {
#pragma GCC unroll 8
    for (int table = 0; table < kTables; ++table) {
      tables[table][codes[(i + table) * step]] += amount(i + table);
    }
  }
  for (; i < count; ++i) tables[0][codes[i * step]] += amount(i);
  for (int code = 0; code < 256; ++code) {
    uint32_t sum = 0;
    for (const auto& table : tables) sum += table[code];
    totals[code] += sum;
  }
}

#if defined(__AVX512BW__)

// A table takes a store for each code, and processors commit one scattered store a cycle. This
// counts without: 512 codes become a bit set for each value of the high nibble and one for each of
// the low, and the count of a code is the population of the intersection of two sets. Sorting the
// codes by their top bit first halves the intersections.
using Bits = Vec<uint64_t>;
constexpr int kGroups = 8;
constexpr Index kBatch = 8 * kVectorBytes, kSlicedBlock = kGroups * kBatch;

// Transposes the 8×8 bits at each byte position: plane b gets bit b of all eight vectors.
[[gnu::always_inline]] inline void slice(Bits (&planes)[8]) {
#pragma GCC unroll 3
  for (int shift = 4; shift > 0; shift /= 2) {
    const Bits low = splat<uint64_t>(~uint64_t{} / ((1 << shift) + 1));
#pragma GCC unroll 8
    for (int i = 0; i < 8; ++i) {
      if (i & shift) continue;
      const Bits a = planes[i], b = planes[i + shift];
      planes[i] = (a & low) | (b << shift & ~low);
      planes[i + shift] = (a >> shift & low) | (b & ~low);
    }
  }
}

// Adds a block of codes to `sums`, ignoring their top bit, while it fetches an upcoming block.
[[IMKERN_ICE_LAKE]] void count_block(const uint8_t* codes, Spaced<uint8_t> upcoming, Bits* sums) {
  Bits high[8][kGroups], low[16][kGroups];
  for (int group = 0; group < kGroups; ++group) {
    Bits planes[8];
    for (int i = 0; i < 8; ++i, codes += kVectorBytes) planes[i] = Bits(load(codes));
    slice(planes);
#pragma GCC unroll 16
    for (int n = 0; n < 16; ++n) {
      const auto is = [&](int plane) {
        return n >> plane % 4 & 1 ? planes[plane] : ~planes[plane];
      };
      low[n][group] = (is(0) & is(1)) & (is(2) & is(3));
      if (n < 8) high[n][group] = is(4) & is(5) & is(6);
    }
  }
  for (int h = 0; h < 8; ++h, sums += 16) {
    const Index share = upcoming.step * kSlicedBlock / 8;
    prefetch(upcoming.first, (8 + h) * share, share);
    Bits sets[kGroups], present{};
    for (int group = 0; group < kGroups; ++group) present |= sets[group] = high[h][group];
    if (!any(present)) continue;
    for (int l = 0; l < 16; ++l) {
      for (int group = 0; group < kGroups; ++group) {
        sums[l] += Bits(_mm512_popcnt_epi64(__m512i(sets[group] & low[l][group])));
      }
    }
  }
}

// The count is a multiple of kBatch, and the bytes up to the next code after them can be read.
template <Index kStep>
[[IMKERN_ICE_LAKE]] void count_sliced(const uint8_t* codes, const uint8_t* used, Index count,
                                      int64_t* totals) {
  Bits sums[2][128] = {};
  alignas(64) uint8_t halves[2][kSlicedBlock + kBatch];
  Index sizes[2] = {};
  for (const uint8_t* end = codes + count * kStep; codes < end;) {
    for (Index i = 0; i < kBatch; i += kVectorBytes, codes += kVectorBytes * kStep) {
      const __m512i vector = load_spaced(codes, kStep);
      uint64_t upper = _mm512_movepi8_mask(vector), lower = ~upper;
      if (used) {
        const uint64_t wanted = differing_bytes(load(used), Vec<uint8_t>{});
        prefetch(used, kSlicedBlock, kVectorBytes);
        upper &= wanted;
        lower &= wanted;
        used += kVectorBytes;
      }
      store(halves[0] + sizes[0], _mm512_maskz_compress_epi8(lower, vector));
      store(halves[1] + sizes[1], _mm512_maskz_compress_epi8(upper, vector));
      sizes[0] += __builtin_popcountll(lower);
      sizes[1] += __builtin_popcountll(upper);
    }
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      if (sizes[half] < kSlicedBlock) continue;
      count_block(halves[half], {codes, kStep}, sums[half]);
      std::memcpy(halves[half], halves[half] + kSlicedBlock, kBatch);
      sizes[half] -= kSlicedBlock;
    }
  }
#pragma GCC unroll 2
  for (int half = 0; half < 2; ++half) {
    std::memset(halves[half] + sizes[half], 0, kSlicedBlock - sizes[half]);
    totals[128 * half] -= kSlicedBlock - sizes[half];
    count_block(halves[half], {codes, 0}, sums[half]);
  }
  for (int code = 0; code < 256; code += 8) {
    Bits square[8];
    std::memcpy(square, &sums[code / 128][code % 128], sizeof square);
    transpose(square);
    Vec<int64_t> sum = load(totals + code);
    for (const Bits& row : square) sum += Vec<int64_t>(row);
    store(totals + code, sum);
  }
}

#endif

}  // namespace

void count_bytes(const uint8_t* codes, Index count, int64_t totals[256]) {
  count_bytes({codes, 1}, nullptr, count, totals);
}

void count_bytes(Spaced<uint8_t> codes, const uint8_t* used, Index count, int64_t totals[256]) {
  const uint8_t* first = codes.first;
  const Index step = codes.step;
#if defined(__AVX512BW__)
  if (count >= 2 * kSlicedBlock && step >= 1 && step <= kMostChannels && has_ice_lake()) {
    constexpr decltype(&count_sliced<1>) kForStep[kMostChannels] = {
        count_sliced<1>, count_sliced<2>, count_sliced<3>, count_sliced<4>};
    // The array may end with the last code, so that one can't be loaded with a gap after it.
    const Index sliced = (step == 1 ? count : count - 1) / kBatch * kBatch;
    kForStep[step - 1](first, used, sliced, totals);
    first += sliced * step;
    if (used) used += sliced;
    count -= sliced;
  }
#endif
  const auto always = [](Index) { return 1; };
  const auto if_used = [used](Index i) { return used[i] != 0; };
  constexpr Index kWorthTables = 512;
  if (count < kWorthTables) {
    for (Index i = 0; i < count; ++i) totals[first[i * step]] += !used || used[i];
  } else if (used) {
    count_in_tables(first, step, if_used, count, totals);
  } else if (step == 1) {
    count_in_tables(first, std::integral_constant<Index, 1>{}, always, count, totals);
  } else {
    count_in_tables(first, step, always, count, totals);
  }
}

void count_words(const uint16_t* codes, Index count, uint16_t* first, uint16_t* second,
                 int64_t* totals) {
  const auto increment = [totals](uint16_t* table, uint16_t code) {
    if (__builtin_expect(++table[code] == 0, 0)) totals[code] += 1 << 16;
  };
  // Neighbours in a picture are often equal, so take turns between codes that lie far apart.
  constexpr Index kStreams = 8, kLength = 256;
  for (; count >= kStreams * kLength; count -= kStreams * kLength, codes += kStreams * kLength) {
    for (Index i = 0; i < kLength; ++i) {
      unroll<kStreams>([&](auto s) { increment(s % 2 ? second : first, codes[s * kLength + i]); });
    }
  }
  for (Index i = 0; i < count; ++i) increment(first, codes[i]);
}

}  // namespace imkern::IMKERN_ISA
