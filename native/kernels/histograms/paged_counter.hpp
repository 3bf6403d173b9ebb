// Counting codes of up to 10 bits as bytes, which takes half as long as a table does where there
// are bit sets to do it. The codes are sorted by their high byte into pages of 256.
#pragma once

#include "kernels/common/counting.hpp"
#include "kernels/common/ice_lake.hpp"

#if defined(__AVX512BW__)

namespace imkern::IMKERN_ISA {
namespace {

// Has the interface of Counter<uint16_t>, for blocks of at most kBlock codes. It needs
// has_ice_lake().
template <Index kBlock>
class PagedCounter {
 public:
  static constexpr Index kPage = 256, kMostPages = 4, kMostCodes = kMostPages * kPage;

  explicit PagedCounter(Index size)
      : size_(size), pages_(ceil_div(size, kPage)), room_(kBytes / pages_) {}

  void start(int64_t* totals) { totals_ = totals; }

  uint16_t* extend(Index count) {
    sort_into_pages();
    unsorted_ = count;
    return codes_;
  }

  void drop_zeros(Index count) { totals_[0] -= count; }

  void finish() {
    sort_into_pages();
    for (Index page = 0; page < pages_; ++page) count_page(page);
  }

 private:
  // The pages share this much room.
  static constexpr Index kBytes = 1 << 17;
  static constexpr uint16_t kOnNoPage = UINT16_MAX;

  [[IMKERN_ICE_LAKE]] void sort_into_pages() {
    const Index count = round_up(unsorted_, kVectorBytes);
    fill(codes_ + unsorted_, count - unsorted_, kOnNoPage);
    unsorted_ = 0;
    for (Index page = 0; page < pages_; ++page) {
      if (waiting_[page] + count > room_) count_page(page);
      uint8_t *const first = &low_bytes_[page * room_], *next = first + waiting_[page];
      const __m512i number = __m512i(splat(uint8_t(page)));
      for (Index i = 0; i < count; i += kVectorBytes) {
        const uint8_t* bytes = reinterpret_cast<const uint8_t*>(codes_ + i);
        const uint64_t on_page = _mm512_cmpeq_epi8_mask(look_up(bytes, 2, high_places()), number);
        store(next, _mm512_maskz_compress_epi8(on_page, load_spaced(bytes, 2)));
        next += __builtin_popcountll(on_page);
      }
      waiting_[page] = next - first;
    }
  }

  static __m512i high_places() { return __m512i(places_of(2) + 1); }

  void count_page(Index page) {
    int64_t counts[kPage] = {};
    count_bytes(&low_bytes_[page * room_], waiting_[page], counts);
    waiting_[page] = 0;
    const Index first = page * kPage;
    for (Index i = 0; i < min(kPage, size_ - first); ++i) totals_[first + i] += counts[i];
  }

  Index size_, pages_, room_;
  Index unsorted_ = 0, waiting_[kMostPages] = {};
  Buffer<uint8_t> low_bytes_{kBytes};
  int64_t* totals_ = nullptr;
  alignas(64) uint16_t codes_[kBlock];
};

}  // namespace
}  // namespace imkern::IMKERN_ISA

#endif
