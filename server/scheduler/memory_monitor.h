#ifndef HULLCAST_SERVER_SCHEDULER_MEMORY_MONITOR_H_
#define HULLCAST_SERVER_SCHEDULER_MEMORY_MONITOR_H_

#include <chrono>
#include <cstdint>
#include <mutex>

#include "server/scheduler/memory_budget.h"

namespace hullcast::server {

// Keeps a MemoryBudget in step with what the process really takes, which
// includes what no reservation counts, such as messages that gRPC is still
// receiving. Gives freed memory back to the system. Thread-safe.
class MemoryMonitor {
 public:
  MemoryMonitor(int64_t limit, MemoryBudget& budget)
      : limit_(limit), budget_(budget) {}

  // Takes what is in use now as the size at rest. Call it when the maps change.
  void Rebase();

  MemoryShares shares() const;

  // Measures, and returns how soon to do so again.
  std::chrono::milliseconds Poll();

 private:
  const int64_t limit_;
  MemoryBudget& budget_;
  mutable std::mutex mutex_;
  int64_t at_rest_ = 0;
  // Since the last large request, the least that trimming has left.
  int64_t trimmed_to_ = 0;
  std::chrono::steady_clock::time_point quiet_since_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_MEMORY_MONITOR_H_
