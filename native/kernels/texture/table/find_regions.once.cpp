// The regions of an image of labels, as lists of their stretches along rows.
//
// One pass cuts the rows where the label changes, and the stretches are then sorted by label. So
// nothing grows with the greatest label, and only the pass itself with the size of the image.
#include <type_traits>

#include "core/reader.hpp"
#include "core/simd.hpp"
#include "imkern/texture_table.hpp"
#include "kernels/texture/table/sorting.hpp"

namespace imkern {
namespace {

struct Found {
  uint64_t label;
  Stretch stretch;
};

// The bits that hold any number below twice this side.
int bits_with_margin(Index side) { return 65 - __builtin_clzll(side | 1); }

// Calls `body(begin, end)` for each stretch of 0..count-1 within which neither array changes.
template <class Label, class Body>
void for_each_stretch(const Label* labels, const uint8_t* used, Index count, const Body& body) {
  constexpr Index kWordBits = 64;
  // Whether each pixel is the last of its stretch.
  uint8_t is_last[Stretch::kLongest];
  for (Index x = 0; x < count - 1; ++x) is_last[x] = labels[x] != labels[x + 1];
  for (Index x = 0; used && x < count - 1; ++x) is_last[x] |= used[x] != used[x + 1];
  is_last[count - 1] = true;
  fill<uint8_t>(is_last + count, round_up(count, kWordBits) - count, false);

  for (Index word = 0, begin = 0; word < count; word += kWordBits) {
    uint64_t bits = 0;
    for (Index x = 0; x < kWordBits; x += kVectorBytes) {
      bits |= differing_bytes(load(is_last + word + x), Vec<uint8_t>{}) << x;
    }
    for (; bits; bits &= bits - 1) {
      const Index end = word + __builtin_ctzll(bits) + 1;
      body(begin, end);
      begin = end;
    }
  }
}

// Lists the stretches of (planes, rows, columns) in the order of their places: those of every
// label, or of the labels above 0.
template <class Label>
void cut_rows(Pace& pace, const View& volume, const View& mask, bool all, Buffer<Found>& found) {
  const Index planes = volume.shape[0], rows = volume.shape[1], columns = volume.shape[2];
  const Places places(volume.shape);
  const bool is_bool = volume.dtype == DType::Bool;
  RawReader<Label> label_reader(volume, Stretch::kLongest);
  MaskReader mask_reader(mask, Stretch::kLongest);

  const auto cut = [&](Index flat, Index count, Index place) {
    const Label* labels = label_reader.read(flat, count);
    const uint8_t* used = mask_reader.read(flat, count);
    // A stretch that isn't wanted is overwritten by the next, which costs less than a branch.
    Index size = found.size();
    found.resize(size + count);
    for_each_stretch(labels, used, count, [&](Index begin, Index end) {
      const Label label = labels[begin];
      found[size] = {is_bool ? label != 0 : uint64_t(label), {place + begin, end - begin}};
      size += (all | (label > 0)) & (!used || used[begin]);
    });
    found.resize(size);
    pace.spend(count);
  };
  for (Index plane = 0, flat = 0; rows && columns && plane < planes; ++plane) {
    for (Index row = 0; row < rows; ++row, flat += columns) {
      const Index place = plane << places.plane_shift | row << places.row_shift;
      for (Index left = 0; left < columns; left += Stretch::kLongest) {
        cut(flat + left, min(Stretch::kLongest, columns - left), place + left);
      }
    }
  }
}

}  // namespace

Places::Places(const Index sides[3])
    : row_shift(bits_with_margin(sides[2])), plane_shift(row_shift + bits_with_margin(sides[1])) {}

RegionList::RegionList() = default;
RegionList::~RegionList() = default;
Index RegionList::count() const { return regions_.size(); }
const Region* RegionList::regions() const { return regions_.data(); }
const Stretch* RegionList::stretches() const { return stretches_.data(); }

void RegionList::find(Context& context, const View& labels) {
  for (Index channel = 0; channel < labels.shape[0]; ++channel) {
    context.checkpoint();
    char* data = static_cast<char*>(labels.data) + channel * labels.strides[0];
    const View volume{data, labels.dtype, 3, labels.shape + 1, labels.strides + 1};
    add_channel(context, volume, View{}, channel, /*all=*/false);
    if (labels.dtype == DType::Bool && count() == channel)
      regions_.push_back({1, channel, 0, 0, 0});
  }
}

void RegionList::find_all(Context& context, const View& labels, const View& mask) {
  add_channel(context, labels, mask, 0, /*all=*/true);
}

void RegionList::add_channel(Context& context, const View& labels, const View& mask, Index channel,
                             bool all) {
  Pace pace(context);
  Buffer<Found> found;
  visit(labels.dtype, [&](auto zero) {
    using Label = decltype(zero);
    if constexpr (std::is_integral_v<Label>) cut_rows<Label>(pace, labels, mask, all, found);
  });
  sort_by_key(pace, found, [](const Found& item) { return item.label; });

  if (stretches_.empty()) stretches_.reserve(found.size());
  pace.for_each(found.size(), [&](Index i) {
    if (i == 0 || found[i].label != found[i - 1].label) {
      const Index begin = stretches_.size();
      regions_.push_back({int64_t(found[i].label), channel, 0, begin, begin});
    }
    stretches_.push_back(found[i].stretch);
    regions_.back().pixels += found[i].stretch.length;
    regions_.back().end += 1;
  });
}

}  // namespace imkern
