#include "imkern/context.hpp"

namespace imkern {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval{100};

}  // namespace

Context::Context(int workers, Poll poll)
    : workers_(workers),
      poll_(poll),
      caller_(std::this_thread::get_id()),
      next_poll_(Clock::now() + kPollInterval) {}

Context::Context(Context* parent) : parent_(parent), workers_(1), poll_(nullptr) {}

Context Context::for_one_task() { return Context(this); }

int Context::workers() const { return workers_; }

void Context::stop() { stopped_ = true; }

void Context::checkpoint() {
  if (parent_) parent_->checkpoint();
  if (!stopped_ && poll_ && std::this_thread::get_id() == caller_ && Clock::now() >= next_poll_) {
    if (poll_() != 0) stop();
    next_poll_ = Clock::now() + kPollInterval;
  }
  if (stopped_) throw Interrupted{};
}

}  // namespace imkern
