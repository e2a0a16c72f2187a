#include "server/scheduler/admission_queue.h"

#include <utility>

namespace hullcast::server {

AdmissionQueue::Ticket::Ticket(AdmissionQueue& queue, int64_t request_bytes,
                               std::function<void()> on_admitted)
    : queue_(queue),
      expected_bytes_(request_bytes * kExpansion),
      on_admitted_(std::move(on_admitted)) {
  const std::lock_guard lock(queue_.mutex_);
  queue_.waiting_.push_back(this);
  queue_.AdmitWhatFits();
}

AdmissionQueue::Ticket::~Ticket() {
  const std::lock_guard lock(queue_.mutex_);
  if (admitted_) {
    queue_.admitted_bytes_ -= expected_bytes_;
  } else {
    queue_.waiting_.remove(this);
  }
  queue_.AdmitWhatFits();
}

bool AdmissionQueue::HasWaiters() const {
  const std::lock_guard lock(mutex_);
  return !waiting_.empty();
}

void AdmissionQueue::AdmitWhatFits() {
  for (; !waiting_.empty(); waiting_.pop_front()) {
    Ticket& next = *waiting_.front();
    const int64_t total = admitted_bytes_ + next.expected_bytes_;
    if (admitted_bytes_ > 0 && total > budget_.queue_limit()) return;
    admitted_bytes_ = total;
    next.admitted_ = true;
    next.on_admitted_();
  }
}

}  // namespace hullcast::server
