// Haralick's maximal correlation coefficient, by Lanczos iteration on the sparse matrix.
#include "kernels/texture/declarations.hpp"
#include "kernels/texture/features.hpp"

namespace imkern::IMKERN_ISA {
namespace {

using Vector = Buffer<double>;

double dot(const Vector& a, const Vector& b) {
  double sum = 0;
  for (Index i = 0; i < a.size(); ++i) sum += a[i] * b[i];
  return sum;
}

void add_multiple(Vector& sum, double factor, const Vector& term) {
  for (Index i = 0; i < sum.size(); ++i) sum[i] += factor * term[i];
}

// The greatest eigenvalue, which lies in [0, 1], of a symmetric tridiagonal matrix. By bisection:
// x is above it just when x·I - matrix has positive pivots.
double greatest_eigenvalue(const Vector& diagonal, const Vector& beside) {
  double low = 0, high = 1;
  for (int round = 0; round < 100 && high - low > 1e-15 * high; ++round) {
    const double x = (low + high) / 2;
    double pivot = 1;
    for (Index i = 0; i < diagonal.size() && pivot > 0; ++i) {
      pivot = x - diagonal[i] - beside[i] * beside[i] / pivot;
    }
    (pivot > 0 ? high : low) = x;
  }
  return high;
}

// S = p(i, j) / sqrt(px(i) py(j)) over the levels present, less its first singular pair.
class ScaledMatrix {
 public:
  ScaledMatrix(const Cells& cells, Index levels) {
    Buffer<uint32_t> ends;
    for (const Cell& cell : cells) ends.push(cell.i), ends.push(cell.j);
    Numbering numbering;
    numbering.reset(levels, ends.size());
    numbering.number(ends.data(), ends.size());
    for (Index c = 0; c < cells.count; ++c) {
      const int32_t i = ends[2 * c] - 1, j = ends[2 * c + 1] - 1;
      entries_.push({i, j, cells.cells[c].amount});
      if (cells.folded) entries_.push({j, i, cells.cells[c].amount});
    }
    for (Vector& root : roots_) root.assign(numbering.count(), 0);
    double total = 0;
    for (const Cell& e : entries_)
      total += e.amount, roots_[0][e.i] += e.amount, roots_[1][e.j] += e.amount;
    for (Vector& root : roots_) {
      for (double& sum : root) sum = __builtin_sqrt(sum / total);
    }
    for (Cell& e : entries_) e.amount /= total * roots_[0][e.i] * roots_[1][e.j];
  }

  Index side() const { return roots_[0].size(); }

  // y = S x, or its transpose's.
  template <bool kTransposed>
  void multiply(const Vector& x, Vector& y) const {
    y.assign(side(), 0);
    for (const Cell& e : entries_)
      y[kTransposed ? e.j : e.i] += e.amount * x[kTransposed ? e.i : e.j];
    add_multiple(y, -dot(roots_[!kTransposed], x), roots_[kTransposed]);
  }

 private:
  Buffer<Cell> entries_;
  Vector roots_[2];
};

}  // namespace

double max_correlation(Context& context, const Cells& cells, Index levels) {
  const ScaledMatrix matrix(cells, levels);
  Vector previous(matrix.side(), 0), current(matrix.side()), next(matrix.side()), half;
  Vector diagonal, beside;
  // Any fixed start will do that no picture's structure could be at right angles to.
  uint64_t state = 1;
  for (double& x : next)
    x = int32_t((state = state * 6364136223846793005 + 1442695040888963407) >> 32);
  double length = __builtin_sqrt(dot(next, next)), estimate = 0;
  fill(current.data(), current.size(), 0.0);
  // Lanczos on SᵀS. Lost orthogonality only repeats eigenvalues, so the greatest stays right.
  for (Index step = 1;; ++step) {
    context.checkpoint();
    for (Index i = 0; i < matrix.side(); ++i)
      previous[i] = current[i], current[i] = next[i] / length;
    matrix.multiply<false>(current, half);
    matrix.multiply<true>(half, next);
    beside.push(step == 1 ? 0 : length);
    diagonal.push(dot(half, half));
    add_multiple(next, -beside[step - 1], previous);
    add_multiple(next, -diagonal[step - 1], current);
    length = __builtin_sqrt(dot(next, next));
    const bool exhausted = length < 1e-14 || step >= 4 * matrix.side() + 16;
    if (!exhausted && (step < 8 || (step & (step - 1)))) continue;
    const double better = greatest_eigenvalue(diagonal, beside);
    if (exhausted || better - estimate < 1e-13 * better) return __builtin_sqrt(better);
    estimate = better;
  }
}

}  // namespace imkern::IMKERN_ISA
