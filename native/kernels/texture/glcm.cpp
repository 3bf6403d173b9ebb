// Grey-level co-occurrence matrices.
#include "core/isa.hpp"
#include "core/simd.hpp"
#include "kernels/common/counting.hpp"
#include "kernels/texture/pairs.hpp"

namespace imkern::IMKERN_ISA {
namespace {

using Bytes = Vec<uint8_t>;
using Words = Vec<uint16_t>;
constexpr Index kChunk = 1 << 17;

// Calls `put(first levels, second levels)` for the vectors that cover a run of pairs, which is at
// least one vector long. Lanes that hold no pair are (0, 0); returns how many those were.
template <class Put>
Index for_each_vector(const Texture& texture, Index start, Index offset, Index count, Put put) {
  const uint8_t* first = static_cast<const uint8_t*>(texture.image.data) + start;
  const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data);
  Index empty = 0;
  const auto put_some = [&](Index i, Bytes keep) {
    if (mask) keep &= Bytes(min(load(mask + start + i), load(mask + start + offset + i)) != 0);
    empty += kVectorBytes - __builtin_popcountll(differing_bytes(keep, Bytes{}));
    put(Words(load(first + i) & keep), Words(load(first + offset + i) & keep));
  };
  for (Index i = 0; i + kVectorBytes <= count; i += kVectorBytes) {
    prefetch(first, offset + i + 8192, 64);
    mask ? put_some(i, ~Bytes{}) : put(Words(load(first + i)), Words(load(first + offset + i)));
  }
  if (const Index rest = count % kVectorBytes) {
    // The last vector overlaps the one before it.
    Bytes lanes{};
    unroll<kVectorBytes>([&](auto lane) { lanes[lane.value] = lane; });
    put_some(count - kVectorBytes, Bytes(lanes >= uint8_t(kVectorBytes - rest)));
  }
  return empty;
}

// A box that is too narrow for vectors becomes an empty one.
Box if_wide(Box box) {
  if (box.length(2) < kVectorBytes || box.size() == 0)
    std::memcpy(box.end, box.begin, sizeof box.end);
  return box;
}

// Up to 16 levels a pair is one byte. Both this and count_as_words shrink `covered`, each offset's
// pairs, to those that they count.
void count_as_bytes(Context& context, const Texture& texture, Box* covered, int64_t* out) {
  const Index offsets = texture.offsets.shape[0], levels = texture.levels;
  for (Index o = 0; o < offsets; ++o) covered[o] = if_wide(covered[o]);
  const Chunks chunks{size(texture.image), kChunk};
  // A chunk goes through every offset while it is in the cache.
  parallel_region(context, chunks.count(), 0.2 * offsets * chunks.total, [&](Tasks& tasks) {
    Counter<uint8_t> counter(256);
    Buffer<int64_t> counts(offsets * 256, 0);
    for (Index chunk; tasks.next(chunk);) {
      for (Index o = 0; o < offsets; ++o) {
        const Index offset = Offset(texture, o).flat;
        counter.start(&counts[o * 256]);
        const auto encode = [&](Index start, Index count) {
          uint8_t* codes = counter.extend(round_up(count, kVectorBytes));
          const auto put = [codes](Words a, Words b) mutable {
            store(codes, a << 4 | b);
            codes += kVectorBytes;
          };
          counter.drop_zeros(for_each_vector(texture, start, offset, count, put));
        };
        for_each_run(texture, covered[o], chunks.begin(chunk), chunks.end(chunk), encode);
        counter.finish();
        if (o % 64 == 63) context.checkpoint();
      }
    }
    const Tasks::Lock lock(tasks);
    for (Index row = 0; row < offsets * levels; ++row) {
      const int64_t* own = &counts[row / levels * 256 + row % levels * 16];
      for (Index b = 0; b < levels; ++b) out[row * levels + b] += own[b];
    }
  });
}

// Up to 256 levels every pair costs a store, and a processor commits two stores in a cycle only if
// they share a cache line. So two offsets are counted together, in a table where a line holds both
// offsets' counters for one first level and 16 differences. Small differences share a line.
class TwinTable {
 public:
  // Two streams of pairs over one box: two offsets, or the two halves of one.
  struct Job {
    Box box;
    Index number[2], shift[2];
  };

