// Texture features of a whole image, or of its regions.
//
// A matrix is counted in whichever form costs least: whole, by `glcm`, for a large image; as a band
// (band.hpp) for a patch; and else as a list of its cells (cells.hpp). The features have the same
// bits from each.
#include "kernels/texture/declarations.hpp"
#include "kernels/texture/features.hpp"
#include "kernels/texture/regions.hpp"

namespace imkern::IMKERN_ISA {
namespace {

// The offsets that share each matrix: one, or all of them.
struct Groups {
  Groups(const Texture& texture_, Index count_)
      : texture(texture_), count(count_), offsets(texture_.offsets.shape[0] / count_) {}

  // Counts a group's pairs, which `add_pairs(offset, pairs)` supplies.
  template <class AddPairs, class Matrix>
  void fill(Index group, const AddPairs& add_pairs, Matrix& matrix) const {
    PairBuffer pairs(matrix);
    for (Index i = 0; i < offsets; ++i) add_pairs(Offset(texture, group + i), pairs);
    pairs.flush();
  }

  const Texture& texture;
  Index count, offsets;
};

// One thread's scratch.
class Describer {
 public:
  Describer(Context& context, const Groups& groups, const Features& wanted)
      : groups_(groups),
        cells_(groups.texture.levels),
        band_(groups.texture.levels),
        finder_(context, wanted, groups.texture.levels) {}

  // Writes the features of a group's matrix `stride` apart, for a region of so many pixels.
  template <class AddPairs>
  void describe(Index group, Index pixels, const AddPairs& add_pairs, double* out, Index stride) {
    if (!suits_band(pixels)) return describe_by_cells(group, pixels, add_pairs, out, stride);
    band_.start();
    groups_.fill(group, add_pairs, band_);
    finder_.find(band_, out, stride);
  }

  template <class AddPairs>
  void describe_by_cells(Index group, Index pixels, const AddPairs& add_pairs, double* out,
                         Index stride) {
    cells_.start(pixels * groups_.offsets);
    groups_.fill(group, add_pairs, cells_);
    finder_.find(cells_.finish(), out, stride);
  }

  bool suits_band(Index pixels) const {
    return finder_.takes_bands() && Band::suits(groups_.texture.levels, pixels * groups_.offsets);
  }

  // The same for a whole image that suits a band.
  void describe_patch(Index group, double* out, Index stride) {
    band_.start();
    for (Index i = 0; i < groups_.offsets; ++i) add_patch(Offset(groups_.texture, group + i));
    finder_.find(band_, out, stride);
  }

 private:
  // Rows are too short for vectors, so the patch is one long run, less the pairs that wrap round.
  void add_patch(const Offset& offset) {
    const Texture& texture = groups_.texture;
    const Box box = offset.anchors(whole(texture));
    if (box.size() == 0) return;
    const Index first = flat_index(texture, box.begin[0], box.begin[1], box.begin[2]);
    const Index count = flat_index(texture, box.end[0] - 1, box.end[1] - 1, box.end[2]) - first;
    keep_.assign(count, 0);
    uint8_t* __restrict keep = keep_.data();
    for (Index z = 0; z < box.length(0); ++z) {
      for (Index y = 0; y < box.length(1); ++y) {
        std::memset(keep + flat_index(texture, z, y, 0), 0xff, box.length(2));
      }
    }
    if (const uint8_t* mask = static_cast<const uint8_t*>(texture.mask.data)) {
      const uint8_t *here = mask + first, *there = here + offset.flat;
      for (Index i = 0; i < count; ++i) keep[i] &= -uint8_t(min(here[i], there[i]) != 0);
    }
    const uint8_t* levels = static_cast<const uint8_t*>(texture.image.data) + first;
    band_.count(levels, levels + offset.flat, keep, count);
  }

