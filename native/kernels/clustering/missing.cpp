// From a flag for each channel of each pixel to one for each pixel.
#include "core/isa.hpp"
#include "kernels/clustering/points.hpp"

namespace imkern::IMKERN_ISA {
namespace {

using Word = uint64_t;
constexpr Index kWordBytes = sizeof(Word);

// With a constant number of channels, the loop over the pixels vectorises.
template <Index kChannels>
void drop_block(const uint8_t* __restrict flags, Index count,
                std::integral_constant<Index, kChannels>, const bool missing_if, uint8_t*,
                uint8_t* __restrict used) {
  for (Index i = 0; i < count; ++i) {
    uint8_t kept = used[i];
    unroll<kChannels>([&](auto c) { kept &= (flags[i * kChannels + c] != 0) != missing_if; });
    used[i] = kept;
  }
}

// Whether any of some bytes is set. It reads up to a word beyond them.
bool any_byte(const uint8_t* bytes, Index count) {
  Word found = 0, word;
  for (; count > kWordBytes; count -= kWordBytes, bytes += kWordBytes) {
    std::memcpy(&word, bytes, kWordBytes);
    found |= word;
  }
  std::memcpy(&word, bytes, kWordBytes);
  const Index excess_bits = 8 * (kWordBytes - count);  // the later bytes are the higher bits
  return (found | word << excess_bits) != 0;
}

// With more channels, a pixel's flags are tested a word at a time. `missing` is scratch.
void drop_block(const uint8_t* __restrict flags, Index count, Index channels, bool missing_if,
                uint8_t* __restrict missing, uint8_t* __restrict used) {
  for (Index i = 0; i < count * channels; ++i) missing[i] = (flags[i] != 0) == missing_if;
  for (Index i = 0; i < count; ++i) {
    // The next block is fetched meanwhile.
    prefetch(flags, (count + i) * channels, channels);
    used[i] &= !any_byte(missing + i * channels, channels);
  }
}

}  // namespace

void drop_pixels(Context& context, const View& flags, bool missing_if, const View& used) {
  constexpr Index kBlockFlags = 1 << 14;  // within the first-level cache
  constexpr double kNanosecondsPerFlag = 0.06;
  const Index channels = flags.shape[flags.ndim - 1];
  const Chunks blocks{size(used), round_up(ceil_div(kBlockFlags, channels), kVectorBytes)};
  parallel_region(context, blocks.count(), kNanosecondsPerFlag * size(flags), [&](Tasks& tasks) {
    MaskReader reader(flags, blocks.size(0) * channels);
    Buffer<uint8_t> missing(blocks.size(0) * channels + kWordBytes, 0);
    for (Index block; tasks.next(block);) {
      const Index first = blocks.begin(block), count = blocks.size(block);
      visit_features(channels, [&](auto constant) {
        drop_block(reader.read(first * channels, count * channels), count, constant, missing_if,
                   missing.data(), static_cast<uint8_t*>(used.data) + first);
      });
    }
  });
}

}  // namespace imkern::IMKERN_ISA
