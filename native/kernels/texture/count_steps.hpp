// What counting one more key does to the two sums over a matrix's entries that give entropies and
// the angular second moment. Both are kept in integers, so that nothing drifts.
#pragma once

#include "kernels/texture/map_rows.hpp"

namespace imkern {
namespace {

// A change in Σ e ln e, which is in fixed point, and in Σ e², over a matrix's entries e.
using CountStep = Vec<uint64_t, 2>;

// What a key adds to the matrix or distribution. Every kind but the last adds 2 for each pair.
enum KeyKind {
  kDoubled,   // 2 to one entry
  kMirrored,  // 1 to an entry, and 1 to its mirror image
  kSingle,    // 1 to one entry, as one of a pair's two keys
  kIgnored,   // nothing, for a masked pair
  kKeyKinds
};

// What one more key adds to the sums, in a table that has a part for each kind of key.
//
// A counter is a place in the table. It is in words of 8 bytes, which is the most that an x86
// address can scale by for nothing, and so a step is two of them.
class CountSteps {
 public:
  // The fixed point is the same for every window, and about as fine as a double's logarithm.
  static constexpr double kOne = 0x1p50;
  // A step is below 2 (ln 2^30 + 1) < 64, so this many add up to less than 2^63.
  static constexpr Index kMostAtOnce = 128;
  static constexpr uint32_t kWordsPerStep = 2;

  // Makes the parts for the kinds that are `wanted`. Any table at all has the part for kDoubled.
  CountSteps(Context& context, Index most_pairs, const bool (&wanted)[kKeyKinds]) {
    Index length = 1;  // place 0 is a step of nothing
    for (int kind = 0; kind < kKeyKinds; ++kind) {
      starts_[kind] = length;
      if (wanted[kind]) length += kind < kSingle ? most_pairs : 2 * most_pairs;
    }
    if (!wanted[kDoubled]) return;
    // Only a table of over 30 GB is beyond a counter's 32 bits.
    if (length * kWordsPerStep > UINT32_MAX) {
      fail("window is too large for entropies, asm and energy; use a smaller one");
    }
    steps_.assign(length, CountStep{});
    whole_terms_.assign(most_pairs + 1, 0);

    const auto sums = [](Index e, Wide term) { return CountStep{uint64_t(term), uint64_t(e * e)}; };
    Pacer pacer(context);
    for (Index c = 0; c < most_pairs; ++c) {
      pacer.count(1);
      whole_terms_[c + 1] = term(2 * c + 2);
      const CountStep even = sums(2 * c, whole_terms_[c]), odd = sums(2 * c + 1, term(2 * c + 1));
      const CountStep next = sums(2 * c + 2, whole_terms_[c + 1]);
      steps_[starts_[kDoubled] + c] = next - even;
      const auto put_single = [&](Index e, CountStep step) {
        if (wanted[kSingle]) steps_[starts_[kSingle] + e] = step;
        if (wanted[kMirrored] && e < most_pairs) steps_[starts_[kMirrored] + e] = 2 * step;
      };
      put_single(2 * c, odd - even);
      put_single(2 * c + 1, next - odd);
    }
  }

  uint32_t empty_counter(KeyKind kind) const { return uint32_t(starts_[kind] * kWordsPerStep); }
  bool has_short_counters() const { return steps_.size() * kWordsPerStep <= UINT16_MAX; }
  const uint64_t* words() const { return reinterpret_cast<const uint64_t*>(steps_.data()); }

  // The entropy in nats of the entries of so many pairs, times their total of 2 · pairs.
  double total_entropy(Wide sum_of_terms, Index pairs) const {
    return real(whole_terms_[pairs] - sum_of_terms) * (1 / kOne);
  }

 private:
  // e ln e, in fixed point.
  static Wide term(Index e) {
    const double nats = e * __builtin_log(double(e));
    const int64_t whole = int64_t(nats);
    return Wide(whole) * int64_t(kOne) + int64_t((nats - whole) * kOne + 0.5);
  }

  Index starts_[kKeyKinds] = {};
  Buffer<CountStep> steps_;
  Buffer<Wide> whole_terms_;  // by the number of pairs, for one entry that has them all
};

}  // namespace
}  // namespace imkern
