#include "server/scheduler/memory_monitor.h"

#include <algorithm>

#include "server/scheduler/resources.h"

namespace hullcast::server {

void MemoryMonitor::Rebase() {
  const std::lock_guard lock(mutex_);
  at_rest_ = trimmed_to_ = ReleaseFreedMemory();
  budget_.Update(MemoryShares::Of(limit_, at_rest_), at_rest_);
}

MemoryShares MemoryMonitor::shares() const {
  const std::lock_guard lock(mutex_);
  return MemoryShares::Of(limit_, at_rest_);
}

std::chrono::milliseconds MemoryMonitor::Poll() {
  constexpr std::chrono::seconds kQuiet{1};
  constexpr int64_t kWorthTrimming = 16 << 20;
  // Faster than gRPC can receive.
  constexpr int64_t kBytesPerMillisecond = 8 << 20;

  const std::lock_guard lock(mutex_);
  int64_t resident = ResidentBytes();
  // Rebase() may have counted traffic, or old maps that were still in use.
  at_rest_ = std::min(at_rest_, resident);
  const MemoryShares shares = MemoryShares::Of(limit_, at_rest_);

  // Under steady bulk work freed memory is kept, since it is soon used again.
  const auto now = std::chrono::steady_clock::now();
  if (budget_.TakeLargeRequestSeen() || resident > shares.high) {
    quiet_since_ = now;
    trimmed_to_ = at_rest_;
    if (resident > shares.high) resident = ReleaseFreedMemory();
  } else if (now - quiet_since_ > kQuiet &&
             resident > trimmed_to_ + kWorthTrimming) {
    quiet_since_ = now;
    resident = trimmed_to_ = ReleaseFreedMemory();
  }
  budget_.Update(shares, resident);
  return std::chrono::milliseconds(std::clamp<int64_t>(
      (shares.high - resident) / kBytesPerMillisecond, 5, 1000));
}

}  // namespace hullcast::server
