// Reads one region of an image: packs its values, drops those that aren't kept, and makes its grey
// levels. Every family starts from this.
#pragma once

#include "kernels/texture/table/merging.hpp"
#include "kernels/texture/table/patch.hpp"

namespace imkern::IMKERN_ISA {
namespace {

class PackedRegion {
 public:
  // `sides` are those of one channel.
  PackedRegion(Pace& pace, const Index sides[3]) : pace_(pace), places_(sides) {}

  // The views are (planes, rows, columns), and the mask is optional.
  void read(const View& image, const View& mask, const Region& region, const Stretch* stretches,
            double keep_low, double keep_high) {
    lay_out(region, stretches);
    make_room(region.pixels);
    visit(image.dtype, [&](auto zero) { read_values<decltype(zero)>(image); });
    const bool are_finite = find_ends();
    if (!mask.data && are_finite && keep_low <= least_ && greatest_ <= keep_high) return;
    drop_pixels(mask, keep_low, keep_high);
    if (!find_ends()) fail("image holds NaN or infinity in a region; leave it out with mask=");
  }

  // The region must have pixels.
  [[gnu::noinline]] void grade(const Grading& grading) {
    const bool has_own_ends = grading.low != grading.low;
    const double unit = grading.unit, low = has_own_ends ? least_ * unit : grading.low;
    double steps = 1, span = grading.width;
    if (grading.levels) {
      steps = grading.levels, span = (has_own_ends ? greatest_ : grading.high) - low;
      if (span * steps == kInfinity)
        fail("image holds values too far apart for float64; give range=");
      if (span == 0) span = 1;
    }
    const auto level_of = [=, top = double(grading.top)](double value) {
      return int32_t(clamp((value * unit - low) * steps / span, 0.0, top));
    };
    level_bound_ = level_of(greatest_) + 1;
    if (level_bound_ > kMostLevels) {
      fail(
          "bin_width makes more than 65536 grey levels; widen it, or narrow the values with "
          "range= or keep=");
    }
    uint32_t* levels = levels_;
    pace_.for_each(pixels(), [=, values = values()](Index i) { levels[i] = level_of(values[i]); });
  }

  Index pixels() const { return kept_.pixels(); }
  const double* values() const { return values_; }
  Patch patch() const { return patch_of(kept_, {whole_.data(), whole_.size()}); }

  // Calls `body(Patch)` for the region, or for each of its slices that has pixels.
  template <class Body>
  void for_each_patch(bool by_slice, const Body& body) const {
    Shape kept = kept_, whole{whole_.data(), whole_.size()};
    while (kept.count) {
      const Index plane = plane_of(kept.spans[0]), last = by_slice ? plane : kLastPlane;
      if (by_slice) take_planes(whole, plane - 1);
      body(patch_of(take_planes(kept, last), take_planes(whole, last)));
    }
  }

 private:
  // Values are read so many at a time, even beyond their span. No vector is wider.
  static constexpr Index kBurst = 32;
  static constexpr Index kMostLevels = 65536, kLastPlane = PTRDIFF_MAX;

  Index plane_of(const Span& span) const { return Position(span.place, places_).plane; }

  const char* start_of(const Span& span, const View& view) const {
    const auto [plane, row, column] = Position(span.place, places_);
    return static_cast<const char*>(view.data) + plane * view.strides[0] + row * view.strides[1] +
           column * view.strides[2];
  }

  Patch patch_of(const Shape& kept, const Shape& whole) const {
    return {kept, whole, levels_ + kept.first(), level_bound_, extent_, room_};
  }

  // Splits off the spans up to the end of a plane.
  Shape take_planes(Shape& rest, Index last_plane) const {
    Index count = last_plane == kLastPlane ? rest.count : 0;
    while (count < rest.count && plane_of(rest.spans[count]) <= last_plane) ++count;
    const Shape taken{rest.spans, count};
    rest = {rest.spans + count, rest.count - count};
    return taken;
  }

  // One block holds all the arrays, since a large block is faulted in by large pages.
  void make_room(Index pixels) {
    constexpr Index kArrays = 7;  // the values take two
    const Index length = round_up(pixels, kBurst) + kBurst;
    memory_.reset(kArrays * length * sizeof(uint32_t));
    values_ = reinterpret_cast<double*>(memory_.data());
    levels_ = reinterpret_cast<uint32_t*>(values_ + length);
    room_ = {levels_ + length, levels_ + 2 * length, levels_ + 3 * length, levels_ + 4 * length};
  }

