#include "server/transport/stall_detector.h"

#include <linux/tcp.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/numbers.h"

namespace hullcast::server {

void StallDetector::WriteBegan(size_t bytes, Clock::time_point now) {
  // What a gRPC client buffers takes about this long at the slowest rate.
  constexpr std::chrono::seconds kLongestBacklog{64};
  earlier_read_by_ =
      std::clamp(earlier_read_by_ + time_to_read_, now, now + kLongestBacklog);
  time_to_read_ =
      std::chrono::microseconds(static_cast<int64_t>(bytes) * 1'000'000 /
                                limits_.slowest_read_per_second);
  next_check_ = earlier_read_by_ + limits_.stalled_write;
  acknowledged_.reset();
}

bool StallDetector::Stalled(Clock::time_point now,
                            absl::FunctionRef<int64_t()> acknowledged) {
  // More than keepalive pings alone would deliver.
  constexpr int64_t kLeastProgress = 4096;
  if (now < next_check_) return false;
  // Other streams may be what keeps the connection moving.
  if (now > earlier_read_by_ + time_to_read_ + 2 * limits_.stalled_write) {
    return true;
  }
  next_check_ = now + limits_.stalled_write;
  const int64_t total = acknowledged();
  const std::optional<int64_t> before = std::exchange(acknowledged_, total);
  return before.has_value() && total - *before < kLeastProgress;
}

// gRPC does not give out a call's socket, so this finds it by the peer's port.
// Two peers with the same port count together, which can only delay a cancel.
int64_t BytesAcknowledgedBy(const std::string& peer) {
  int port = 0;
  if (!absl::SimpleAtoi(peer.substr(peer.rfind(':') + 1), &port)) return 0;
  int64_t bytes = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator file("/proc/self/fd", error), end;
       file != end; file.increment(error)) {
    int descriptor = -1;
    sockaddr_in6 address{};  // IPv4 has its port in the same place.
    socklen_t address_size = sizeof(address);
    tcp_info info{};
    socklen_t info_size = sizeof(info);
    if (absl::SimpleAtoi(file->path().filename().string(), &descriptor) &&
        getpeername(descriptor, reinterpret_cast<sockaddr*>(&address),
                    &address_size) == 0 &&
        ntohs(address.sin6_port) == port &&
        getsockopt(descriptor, IPPROTO_TCP, TCP_INFO, &info, &info_size) == 0) {
      bytes += static_cast<int64_t>(info.tcpi_bytes_acked);
    }
  }
  return bytes;
}

}  // namespace hullcast::server
