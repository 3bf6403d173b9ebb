// Grey-level co-occurrence matrices.
#include "core/isa.hpp"
#include "kernels/counting.hpp"
#include "kernels/pairs.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// For many pairs of few levels: turns each pair into one code, and counts the codes.
template <class Code>
void count_codes(Context& context, const Texture& texture, int64_t* out) {
  const uint8_t* image = static_cast<const uint8_t*>(texture.image.data);
  const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data);
  const Index offsets = texture.offsets.shape[0], cells = texture.levels * texture.levels;
  const Chunks chunks{size(texture.image), 1 << 17};
  const double cost = 0.15 * sizeof(Code) * offsets * chunks.total;
  parallel_region(context, offsets * chunks.count(), cost, [&](Tasks& tasks) {
    Counter<Code> counter(cells);
    Buffer<int64_t> counts(cells, 0);
    counter.start(counts.data());
    Index current = -1;
    const auto hand_in = [&] {
      if (current < 0) return;
      counter.finish();
      const Tasks::Lock lock(tasks);
      int64_t* __restrict matrix = out + current * cells, * __restrict own = counts.data();
      for (Index cell = 0, n = cells; cell < n; ++cell) matrix[cell] += own[cell], own[cell] = 0;
    };
    for (Index task; tasks.next(task);) {
      const Index number = task / chunks.count(), chunk = task % chunks.count();
      if (number != current) hand_in();
      current = number;
      const Offset offset(texture, number);
      const Box anchors = offset.anchors(whole(texture));
      const auto encode = [&](Index start, Index count) {
        const uint8_t* __restrict first = image + start, * __restrict second = first + offset.flat;
        Code* __restrict codes = counter.extend(count);
        const Code levels = Code(texture.levels);
        for (Index i = 0; i < count; ++i) codes[i] = Code(first[i] * levels + second[i]);
        if (!mask) return;
        const uint8_t *a = mask + start, *b = a + offset.flat;
        counter.filter(count, [a, b](Index i) { return min(a[i], b[i]) != 0; });
      };
      for_each_run(texture, anchors, chunks.begin(chunk), min(chunks.end(chunk), anchors.size()),
                   Counter<Code>::kBlock, encode);
    }
    hand_in();
  });
}

// For matrices that are large beside the image: counts straight into the output.
template <class Level>
void count_in_place(Context& context, const Texture& texture, const Level* image, int64_t* out) {
  const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data);
  const Index offsets = texture.offsets.shape[0], levels = texture.levels;
  parallel_for(context, offsets, 1.0 * offsets * size(texture.image), [&](Index number) {
    const Offset offset(texture, number);
    const Box anchors = offset.anchors(whole(texture));
    const Chunks chunks{anchors.size(), 1 << 18};
    const auto count_run = [=, matrix = out + number * levels * levels](Index start, Index count) {
      for (Index p = start; p < start + count; ++p) {
        const Index q = p + offset.flat;
        if (!mask || (mask[p] && mask[q])) ++matrix[image[p] * levels + image[q]];
      }
    };
    for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
      if (chunk) context.checkpoint();
      for_each_run(texture, anchors, chunks.begin(chunk), chunks.end(chunk), chunks.length,
                   count_run);
    }
  });
}

void add_transposes(Context& context, Index matrices, Index levels, int64_t* out) {
  constexpr Index kSide = 8;
  const Index bands = ceil_div(levels, kSide);
  parallel_for(context, matrices * bands, 0.5 * matrices * levels * levels, [=](Index task) {
    int64_t* matrix = out + task / bands * levels * levels;
    const Index top = task % bands * kSide;
    for (Index j = top; j < levels; ++j) {
      for (Index i = top; i < min(top + kSide, j + 1); ++i) {
        matrix[j * levels + i] = matrix[i * levels + j] += matrix[j * levels + i];
      }
    }
  });
}

}  // namespace

void glcm(Context& context, const Texture& texture, bool symmetric, const View& out) {
  int64_t* matrices = static_cast<int64_t*>(out.data);
  const Index levels = texture.levels;
  if (levels > 256 || size(texture.image) < max<Index>(4096, 2 * levels * levels)) {
    visit_levels(texture, [&](auto* image) { count_in_place(context, texture, image, matrices); });
  } else if (levels <= 16) {
    count_codes<uint8_t>(context, texture, matrices);
  } else {
    count_codes<uint16_t>(context, texture, matrices);
  }
  if (symmetric) add_transposes(context, out.shape[0], levels, matrices);
}

}  // namespace imkern::IMKERN_ISA
