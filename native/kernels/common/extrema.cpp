// The least and greatest value of an array, in one pass.
#include "kernels/common/order.hpp"
#include "kernels/common/planes.hpp"
#include "kernels/histograms/declarations.hpp"

namespace imkern::IMKERN_ISA {
namespace {

template <class Key>
struct Bounds {
  Key least = Key(~Key{}), greatest = 0;

  // Pictures often reach both ends of their dtype, and then the rest need not be read.
  bool is_everything() const { return least == 0 && greatest == Key(~Key{}); }

  void include(Key low, Key high) {
    least = min(least, low);
    greatest = max(greatest, high);
  }
};

template <class Key>
Bounds<Key> scan(const Order<Key> order, const Key* values, const uint8_t* used, Index count) {
  Bounds<Key> bounds;
  if (used) {
    for (Index i = 0; i < count; ++i) {
      const Key key = order.key(values[i]), unused = Key(0 - Key(used[i] == 0));
      bounds.include(key | unused, key & ~unused);
    }
  } else {
    for (Index i = 0; i < count; ++i) bounds.include(order.key(values[i]), order.key(values[i]));
  }
  return bounds;
}

}  // namespace

bool extrema(Context& context, const View& values, const View& mask, const View& out) {
  bool found = false;
  visit_width(values.dtype, [&](auto zero) {
    using Key = decltype(zero);
    const Order<Key> order(values.dtype);
    const Chunks chunks{size(values), Index(65536 / sizeof(Key))};
    Bounds<Key> total;
    parallel_region(context, chunks.count(), 0.03 * sizeof(Key) * chunks.total, [&](Tasks& tasks) {
      PlaneReader<Key> source(values);
      PlaneReader<uint8_t> used(mask);
      Bounds<Key> own;
      for (Index chunk; tasks.next(chunk);) {
        if (own.is_everything()) continue;
        const Index start = chunks.begin(chunk), count = chunks.size(chunk);
        const auto found_here =
            scan(order, source.read(start, count), used.read(start, count), count);
        own.include(found_here.least, found_here.greatest);
      }
      const Tasks::Lock lock(tasks);
      total.include(own.least, own.greatest);
    });
    const Key result[] = {order.bits(total.least), order.bits(total.greatest)};
    std::memcpy(out.data, result, sizeof result);
    found = total.least <= total.greatest;
  });
  return found;
}

}  // namespace imkern::IMKERN_ISA
