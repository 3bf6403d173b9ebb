// Grey-level co-occurrence matrices.
//
// A pair is the level a of a pixel and the level b of the pixel an offset away, and adds one to
// cell (a, b) of that offset's matrix. In a large image, vectors turn most pairs into small codes,
// which are counted in tables that stay in the cache:
//
//     up to 16 levels     count_as_bytes    a code is a byte
//     up to 256 levels    count_as_words    a code is 16 bits, as drawn in dual_table.hpp
//
// Each takes `covered`, for every offset the box of its pairs' first pixels, and shrinks the boxes
// to what it has counted. count_the_rest then takes the pairs outside them one by one: a thin
// border, or all pairs if the image is small or narrow or has more levels.
#include "kernels/common/counting.hpp"
#include "kernels/texture/declarations.hpp"
#include "kernels/texture/dual_table.hpp"
#include "kernels/texture/pair_vectors.hpp"

namespace imkern::IMKERN_ISA {
namespace {

constexpr Index kChunkPixels = 1 << 17;

// The byte code of a pair is 16·a + b, so its counts form a matrix of 16 by 16.
constexpr int kNibbleBits = 4;
constexpr Index kNibbleLevels = 1 << kNibbleBits, kByteCodes = kNibbleLevels * kNibbleLevels;

void encode_as_bytes(const Texture& texture, Index start, Index offset, Index count,
                     Counter<uint8_t>& counter) {
  uint8_t* codes = counter.extend(round_up(count, kVectorBytes));
  const auto put = [codes](Words a, Words b) mutable {
    // Levels are below 16, so the shift moves no bit from one byte of a word to the other.
    store(codes, (a << kNibbleBits) | b);
    codes += kVectorBytes;
  };
  Blanks<1> blanks;
  for_each_vector(texture, start, offset, count, blanks, put);
  counter.drop_zeros(blanks.counts[0]);
}

// Adds the counts of one offset's byte codes to its matrix.
void add_byte_counts(const int64_t* counts, Index levels, int64_t* matrix) {
  for (Index a = 0; a < levels; ++a) {
    for (Index b = 0; b < levels; ++b) matrix[a * levels + b] += counts[a * kNibbleLevels + b];
  }
}

void count_as_bytes(Context& context, const Texture& texture, Box* covered, int64_t* out) {
  constexpr double kNanosecondsPerPair = 0.2;
  constexpr Index kOffsetsPerCheckpoint = 64;
  const Index offsets = texture.offsets.shape[0], levels = texture.levels;
  for (Index o = 0; o < offsets; ++o) covered[o] = if_wide(covered[o]);

  const Chunks chunks{size(texture.image), kChunkPixels};
  const double cost = kNanosecondsPerPair * offsets * chunks.total;
  parallel_region(context, chunks.count(), cost, [&](Tasks& tasks) {
    Counter<uint8_t> counter(kByteCodes);
    Buffer<int64_t> counts(offsets * kByteCodes, 0);
    for (Index chunk; tasks.next(chunk);) {
      // A chunk goes through every offset while it is in the cache.
      for (Index o = 0; o < offsets; ++o) {
        const Index offset = Offset(texture, o).flat;
        const auto encode = [&](Index start, Index count) {
          encode_as_bytes(texture, start, offset, count, counter);
        };
        counter.start(&counts[o * kByteCodes]);
        for_each_run(texture, covered[o], chunks.begin(chunk), chunks.end(chunk), encode);
        counter.finish();
        if ((o + 1) % kOffsetsPerCheckpoint == 0) context.checkpoint();
      }
    }
    const Tasks::Lock lock(tasks);
    for (Index o = 0; o < offsets; ++o) {
      add_byte_counts(&counts[o * kByteCodes], levels, out + o * levels * levels);
    }
  });
}

// Whether `part` is more than seven eighths of `box`, and so leaves little to count one by one.
bool nearly_fills(const Box& part, const Box& box) { return 8 * part.size() > 7 * box.size(); }

// Rows or planes if there are enough that an odd one left over matters little, since cutting across
// the columns makes the runs shorter.
int axis_to_halve(const Box& box) {
  constexpr int kPlanes = 0, kRows = 1, kColumns = 2;
  constexpr Index kEnough = 16;
  if (box.length(kRows) >= kEnough) return kRows;
  if (box.length(kPlanes) >= kEnough) return kPlanes;
  return kColumns;
}

// A job whose sides are the two halves of one offset's box, which shrinks to those halves.
DualTable::Job pair_halves(const Texture& texture, Index offset_number, Box& covered) {
  const int axis = axis_to_halve(covered);
  Index steps[3] = {};  // from the first half to the second
  steps[axis] = covered.length(axis) / 2;

  Box half = covered;
  half.end[axis] = half.begin[axis] + steps[axis];
  half = if_wide(half);
  covered = half;
  if (half.size() > 0) covered.end[axis] += steps[axis];

  const Index shift = flat_index(texture, steps[0], steps[1], steps[2]);
  return {half, {offset_number, offset_number}, {0, shift}};
}

// A dual table needs two streams of pairs. An offset is paired with the next if their boxes nearly
// agree, and else with itself.
void plan_jobs(const Texture& texture, Box* covered, Buffer<DualTable::Job>& jobs) {
  const Index offsets = texture.offsets.shape[0];
  for (Index o = 0; o < offsets;) {
    const Index next = o + 1;
    const Box shared = next < offsets ? if_wide(covered[o].intersect(covered[next])) : Box{};
    if (shared.size() > 0 && nearly_fills(shared, covered[o]) &&
        nearly_fills(shared, covered[next])) {
      jobs.push({shared, {o, next}, {0, 0}});
      covered[o] = covered[next] = shared;
      o += 2;
    } else {
      jobs.push(pair_halves(texture, o, covered[o]));
      o += 1;
    }
  }
}

void count_as_words(Context& context, const Texture& texture, Box* covered, int64_t* out) {
  constexpr double kNanosecondsPerPair = 0.3;
  Buffer<DualTable::Job> jobs;
  plan_jobs(texture, covered, jobs);

  // Tasks go job by job, because a table has to be emptied whenever its job changes.
  const Chunks chunks{size(texture.image), kChunkPixels / DualTable::kSides};
  const double cost = kNanosecondsPerPair * texture.offsets.shape[0] * chunks.total;
  parallel_region(context, jobs.size() * chunks.count(), cost, [&](Tasks& tasks) {
    DualTable table(texture, tasks, out);
    for (Index task; tasks.next(task);) {
      const Index job = task / chunks.count(), chunk = task % chunks.count();
      table.count(jobs[job], chunks.begin(chunk), chunks.end(chunk));
    }
    table.finish();
  });
}

// Counts the pairs that lie outside `covered`, one by one and straight into the output.
template <class Level>
void count_the_rest(Context& context, const Texture& texture, const Level* image,
                    const Box* covered, int64_t* out) {
  constexpr double kNanosecondsPerPair = 1;
  const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data);
  const Index offsets = texture.offsets.shape[0], levels = texture.levels;
  const double cost = kNanosecondsPerPair * offsets * (size(texture.image) - covered[0].size());
  parallel_for(context, offsets, cost, [&](Index o) {
    const Offset offset(texture, o);
    const auto count_run = [&](Index p, Index count) {
      const Index q = p + offset.flat;
      const Index side = levels;  // a copy, which no store to the matrix can seem to change
      const Level *first = image + p, *second = image + q;
      int64_t* __restrict matrix = out + o * side * side;
      if (mask) {
        // The cells are listed first, since a branch on a ragged mask costs more than a count.
        uint32_t cells[kLongestRun];
        Index listed = 0;
        for (Index i = 0; i < count; ++i) {
          cells[listed] = uint32_t(first[i] * side + second[i]);
          listed += min(mask[p + i], mask[q + i]) != 0;
        }
        for (Index i = 0; i < listed; ++i) ++matrix[cells[i]];
      } else {
#pragma GCC unroll 4
        for (Index i = 0; i < count; ++i) ++matrix[first[i] * side + second[i]];
      }
    };
    const Box all_pairs = offset.anchors(whole(texture));
    all_pairs.for_each_slab_outside(covered[o], [&](const Box& slab) {
      for (Index first = 0; first < slab.size(); first += kChunkPixels) {
        if (first > 0) context.checkpoint();
        for_each_run(texture, slab, first, first + kChunkPixels, count_run);
      }
    });
  });
}

// Adds each matrix to its transpose. A task takes a band of rows from the diagonal rightwards, and
// their mirror image, which is a band of columns one cache line wide.
void add_transposes(Context& context, Index matrices, Index levels, int64_t* out) {
  constexpr double kNanosecondsPerCell = 0.5;
  constexpr Index kBandRows = 8;
  const Index bands = ceil_div(levels, kBandRows);
  const double cost = kNanosecondsPerCell * matrices * levels * levels;
  parallel_for(context, matrices * bands, cost, [=](Index task) {
    int64_t* matrix = out + task / bands * levels * levels;
    const Index top = task % bands * kBandRows;
    for (Index j = top; j < levels; ++j) {
      const Index bottom = min(top + kBandRows, j + 1);
      for (Index i = top; i < bottom; ++i) {
        const int64_t sum = matrix[i * levels + j] + matrix[j * levels + i];
        matrix[i * levels + j] = sum;
        matrix[j * levels + i] = sum;
      }
    }
  });
}

// A table must be cleared and read out, which only enough pixels repay.
bool suits_tables(const Texture& texture) {
  constexpr Index kFewestPixels = 4096;
  const Index levels = texture.levels, pixels = size(texture.image);
  return levels <= DualCode::kLevels && pixels >= max(kFewestPixels, levels * levels);
}

}  // namespace

void glcm(Context& context, const Texture& texture, bool symmetric, const View& out) {
  int64_t* matrices = static_cast<int64_t*>(out.data);
  const Index offsets = out.shape[0], levels = texture.levels;
  Buffer<Box> covered(offsets, Box{});
  if (suits_tables(texture)) {
    for (Index o = 0; o < offsets; ++o) covered[o] = Offset(texture, o).anchors(whole(texture));
    if (levels <= kNibbleLevels) {
      count_as_bytes(context, texture, covered.data(), matrices);
    } else {
      count_as_words(context, texture, covered.data(), matrices);
    }
  }
  visit_levels(texture, [&](const auto* image) {
    count_the_rest(context, texture, image, covered.data(), matrices);
  });
  if (symmetric) add_transposes(context, offsets, levels, matrices);
}

}  // namespace imkern::IMKERN_ISA
