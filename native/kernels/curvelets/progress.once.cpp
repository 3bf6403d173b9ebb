#include "kernels/curvelets/progress.hpp"

#include <mutex>
#include <vector>

namespace imkern::curvelets {

struct Progress::State {
  Context& context;
  std::vector<bool> finished;
  std::atomic<Index> first_unfinished{0};
  std::mutex mutex{};
};

Progress::Progress(Context& context, Index tasks)
    : state_(new State{context, std::vector<bool>(tasks + 1)}) {}

Progress::~Progress() { delete state_; }

void Progress::finish(Index task) {
  const std::lock_guard lock(state_->mutex);
  state_->finished[task] = true;
  Index first = state_->first_unfinished;
  while (state_->finished[first]) ++first;
  state_->first_unfinished = first;
}

void Progress::wait_for(Index count) {
  // Most waits are over in less time than it takes to wake a thread.
  constexpr Index kTriesAwake = 2000;
  for (Index tries = 0; state_->first_unfinished < count; ++tries) {
    state_->context.checkpoint();
    if (tries < kTriesAwake) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }
}

}  // namespace imkern::curvelets
