#ifndef HULLCAST_SERVER_TRANSPORT_GRPC_JOB_H_
#define HULLCAST_SERVER_TRANSPORT_GRPC_JOB_H_

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "grpcpp/support/byte_buffer.h"
#include "server/request/rpc_job.h"
#include "server/transport/shared_state.h"
#include "server/transport/wire.h"

namespace hullcast::server {

// An RpcJob whose bytes are in gRPC's buffers, and which the metrics count.
class GrpcJob final : public RpcJob {
 public:
  // Takes the contents of `request`.
  GrpcJob(SharedState& shared, const Method& method,
          std::shared_ptr<const Engine> maps, grpc::ByteBuffer& request)
      : RpcJob(method.rpc, *maps, shared.limits, shared.memory),
        metrics_(method.metrics),
        maps_(std::move(maps)),
        request_(SlicesOf(request)) {
    request.Clear();
    metrics_.RequestArrived();
    Receive(ViewsOf(request_));
  }

  // Valid once finished, unless there is a fatal_error().
  const grpc::ByteBuffer& response() const { return response_; }

 private:
  void ReleaseRequest() override { request_.clear(); }

  size_t StoreResponse(const Rpc::Message& response, size_t size,
                       std::string packed) override {
    response_ =
        Serialize(response, size, rpc().packed_field, std::move(packed));
    return response_.Length();
  }

  void OnFinished(const absl::Status& status, size_t queries) override {
    metrics_.RequestEnded(status, queries, Clock::now() - deadline().arrived());
  }

  const RpcMetrics& metrics_;
  const std::shared_ptr<const Engine> maps_;
  std::vector<grpc::Slice> request_;
  grpc::ByteBuffer response_;
};

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_TRANSPORT_GRPC_JOB_H_
