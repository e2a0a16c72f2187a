#include "server/transport/grpc_log.h"

#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "grpc/grpc.h"
#include "grpc/support/log.h"
#include "server/transport/log.h"

namespace hullcast::server {
namespace {

// The line that gRPC logs once for each refusal of one kind. Its wording is no
// API, so tests/server/test_security.py provokes each.
struct RefusalLine {
  const char* text;
  gpr_log_severity severity;
  Refusal refusal;
  RateLimitedLog log{};
};

std::array refusal_lines = {
    RefusalLine{"Handshaking failed", GPR_LOG_SEVERITY_DEBUG,
                Refusal::kHandshake},
    RefusalLine{"Received message larger than max", GPR_LOG_SEVERITY_DEBUG,
                Refusal::kOversized},
    RefusalLine{"Compression algorithm '", GPR_LOG_SEVERITY_ERROR,
                Refusal::kCompressed},
    RefusalLine{"Buffers full", GPR_LOG_SEVERITY_DEBUG, Refusal::kMemory}};

std::mutex metrics_mutex;
Metrics* current_metrics = nullptr;

std::optional<gpr_log_severity> RequestedVerbosity() {
  const char* requested = std::getenv("GRPC_VERBOSITY");
  if (requested == nullptr) return std::nullopt;
  if (absl::EqualsIgnoreCase(requested, "debug")) return GPR_LOG_SEVERITY_DEBUG;
  if (absl::EqualsIgnoreCase(requested, "info")) return GPR_LOG_SEVERITY_INFO;
  return std::nullopt;
}

void Capture(gpr_log_func_args* line) {
  static const std::optional<gpr_log_severity> verbosity = RequestedVerbosity();
  static RateLimitedLog other_errors;

  const absl::string_view message = line->message;
  RateLimitedLog* log =
      line->severity == GPR_LOG_SEVERITY_ERROR ? &other_errors : nullptr;
  for (RefusalLine& each : refusal_lines) {
    if (line->severity == each.severity &&
        absl::StrContains(message, each.text)) {
      log = &each.log;
      const std::lock_guard lock(metrics_mutex);
      if (current_metrics != nullptr) current_metrics->Count(each.refusal);
    }
  }

  if (log == nullptr) {
    if (verbosity.has_value() && line->severity >= *verbosity) {
      LogInfo(absl::StrCat("gRPC: ", message));
    }
  } else if (verbosity.has_value() ||
             // The cause of a crash must not be dropped.
             absl::StartsWithIgnoreCase(message, "assertion failed")) {
    LogError(absl::StrCat("gRPC: ", message));
  } else {
    log->Error(absl::StrCat("gRPC: ", message));
  }
}

void CountIn(Metrics* metrics) {
  const std::lock_guard lock(metrics_mutex);
  current_metrics = metrics;
}

}  // namespace

GrpcLogCapture::GrpcLogCapture(Metrics& metrics) {
  CountIn(&metrics);
  gpr_set_log_function(Capture);
  gpr_set_log_verbosity(GPR_LOG_SEVERITY_DEBUG);
  // Logs how each call ended. It costs nothing per message.
  grpc_tracer_set_enabled("call_error", 1);
}

GrpcLogCapture::~GrpcLogCapture() { CountIn(nullptr); }

}  // namespace hullcast::server