  TwinTable(const Texture& texture, Tasks& tasks, int64_t* out)
      : texture_(texture), tasks_(tasks), out_(out), table_(2 << 16, 0) {}

  void count(const Job& job, Index first, Index last) {
    if (&job != job_) finish();
    job_ = &job;
    const Index offsets[] = {Offset(texture_, job.number[0]).flat,
                             Offset(texture_, job.number[1]).flat};
    for_each_run(texture_, job.box, first, last, [&](Index start, Index count) {
      for (int side = 0; side < 2; ++side) {
        const auto put = [codes = codes_[side] + waiting_](Words a, Words b) mutable {
          store(codes, code(a & 255, b));
          store(codes + kLanes<uint16_t>, code(a >> 8, b >> 8));
          codes += kVectorBytes;
        };
        empty_[side] +=
            for_each_vector(texture_, start + job.shift[side], offsets[side], count, put);
      }
      waiting_ += round_up(count, kVectorBytes);
      while (waiting_ >= kBlock) count_block();
    });
  }

  // Adds the counts to the output, and clears them.
  void finish() {
    if (!job_) return;
    for (int side = 0; side < 2; ++side) {
      fill(codes_[side] + waiting_, kBlock - waiting_, code<uint16_t>(0, 0));
      empty_[side] += kBlock - waiting_;
    }
    waiting_ = kBlock;
    count_block();
    const int levels = texture_.levels;
    const Tasks::Lock lock(tasks_);
    for (int a = 0; a < levels; ++a) {
      uint32_t row[256 + 256];
      for (int step = 0; step < 256; step += 16) {
        uint16_t* line = &table_[2 * code<uint16_t>(a, a + step - 8)];
        std::memcpy(row + (a + step + 248) % 256, line, 64);
        std::memset(line, 0, 64);
      }
      for (int b = 0; b < (a + 248) % 16; ++b) row[b] = row[256 + b];
      int64_t *first = matrix(0) + a * levels, *second = matrix(1) + a * levels;
      for (int b = 0; b < levels; ++b) first[b] += row[b] & 0xffff;
      for (int b = 0; b < levels; ++b) second[b] += row[b] >> 16;
    }
    for (int side = 0; side < 2; ++side) matrix(side)[0] -= empty_[side], empty_[side] = 0;
  }

 private:
  // From the top: four bits of b - a + 8, a, and the other four. Only b's low byte counts.
  template <class T>
  static T code(T a, T b) {
    const T difference = b - a + 8;
    return (difference >> 4 << 12) | a << 4 | (difference & 15);
  }

  int64_t* matrix(int side) const {
    return out_ + job_->number[side] * texture_.levels * texture_.levels;
  }

  // Counts the last kBlock codes that wait on each side.
  void count_block() {
    // Neighbours are often equal, so take turns between pixels that lie far apart.
    constexpr Index kStreams = 8, kLength = kBlock / kStreams;
    waiting_ -= kBlock;
    uint16_t* table = table_.data();
    for (const uint16_t *codes = codes_[0] + waiting_, *end = codes + kLength; codes < end;
         ++codes) {
      unroll<kStreams, 2>([&](auto stream, auto side) {
        const Index code = codes[side * kCapacity + stream * kLength];
        if (__builtin_expect(++table[2 * code + side] == 0, 0)) carry(side, code);
      });
    }
  }

  [[gnu::noinline]] void carry(int side, Index code) {
    const Index a = code >> 4 & 255, b = (a + (code >> 12 << 4) + (code & 15) - 8) & 255;
    const Tasks::Lock lock(tasks_);
    matrix(side)[a * texture_.levels + b] += 1 << 16;
  }

