// Threads that live for one loop. Nothing outlasts the call, so a fork finds nothing to inherit.
#pragma once

#include "imkern/context.hpp"
#include "imkern/view.hpp"

namespace imkern {

// The tasks 0..count-1 of a parallel region, handed out in order to whichever worker is free.
class Tasks {
 public:
  // Takes the next task, or returns false when none is left. This is also a checkpoint.
  bool next(Index& task);

  // Held by one worker at a time, to add its integer totals to the shared ones.
  class Lock {
   public:
    explicit Lock(Tasks& tasks);
    Lock(const Lock&) = delete;
    ~Lock();

   private:
    Tasks& tasks_;
  };

  struct State;
  State& state;
};

// How many workers a job deserves, given a rough figure for its time on one of them.
int team_size(const Context& context, Index tasks, double nanoseconds);

void run_team(Context& context, Index tasks, int team, void (*worker)(const void*, Tasks&),
              const void* closure);

namespace {

// Runs `worker(Tasks&)` once on each thread, the caller's included, so that each can set up its own
// scratch before it takes tasks. The first exception stops the others and is rethrown.
template <class Worker>
void parallel_region(Context& context, Index tasks, double nanoseconds, const Worker& worker) {
  const auto call = [](const void* closure, Tasks& shared) {
    (*static_cast<const Worker*>(closure))(shared);
  };
  run_team(context, tasks, team_size(context, tasks, nanoseconds), call, &worker);
}

// Calls `body(task)` for every task in 0..tasks-1.
template <class Body>
void parallel_for(Context& context, Index tasks, double nanoseconds, const Body& body) {
  parallel_region(context, tasks, nanoseconds, [&](Tasks& shared) {
    for (Index task; shared.next(task);) body(task);
  });
}

// 0..total-1 cut into pieces of one length. The cuts never depend on the number of workers, so
// neither does a floating-point sum that is taken piece by piece.
struct Chunks {
  Index total, length;

  Index count() const { return (total + length - 1) / length; }
  Index begin(Index chunk) const { return chunk * length; }
  Index end(Index chunk) const { return begin(chunk + 1) < total ? begin(chunk + 1) : total; }
  Index size(Index chunk) const { return end(chunk) - begin(chunk); }
};

}  // namespace
}  // namespace imkern
