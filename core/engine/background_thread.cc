#include "core/engine/background_thread.h"

#include <utility>

#include "core/base/try_thread.h"

namespace hullcast {

void BackgroundThread::RunIfIdle(std::function<void(Budget&)> work) {
  if (busy_.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  thread_ = TryThread([this, work = std::move(work)]() mutable {
    Budget budget(this);
    work(budget);
    work = nullptr;  // What it holds may be slow to free.
    busy_ = false;
  });
  if (!thread_.joinable()) busy_ = false;
}

absl::Status BackgroundThread::Check() const {
  return stopping_ ? absl::CancelledError("the engine is closing")
                   : absl::OkStatus();
}

}  // namespace hullcast