  static constexpr Index kBlock = 2048, kCapacity = kBlock + kLongestRun + 32;
  const Texture& texture_;
  Tasks& tasks_;
  int64_t* out_;
  const Job* job_ = nullptr;
  Buffer<uint16_t> table_;
  Index waiting_ = 0, empty_[2] = {};
  alignas(64) uint16_t codes_[2][kCapacity];
};

void count_as_words(Context& context, const Texture& texture, Box* covered, int64_t* out) {
  const Index offsets = texture.offsets.shape[0];
  Buffer<TwinTable::Job> jobs;
  for (Index o = 0; o < offsets; ++o) {
    const Index next = min(o + 1, offsets - 1);
    const Box shared = if_wide(covered[o].intersect(covered[next]));
    if (next > o && 8 * shared.size() > 7 * max(covered[o].size(), covered[next].size())) {
      jobs.push({shared, {o, next}, {0, 0}});
      covered[o] = covered[next] = shared;
      ++o;
    } else {
      Box half = covered[o];
      const int axis = half.length(1) >= 16 ? 1 : half.length(0) >= 16 ? 0 : 2;
      Index shift[3] = {};
      shift[axis] = half.length(axis) / 2;
      half.end[axis] = half.begin[axis] + shift[axis];
      covered[o] = half = if_wide(half);
      if (half.size()) covered[o].end[axis] += shift[axis];
      jobs.push({half, {o, o}, {0, flat_index(texture, shift[0], shift[1], shift[2])}});
    }
  }
  const Chunks chunks{size(texture.image), kChunk / 2};
  const double cost = 0.3 * offsets * chunks.total;
  parallel_region(context, jobs.size() * chunks.count(), cost, [&](Tasks& tasks) {
    TwinTable table(texture, tasks, out);
    for (Index task; tasks.next(task);) {
      const Index chunk = task % chunks.count();
      table.count(jobs[task / chunks.count()], chunks.begin(chunk), chunks.end(chunk));
    }
    table.finish();
  });
}

// Counts the pairs that lie outside `covered`, one by one and straight into the output.
template <class Level>
void count_the_rest(Context& context, const Texture& texture, const Level* image,
                    const Box* covered, int64_t* out) {
  const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data);
  const Index offsets = texture.offsets.shape[0], levels = texture.levels;
  const double pairs = 1.0 * offsets * (size(texture.image) - covered[0].size());
  parallel_for(context, offsets, pairs, [&](Index o) {
    const Offset offset(texture, o);
    const auto count_run = [&](Index p, Index count) {
      const Index q = p + offset.flat, side = levels;
      const Level *first = image + p, *second = image + q;
      int64_t* __restrict matrix = out + o * side * side;
      if (mask) {
        for (Index i = 0; i < count; ++i) {
          if (mask[p + i] && mask[q + i]) ++matrix[first[i] * side + second[i]];
        }
      } else {
#pragma GCC unroll 4
        for (Index i = 0; i < count; ++i) ++matrix[first[i] * side + second[i]];
      }
    };
    offset.anchors(whole(texture)).for_each_slab_outside(covered[o], [&](const Box& slab) {
      for (Index first = 0; first < slab.size(); first += kChunk) {
        if (first) context.checkpoint();
        for_each_run(texture, slab, first, first + kChunk, count_run);
      }
    });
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
  const bool many = levels <= 256 && size(texture.image) >= max<Index>(4096, levels * levels);
  Buffer<Box> covered(out.shape[0], Box{});
  if (many) {
    for (Index o = 0; o < covered.size(); ++o)
      covered[o] = Offset(texture, o).anchors(whole(texture));
    (levels <= 16 ? count_as_bytes : count_as_words)(context, texture, covered.data(), matrices);
  }
  visit_levels(texture, [&](const auto* image) {
    count_the_rest(context, texture, image, covered.data(), matrices);
  });
  if (symmetric) add_transposes(context, out.shape[0], levels, matrices);
}

}  // namespace imkern::IMKERN_ISA
