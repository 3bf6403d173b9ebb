// Texture features of whole regions, and of given matrices.
#include "core/isa.hpp"
#include "core/reader.hpp"
#include "kernels/texture/features.hpp"
#include "kernels/texture/pairs.hpp"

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
      : owners(size(texture.image)), starts(ids.shape[0] + 2, 0) {
    find_owners(context, texture, labels, ids);
    // A counting sort, which leaves region r with stretches starts[r]..starts[r + 1]-1.
    for_each_stretch(context, texture, [&](int32_t owner, const Stretch&) { ++starts[owner + 2]; });
    for (Index r = 2; r < starts.size(); ++r) starts[r] += starts[r - 1];
    stretches.reset(starts.end()[-1]);
    for_each_stretch(context, texture, [&](int32_t owner, const Stretch& stretch) {
      stretches[starts[owner + 1]++] = stretch;
    });
  }

  Index pixels(Index region) const {
    Index total = 0;
    for (Index s = starts[region]; s < starts[region + 1]; ++s) total += stretches[s].length;
    return total;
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
        const int64_t* label = reader.read(start, count);
        for (Index i = 0; i < count; ++i) {
          owner[i] = i && label[i] == label[i - 1] ? owner[i - 1] : owner_of(label[i]);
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

// Adds the pairs from pixels p..p+count-1 for which `both_inside(p, q)` holds.
template <class Inside, class Pairs>
void add_run(const Texture& texture, const Offset& offset, Index p, Index count,
             const Inside& both_inside, Pairs& pairs) {
  visit_levels(texture, [&](const auto* image) {
    pairs.add(count, [=, code = PairCode(texture.levels), q = p + offset.flat](Index i) {
      const uint32_t pair = code(image[p + i], image[q + i]);
      return both_inside(p + i, q + i) ? pair : PairCode::kNoPair;
    });
  });
}

template <class Pairs>
void count_image(Context& context, const Texture& texture, const Offset& offset, Pairs& pairs) {
  const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data);
  const Box box = offset.anchors(whole(texture));
  const Chunks chunks{box.size(), 1 << 17};
  for (Index chunk = 0; chunk < chunks.count(); ++chunk) {
    if (chunk) context.checkpoint();
    for_each_run(texture, box, chunks.begin(chunk), chunks.end(chunk), [&](Index p, Index count) {
      const auto unmasked = [mask](Index a, Index b) { return min(mask[a], mask[b]) != 0; };
      mask ? add_run(texture, offset, p, count, unmasked, pairs)
           : add_run(texture, offset, p, count, [](Index, Index) { return true; }, pairs);
    });
  }
}

template <class Pairs>
void count_region(Context& context, const Texture& texture, const Regions& regions, int32_t region,
                  const Offset& offset, Pairs& pairs) {
  const Box box = offset.anchors(whole(texture));
  const auto owned = [region, owners = regions.owners.data()](Index, Index q) {
    return owners[q] == region;
  };
  for (Index s = regions.starts[region]; s < regions.starts[region + 1]; ++s) {
    if (s % 512 == 511) context.checkpoint();
    const auto [z, y, x] = regions.stretches[s].at;
    if (z < box.begin[0] || z >= box.end[0] || y < box.begin[1] || y >= box.end[1]) continue;
    const Index begin = max(x, box.begin[2]),
                end = min(x + regions.stretches[s].length, box.end[2]);
    add_run(texture, offset, flat_index(texture, z, y, begin), end - begin, owned, pairs);
  }
}

// Fills `out`, given `pixels_of(region)` and `count(region, offset, pairs)`.
template <class PixelsOf, class Count>
void describe(Context& context, const Texture& texture, const Features& wanted, const View& out,
              const PixelsOf& pixels_of, const Count& count) {
  const Index groups = out.shape[2], merged = texture.offsets.shape[0] / groups;
  const Index results = out.shape[1] * groups;
  const Chunks chunks{results, clamp<Index>(results / 256, 1, 64)};
  const double cost = 3.0 * texture.offsets.shape[0] * size(texture.image);
  parallel_region(context, chunks.count(), cost, [&](Tasks& tasks) {
    CellCounter cells(texture.levels);
    Band band(texture.levels);
    FeatureFinder finder(context, wanted, texture.levels);
    for (Index chunk; tasks.next(chunk);) {
      for (Index result = chunks.begin(chunk); result < chunks.end(chunk); ++result) {
        const int32_t region = int32_t(result / groups);
        const auto count_into = [&](auto& matrix) {
          PairBuffer pairs(matrix);
          for (Index i = 0; i < merged; ++i)
            count(region, Offset(texture, result % groups + i), pairs);
          pairs.flush();
        };
        const Index most = pixels_of(region) * merged;
        double* found = static_cast<double*>(out.data) + result;
        if (finder.takes_bands() && Band::suits(texture.levels, most)) {
          band.start();
          count_into(band);
          finder.find(band, found, results);
        } else {
          cells.start(most);
          count_into(cells);
          finder.find(cells.finish(), found, results);
        }
      }
    }
  });
}

}  // namespace

void haralick(Context& context, const Texture& texture, const View& labels, const View& ids,
              const Features& wanted, const View& out) {
  if (size(out) == 0) return;
  if (!labels.data) {
    return describe(
        context, texture, wanted, out, [&](int32_t) { return size(texture.image); },
        [&](int32_t, const Offset& offset, auto& pairs) {
          count_image(context, texture, offset, pairs);
        });
  }
  const Regions regions(context, texture, labels, ids);
  describe(
      context, texture, wanted, out, [&](int32_t region) { return regions.pixels(region); },
      [&](int32_t region, const Offset& offset, auto& pairs) {
        count_region(context, texture, regions, region, offset, pairs);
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
