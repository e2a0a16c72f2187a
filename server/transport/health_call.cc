#include "server/transport/health_call.h"

#include <cstddef>
#include <optional>

#include "core/base/status.h"
#include "grpc/health/v1/health.pb.h"
#include "server/transport/wire.h"

namespace hullcast::server {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

// A request holds only a name, and needs no token.
constexpr size_t kMostRequestBytes = 4096;

class HealthCall final : public Call {
 public:
  HealthCall(SharedState& shared, HealthMethod method)
      : Call(shared, shared.open_health_calls),
        watch_(method == HealthMethod::kWatch) {}

 private:
  void OnStart(const absl::Status& room) override {
    // A full server is still healthy, and its probes must be able to say so.
    // Only on UNIMPLEMENTED do gRPC's clients stop watching and still send
    // requests, so too many watchers lock nobody out.
    if (watch_ && !room.ok()) {
      Finish(absl::UnimplementedError(room.message()));
    } else {
      Read();
    }
  }

  void OnRead(grpc::ByteBuffer* message) override {
    HealthCheckRequest request;
    if (message == nullptr || message->Length() > kMostRequestBytes ||
        !Parse(*message, request).ok()) {
      Finish(Invalid("expected a HealthCheckRequest of at most ",
                     kMostRequestBytes, " bytes"));
      return;
    }
    known_ = request.service().empty() || request.service() == kServiceName;
    if (!known_ && !watch_) Finish(absl::NotFoundError("no such service"));
  }

  void Step() override {
    if (reading() || writing()) return;
    const Phase phase = shared().phase;
    HealthCheckResponse response;
    response.set_status(!known_ ? HealthCheckResponse::SERVICE_UNKNOWN
                        : phase == Phase::kServing
                            ? HealthCheckResponse::SERVING
                            : HealthCheckResponse::NOT_SERVING);
    if (sent_.has_value() && !watch_) {
      Finish(absl::OkStatus());
    } else if (sent_ != response.status()) {
      sent_ = response.status();
      Write(Serialize(response, response.ByteSizeLong()));
    } else if (phase == Phase::kDraining) {
      Finish(absl::UnavailableError("the server is shutting down"));
    }
  }

  const bool watch_;
  bool known_ = false;
  std::optional<HealthCheckResponse::ServingStatus> sent_;
};

}  // namespace

std::unique_ptr<Call> MakeHealthCall(SharedState& shared, HealthMethod method) {
  return std::make_unique<HealthCall>(shared, method);
}

}  // namespace hullcast::server
