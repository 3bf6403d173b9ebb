// The smallest box that holds every non-zero element of an array, in one read of it.
//
// Elements are read as bytes, so one loop serves every dtype. A block of zeros is passed over at
// the speed of memory. In any other, a row is searched only where it could widen the box.
#include "core/simd.hpp"
#include "core/strided.hpp"
#include "kernels/texture/declarations.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr int kAxes = 4, kColumns = kAxes - 1;
constexpr Index kBlockBytes = 16384, kBlocksPerTask = 64;

// The number of zeros that the bytes start with.
Index leading_zeros(const uint8_t* bytes, Index count) {
  constexpr Index kStride = 4 * kVectorBytes;
  Index i = 0;
  for (; i + kStride <= count; i += kStride) {
    Vec<uint8_t> seen{};
    unroll<4>([&](auto v) { seen |= load(bytes + i + v * kVectorBytes); });
    if (any(seen)) break;
  }
  while (i + kVectorBytes <= count && !any(load(bytes + i))) i += kVectorBytes;
  while (i < count && bytes[i] == 0) ++i;
  return i;
}

// The number of bytes that are left without their last zeros.
Index length_without_zeros(const uint8_t* bytes, Index count) {
  while (count >= kVectorBytes && !any(load(bytes + count - kVectorBytes))) count -= kVectorBytes;
  while (count > 0 && bytes[count - 1] == 0) --count;
  return count;
}

// A growing box, whose columns are measured in bytes.
class Bounds {
 public:
  explicit Bounds(const View& values) {
    for (int axis = 0; axis < kAxes; ++axis) sides_[axis] = values.shape[axis];
    sides_[kColumns] *= itemsize(values.dtype);
    std::memcpy(begin, sides_, sizeof begin);
  }

  bool is_whole() const {
    bool whole = true;
    for (int axis = 0; axis < kAxes; ++axis) whole &= begin[axis] == 0 && end[axis] == sides_[axis];
    return whole;
  }

  void include(const Bounds& other) {
    for (int axis = 0; axis < kAxes; ++axis) include(axis, other.begin[axis], other.end[axis]);
  }

  // Takes in `count` bytes, of which the first is byte `start` of the array.
  void include_block(const uint8_t* bytes, Index start, Index count) {
    Index done = leading_zeros(bytes, count);
    if (done == count) return;
    count = length_without_zeros(bytes, count);
    Index at[kAxes], flat = start + done;
    for (int axis = kColumns; axis >= 0; flat /= sides_[axis--]) at[axis] = flat % sides_[axis];
    while (done < count) {
      const Index length = min(count - done, sides_[kColumns] - at[kColumns]);
      include_row(bytes + done, at, length);
      done += length;
      at[kColumns] = 0;
      for (int axis = kColumns - 1; ++at[axis] == sides_[axis] && axis > 0;) at[axis--] = 0;
    }
  }

  Index begin[kAxes], end[kAxes] = {};

 private:
  void include(int axis, Index first, Index stop) {
    begin[axis] = min(begin[axis], first);
    end[axis] = max(end[axis], stop);
  }

  // The same for bytes of one row, of which the first is `at` these coordinates.
  void include_row(const uint8_t* bytes, const Index* at, Index count) {
    const Index zeros = leading_zeros(bytes, count), x = at[kColumns];
    if (zeros == count) return;
    for (int axis = 0; axis < kColumns; ++axis) include(axis, at[axis], at[axis] + 1);
    const Index known = clamp(end[kColumns] - x, zeros, count);
    include(kColumns, x + zeros, x + known + length_without_zeros(bytes + known, count - known));
  }

  Index sides_[kAxes];
};

}  // namespace

void bounding_box(Context& context, const View& values, const View& out) {
  constexpr double kNanosecondsPerByte = 0.03;
  const Index width = itemsize(values.dtype);
  const Chunks blocks{size(values), kBlockBytes / width}, chunks{blocks.count(), kBlocksPerTask};
  const Strided source(values);
  const auto include = [&](Index block, Bounds& bounds) {
    alignas(64) uint8_t buffer[kBlockBytes];
    const Index start = blocks.begin(block), count = blocks.size(block);
    const void* bytes = source.read(start, count, buffer);
    bounds.include_block(static_cast<const uint8_t*>(bytes), start * width, count * width);
  };

  // With the last block in hand, most masks that reach every side soon show that they do.
  Bounds last(values);
  if (blocks.total > 0) include(blocks.count() - 1, last);
  Bounds total = last;
  const double cost = kNanosecondsPerByte * width * blocks.total;
  parallel_region(context, chunks.count(), cost, [&](Tasks& tasks) {
    Bounds own = last;
    for (Index chunk; !own.is_whole() && tasks.next(chunk);) {
      for (Index b = chunks.begin(chunk); b < chunks.end(chunk) && !own.is_whole(); ++b) {
        include(b, own);
      }
    }
    const Tasks::Lock lock(tasks);
    total.include(own);
  });

  int64_t* ends = static_cast<int64_t*>(out.data);
  for (int axis = 0; axis < kAxes; ++axis) {
    const Index unit = axis == kColumns ? width : 1;
    ends[2 * axis] = min(total.begin[axis], total.end[axis]) / unit;
    ends[2 * axis + 1] = ceil_div(total.end[axis], unit);
  }
}

}  // namespace imkern::IMKERN_ISA
