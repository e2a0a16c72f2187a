#include "core/engine/background_thread.h"

#include <unistd.h>

#include <tuple>
#include <utility>

#include "core/base/try_thread.h"

namespace hullcast {

BackgroundThread::~BackgroundThread() {
  stopping_ = true;
  Join();
}

void BackgroundThread::RunIfIdle(std::function<void(Budget&)> work) {
  const pid_t process = getpid();
  if (busy_process_.exchange(process) == process) return;
  const std::lock_guard lock(mutex_);
  Join();
  thread_process_ = process;
  thread_ = std::make_unique<std::jthread>(
      TryThread([this, work = std::move(work)]() mutable {
        Budget budget(this);
        work(budget);
        work = nullptr;  // What it holds may be slow to free.
        busy_process_ = 0;
      }));
  if (!thread_->joinable()) busy_process_ = 0;
}

void BackgroundThread::Join() {
  // A child has none of its parent's threads, and would wait for ever for one.
  if (thread_process_ != getpid()) std::ignore = thread_.release();
  thread_ = nullptr;
}

absl::Status BackgroundThread::Check() const {
  return stopping_ ? absl::CancelledError("the engine is closing")
                   : absl::OkStatus();
}

}  // namespace hullcast
