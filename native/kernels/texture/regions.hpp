// The regions that an index chooses from an image of labels, and their pairs.
#pragma once

#include "kernels/texture/cells.hpp"
#include "kernels/texture/pairs.hpp"
#include "kernels/texture/table/merging.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// A region, or one slice of it.
struct Part {
  int32_t region;
  const Stretch *begin, *end;
  Index pixels;
};

class Regions {
 public:
  Regions(Context& context, const Texture& texture, const View& labels, const View& ids)
      : texture_(texture), places_(texture.image.shape), chosen_(ids.shape[0], {}) {
    found_.find_all(context, labels, texture.mask);
    for (Index r = 0; r < found_.count(); ++r) {
      const Region& region = found_.regions()[r];
      if (const Index number = find_id(ids, region.label); number >= 0) chosen_[number] = region;
    }
  }

  // Calls `body(Part)` for the region, or for its slices in order. An absent region has no part.
  template <class Body>
  void for_each_part(int32_t number, bool by_slice, const Body& body) const {
    const Region& region = chosen_[number];
    const Stretch *next = found_.stretches() + region.begin, *end = found_.stretches() + region.end;
    if (next < end && !by_slice) return body(Part{number, next, end, region.pixels});
    while (next < end) {
      Part part{number, next, next, 0};
      for (; next < end && Position(next->place, places_).plane == plane_of(part); ++next) {
        part.pixels += next->length;
      }
      part.end = next;
      body(part);
    }
  }

  Index plane_of(const Part& part) const { return Position(part.begin->place, places_).plane; }

  // Adds the pairs that lie in the part.
  template <class Pairs>
  void add_pairs(Pace& pace, const Part& part, const Offset& offset, Pairs& pairs) const {
    visit_levels(texture_, [&](const auto* image) { add_pairs(pace, image, part, offset, pairs); });
  }

 private:
  // The label's place among the ids, of which there is at least one, or else -1.
  static Index find_id(const View& ids, int64_t label) {
    const int64_t* id = static_cast<const int64_t*>(ids.data);
    Index first = 0;
    for (Index left = ids.shape[0]; left > 1; left -= left / 2) {
      first += id[first + left / 2] <= label ? left / 2 : 0;
    }
    return id[first] == label ? first : -1;
  }

  // Stretches are short, so their levels are first gathered into blocks. A burst of a fixed
  // length usually takes them all.
  template <class Level, class Pairs>
  [[gnu::noinline]] void add_pairs(Pace& pace, const Level* image, const Part& part,
                                   const Offset& offset, Pairs& pairs) const {
    const Step step(offset.steps);
    if (!step.fits(texture_.image.shape)) return;
    constexpr Index kBurst = 32, kRoom = Pace::kBlock + Stretch::kLongest + kBurst;
    Level firsts[kRoom], seconds[kRoom];
    Index gathered = 0;
    const auto flush = [&] {
      pairs.add(gathered, [code = PairCode(texture_.levels), a = +firsts, b = +seconds](Index i) {
        return code(a[i], b[i]);
      });
      pace.spend(gathered);
      gathered = 0;
    };
    // A burst from any pixel up to this one, or from its neighbour, stays in the image.
    const Index safe_end = size(texture_.image) - kBurst - max<Index>(offset.flat, 0);
    const Index rows = texture_.image.shape[1], columns = texture_.image.shape[2];
    const auto gather = [=, &gathered, &firsts, &seconds, places = places_, flat = offset.flat](
                            const Stretch& stretch, Index into, const Stretch&, Index,
                            Index length) {
      const auto [plane, row, column] = Position(stretch.place + into, places);
      const Index p = (plane * rows + row) * columns + column;
      const auto copy = [&](Index count) {
        std::memcpy(firsts + gathered, image + p, count * sizeof(Level));
        std::memcpy(seconds + gathered, image + p + flat, count * sizeof(Level));
      };
      const bool takes_a_burst = length <= kBurst && p <= safe_end;
      takes_a_burst ? copy(kBurst) : copy(length);
      if ((gathered += length) >= Pace::kBlock) flush();
    };
    merge_stretches(pace, part.begin, part.end, part.begin, part.end, step.shift(places_), gather);
    flush();
  }

  const Texture& texture_;
  Places places_;
  RegionList found_;
  Buffer<Region> chosen_;  // for each id; empty if it is absent
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
