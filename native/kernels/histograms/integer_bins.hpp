// Which integers of 8 or 16 bits lie in which bin. Edges are contiguous float64, ascending.
#pragma once

#include "core/support.hpp"

namespace imkern {
namespace {

// The integers from `first` to `last`.
struct Values {
  int32_t first, last;

  int32_t count() const { return max(last - first + 1, 0); }

  Values within(Values other) const { return {max(first, other.first), min(last, other.last)}; }

  // These, the others, and those between.
  Values joined(Values others) const {
    if (count() == 0 || others.count() == 0) return count() ? *this : others;
    return {min(first, others.first), max(last, others.last)};
  }
};

constexpr Values kNoValues{0, -1};

inline Values values_of(DType dtype) {
  switch (dtype) {
    case DType::Bool:
      return {0, 1};
    case DType::U8:
      return {0, UINT8_MAX};
    case DType::I8:
      return {INT8_MIN, INT8_MAX};
    case DType::U16:
      return {0, UINT16_MAX};
    default:
      return {INT16_MIN, INT16_MAX};
  }
}

// The least of the values that reaches the edge, or one more than the last if none does.
inline int32_t first_to_reach(double edge, Values values) {
  const double near = clamp<double>(edge, values.first, values.last + 1);
  const int32_t whole = int32_t(near);
  return whole + (whole < near);
}

// The dtype's values that lie in some bin.
inline Values values_inside(const View& edges, DType dtype) {
  const double* edge = static_cast<const double*>(edges.data);
  const Values all = values_of(dtype), negated{-all.last, -all.first};
  return {first_to_reach(edge[0], all), -first_to_reach(-edge[edges.shape[0] - 1], negated)};
}

// For each bin, how many of the values `inside`, of which there are some, lie in it or below it.
inline void find_bin_ends(const View& edges, Values inside, Buffer<int32_t>& ends) {
  const double* edge = static_cast<const double*>(edges.data);
  const Index bins = edges.shape[0] - 1;
  ends.reset(bins);
  int32_t* end = ends.data();
  for (Index bin = 0; bin < bins - 1; ++bin) {
    end[bin] = first_to_reach(edge[bin + 1], inside) - inside.first;
  }
  end[bins - 1] = inside.count();
}

}  // namespace
}  // namespace imkern