  const Groups& groups_;
  CellCounter cells_;
  Band band_;
  FeatureFinder finder_;
  Buffer<uint8_t> keep_;
};

double nanoseconds_for(const Texture& texture) {
  constexpr double kNanosecondsPerPair = 3;
  return kNanosecondsPerPair * texture.offsets.shape[0] * size(texture.image);
}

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
void add_all_pairs(Context& context, const Texture& texture, const Offset& offset, Pairs& pairs) {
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

void describe_sparsely(Context& context, const Groups& groups, const Features& wanted,
                       double* out) {
  const Texture& texture = groups.texture;
  const auto add_pairs = [&](const Offset& offset, auto& pairs) {
    add_all_pairs(context, texture, offset, pairs);
  };
  parallel_region(context, groups.count, nanoseconds_for(texture), [&](Tasks& tasks) {
    Describer describer(context, groups, wanted);
    for (Index group; tasks.next(group);) {
      if (describer.suits_band(size(texture.image))) {
        describer.describe_patch(group, out + group, groups.count);
      } else {
        describer.describe_by_cells(group, size(texture.image), add_pairs, out + group,
                                    groups.count);
      }
    }
  });
}

// With more pixels than cells, whole matrices are the faster way, if they are not too large.
bool suits_whole_matrices(const Texture& texture) {
  constexpr Index kFewestPixels = 1 << 14, kMostCells = 1 << 24;
  const Index cells = Index(texture.levels) * texture.levels;
  return size(texture.image) >= max(kFewestPixels, cells) &&
         texture.offsets.shape[0] <= kMostCells / cells;
}

void describe_by_whole_matrices(Context& context, const Groups& groups, const Features& wanted,
                                const View& out) {
  constexpr Index kBytes = sizeof(int64_t);
  const Index levels = groups.texture.levels, cells = levels * levels;
  Index shape[] = {groups.count * groups.offsets, levels, levels};
  const Index strides[] = {cells * kBytes, levels * kBytes, kBytes};
  Buffer<int64_t> counts(shape[0] * cells, 0);
  const View matrices{counts.data(), DType::I64, 3, shape, strides};
  glcm(context, groups.texture, /*symmetric=*/false, matrices);
  for (Index o = 1; o < groups.offsets; ++o) {
    for (Index cell = 0; cell < cells; ++cell) counts[cell] += counts[o * cells + cell];
  }
  shape[0] = groups.count;
  matrix_features(context, matrices, /*symmetric=*/true, wanted, out);
}

// Adds the features of a slice to their sums, and counts it in the row after them, if it has pairs.
void add_slice(const double* found, Index features, double* sums, Index stride) {
  if (found[0] != found[0]) return;
  for (Index f = 0; f < features; ++f) sums[f * stride] += found[f];
  sums[features * stride] += 1;
}

void describe_regions(Context& context, const Groups& groups, const Regions& regions, bool by_slice,
                      const Features& wanted, const View& out) {
  double* values = static_cast<double*>(out.data);
  fill(values, size(out), by_slice ? 0 : kNaN);
  const Index results = out.shape[1] * groups.count;
  const Chunks chunks{results, clamp<Index>(results / 256, 1, 64)};
  parallel_region(context, chunks.count(), nanoseconds_for(groups.texture), [&](Tasks& tasks) {
    Describer describer(context, groups, wanted);
    Pace pace(context);
    double of_slice[kFeatureCount];
    for (Index chunk; tasks.next(chunk);) {
      for (Index result = chunks.begin(chunk); result < chunks.end(chunk); ++result) {
        regions.for_each_part(int32_t(result / groups.count), by_slice, [&](const Part& part) {
          const auto add_pairs = [&](const Offset& offset, auto& pairs) {
            regions.add_pairs(pace, part, offset, pairs);
          };
          double* target = by_slice ? of_slice : values + result;
          const Index stride = by_slice ? 1 : results;
          describer.describe(result % groups.count, part.pixels, add_pairs, target, stride);
          if (by_slice) add_slice(of_slice, wanted.count, values + result, results);
        });
      }
    }
  });
}

}  // namespace

void haralick(Context& context, const Texture& texture, const Features& wanted, const View& out) {
  const Groups groups(texture, out.shape[1]);
  if (suits_whole_matrices(texture)) {
    describe_by_whole_matrices(context, groups, wanted, out);
  } else {
    describe_sparsely(context, groups, wanted, static_cast<double*>(out.data));
  }
}

void region_features(Context& context, const Texture& texture, const Labels& labels,
                     const Features& wanted, const View& out) {
  if (size(out) == 0) return;
  const Regions regions(context, texture, labels.image, labels.ids);
  describe_regions(context, Groups(texture, out.shape[2]), regions, labels.by_slice, wanted, out);
}

Index region_cells(Context& context, const Texture& texture, const Labels& labels, bool merge,
                   const View& out) {
  if (size(labels.ids) == 0) return 0;
  const Regions regions(context, texture, labels.image, labels.ids);
  const Groups groups(texture, merge ? 1 : texture.offsets.shape[0]);
  CellCounter counter(texture.levels);
  Pace pace(context);
  ListedCell* listed = static_cast<ListedCell*>(out.data);
  Index count = 0;
  const auto list = [&](const Part& part) {
    const auto add_pairs = [&](const Offset& offset, auto& pairs) {
      regions.add_pairs(pace, part, offset, pairs);
    };
    const Index slice = labels.by_slice ? regions.plane_of(part) : 0;
    for (Index group = 0; group < groups.count; ++group) {
      counter.start(part.pixels * groups.offsets);
      groups.fill(group, add_pairs, counter);
      const Cells cells = counter.finish();
      if (count + cells.count > out.shape[0]) fail("out has too little room for the cells");
      for (const auto [i, j, amount] : cells) {
        listed[count++] = {part.region, group, slice, Index(i) * texture.levels + j,
                           int64_t(amount)};
      }
    }
  };
  for (int32_t region = 0; region < labels.ids.shape[0]; ++region) {
    context.checkpoint();
    regions.for_each_part(region, labels.by_slice, list);
  }
  return count;
}

}  // namespace imkern::IMKERN_ISA
