#ifndef HULLCAST_CORE_ENGINE_BACKGROUND_THREAD_H_
#define HULLCAST_CORE_ENGINE_BACKGROUND_THREAD_H_

#include <sys/types.h>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "core/base/budget.h"

namespace hullcast {

// Does work that no request is waiting for, one piece at a time and with no
// queue. There is a thread only while there is work. Thread-safe. The child of
// a fork() may go on using it.
class BackgroundThread final : private Interrupt {
 public:
  // Interrupts the work, and waits for it.
  ~BackgroundThread() override;

  // Starts `work` and returns at once. Drops it if other work is under way.
  void RunIfIdle(std::function<void(Budget&)> work);

 private:
  absl::Status Check() const override;
  void Join();

  std::atomic<bool> stopping_ = false;
  std::atomic<pid_t> busy_process_ = 0;  // 0 when idle.
  std::mutex mutex_;
  std::unique_ptr<std::jthread> thread_;
  pid_t thread_process_ = 0;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_BACKGROUND_THREAD_H_
