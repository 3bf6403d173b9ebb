// Texture features of matrices that are given, whole or as lists of their cells.
#include "core/reader.hpp"
#include "kernels/texture/declarations.hpp"
#include "kernels/texture/features.hpp"

namespace imkern::IMKERN_ISA {
namespace {

template <int kCount>
bool are_zeros(const double* values) {
  Vec<uint64_t> bits{};
  unroll<kCount / kLanes<double>>(
      [&](auto v) { bits |= Vec<uint64_t>(load(values + v * kLanes<double>)); });
  return !any(bits);
}

// Lists the non-zero cells of one matrix after another.
class CellLister {
 public:
  CellLister(Context& context, const View& matrices, bool symmetric)
      : context_(context),
        levels_(matrices.shape[1]),
        symmetric_(symmetric),
        reader_(matrices, levels_),
        cursors_(levels_),
        filled_(levels_) {}

  Cells list(Index matrix) {
    // Amounts beyond these could overflow or vanish in a sum or a square, so they are scaled. A
    // share too small to survive that is raised, since it still makes its levels present.
    constexpr double kLargest = 1e100, kSmallest = 1e-100, kLeastShare = 1e-290;
    const Survey found = read(matrix, [](double amount) { return amount; });
    const bool extreme = found.largest > kLargest || found.smallest < kSmallest;
    if (extreme) {
      read(matrix, [&](double amount) { return max(amount / found.largest, kLeastShare); });
    }
    const bool counts = found.whole && found.total < Cells::kMostPairs;
    return {cells_.data(), cells_.size(), symmetric_, counts};
  }

 private:
  struct Survey {
    double smallest = kInfinity, largest = 0, total = 0;
    bool whole = true;
  };

  template <class Scale>
  Survey read(Index matrix, const Scale& scaled) {
    Survey found;
    cells_.reset(0);
    for (int32_t i = 0; i < levels_; ++i) {
      if (i % 1024 == 1023) context_.checkpoint();
      const double* row = reader_.read((matrix * levels_ + i) * levels_, levels_);
      cursors_[i] = cells_.size();
      for (Index c = 0, count = list_filled(row); c < count; ++c) {
        const int32_t j = filled_[c];
        const double amount = row[j];
        if (!(amount > 0 && amount < kInfinity)) fail("matrices must be finite and not negative");
        found.smallest = min(found.smallest, amount);
        found.largest = max(found.largest, amount);
        found.total += amount;
        found.whole &= amount == double(int64_t(min(amount, Cells::kMostPairs)));
        add({i, j, scaled(amount)});
      }
    }
    return found;
  }

  // Puts the columns that aren't zero in filled_, without a branch, and returns their number.
  Index list_filled(const double* row) {
    constexpr int32_t kStep = 16;
    int32_t* __restrict filled = filled_.data();
    Index count = 0;
    for (int32_t first = 0; first < levels_; first += kStep) {
      const int32_t stop = int32_t(min<Index>(first + kStep, levels_));
      if (stop == first + kStep && are_zeros<kStep>(row + first)) continue;
      for (int32_t j = first; j < stop; ++j) {
        filled[count] = j;
        count += row[j] != 0;
      }
    }
    return count;
  }

  // To fold a cell below the diagonal, look for its mirror image in an earlier row. Those are asked
  // for in order, so a cursor for each row finds it.
  void add(const Cell& cell) {
    if (symmetric_ && cell.j < cell.i) {
      Index& at = cursors_[cell.j];
      const auto in_row = [&] { return at < cells_.size() && cells_[at].i == cell.j; };
      while (in_row() && cells_[at].j < cell.i) ++at;
      if (in_row() && cells_[at].j == cell.i) {
        cells_[at].amount += cell.amount;
        return;
      }
    }
    cells_.push(cell);
  }

  Context& context_;
  Index levels_;
  bool symmetric_;
  Reader<double> reader_;
  Buffer<Cell> cells_;
  Buffer<Index> cursors_;
  Buffer<int32_t> filled_;
};

}  // namespace

void matrix_features(Context& context, const View& matrices, bool symmetric, const Features& wanted,
                     const View& out) {
  const Index count = matrices.shape[0];
  parallel_region(context, count, 3.0 * size(matrices), [&](Tasks& tasks) {
    CellLister lister(context, matrices, symmetric);
    FeatureFinder finder(context, wanted, int(matrices.shape[1]));
    for (Index m; tasks.next(m);) {
      finder.find(lister.list(m), static_cast<double*>(out.data) + m, count);
    }
  });
}

void cell_features(Context& context, const View& places, const View& counts, const View& starts,
                   int levels, const Features& wanted, const View& out) {
  constexpr double kNanosecondsPerCell = 10;
  const int64_t* place = static_cast<const int64_t*>(places.data);
  const int64_t* amount = static_cast<const int64_t*>(counts.data);
  const int64_t* start = static_cast<const int64_t*>(starts.data);
  const Index matrices = out.shape[1];
  parallel_region(context, matrices, kNanosecondsPerCell * size(places), [&](Tasks& tasks) {
    FeatureFinder finder(context, wanted, levels);
    Buffer<Cell> cells;
    for (Index m; tasks.next(m);) {
      cells.reset(0);
      for (Index c = start[m]; c < start[m + 1]; ++c) {
        cells.push({int32_t(place[c] / levels), int32_t(place[c] % levels), double(amount[c])});
      }
      const Cells matrix{cells.data(), cells.size(), /*folded=*/true, /*counts=*/true};
      finder.find(matrix, static_cast<double*>(out.data) + m, matrices);
    }
  });
}

}  // namespace imkern::IMKERN_ISA
