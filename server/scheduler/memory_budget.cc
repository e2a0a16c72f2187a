#include "server/scheduler/memory_budget.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"

namespace hullcast::server {

// The queue, one overdraft and the cache together stay below `high`. gRPC's
// share overlaps theirs: it is a last resort, for when shedding comes too late.
MemoryShares MemoryShares::Of(int64_t limit, int64_t at_rest) {
  const int64_t percent = std::max<int64_t>(limit - at_rest, 0) / 100;
  return {.queue = 22 * percent,
          .request = 38 * percent,
          .outline_cache = 5 * percent,
          .transport = 90 * percent,
          .high = limit - 35 * percent,
          .critical = limit - 22 * percent};
}

void MemoryBudget::Update(const MemoryShares& shares, int64_t resident) {
  queue_limit_ = std::min(limits_.queued_bytes, shares.queue);
  request_limit_ = std::min(limits_.request_bytes, shares.request);
  pressure_ = resident > shares.critical ? Pressure::kCritical
              : resident > shares.high   ? Pressure::kHigh
                                         : Pressure::kLow;
}

// Returns the change.
int64_t Reservation::Record(int64_t bytes) {
  if (bytes == bytes_) return 0;
  const int64_t change = bytes - bytes_.exchange(bytes);
  budget_.queued_ += change;
  return change;
}

absl::Status Reservation::Set(size_t size, bool may_overdraw) {
  const auto bytes = static_cast<int64_t>(size);
  if (Record(bytes) <= 0 || bytes <= budget_.limits_.small_bytes) {
    return absl::OkStatus();
  }
  budget_.large_seen_.store(true, std::memory_order_relaxed);
  if (const int64_t limit = budget_.request_limit_; bytes > limit) {
    return OverLimit("needs more memory than the limit of ", limit,
                     " bytes for one request; send fewer queries at a time, "
                     "or raise the server's --memory_limit");
  }
  if (budget_.pressure_ == Pressure::kCritical) {
    return OverLimit(
        "the server is near its memory limit; send this again later");
  }
  const int64_t limit = budget_.queue_limit_;
  if (budget_.queued_ <= limit) return absl::OkStatus();
  // Without an overdraft, a request larger than the queue could never run.
  if (may_overdraw || bytes > limit) {
    const Reservation* holder = nullptr;
    budget_.overdrawn_by_.compare_exchange_strong(holder, this);
    if (holder == nullptr || holder == this) return absl::OkStatus();
  }
  return OverLimit("the server is at its limit of ", limit,
                   " queued bytes; send this again later");
}

void Reservation::Settle(size_t size) {
  Record(static_cast<int64_t>(size));
  if (uncounted_ > 0) budget_.uncounted_ -= std::exchange(uncounted_, 0);
  // An unsent response keeps the overdraft for as long as it needs it.
  if (budget_.overdrawn_by_ == this &&
      (bytes_ <= budget_.limits_.small_bytes ||
       budget_.queued_ <= budget_.queue_limit_)) {
    budget_.overdrawn_by_ = nullptr;
  }
}

bool Reservation::SkipCountingUnknownFields(size_t size) {
  if (uncounted_ > 0) return true;
  const auto bytes = static_cast<int64_t>(size);
  // Unknown fields can take 50 times their size, which must fit in the queue.
  const int64_t limit =
      std::min(budget_.limits_.uncounted_bytes, budget_.queue_limit_ / 256);
  if (budget_.uncounted_.fetch_add(bytes) + bytes <= limit) {
    uncounted_ = bytes;
    return true;
  }
  budget_.uncounted_ -= bytes;
  return false;
}

}  // namespace hullcast::server
