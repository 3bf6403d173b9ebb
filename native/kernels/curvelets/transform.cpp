// The curvelet transform by wrapping, and its adjoint.
//
//     image ──rows──> spectrum ──columns──> spectrum ──wrap, columns, rows──> each wedge's block
//
// These three steps are cut into tasks: groups of rows, bands of columns, and wedges. One team
// works through them all, and a task waits for the step before its own. The adjoint takes the same
// steps backwards.
#include "core/reader.hpp"
#include "kernels/curvelets/declarations.hpp"
#include "kernels/curvelets/passes.hpp"
#include "kernels/curvelets/progress.hpp"

namespace imkern::IMKERN_ISA {
namespace {

using namespace curvelets;

constexpr Index kMostScratchBytes = 1 << 20;

// Of values that are all finite, or else infinity.
template <class Real>
double largest_magnitude(const Real* values, Index count) {
  // Without their signs, floats are ordered as their bits are, and NaN comes after infinity.
  using Bits = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  constexpr Bits kAllButSign = std::make_unsigned_t<Bits>(-1) / 2;
  Bits most = 0;
  for (Index i = 0; i < count; ++i) {
    Bits bits;
    std::memcpy(&bits, values + i, sizeof bits);
    most = max<Bits>(most, bits & kAllButSign);
  }
  Real largest;
  std::memcpy(&largest, &most, sizeof largest);
  return largest < kInfinity ? largest : kInfinity;
}

// What the workers of one call share.
template <class Real>
class Job {
 public:
  Job(Context& context, const Transform& plan, const View& coefficients)
      : context_(context),
        plan_(plan),
        coefficients_(static_cast<Real*>(coefficients.data)),
        nanoseconds_(0.2 * sizeof(Real) * size(coefficients)),
        image_width_(plan.across->length * (plan.real ? 1 : 2)),
        groups_{plan.down->length, 2 * kLanes<Real>},
        storage_(2 * plan.down->length * plan.spectrum_pitch + 2 * kMargin),
        spectrum_{storage_.data() + kMargin, plan.down->length, 2 * plan.spectrum_columns,
                  2 * plan.spectrum_pitch},
        bands_(bands_in(plan.spectrum_columns)),
        largest_(groups_.count()) {}

  double forward(const View& image) {
    const Index first_band = groups_.count(), first_wedge = first_band + bands_;
    const Index count = first_wedge + plan_.wedge_count;
    Progress progress(context_, count);
    parallel_region(context_, count, nanoseconds_, [&](Tasks& tasks) {
      Worker worker(context_, tasks, progress);
      worker.until(first_band, [&](Passes<Real>& passes, Index group) {
        rows_to_frequencies(passes, image, group);
      });
      worker.until(first_wedge, [&](Passes<Real>& passes, Index band) {
        progress.wait_for(first_band);
        passes.columns(*plan_.down, kToFrequencies, spectrum_, band);
      });
      // The largest wedges go first, so that the workers finish together.
      worker.until(count, [&](Passes<Real>& passes, Index number) {
        const Wedge& wedge = plan_.wedges[plan_.wedge_count - 1 - number];
        const Matrix<Real> block = block_of(wedge);
        // Scratch is quicker than memory that is new to the cache, but only a little is taken.
        const bool small = block.rows * block.width * Index(sizeof(Real)) <= kMostScratchBytes;
        const Matrix<Real> between = small ? passes.scratch_like(block) : block;
        progress.wait_for(first_wedge);
        passes.columns_from_spectrum(plan_, wedge, spectrum_.data, between);
        passes.rows(*wedge.across, kToSamples, between, block);
      });
      progress.wait_for(count);  // awake, which is quicker than sleeping until the team is done
    });
    return largest_magnitude(largest_.data(), largest_.size());
  }

