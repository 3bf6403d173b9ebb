#include "core/parallel.hpp"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <vector>

namespace imkern {

struct Tasks::State {
  Context& context;
  Index count;
  std::atomic<Index> next{0};
  std::mutex mutex{};
};

bool Tasks::next(Index& task) {
  state.context.checkpoint();
  task = state.next.fetch_add(1, std::memory_order_relaxed);
  return task < state.count;
}

Tasks::Lock::Lock(Tasks& tasks) : tasks_(tasks) { tasks_.state.mutex.lock(); }
Tasks::Lock::~Lock() { tasks_.state.mutex.unlock(); }

int team_size(const Context& context, Index tasks, double nanoseconds) {
  // The caller starts the threads one after another, so the best team grows as the root of the
  // work: n threads take about n·start + work/n.
  constexpr double kThreadStart = 40e3;
  const double worthwhile = __builtin_sqrt(nanoseconds / kThreadStart);
  return int(std::max(1.0, std::min({double(context.workers()), double(tasks), worthwhile})));
}

void run_team(Context& context, Index count, int team, void (*worker)(const void*, Tasks&),
              const void* closure) {
  Tasks::State state{context, count};
  Tasks tasks{state};
  if (team == 1) return worker(closure, tasks);

  std::exception_ptr first_error;
  const auto guarded = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      const std::lock_guard lock(state.mutex);
      if (!first_error) first_error = std::current_exception();
      context.stop();
    }
  };
  const auto work = [&] { worker(closure, tasks); };

  std::condition_variable one_finished;
  std::size_t finished = 0;
  std::vector<std::thread> threads;
  threads.reserve(team - 1);
  guarded([&] {
    try {
      while (int(threads.size()) < team - 1) {
        threads.emplace_back([&] {
          guarded(work);
          const std::lock_guard lock(state.mutex);
          ++finished;
          one_finished.notify_one();
        });
      }
    } catch (const std::system_error&) {
      // The process may start no more threads. Those that run will take all the tasks.
    }
    work();
    // Only the caller can hear Ctrl-C, so it keeps listening until the others are done.
    const auto all_finished = [&] {
      std::unique_lock lock(state.mutex);
      return one_finished.wait_for(lock, std::chrono::milliseconds(50),
                                   [&] { return finished == threads.size(); });
    };
    while (!all_finished()) context.checkpoint();
  });
  for (std::thread& thread : threads) thread.join();
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace imkern
