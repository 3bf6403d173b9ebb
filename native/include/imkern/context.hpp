// What a caller allows one kernel call: threads, and a way to stop it.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace imkern {

// Thrown out of a kernel whose poll function asked it to stop.
struct Interrupted {};

using Poll = int (*)();

class Context {
 public:
  // `poll`, if given, is called a few times a second on the constructing thread, and stops the
  // kernel by returning anything but zero.
  explicit Context(int workers, Poll poll = nullptr);

  // For a kernel that is one task of this call. It has one worker, and stops when this one does.
  Context for_one_task();

  int workers() const;

  // Throws Interrupted once the call has been stopped. Any thread may call it; it costs a reading
  // of the clock.
  void checkpoint();

  // Makes every later checkpoint throw.
  void stop();

 private:
  explicit Context(Context* parent);

  Context* parent_ = nullptr;
  int workers_;
  Poll poll_;
  std::thread::id caller_;
  std::chrono::steady_clock::time_point next_poll_;
  std::atomic<bool> stopped_{false};
};

}  // namespace imkern
