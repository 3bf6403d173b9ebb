// Texture features of whole regions, and of given matrices.
#include "core/isa.hpp"
#include "core/reader.hpp"
#include "kernels/features.hpp"
#include "kernels/pairs.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// Pixels of one region that are adjacent in a row.
struct Stretch {
  Index at[3], length;
};

// Each pixel's region, and each region's stretches.
class Regions {
 public:
  Regions(Context& context, const Texture& texture, const View& labels, const View& ids)
      : owners(size(texture.image)), starts((labels.data ? ids.shape[0] : 1) + 2, 0) {
    find_owners(context, texture, labels, ids);
    // A counting sort, which leaves region r with stretches starts[r]..starts[r + 1]-1.
    for_each_stretch(context, texture, [&](int32_t owner, const Stretch&) { ++starts[owner + 2]; });
    for (Index r = 2; r < starts.size(); ++r) starts[r] += starts[r - 1];
    stretches.reset(starts.end()[-1]);
    for_each_stretch(context, texture, [&](int32_t owner, const Stretch& stretch) {
      stretches[starts[owner + 1]++] = stretch;
    });
  }

  Buffer<int32_t> owners;  // -1 for none
  Buffer<Index> starts;
  Buffer<Stretch> stretches;

 private:
  void find_owners(Context& context, const Texture& texture, const View& labels, const View& ids) {
    const int64_t* id = static_cast<const int64_t*>(ids.data);
    const auto owner_of = [&](int64_t label) {
      Index first = 0;
      for (Index left = ids.shape[0]; left > 1; left -= left / 2) {
        first += id[first + left / 2] <= label ? left / 2 : 0;
      }
      return id[first] == label ? int32_t(first) : -1;
    };
    const Chunks chunks{owners.size(), 8192};
    parallel_region(context, chunks.count(), chunks.total, [&](Tasks& tasks) {
      Reader<int64_t> reader(labels, chunks.length);
      for (Index chunk; tasks.next(chunk);) {
        const Index start = chunks.begin(chunk), count = chunks.size(chunk);
        int32_t* __restrict owner = &owners[start];
        if (const int64_t* label = reader.read(start, count)) {
          for (Index i = 0; i < count; ++i) {
            owner[i] = i && label[i] == label[i - 1] ? owner[i - 1] : owner_of(label[i]);
          }
        } else {
          fill(owner, count, 0);
        }
        if (const uint8_t* used = static_cast<const uint8_t*>(texture.mask.data)) {
          for (Index i = 0; i < count; ++i) owner[i] |= -int32_t(used[start + i] == 0);
        }
      }
    });
  }

  template <class Body>
  void for_each_stretch(Context& context, const Texture& texture, const Body& body) const {
    const Index* shape = texture.image.shape;
    for (Index row = 0; row < shape[0] * shape[1]; ++row) {
      if (row % 64 == 63) context.checkpoint();
      const int32_t* owner = owners.data() + row * shape[2];
      for (Index x = 0, end = 0; x < shape[2]; x = end) {
        while (end < shape[2] && end < x + kLongestRun && owner[end] == owner[x]) ++end;
        if (owner[x] >= 0) body(owner[x], Stretch{{row / shape[1], row % shape[1], x}, end - x});
      }
    }
  }
};

template <class Level>
void count_region(Context& context, const Texture& texture, const Level* image,
                  const Regions& regions, int32_t region, const Offset& offset,
                  PairCounter& counter) {
  const Box box = offset.anchors(whole(texture));
  for (Index s = regions.starts[region]; s < regions.starts[region + 1]; ++s) {
    if (s % 512 == 511) context.checkpoint();
    const auto [z, y, x] = regions.stretches[s].at;
    if (z < box.begin[0] || z >= box.end[0] || y < box.begin[1] || y >= box.end[1]) continue;
    const Index begin = max(x, box.begin[2]),
                end = min(x + regions.stretches[s].length, box.end[2]);
    if (begin >= end) continue;
    const Index p = flat_index(texture, z, y, begin), q = p + offset.flat;
    const int32_t* partners = &regions.owners[q];
    counter.add(end - begin, [=, code = counter.code](Index i) {
      const uint32_t pair = code(image[p + i], image[q + i]);
      return partners[i] == region ? pair : PairCode::kNoPair;
    });
  }
}

}  // namespace

void haralick(Context& context, const Texture& texture, const View& labels, const View& ids,
              const Features& wanted, const View& out) {
  if (size(out) == 0) return;
  const Regions regions(context, texture, labels, ids);
  const Index groups = out.shape[2], merged = texture.offsets.shape[0] / groups;
  const Index results = out.shape[1] * groups;
  const Chunks chunks{results, clamp<Index>(results / 256, 1, 64)};
  const double cost = 5.0 * texture.offsets.shape[0] * size(texture.image);
  parallel_region(context, chunks.count(), cost, [&](Tasks& tasks) {
    PairCounter counter(texture.levels);
    FeatureFinder finder(context, wanted, texture.levels);
    for (Index chunk; tasks.next(chunk);) {
      for (Index result = chunks.begin(chunk); result < chunks.end(chunk); ++result) {
        const int32_t region = int32_t(result / groups);
        Index pixels = 0;
        for (Index s = regions.starts[region]; s < regions.starts[region + 1]; ++s) {
          pixels += regions.stretches[s].length;
        }
        counter.reset(pixels * merged);
        for (Index i = 0; i < merged; ++i) {
          const Offset offset(texture, result % groups + i);
          visit_levels(texture, [&](const auto* image) {
            count_region(context, texture, image, regions, region, offset, counter);
          });
        }
        finder.find(counter.cells(), static_cast<double*>(out.data) + result, results);
      }
    }
  });
}

void matrix_features(Context& context, const View& matrices, bool symmetric, const Features& wanted,
                     const View& out) {
  const Index count = matrices.shape[0], levels = matrices.shape[1];
  parallel_region(context, count, 3.0 * size(matrices), [&](Tasks& tasks) {
    Reader<double> reader(matrices, levels);
    FeatureFinder finder(context, wanted, int(levels));
    Buffer<Cell> cells;
    Buffer<Index> cursors(levels);
    for (Index m; tasks.next(m);) {
      cells.reset(0);
      double largest = 0;
      for (int32_t i = 0; i < levels; ++i) {
        if (i % 1024 == 1023) context.checkpoint();
        const double* row = reader.read((m * levels + i) * levels, levels);
        cursors[i] = cells.size();
        for (int32_t j = 0; j < levels; ++j) {
          if (row[j] == 0) continue;
          if (!(row[j] > 0 && row[j] < kInfinity)) fail("matrices must be finite and not negative");
          largest = max(largest, row[j]);
          // To fold a cell below the diagonal, look for its mirror image in an earlier row. Those
          // are asked for in order, so a cursor for each row finds it.
          if (symmetric && j < i) {
            Index& at = cursors[j];
            while (at < cells.size() && cells[at].i == j && cells[at].j < i) ++at;
            if (at < cells.size() && cells[at].i == j && cells[at].j == i) {
              cells[at].amount += row[j];
              continue;
            }
          }
          cells.push({i, j, row[j]});
        }
      }
      if (largest > 1e100 || largest < 1e-100) {
        for (Cell& cell : cells) cell.amount /= largest;
      }
      finder.find({cells.data(), cells.size(), symmetric}, static_cast<double*>(out.data) + m,
                  count);
    }
  });
}

}  // namespace imkern::IMKERN_ISA
