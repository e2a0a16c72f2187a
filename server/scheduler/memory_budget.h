#ifndef HULLCAST_SERVER_SCHEDULER_MEMORY_BUDGET_H_
#define HULLCAST_SERVER_SCHEDULER_MEMORY_BUDGET_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "server/limits.h"

namespace hullcast::server {

// How the memory that the maps leave free is divided.
struct MemoryShares {
  // `at_rest` is what the process takes with its maps and no traffic.
  static MemoryShares Of(int64_t limit, int64_t at_rest);

  int64_t queue = 0;    // All requests and unsent responses.
  int64_t request = 0;  // One request, with its results and its response.
  int64_t outline_cache = 0;
  int64_t transport = 0;  // gRPC's buffers. Past it, gRPC resets any stream.
  // The resident sizes at which each Pressure begins.
  int64_t high = 0;
  int64_t critical = 0;
};

// How near the whole process is to its memory limit.
enum class Pressure { kLow, kHigh, kCritical };

class Reservation;

// Admission control: the memory that requests and responses hold. Thread-safe.
//
//  (1) A small request is never refused.
//  (2) Large ones together stay within the queue's share, but for one at a
//      time, which may overdraw it up to the share of a request. Otherwise
//      requests that grow side by side could all be refused, again and again.
//  (3) A refusal ends with "send this again later" only if that can succeed.
class MemoryBudget {
 public:
  explicit MemoryBudget(const Limits& limits)
      : limits_(limits), queue_limit_(limits.queued_bytes) {}

  // Follows the process's resident size. `shares` can only lower `limits`.
  void Update(const MemoryShares& shares, int64_t resident);

  int64_t queued() const { return queued_; }
  int64_t queue_limit() const { return queue_limit_; }
  Pressure pressure() const { return pressure_; }

  // Whether any large request has held memory since the last call.
  bool TakeLargeRequestSeen() {
    return large_seen_.exchange(false) || queued_ > limits_.window_bytes;
  }

 private:
  friend class Reservation;

  const Limits limits_;
  std::atomic<int64_t> queue_limit_;
  std::atomic<int64_t> request_limit_ = INT64_MAX;
  std::atomic<Pressure> pressure_ = Pressure::kLow;
  std::atomic<int64_t> queued_ = 0;
  std::atomic<int64_t> uncounted_ = 0;
  std::atomic<bool> large_seen_ = false;
  std::atomic<const Reservation*> overdrawn_by_ = nullptr;
};

// One request's part of a MemoryBudget.
class Reservation {
 public:
  explicit Reservation(MemoryBudget& budget) : budget_(budget) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { Settle(0); }

  // Records that the request takes `size` bytes. An error means that it must
  // stop and free them. Admit() is for a request that has just arrived, and
  // never overdraws. Resize() is thread-safe.
  absl::Status Admit(size_t size) { return Set(size, false); }
  absl::Status Resize(size_t size) { return Set(size, true); }

  // Records that only `size` bytes are left, of the serialised response.
  void Settle(size_t size);

  // Whether a request of `size` bytes may be parsed without counting its
  // unknown fields. See Limits::uncounted_bytes.
  bool SkipCountingUnknownFields(size_t size);

  int64_t bytes() const { return bytes_; }

 private:
  absl::Status Set(size_t size, bool may_overdraw);
  int64_t Record(int64_t bytes);

  MemoryBudget& budget_;
  std::atomic<int64_t> bytes_ = 0;
  int64_t uncounted_ = 0;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SCHEDULER_MEMORY_BUDGET_H_
