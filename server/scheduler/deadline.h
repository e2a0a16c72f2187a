#ifndef HULLCAST_SERVER_SCHEDULER_DEADLINE_H_
#define HULLCAST_SERVER_SCHEDULER_DEADLINE_H_

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "absl/status/status.h"

namespace hullcast::server {

using Clock = std::chrono::steady_clock;

// Whether a request's answer is still wanted.
class Deadline {
 public:
  Clock::time_point arrived() const { return arrived_; }

  // Counted from arrival. 0 means no timeout.
  void SetTimeout(uint64_t timeout_us) {
    // A day is as good as none, and safe to add to the clock.
    constexpr uint64_t kLongestUs = 86'400'000'000;
    if (timeout_us == 0) return;
    expires_ =
        arrived_ + std::chrono::microseconds(std::min(timeout_us, kLongestUs));
  }

  // Thread-safe.
  void Cancel() { cancelled_ = true; }
  bool cancelled() const { return cancelled_; }

  absl::Status Check(Clock::time_point now) const {
    if (cancelled_) return absl::CancelledError("the stream was cancelled");
    if (now <= expires_) return absl::OkStatus();
    return absl::DeadlineExceededError(
        "timeout_us: passed before the answer was ready");
  }

 private:
  const Clock::time_point arrived_ = Clock::now();
  Clock::time_point expires_ = Clock::time_point::max();
  std::atomic<bool> cancelled_ = false;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_DEADLINE_H_
