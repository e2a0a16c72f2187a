// The bounds on what streams may hold. docs/limits.md lists every limit.

#ifndef HULLCAST_SERVER_LIMITS_H_
#define HULLCAST_SERVER_LIMITS_H_

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace hullcast::server {

struct Limits {
  // Open calls, over all connections. One more is turned away. Watches on
  // health may number as many again.
  int streams = 4096;

  // What the whole process may use. MemoryShares divides it, and may lower
  // `queued_bytes`, `request_bytes` and `uncounted_bytes`.
  int64_t memory = int64_t{1} << 40;

  // A stream's window: it is not read while it has this many requests whose
  // responses are unsent, or this many with the workers, or holds this much.
  size_t window_requests = 64;
  int window_unanswered = 8;
  int64_t window_bytes = int64_t{16} << 20;

  // The memory that one request may take once it is parsed.
  int64_t parsed_bytes = int64_t{128} << 20;

  // Counting a request's unknown fields takes half as long as parsing it, so
  // requests of this size together are spared. At worst they hide fifty times
  // as much.
  int64_t uncounted_bytes = int64_t{1} << 20;

  // What all requests and unsent responses together may hold. Past it, a
  // request is refused unless it needs no more than `small_bytes`.
  int64_t queued_bytes = int64_t{1} << 30;
  int64_t small_bytes = int64_t{64} << 10;

  // What one request may hold, with its results and its response.
  int64_t request_bytes = int64_t{1} << 30;

  // While half of `queued_bytes` is in use, a stream whose client has stopped
  // reading is cancelled, so that it cannot starve the others. See
  // StallDetector.
  std::chrono::milliseconds stalled_write{5000};
  int64_t slowest_read_per_second = int64_t{64} << 10;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_LIMITS_H_
