#ifndef HULLCAST_CLIENT_LOOK_BEFORE_SLEEPING_H_
#define HULLCAST_CLIENT_LOOK_BEFORE_SLEEPING_H_

#include <algorithm>
#include <chrono>

namespace hullcast::client {

// Sleeping and waking take half of a round trip to a nearby server, so a caller
// that waits keeps looking for a moment first. With a distant server, or one
// that needs the caller's CPU, the looks are in vain and so become rare.
class LookBeforeSleeping {
 public:
  static constexpr std::chrono::microseconds kLongestLook{300};
  static constexpr int kMostWaitsBetweenLooks = 1024;

  // Calls `is_ready` until it says so or the moment is over, or not at all.
  template <typename IsReady>
  void Look(const IsReady& is_ready) {
    if (waits_to_skip_ > 0) {
      --waits_to_skip_;
      return;
    }
    const auto give_up = std::chrono::steady_clock::now() + kLongestLook;
    while (!is_ready()) {
      if (std::chrono::steady_clock::now() > give_up) {
        doubt_ = std::min(2 * doubt_ + 1, kMostWaitsBetweenLooks);
        waits_to_skip_ = doubt_;
        return;
      }
    }
    doubt_ = std::max(doubt_ - 1, 0);
  }

 private:
  int doubt_ = 0;
  int waits_to_skip_ = 0;
};

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_LOOK_BEFORE_SLEEPING_H_
