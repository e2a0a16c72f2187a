#include "client/client.h"

#include <map>
#include <mutex>

#include "client/byte_stream.h"
#include "client/connection.h"
#include "core/base/status.h"
#include "grpc/health/v1/health.pb.h"

namespace hullcast::client {
namespace {

using google::protobuf::Message;

class RemoteBackend final : public Backend {
 public:
  explicit RemoteBackend(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)), channel_(connection_->channel()) {}

  absl::Status Call(const Message& request, Message& response) override {
    std::unique_lock lock(mutex_);
    if (!connection_->IsCurrent(*channel_)) {
      // Idle streams would keep the old channel's sockets open.
      idle_.clear();
      channel_ = connection_->channel();
    }
    auto idle = idle_.extract(request.GetDescriptor());
    lock.unlock();

    std::unique_ptr<RawPipeline> pipeline =
        idle ? std::move(idle.mapped())
             : RawPipeline::Open(connection_, RawPipeline::PathOf(request));
    pipeline->Send(request);
    absl::Status status = pipeline->Receive(response);

    lock.lock();
    idle_.emplace(request.GetDescriptor(), std::move(pipeline));
    return status;
  }

  std::unique_ptr<RawPipeline> OpenPipeline(const Message& prototype) override {
    connection_->AwaitReplicas();
    return RawPipeline::Open(connection_, RawPipeline::PathOf(prototype));
  }

 private:
  const std::shared_ptr<Connection> connection_;
  std::mutex mutex_;
  // The pipelines that no call is using, by type of request.
  std::multimap<const google::protobuf::Descriptor*,
                std::unique_ptr<RawPipeline>>
      idle_;
  // The current channel as of the last call.
  std::shared_ptr<const Channel> channel_;
};

}  // namespace

absl::StatusOr<Client> Client::Connect(const Options& options) {
  HULLCAST_ASSIGN_OR_RETURN(auto connection, Connection::Open(options));
  return Client(std::make_shared<RemoteBackend>(std::move(connection)));
}

absl::Status CheckHealth(const Options& options) {
  using grpc::health::v1::HealthCheckResponse;
  HULLCAST_ASSIGN_OR_RETURN(auto connection,
                            Connection::Open(options, Replicas::kAny));
  const auto pipeline =
      RawPipeline::Open(std::move(connection), kHealthCheckPath);
  pipeline->Send(grpc::health::v1::HealthCheckRequest());
  HealthCheckResponse response;
  HULLCAST_RETURN_IF_ERROR(pipeline->Receive(response));
  if (response.status() == HealthCheckResponse::SERVING) {
    return absl::OkStatus();
  }
  return absl::UnavailableError(
      absl::StrCat(options.server, " is ",
                   HealthCheckResponse::ServingStatus_Name(response.status())));
}

}  // namespace hullcast::client
