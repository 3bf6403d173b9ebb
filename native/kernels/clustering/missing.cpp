// From a flag for each channel of each pixel to one for each pixel.
#include "kernels/clustering/declarations.hpp"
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
    used[i] &= !any_byte(missing + i * channels, channels);
  }
}

}  // namespace

void drop_pixels(Context& context, const View& flags, bool missing_if, const View& used) {
  // Blocks are short, so that later ones can be fetched from memory while each is worked on.
  constexpr Index kBlockFlags = 1024, kFetchAhead = 8 * kBlockFlags, kBlocksPerTask = 64;
  constexpr double kNanosecondsPerFlag = 0.06;
  const Index channels = flags.shape[flags.ndim - 1];
  const Index block = round_up(ceil_div(kBlockFlags, channels), kVectorBytes);
  const Chunks chunks{size(used), kBlocksPerTask * block};
  parallel_for(context, chunks.count(), kNanosecondsPerFlag * size(flags), [&](Index chunk) {
    MaskReader reader(flags, block * channels);
    Buffer<uint8_t> missing(block * channels + kWordBytes, 0);
    visit_features(channels, [&](auto constant) {
      for (Index first = chunks.begin(chunk); first < chunks.end(chunk); first += block) {
        const Index count = min(block, chunks.end(chunk) - first);
        const uint8_t* own = reader.read(first * channels, count * channels);
        prefetch(own, kFetchAhead, count * channels);
        drop_block(own, count, constant, missing_if, missing.data(),
                   static_cast<uint8_t*>(used.data) + first);
      }
    });
  });
}

}  // namespace imkern::IMKERN_ISA
