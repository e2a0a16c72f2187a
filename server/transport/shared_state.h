#ifndef HULLCAST_SERVER_TRANSPORT_SHARED_STATE_H_
#define HULLCAST_SERVER_TRANSPORT_SHARED_STATE_H_

#include <atomic>
#include <memory>
#include <mutex>
#include <utility>

#include "server/limits.h"
#include "server/scheduler/admission_queue.h"
#include "server/scheduler/memory_budget.h"
#include "server/scheduler/worker_pool.h"
#include "server/service/rpc.h"
#include "server/transport/metrics.h"
#include "server/transport/security.h"

namespace hullcast::server {

enum class Phase { kLoading, kServing, kDraining };

struct Method {
  Rpc rpc;
  RpcMetrics metrics;
};

// What the calls of one server share. Thread-safe.
class SharedState {
 public:
  SharedState(const Limits& limits, Security security, Metrics& metrics,
              int workers)
      : limits(limits),
        security(std::move(security)),
        metrics(metrics),
        memory(limits),
        pool(workers) {}

  std::shared_ptr<const Engine> maps() const {
    const std::lock_guard lock(mutex_);
    return maps_;
  }

  void set_maps(std::shared_ptr<const Engine> maps) {
    const std::lock_guard lock(mutex_);
    maps_.swap(maps);  // The old set is freed outside the lock.
  }

  const Limits limits;
  Security security;
  Metrics& metrics;
  std::atomic<Phase> phase = Phase::kLoading;
  // Counted apart, since health checks need no token.
  std::atomic<int> open_queries = 0;
  std::atomic<int> open_health_calls = 0;
  MemoryBudget memory;
  AdmissionQueue admission{memory};
  // After the budget, which the last of its work may still touch.
  WorkerPool pool;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const Engine> maps_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_SHARED_STATE_H_