  void lay_out(const Region& region, const Stretch* stretches) {
    whole_.reset(region.end - region.begin);
    uint32_t packed = 0;
    Index top = PTRDIFF_MAX, bottom = 0, left = PTRDIFF_MAX, right = 0;
    pace_.for_each(whole_.size(), [&](Index s) {
      const auto [place, length] = stretches[region.begin + s];
      whole_[s] = {place, packed, uint32_t(length)};
      packed += length;
      const Position at(place, places_);
      top = min(top, at.row), bottom = max(bottom, at.row + 1);
      left = min(left, at.column), right = max(right, at.column + length);
    });
    kept_ = {whole_.data(), whole_.size()};
    const Index depth = packed ? plane_of(whole_.end()[-1]) - plane_of(whole_[0]) + 1 : 0;
    extent_ = max(depth, max(bottom - top, right - left));
  }

  template <class T>
  [[gnu::noinline]] void read_values(const View& image) {
    const Index stride = image.strides[2] / Index(sizeof(T));
    for (const Span span : whole_) {
      const T* source = reinterpret_cast<const T*>(start_of(span, image));
      double* __restrict values = values_ + span.first;
      const Index left_in_row = image.shape[2] - Position(span.place, places_).column;
      if (stride == 1 && round_up(span.length, kBurst) <= left_in_row) {
        for (Index done = 0; done < span.length; done += kBurst) {
          for (Index i = done; i < done + kBurst; ++i) values[i] = double(source[i]);
        }
      } else {
        for (Index i = 0; i < span.length; ++i) values[i] = double(source[i * stride]);
      }
      pace_.spend(span.length);
    }
    if (sizeof(T) > 1 || image.dtype != DType::Bool) return;
    pace_.for_each(pixels(), [values = values_](Index i) { values[i] = min(values[i], 1.0); });
  }

  // Returns whether the values are all finite.
  [[gnu::noinline]] bool find_ends() {
    double* values = values_;
    const Index count = pixels();
    if (count == 0) return true;
    store(values + count, splat(values[0]));
    Vec<double> least = splat(kInfinity), greatest = -least;
    Vec<int64_t> is_nan{};
    pace_.for_each_block(count, [&](Index begin, Index end) {
      for (Index i = begin; i < end; i += kLanes<double>) {
        const Vec<double> some = load(values + i);
        least = min(least, some), greatest = max(greatest, some), is_nan |= some != some;
      }
    });
    least_ = least[0], greatest_ = greatest[0];
    for (Index lane = 1; lane < kLanes<double>; ++lane) {
      least_ = min(least_, least[lane]), greatest_ = max(greatest_, greatest[lane]);
    }
    return !any(is_nan) && -kInfinity < least_ && greatest_ < kInfinity;
  }

  // Cuts the spans round the pixels that are dropped, and closes up the values. NaN isn't dropped.
  [[gnu::noinline]] void drop_pixels(const View& mask, double low, double high) {
    uint32_t packed = 0;
    pieces_.reset(0);
    for (const Span span : whole_) {
      const double* values = values_ + span.first;
      char is_kept[Stretch::kLongest];
      for (Index i = 0; i < span.length; ++i) is_kept[i] = !(values[i] < low) & !(values[i] > high);
      if (mask.data) {
        const char* used = start_of(span, mask);
        for (Index i = 0, stride = mask.strides[2]; i < span.length; ++i)
          is_kept[i] &= used[i * stride] != 0;
      }
      const auto next = [&](bool wanted, uint32_t from) {
        const void* found = std::memchr(is_kept + from, wanted, span.length - from);
        return found ? uint32_t(static_cast<const char*>(found) - is_kept) : span.length;
      };
      for (uint32_t start, stop = 0; (start = next(true, stop)) < span.length;) {
        stop = next(false, start);
        pieces_.push({span.place + start, packed, stop - start});
        std::memmove(values_ + packed, values + start, (stop - start) * sizeof(double));
        packed += stop - start;
      }
      pace_.spend(span.length);
    }
    kept_ = {pieces_.data(), pieces_.size()};
  }

  Pace& pace_;
  Places places_;
  Buffer<Span> whole_, pieces_;
  Shape kept_{};  // one or the other of those
  Buffer<char> memory_;
  double* values_ = nullptr;
  double least_ = 0, greatest_ = 0;
  uint32_t* levels_ = nullptr;
  Room room_{};
  Index level_bound_ = 0, extent_ = 0;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
