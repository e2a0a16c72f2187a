// The server's log, on standard error. A message is always one line, whatever
// bytes a file name or a request put into it.

#ifndef HULLCAST_SERVER_TRANSPORT_LOG_H_
#define HULLCAST_SERVER_TRANSPORT_LOG_H_

#include <chrono>
#include <cstdint>
#include <mutex>

#include "absl/strings/string_view.h"

namespace hullcast::server {

void LogInfo(absl::string_view message);
void LogError(absl::string_view message);

// For errors that a peer can cause at will, and so could fill a disk with. Keep
// one for each kind of line, so that a flood of one kind hides no other.
// Thread-safe.
//
//   static RateLimitedLog log;
//   log.Error(absl::StrCat("wrong token from ", peer));
class RateLimitedLog {
 public:
  static constexpr int kLinesPerPeriod = 5;
  static constexpr std::chrono::seconds kPeriod{10};

  // Drops the message if this period has had its lines. The next line that is
  // written says how many were dropped.
  void Error(absl::string_view message,
             std::chrono::steady_clock::time_point now =
                 std::chrono::steady_clock::now());

 private:
  std::mutex mutex_;
  std::chrono::steady_clock::time_point period_end_;
  int written_ = 0;
  int64_t dropped_ = 0;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_LOG_H_
