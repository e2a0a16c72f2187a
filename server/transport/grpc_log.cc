#include "server/transport/grpc_log.h"

#include <array>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "grpc/grpc.h"
#include "grpcpp/version_info.h"
#include "server/transport/log.h"

#define HULLCAST_GRPC_LOGS_THROUGH_ABSEIL \
  (GRPC_CPP_VERSION_MAJOR > 1 || GRPC_CPP_VERSION_MINOR >= 65)

#if HULLCAST_GRPC_LOGS_THROUGH_ABSEIL
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#else
#include "grpc/support/log.h"
#endif

namespace hullcast::server {
namespace {

enum class Severity { kDebug, kInfo, kError };

// The line that gRPC logs once for each refusal of one kind. Its wording is no
// API, so tests/server/test_security.py provokes each.
struct RefusalLine {
  const char* text;
  Severity severity;
  Refusal refusal;
  RateLimitedLog log{};
};

std::array refusal_lines = {
    RefusalLine{"Handshaking failed", Severity::kDebug, Refusal::kHandshake},
    RefusalLine{"Received message larger than max", Severity::kDebug,
                Refusal::kOversized},
    RefusalLine{"Compression algorithm '", Severity::kError,
                Refusal::kCompressed},
    RefusalLine{"Buffers full", Severity::kDebug, Refusal::kMemory}};

std::mutex metrics_mutex;
Metrics* current_metrics = nullptr;

std::optional<Severity> RequestedVerbosity() {
  const char* requested = std::getenv("GRPC_VERBOSITY");
  if (requested == nullptr) return std::nullopt;
  if (absl::EqualsIgnoreCase(requested, "debug")) return Severity::kDebug;
  if (absl::EqualsIgnoreCase(requested, "info")) return Severity::kInfo;
  return std::nullopt;
}

void Capture(Severity severity, absl::string_view message) {
  static const std::optional<Severity> verbosity = RequestedVerbosity();
  static RateLimitedLog other_errors;

  RateLimitedLog* log = severity == Severity::kError ? &other_errors : nullptr;
  for (RefusalLine& each : refusal_lines) {
    if (severity == each.severity && absl::StrContains(message, each.text)) {
      log = &each.log;
      const std::lock_guard lock(metrics_mutex);
      if (current_metrics != nullptr) current_metrics->Count(each.refusal);
    }
  }

  if (log == nullptr) {
    if (verbosity.has_value() && severity >= *verbosity) {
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

#if HULLCAST_GRPC_LOGS_THROUGH_ABSEIL
class Sink final : public absl::LogSink {
 public:
  Sink() {
    absl::InitializeLog();
    // The cause of a crash must not be dropped.
    absl::SetStderrThreshold(absl::LogSeverityAtLeast::kFatal);
    absl::AddLogSink(this);
  }

  void Send(const absl::LogEntry& line) override {
    // Tracers log at INFO, where they once logged at DEBUG.
    Capture(line.log_severity() >= absl::LogSeverity::kError ? Severity::kError
                                                             : Severity::kDebug,
            line.text_message());
  }
};

// The sink is never destroyed, since gRPC's threads may log during exit.
void RedirectLog() {
  [[maybe_unused]] static const Sink* const sink = new Sink;
}
#else
void RedirectLog() {
  gpr_set_log_function([](gpr_log_func_args* line) {
    Capture(line->severity == GPR_LOG_SEVERITY_ERROR  ? Severity::kError
            : line->severity == GPR_LOG_SEVERITY_INFO ? Severity::kInfo
                                                      : Severity::kDebug,
            line->message);
  });
  gpr_set_log_verbosity(GPR_LOG_SEVERITY_DEBUG);
}
#endif

void CountIn(Metrics* metrics) {
  const std::lock_guard lock(metrics_mutex);
  current_metrics = metrics;
}

}  // namespace

GrpcLogCapture::GrpcLogCapture(Metrics& metrics) {
  CountIn(&metrics);
  RedirectLog();
  // Logs how each call ended. It costs nothing per message.
  grpc_tracer_set_enabled("call_error", 1);
}

GrpcLogCapture::~GrpcLogCapture() { CountIn(nullptr); }

}  // namespace hullcast::server
