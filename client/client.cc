#include "client/client.h"

#include <map>
#include <mutex>

#include "client/byte_stream.h"
#include "client/connection.h"
#include "core/base/status.h"
#include "grpc/health/v1/health.pb.h"

namespace hullcast::client {

struct Client::State {
  std::shared_ptr<Connection> connection;
  std::mutex mutex;
  // The pipelines that no call is using, by type of request.
  std::multimap<const google::protobuf::Descriptor*,
                std::unique_ptr<RawPipeline>>
      idle;
  // The current channel as of the last call.
  std::shared_ptr<const Channel> channel;
};

absl::StatusOr<Client> Client::Connect(const Options& options) {
  auto state = std::make_shared<State>();
  HULLCAST_ASSIGN_OR_RETURN(state->connection, Connection::Open(options));
  state->channel = state->connection->channel();
  return Client(std::move(state));
}

std::unique_ptr<RawPipeline> Client::OpenRawPipeline(
    const google::protobuf::Message& prototype) const {
  state_->connection->AwaitReplicas();
  return RawPipeline::Open(state_->connection, RawPipeline::PathOf(prototype));
}

absl::Status Client::CallRaw(const google::protobuf::Message& request,
                             google::protobuf::Message& response) const {
  std::unique_lock lock(state_->mutex);
  if (!state_->connection->IsCurrent(*state_->channel)) {
    // Idle streams would keep the old channel's sockets open.
    state_->idle.clear();
    state_->channel = state_->connection->channel();
  }
  auto idle = state_->idle.extract(request.GetDescriptor());
  lock.unlock();

  std::unique_ptr<RawPipeline> pipeline =
      idle
          ? std::move(idle.mapped())
          : RawPipeline::Open(state_->connection, RawPipeline::PathOf(request));
  pipeline->Send(request);
  absl::Status status = pipeline->Receive(response);

  lock.lock();
  state_->idle.emplace(request.GetDescriptor(), std::move(pipeline));
  return status;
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
