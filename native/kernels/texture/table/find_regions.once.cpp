// The regions of an image of labels, as lists of their stretches along rows.
//
// One pass cuts the rows where the label changes, comparing eight bytes at a time. The stretches
// are then sorted by label. So nothing grows with the greatest label, and only the pass itself
// with the size of the image.
#include <type_traits>

#include "core/strided.hpp"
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

// The first index after `start` at which the label changes, or `count`.
template <class Label>
Index end_of_stretch(const Label* labels, Index start, Index count) {
  constexpr Index kPerWord = sizeof(uint64_t) / sizeof(Label), kBits = 8 * sizeof(Label);
  Index end = start + 1;
  for (; end + kPerWord <= count; end += kPerWord) {
    uint64_t these, before;
    std::memcpy(&these, labels + end, sizeof these);
    std::memcpy(&before, labels + end - 1, sizeof before);
    if (these != before) return end + __builtin_ctzll(these ^ before) / kBits;
  }
  while (end < count && labels[end] == labels[start]) ++end;
  return end;
}

// Lists the stretches of one channel, which is (planes, rows, columns), in the order of places.
template <class Label>
void cut_rows(Pace& pace, const View& channel, Buffer<Found>& found) {
  const Index planes = channel.shape[0], rows = channel.shape[1], columns = channel.shape[2];
  const Places places(channel.shape);
  const Strided source(channel);
  const bool is_bool = channel.dtype == DType::Bool;
  Label buffer[Stretch::kLongest];
  for (Index row = 0; columns && row < planes * rows; ++row) {
    const Index start = row / rows << places.plane_shift | row % rows << places.row_shift;
    for (Index left = 0; left < columns; left += Stretch::kLongest) {
      const Index count = min(Stretch::kLongest, columns - left);
      const auto* labels =
          static_cast<const Label*>(source.read(row * columns + left, count, buffer));
      for (Index x = 0, end; x < count; x = end) {
        end = end_of_stretch(labels, x, count);
        if (labels[x] > 0)
          found.push({is_bool ? 1 : uint64_t(labels[x]), {start + left + x, end - x}});
      }
      pace.spend(count);
    }
  }
}

// `found` is sorted by label.
void add_regions(Pace& pace, const Buffer<Found>& found, Index channel, RegionList& list) {
  if (list.stretches.empty()) list.stretches.reserve(found.size());
  pace.for_each(found.size(), [&](Index i) {
    if (i == 0 || found[i].label != found[i - 1].label) {
      const Index begin = list.stretches.size();
      list.regions.push_back({int64_t(found[i].label), channel, 0, begin, begin});
    }
    list.stretches.push_back(found[i].stretch);
    list.regions.back().pixels += found[i].stretch.length;
    list.regions.back().end += 1;
  });
}

}  // namespace

Places::Places(const Index sides[3])
    : row_shift(bits_with_margin(sides[2])), plane_shift(row_shift + bits_with_margin(sides[1])) {}

RegionList find_regions(Context& context, const View& labels) {
  Pace pace(context);
  RegionList list;
  Buffer<Found> found;
  for (Index channel = 0; channel < labels.shape[0]; ++channel) {
    char* data = static_cast<char*>(labels.data) + channel * labels.strides[0];
    const View volume{data, labels.dtype, 3, labels.shape + 1, labels.strides + 1};
    found.reset(0);
    visit(labels.dtype, [&](auto zero) {
      if constexpr (std::is_integral_v<decltype(zero)>)
        cut_rows<decltype(zero)>(pace, volume, found);
    });
    sort_by_key(pace, found, [](const Found& item) { return item.label; });
    add_regions(pace, found, channel, list);
    if (labels.dtype == DType::Bool && found.size() == 0)
      list.regions.push_back({1, channel, 0, 0, 0});
  }
  return list;
}

}  // namespace imkern