  double inverse(Real* image) {
    const Index first_turn = groups_.count(), first_band = first_turn + plan_.wedge_count;
    const Index first_group = first_band + bands_, count = first_group + groups_.count();
    Progress progress(context_, count);
    fill(storage_.data(), kMargin, Real(0));
    fill(storage_.end() - kMargin, kMargin, Real(0));
    parallel_region(context_, count, nanoseconds_, [&](Tasks& tasks) {
      Worker worker(context_, tasks, progress);
      worker.until(first_turn, [&](Passes<Real>&, Index group) {
        fill(spectrum_.row(groups_.begin(group)), groups_.size(group) * spectrum_.pitch, Real(0));
      });
      worker.until(first_band, [&](Passes<Real>& passes, Index number) {
        const Turn& turn = plan_.turns[number];
        const Wedge& wedge = plan_.wedges[turn.wedge];
        const Matrix<Real> block = block_of(wedge), between = passes.scratch_like(block);
        passes.rows(*wedge.across, kToFrequencies, block, between);
        progress.wait_for(first_turn + turn.after);
        passes.columns_to_spectrum(plan_, wedge, between, spectrum_.data);
      });
      worker.until(first_group, [&](Passes<Real>& passes, Index band) {
        progress.wait_for(first_band);
        passes.columns(*plan_.down, kToSamples, spectrum_, band);
      });
      worker.until(count, [&](Passes<Real>& passes, Index group) {
        progress.wait_for(first_group);
        rows_to_samples(passes, image, group);
      });
      progress.wait_for(count);  // awake, which is quicker than sleeping until the team is done
    });
    return largest_magnitude(largest_.data(), largest_.size());
  }

 private:
  static constexpr Index kMargin = 2 * kBandColumns;

  // One thread's way through the steps.
  class Worker {
   public:
    Worker(Context& context, Tasks& tasks, Progress& progress)
        : context_(context), tasks_(tasks), progress_(progress) {
      tasks_.next(task_);
    }

    // Calls `body(passes, number within the step)` for each task that this thread gets before task
    // `end`. The passes' scratch memory lasts for the one step.
    template <class Body>
    void until(Index end, const Body& body) {
      Passes<Real> passes(context_);
      for (; task_ < end; tasks_.next(task_)) {
        body(passes, task_ - start_of_step_);
        progress_.finish(task_);
      }
      start_of_step_ = end;
    }

   private:
    Context& context_;
    Tasks& tasks_;
    Progress& progress_;
    Index task_, start_of_step_ = 0;
  };

  void rows_to_frequencies(Passes<Real>& passes, const View& image, Index group) {
    const Index first = groups_.begin(group), rows = groups_.size(group);
    Reader<Real> reader(image, rows * image_width_);
    const Real* pixels = reader.read(first * image_width_, rows * image_width_);
    largest_[group] = largest_magnitude(pixels, rows * image_width_);
    const Matrix<Real> from{const_cast<Real*>(pixels), rows, image_width_, image_width_};
    const Matrix<Real> to = spectrum_.rows_from(first, rows);
    plan_.real ? passes.real_rows_to_frequencies(*plan_.across, from, to)
               : passes.rows(*plan_.across, kToFrequencies, from, to);
  }

  void rows_to_samples(Passes<Real>& passes, Real* image, Index group) {
    const Index first = groups_.begin(group), rows = groups_.size(group);
    const Matrix<Real> from = spectrum_.rows_from(first, rows);
    const Matrix<Real> to{image + first * image_width_, rows, image_width_, image_width_};
    plan_.real ? passes.real_rows_to_samples(*plan_.across, from, to)
               : passes.rows(*plan_.across, kToSamples, from, to);
    largest_[group] = largest_magnitude(to.data, rows * image_width_);
  }

  Matrix<Real> block_of(const Wedge& wedge) const {
    const Index width = 2 * wedge.across->length;
    return {coefficients_ + 2 * wedge.first_coefficient, wedge.down->length, width, width};
  }

  Context& context_;
  const Transform& plan_;
  Real* coefficients_;
  double nanoseconds_;
  Index image_width_;
  Chunks groups_;  // of the image's rows: a strip of pairs of them
  Buffer<Real> storage_;
  Matrix<Real> spectrum_;
  Index bands_;
  Buffer<double> largest_;  // in each group of the image
};

}  // namespace

double curvelet_forward(Context& context, const Transform& plan, const View& image,
                        const View& coefficients) {
  return plan.single_precision ? Job<float>(context, plan, coefficients).forward(image)
                               : Job<double>(context, plan, coefficients).forward(image);
}

double curvelet_inverse(Context& context, const Transform& plan, const View& coefficients,
                        const View& image) {
  if (plan.single_precision) {
    return Job<float>(context, plan, coefficients).inverse(static_cast<float*>(image.data));
  }
  return Job<double>(context, plan, coefficients).inverse(static_cast<double*>(image.data));
}

}  // namespace imkern::IMKERN_ISA
