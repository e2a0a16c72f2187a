#include "server/background_thread.h"

#include <system_error>
#include <utility>

namespace hullcast::server {

void BackgroundThread::RunIfIdle(std::function<void(Budget&)> work) {
  if (busy_.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  try {
    thread_ = std::jthread([this, work = std::move(work)]() mutable {
      Budget budget(this);
      work(budget);
      work = nullptr;  // What it holds may be slow to free.
      busy_ = false;
    });
  } catch (const std::system_error&) {
    busy_ = false;  // The system has no thread to spare.
  }
}

absl::Status BackgroundThread::Check() const {
  return stopping_ ? absl::CancelledError("the server is stopping")
                   : absl::OkStatus();
}

}  // namespace hullcast::server
