#ifndef HULLCAST_SERVER_TRANSPORT_STALL_DETECTOR_H_
#define HULLCAST_SERVER_TRANSPORT_STALL_DETECTOR_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "server/limits.h"
#include "server/scheduler/deadline.h"

namespace hullcast::server {

// Tells a client that has stopped reading from one that reads slowly. gRPC
// reports only whole writes, and one can take long for two innocent reasons:
//
//  - The client is still working through earlier responses, which its own gRPC
//    has buffered. It gets the time to read those at the slowest allowed rate.
//  - The link is slow. Then TCP goes on acknowledging bytes.
class StallDetector {
 public:
  explicit StallDetector(const Limits& limits) : limits_(limits) {}

  void WriteBegan(size_t bytes, Clock::time_point now);

  // Call it now and then while that write is under way. It seldom asks
  // `acknowledged` for the bytes that the connection has delivered.
  bool Stalled(Clock::time_point now,
               absl::FunctionRef<int64_t()> acknowledged);

 private:
  const Limits& limits_;
  Clock::duration time_to_read_{};  // The response being written.
  Clock::time_point earlier_read_by_;
  Clock::time_point next_check_;
  std::optional<int64_t> acknowledged_;
};

// The bytes that TCP has delivered to `peer`, as gRPC names it. 0 if unknown.
int64_t BytesAcknowledgedBy(const std::string& peer);

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_STALL_DETECTOR_H_
