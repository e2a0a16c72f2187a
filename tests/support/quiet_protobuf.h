#ifndef HULLCAST_TESTS_SUPPORT_QUIET_PROTOBUF_H_
#define HULLCAST_TESTS_SUPPORT_QUIET_PROTOBUF_H_

// From version 22, protobuf logs through Abseil.
#if __has_include("google/protobuf/stubs/logging.h")
#include "google/protobuf/stubs/logging.h"
#else
#include "absl/log/globals.h"
#endif

namespace hullcast::test {

// While one of these exists, protobuf does not log about bad UTF-8.
#if __has_include("google/protobuf/stubs/logging.h")
using QuietProtobuf = google::protobuf::LogSilencer;
#else
class QuietProtobuf {
 public:
  QuietProtobuf() { absl::SetMinLogLevel(absl::LogSeverityAtLeast::kFatal); }
  ~QuietProtobuf() { absl::SetMinLogLevel(before_); }

 private:
  absl::LogSeverityAtLeast before_ = absl::MinLogLevel();
};
#endif

}  // namespace hullcast::test

#endif  // HULLCAST_TESTS_SUPPORT_QUIET_PROTOBUF_H_
