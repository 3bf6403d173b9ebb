// Makes and keeps the tables that fft.hpp reads.
#pragma once

#include <complex>
#include <map>
#include <vector>

#include "kernels/curvelets/tables.hpp"

namespace imkern::curvelets {

constexpr double kPi = 3.14159265358979323846;

// The least product of 2, 3 and 5 that is at least n.
Index next_smooth(Index n);

template <class Real>
class FftTables {
 public:
  // The result lives as long as this object.
  const Fft* of_length(Index length);

 private:
  struct Entry {
    Fft fft{};
    std::vector<Stage> stages;
    std::vector<int32_t> places[2];
    std::vector<std::complex<Real>> twiddles, chirp, filter;
  };

  static void plan_stages(Entry& entry);
  void plan_chirps(Entry& entry);

  std::map<Index, Entry> entries_;
};

}  // namespace imkern::curvelets
