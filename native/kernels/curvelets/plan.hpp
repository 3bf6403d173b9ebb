// A curvelet plan: it owns the tables, and calls the kernels. Its arguments arrive checked.
#pragma once

#include <vector>

#include "imkern/context.hpp"
#include "imkern/curvelet_settings.hpp"
#include "kernels/curvelets/fft_tables.hpp"
#include "kernels/curvelets/tiling.hpp"

namespace imkern::curvelets {

// A run, and where its values start among its window's.
struct Cut {
  Run run;
  Index first_sample;
};
using Cuts = std::vector<Cut>;

class Plan {
 public:
  Plan(Context& context, const CurveletSettings& settings);
  Plan(const Plan&) = delete;

  const CurveletSettings& settings() const { return settings_; }
  const std::vector<CurveletBlock>& blocks() const { return blocks_; }
  Index size() const { return size_; }

  // These take the arrays of imkern/curvelets.hpp. Input that isn't finite is an error, and so is a
  // result that doesn't fit its dtype.
  void forward(Context& context, const View& image, const View& coefficients) const;
  void inverse(Context& context, const View& coefficients, const View& image) const;

 private:
  // The tables of one precision. Only the plan's own are filled.
  template <class Real>
  struct Numbers {
    FftTables<Real> ffts;
    std::vector<Real> weights;
  };

  template <class Real>
  void build(Context& context, Numbers<Real>& numbers);
  void add_bands(const std::vector<Cuts>& bands, Index first_weight);
  void give_turns();

  CurveletSettings settings_;
  Index size_ = 0;
  std::vector<CurveletBlock> blocks_;
  Numbers<float> single_;
  Numbers<double> double_;
  std::vector<Wedge> wedges_;
  std::vector<Band> bands_;
  std::vector<Run> runs_;
  std::vector<Turn> turns_;
  Transform transform_{};
};

}  // namespace imkern::curvelets
