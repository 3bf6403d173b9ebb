// Dilation and erosion by any flat footprint, from its chords (Urbach and Wilkinson, 2008).
//
// Each row of the image is read once for a block of the output. Its running maximum is grown from
// one chord length to the next, and at each length is merged into the output rows that those chords
// serve. Scratch is one row and one block, whatever the footprint.
#include "core/isa.hpp"
#include "core/reader.hpp"
#include "core/simd.hpp"
#include "kernels/common/order.hpp"
#include "kernels/morphology/errors.hpp"
#include "kernels/morphology/footprint.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// The output at (y, x) sees `length` pixels from (y + row, x + start).
struct Chord {
  Index row, start, length;
};

// A footprint as sheets: its chords for each offset along the axes before the last two.
class Chords {
 public:
  Chords(const View& footprint, const Index* image_shape, bool reflect)
      : outer_axes(max(0, footprint.ndim - 2)) {
    const Index sign = reflect ? -1 : 1, last = footprint.ndim - 1;
    Buffer<Chord> found;
    for_each_chord(footprint, image_shape, [&](const Index* offset, Index length) {
      bool same_sheet = found.size() > 0;
      for (int axis = 0; axis < outer_axes && same_sheet; ++axis) {
        same_sheet = sheet_offsets.end()[axis - outer_axes] == sign * offset[axis];
      }
      if (!same_sheet) {
        sheet_starts.push(found.size());
        for (int axis = 0; axis < outer_axes; ++axis) sheet_offsets.push(sign * offset[axis]);
      }
      const Chord chord{last ? sign * offset[last - 1] : 0,
                        reflect ? 1 - offset[last] - length : offset[last], length};
      found.push(chord);
      bool own_plane = true;
      for (int axis = 0; axis < outer_axes; ++axis) own_plane &= offset[axis] == 0;
      sees_own_plane |= own_plane;
      up = max(up, -chord.row), down = max(down, chord.row);
      left = max(left, -chord.start), right = max(right, chord.start + length - 1);
    });
    sheet_starts.push(found.size());

    Buffer<double> lengths;
    Buffer<int32_t> order;
    for (const Chord& chord : found)
      order.push(int32_t(lengths.size())), lengths.push(chord.length);
    for (Index s = 0; s < sheets(); ++s) {
      sort_by(lengths.data(), &order[sheet_starts[s]], sheet_starts[s + 1] - sheet_starts[s]);
    }
    for (const int32_t i : order) chords.push(found[i]);
  }

  Index sheets() const { return sheet_starts.size() - 1; }

  int outer_axes;
  Buffer<Chord> chords;  // sheet by sheet, shortest first
  Buffer<Index> sheet_starts, sheet_offsets;
  Index up = 0, down = 0, left = 0, right = 0;
  bool sees_own_plane = false;
};

template <class Key>
class Filter {
 public:
  Filter(Context& context, const View& image, const View& valid, const View& footprint,
         Method method, const View& out)
      : context_(context),
        image_(image),
        valid_(valid),
        target_(out),
        order_(image.dtype, method == Method::Erosion),
        footprint_(footprint, image.shape, method == Method::Dilation),
        height_(image.ndim > 1 ? image.shape[image.ndim - 2] : 1),
        width_(image.shape[image.ndim - 1]) {
    // The output rows in use at one time should stay in the first-level cache, yet a block must be
    // large beside the margins that it reads.
    const Index tall = footprint_.up + footprint_.down + 1;
    const Index wide = max(max<Index>(32768 / tall, 512) / Index(sizeof(Key)),
                           2 * (footprint_.left + footprint_.right));
    strips_ = {width_, round_up(ceil_div(width_, ceil_div(width_, wide)), kLanes<Key>)};
    bands_ = {height_, min(height_, max<Index>(6 * tall, 65536 / sizeof(Key) / strips_.length))};
  }

  void run() {
    const Index blocks = bands_.count() * strips_.count(), planes = size(image_) / height_ / width_;
    const double cost = 0.4 * (footprint_.chords.size() + 10) * size(image_) / kLanes<Key>;
    parallel_region(context_, planes * blocks, cost, [&](Tasks& tasks) {
      const Index span = footprint_.left + strips_.length + footprint_.right + 2 * kLanes<Key>;
      Scratch scratch{RawReader<Key>(image_, span), MaskReader(valid_, span), Buffer<Key>(span),
                      Buffer<Key>(bands_.length * stride())};
      for (Index task; tasks.next(task);) {
        filter_block(task / blocks, task % blocks / strips_.count(), task % strips_.count(),
                     scratch);
      }
    });
  }

