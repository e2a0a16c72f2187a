#ifndef HULLCAST_CLIENT_ADAPTIVE_SPINNER_H_
#define HULLCAST_CLIENT_ADAPTIVE_SPINNER_H_

#include <algorithm>
#include <chrono>

namespace hullcast::client {

// Adaptive spinning. Blocking and waking take half of a round trip to a nearby
// server, so a caller busy-polls briefly before it blocks. Spins fail when the
// server is distant or needs the caller's CPU, and each failure doubles the
// number of waits that block without spinning.
class AdaptiveSpinner {
 public:
  static constexpr std::chrono::microseconds kMaxSpin{300};
  static constexpr int kMaxBackoff = 1024;

  // Calls `is_ready` until it returns true or kMaxSpin passes. While backing
  // off, returns at once.
  template <typename IsReady>
  void Spin(const IsReady& is_ready) {
    if (waits_to_skip_ > 0) {
      --waits_to_skip_;
      return;
    }
    const auto give_up = std::chrono::steady_clock::now() + kMaxSpin;
    while (!is_ready()) {
      if (std::chrono::steady_clock::now() > give_up) {
        backoff_ = std::min(2 * backoff_ + 1, kMaxBackoff);
        waits_to_skip_ = backoff_;
        return;
      }
    }
    backoff_ = std::max(backoff_ - 1, 0);
  }

 private:
  int backoff_ = 0;
  int waits_to_skip_ = 0;
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_ADAPTIVE_SPINNER_H_
