// The regions of an image of labels, as lists of their stretches along rows, and their pairs.
#pragma once

#include "core/parallel.hpp"
#include "core/reader.hpp"
#include "kernels/texture/cells.hpp"
#include "kernels/texture/pairs.hpp"

namespace imkern::IMKERN_ISA {
namespace {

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

// Pixels of one region that are adjacent in a row.
struct Stretch {
  Index at[3], length;
};

// A region, or one slice of it: stretches begin..end-1.
struct Part {
  int32_t region;
  Index begin, end, pixels;
};

class Regions {
 public:
  Regions(Context& context, const Texture& texture, const View& labels, const View& ids)
      : context_(context),
        texture_(texture),
        owners_(size(texture.image)),
        starts_(ids.shape[0] + 2, 0) {
    find_owners(labels, ids);
    // A counting sort, which leaves region r with stretches starts_[r]..starts_[r + 1]-1.
    for_each_stretch([&](int32_t owner, const Stretch&) { ++starts_[owner + 2]; });
    for (Index r = 2; r < starts_.size(); ++r) starts_[r] += starts_[r - 1];
    stretches_.reset(starts_.end()[-1]);
    for_each_stretch(
        [&](int32_t owner, const Stretch& stretch) { stretches_[starts_[owner + 1]++] = stretch; });
  }

  // Calls `body(Part)` for the region, or for its slices in order. An absent region has no part.
  template <class Body>
  void for_each_part(int32_t region, bool by_slice, const Body& body) const {
    const Index last = starts_[region + 1];
    for (Index s = starts_[region]; s < last;) {
      Part part{region, s, s, 0};
      for (; s < last && (!by_slice || stretches_[s].at[0] == plane_of(part)); ++s) {
        part.pixels += stretches_[s].length;
      }
      part.end = s;
      body(part);
    }
  }

  Index plane_of(const Part& part) const { return stretches_[part.begin].at[0]; }

  // Adds the pairs that start in the part and end in its region.
  template <class Pairs>
  void add_pairs(const Part& part, const Offset& offset, Pairs& pairs) const {
    const Box box = offset.anchors(whole(texture_));
    const auto owned = [region = part.region, owners = owners_.data()](Index, Index q) {
      return owners[q] == region;
    };
    for (Index s = part.begin; s < part.end; ++s) {
      if (s % 512 == 511) context_.checkpoint();
      const auto [z, y, x] = stretches_[s].at;
      if (z < box.begin[0] || z >= box.end[0] || y < box.begin[1] || y >= box.end[1]) continue;
      const Index begin = max(x, box.begin[2]), end = min(x + stretches_[s].length, box.end[2]);
      add_run(texture_, offset, flat_index(texture_, z, y, begin), end - begin, owned, pairs);
    }
  }

 private:
  void find_owners(const View& labels, const View& ids) {
    const int64_t* id = static_cast<const int64_t*>(ids.data);
    const auto owner_of = [&](int64_t label) {
      Index first = 0;
      for (Index left = ids.shape[0]; left > 1; left -= left / 2) {
        first += id[first + left / 2] <= label ? left / 2 : 0;
      }
      return id[first] == label ? int32_t(first) : -1;
    };
    const Chunks chunks{owners_.size(), 8192};
    parallel_region(context_, chunks.count(), chunks.total, [&](Tasks& tasks) {
      Reader<int64_t> reader(labels, chunks.length);
      for (Index chunk; tasks.next(chunk);) {
        const Index start = chunks.begin(chunk), count = chunks.size(chunk);
        int32_t* __restrict owner = &owners_[start];
        const int64_t* label = reader.read(start, count);
        for (Index i = 0; i < count; ++i) {
          owner[i] = i && label[i] == label[i - 1] ? owner[i - 1] : owner_of(label[i]);
        }
        if (const uint8_t* used = static_cast<const uint8_t*>(texture_.mask.data)) {
          for (Index i = 0; i < count; ++i) owner[i] |= -int32_t(used[start + i] == 0);
        }
      }
    });
  }

  template <class Body>
  void for_each_stretch(const Body& body) const {
    const Index* shape = texture_.image.shape;
    for (Index row = 0; row < shape[0] * shape[1]; ++row) {
      if (row % 64 == 63) context_.checkpoint();
      const int32_t* owner = owners_.data() + row * shape[2];
      for (Index x = 0, end = 0; x < shape[2]; x = end) {
        while (end < shape[2] && end < x + kLongestRun && owner[end] == owner[x]) ++end;
        if (owner[x] >= 0) body(owner[x], Stretch{{row / shape[1], row % shape[1], x}, end - x});
      }
    }
  }

  Context& context_;
  const Texture& texture_;
  Buffer<int32_t> owners_;  // each pixel's region, or -1 for none
  Buffer<Index> starts_;
  Buffer<Stretch> stretches_;
};

}  // namespace
}  // namespace imkern::IMKERN_ISA
