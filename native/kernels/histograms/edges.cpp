// Making and recognising edges. For a bin a value, NumPy takes longer over these than a frame takes
// to count.
#include "core/support.hpp"
#include "kernels/histograms/declarations.hpp"

namespace imkern::IMKERN_ISA {
namespace {

bool round_up_to(const int64_t* edges, int32_t count, int32_t first) {
  int64_t differences = 0;
  for (int32_t i = 0; i < count; ++i) differences |= edges[i] ^ (first + i);
  return differences == 0;
}

bool round_up_to(const double* edges, int32_t count, int32_t first) {
  int64_t misses = 0;
  for (int32_t i = 0; i < count; ++i) {
    const double value = first + i;
    misses += ((value - 1 < edges[i]) & (edges[i] <= value)) ? 0 : 1;
  }
  return misses == 0;
}

}  // namespace

void even_edges(double low, double high, const View& out) {
  double* edges = static_cast<double*>(out.data);
  const int32_t bins = int32_t(out.shape[0] - 1);
  const double width = (high - low) / bins;
  for (int32_t i = 0; i < bins; ++i) edges[i] = i * width + low;
  edges[bins] = high;
}

bool starts_at_each_value(const View& edges, int32_t first) {
  const int32_t bins = int32_t(edges.shape[0] - 1);
  return edges.dtype == DType::I64
             ? round_up_to(static_cast<const int64_t*>(edges.data), bins, first)
             : round_up_to(static_cast<const double*>(edges.data), bins, first);
}

}  // namespace imkern::IMKERN_ISA
