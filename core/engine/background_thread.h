#ifndef HULLCAST_CORE_ENGINE_BACKGROUND_THREAD_H_
#define HULLCAST_CORE_ENGINE_BACKGROUND_THREAD_H_

#include <atomic>
#include <functional>
#include <mutex>
#include <thread>

#include "core/base/budget.h"

namespace hullcast {

// Does work that no request is waiting for, one piece at a time and with no
// queue. There is a thread only while there is work. Thread-safe.
class BackgroundThread final : private Interrupt {
 public:
  // Interrupts the work, and waits for it.
  ~BackgroundThread() override {
    stopping_ = true;
    thread_ = {};
  }

  // Starts `work` and returns at once. Drops it if other work is under way.
  void RunIfIdle(std::function<void(Budget&)> work);

 private:
  absl::Status Check() const override;

  std::atomic<bool> stopping_ = false;
  std::atomic<bool> busy_ = false;
  std::mutex mutex_;
  std::jthread thread_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_BACKGROUND_THREAD_H_
