#ifndef HULLCAST_SERVER_SCHEDULER_ADMISSION_QUEUE_H_
#define HULLCAST_SERVER_SCHEDULER_ADMISSION_QUEUE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>

#include "server/scheduler/memory_budget.h"

namespace hullcast::server {

// Backpressure for large requests whose size the client announced. They wait
// unread, and so take almost no memory, where they would otherwise be received
// and then refused. Thread-safe.
//
//  (1) Tickets are admitted in the order in which they were made.
//  (2) The admitted requests are expected to fit in the budget's queue
//      together. One that does not fit is admitted alone.
class AdmissionQueue {
 public:
  // A request's place in the queue. Destroy it once the request is answered.
  class Ticket {
   public:
    // `on_admitted` is called at most once, on any thread, while the ticket
    // exists. It must not use the queue.
    Ticket(AdmissionQueue& queue, int64_t request_bytes,
           std::function<void()> on_admitted);
    Ticket(const Ticket&) = delete;
    Ticket& operator=(const Ticket&) = delete;
    ~Ticket();

    bool admitted() const { return admitted_; }

   private:
    friend class AdmissionQueue;

    AdmissionQueue& queue_;
    const int64_t expected_bytes_;
    const std::function<void()> on_admitted_;
    std::atomic<bool> admitted_ = false;
  };

  // With its results, a listed request takes about this many times its size.
  static constexpr int64_t kExpansion = 16;

  explicit AdmissionQueue(const MemoryBudget& budget) : budget_(budget) {}

  bool HasWaiters() const;

 private:
  void AdmitWhatFits();

  const MemoryBudget& budget_;
  mutable std::mutex mutex_;
  std::list<Ticket*> waiting_;
  int64_t admitted_bytes_ = 0;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_ADMISSION_QUEUE_H_
