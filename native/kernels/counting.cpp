#include "kernels/counting.hpp"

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

// A table takes a store for each code, and no processor commits more than one scattered store a
// cycle. This counts without: 512 codes become 16 bit sets for the high nibble and 16 for the low,
// and the count of a code is the population of the intersection of two sets.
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

// sets[n][group] = where four bit planes spell the nibble n.
[[gnu::always_inline]] inline void spell(const Bits* planes, Bits (&sets)[16][kGroups], int group) {
#pragma GCC unroll 16
  for (int n = 0; n < 16; ++n) {
    const auto bit = [&](int b) { return n >> b & 1 ? planes[b] : ~planes[b]; };
    sets[n][group] = (bit(0) & bit(1)) & (bit(2) & bit(3));
  }
}

[[gnu::target("avx512vpopcntdq")]] void count_sliced(const uint8_t* codes, Index blocks,
                                                     int64_t* totals) {
  Bits sums[16][16] = {}, high[16][kGroups], low[16][kGroups];
  for (Index block = 0; block < blocks; ++block) {
    for (int group = 0; group < kGroups; ++group) {
      Bits planes[8];
      for (int i = 0; i < 8; ++i, codes += kVectorBytes) planes[i] = Bits(load(codes));
      slice(planes);
      spell(planes, low, group);
      spell(planes + 4, high, group);
    }
    for (int h = 0; h < 16; ++h) {
      Bits sets[kGroups], present{};
      for (int group = 0; group < kGroups; ++group) present |= sets[group] = high[h][group];
      if (!any(present)) continue;
      for (int l = 0; l < 16; ++l) {
        for (int group = 0; group < kGroups; ++group) {
          sums[h][l] += Bits(_mm512_popcnt_epi64(__m512i(sets[group] & low[l][group])));
        }
      }
    }
  }
  for (int h = 0; h < 16; ++h) {
    for (int l = 0; l < 16; l += 8) {
      Bits square[8];
      for (int i = 0; i < 8; ++i) square[i] = sums[h][l + i];
      transpose(square);
      Vec<int64_t> sum = load(totals + 16 * h + l);
      for (const Bits& row : square) sum += Vec<int64_t>(row);
      store(totals + 16 * h + l, sum);
    }
  }
}

#endif

}  // namespace

void count_bytes(const uint8_t* codes, Index count, int64_t totals[256]) {
#if defined(__AVX512BW__)
  if (count >= kSlicedBlock && __builtin_cpu_supports("avx512vpopcntdq")) {
    count_sliced(codes, count / kSlicedBlock, totals);
    codes += count - count % kSlicedBlock;
    count %= kSlicedBlock;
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
  constexpr int kStreams = 8;
  const Index length = count / kStreams;
  for (Index i = 0; i < length; ++i) {
#pragma GCC unroll 8
    for (int stream = 0; stream < kStreams; ++stream) {
      increment(stream % 2 ? second : first, codes[stream * length + i]);
    }
  }
  for (Index i = kStreams * length; i < count; ++i) increment(first, codes[i]);
}

}  // namespace imkern::IMKERN_ISA
