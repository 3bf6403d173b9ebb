// Lets a task of a parallel region wait for earlier ones. Tasks are handed out in order, so those
// have all been started.
#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern::curvelets {

class Progress {
 public:
  Progress(Context& context, Index tasks);
  Progress(const Progress&) = delete;
  ~Progress();

  void finish(Index task);

  // Returns once the first `count` tasks have finished. This is also a checkpoint.
  void wait_for(Index count);

 private:
  struct State;
  State* state_;
};

}  // namespace imkern::curvelets