 private:
  struct Scratch {
    RawReader<Key> source;
    MaskReader valid;
    Buffer<Key> line, block;
  };

  Index stride() const { return strips_.length + 64 / sizeof(Key); }

  // The plane that a sheet reads for this one, or -1 if that is outside the image.
  Index source_plane(Index plane, Index sheet) const {
    Index source = 0, step = 1;
    for (int axis = footprint_.outer_axes - 1; axis >= 0; --axis) {
      const Index side = image_.shape[axis];
      const Index at =
          plane / step % side + footprint_.sheet_offsets[sheet * footprint_.outer_axes + axis];
      if (at < 0 || at >= side) return -1;
      source += at * step;
      step *= side;
    }
    return source;
  }

  void filter_block(Index plane, Index band, Index strip, Scratch& scratch) const {
    const Index top = bands_.begin(band), rows = bands_.size(band);
    const Index x = strips_.begin(strip), columns = strips_.size(strip);
    Key* block = scratch.block.data();
    fill(block, rows * stride(), order_.lowest);
    for (Index sheet = 0; sheet < footprint_.sheets(); ++sheet) {
      const Index source = source_plane(plane, sheet);
      const Index end = source < 0 ? 0 : min(height_, top + rows + footprint_.down);
      for (Index y = max<Index>(0, top - footprint_.up); y < end; ++y) {
        if (footprint_.chords.size() > 128) context_.checkpoint();
        read_line((source * height_ + y) * width_, x, scratch);
        merge_line(sheet, y - top, rows, columns, scratch.line.data(), block);
      }
    }
    for (Index row = 0; row < rows; ++row) {
      // A NaN is an error even where the footprint misses it.
      if (!footprint_.sees_own_plane) read_line((plane * height_ + top + row) * width_, x, scratch);
      const Index first = (plane * height_ + top + row) * width_ + x;
      const uint8_t* valid = scratch.valid.read(first, columns);
      const Key* originals = valid ? scratch.source.read(first, columns) : nullptr;
      order_.decode(block + row * stride(), valid, originals, columns);
      target_.write(first, columns, block + row * stride());
    }
  }

  // Fills the line with the keys from column x - left on, and zeros beyond the image.
  void read_line(Index row_start, Index x, Scratch& scratch) const {
    const Index first = max<Index>(0, x - footprint_.left), before = first - x + footprint_.left;
    const Index count = min(width_ - first, scratch.line.size() - before);
    Key* line = scratch.line.data();
    const Key* values = scratch.source.read(row_start + first, count);
    prefetch(values, 2 * width_ * sizeof(Key), count * sizeof(Key));
    fill<Key>(line, before, 0);
    const uint8_t* valid = scratch.valid.read(row_start + first, count);
    if (!order_.encode(values, valid, order_.lowest, count, line + before)) fail(kImageHoldsNaN);
    fill<Key>(line + before + count, scratch.line.size() - before - count, 0);
  }

  void merge_line(Index sheet, Index y, Index rows, Index columns, Key* line, Key* block) const {
    const Index span = footprint_.left + columns + footprint_.right;
    const Chord* chord = &footprint_.chords[footprint_.sheet_starts[sheet]];
    const Chord* end = &footprint_.chords[footprint_.sheet_starts[sheet + 1]];
    for (Index length = 1; chord < end; ++chord) {
      const Index row = y - chord->row;
      if (row < 0 || row >= rows) continue;
      while (length < chord->length) {
        const Index step = min(length, chord->length - length);
        length += step;
        merge(line, line + step, span - length + 1);
      }
      merge(block + row * stride(), line + footprint_.left + chord->start, columns);
    }
  }

  static void merge(Key* into, const Key* from, Index count) {
#pragma GCC unroll 2
    for (Index i = 0; i < count; i += kLanes<Key>)
      store(into + i, max(load(into + i), load(from + i)));
  }

  Context& context_;
  const View &image_, &valid_;
  Strided target_;
  Order<Key> order_;
  Chords footprint_;
  Index height_, width_;
  Chunks bands_, strips_;
};

}  // namespace

void extreme_filter(Context& context, const View& image, const View& valid, const View& footprint,
                    Method method, const View& out) {
  visit_width(image.dtype, [&](auto zero) {
    Filter<decltype(zero)>(context, image, valid, footprint, method, out).run();
  });
}

}  // namespace imkern::IMKERN_ISA
