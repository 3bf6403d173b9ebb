#include "kernels/common/counting.hpp"

#include "core/simd.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Equal neighbours go to different tables, so that they don't wait on one counter.
void count_in_tables(const uint8_t* codes, Index count, int64_t* totals) {
  constexpr int kTables = 8;
  uint32_t tables[kTables][256 + 16] = {};
  Index i = 0;
  for (; i + kTables <= count; i += kTables) {
#pragma GCC unroll 8
    for (int table = 0; table < kTables; ++table) ++tables[table][codes[i + table]];
  }
  for (; i < count; ++i) ++tables[0][codes[i]];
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
#define IMKERN_ICE_LAKE gnu::target("avx512vpopcntdq,avx512vbmi2")
using Bits = Vec<uint64_t>;
constexpr int kGroups = 8;
constexpr Index kSlicedBlock = kGroups * 8 * kVectorBytes;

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

// Adds a block of codes to `sums`, ignoring their top bit, while it fetches `upcoming`.
[[IMKERN_ICE_LAKE]] void count_block(const uint8_t* codes, const uint8_t* upcoming, Bits* sums) {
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
    prefetch(upcoming, h * kSlicedBlock / 8, kSlicedBlock / 8);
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

// The count is a multiple of 512.
[[IMKERN_ICE_LAKE]] void count_sliced(const uint8_t* codes, Index count, int64_t* totals) {
  constexpr Index kStep = 512;
  Bits sums[2][128] = {};
  alignas(64) uint8_t halves[2][kSlicedBlock + kStep];
  Index sizes[2] = {};
  for (const uint8_t* end = codes + count; codes < end;) {
    for (Index i = 0; i < kStep; i += kVectorBytes, codes += kVectorBytes) {
      const __m512i vector = __m512i(load(codes));
      const uint64_t top = _mm512_movepi8_mask(vector);
      store(halves[0] + sizes[0], _mm512_maskz_compress_epi8(~top, vector));
      store(halves[1] + sizes[1], _mm512_maskz_compress_epi8(top, vector));
      sizes[0] += __builtin_popcountll(~top);
      sizes[1] += __builtin_popcountll(top);
    }
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      if (sizes[half] < kSlicedBlock) continue;
      count_block(halves[half], codes + kSlicedBlock, sums[half]);
      std::memcpy(halves[half], halves[half] + kSlicedBlock, kStep);
      sizes[half] -= kSlicedBlock;
    }
  }
#pragma GCC unroll 2
  for (int half = 0; half < 2; ++half) {
    std::memset(halves[half] + sizes[half], 0, kSlicedBlock - sizes[half]);
    totals[128 * half] -= kSlicedBlock - sizes[half];
    count_block(halves[half], codes, sums[half]);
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
#if defined(__AVX512BW__)
  if (count >= 2 * kSlicedBlock && __builtin_cpu_supports("avx512vpopcntdq") &&
      __builtin_cpu_supports("avx512vbmi2")) {
    count_sliced(codes, count / 512 * 512, totals);
    codes += count / 512 * 512;
    count %= 512;
  }
#endif
  if (count >= 512) return count_in_tables(codes, count, totals);
  for (Index i = 0; i < count; ++i) ++totals[codes[i]];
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
