// The C++ client.
//
//   const auto client = client::Client::Connect({.server = address});
//   if (!client.ok()) return client.status();
//   v1::ParabolicTraceRequest request;
//   request.set_map("arena");
//   v1::Arc& drop = *request.add_arcs();
//   drop.mutable_start()->set_z(100);
//   drop.set_duration(2);
//   const auto response = client->Call(request);
//   if (!response.ok()) return response.status();
//   if (response->results(0).outcome() == v1::OUTCOME_HIT) ...
//
// To have several requests under way at once:
//
//   auto pipeline = client->OpenPipeline<v1::ParabolicTraceRequest>();
//   for (int i = 0; i < 10; ++i) pipeline.Send(request);
//   while (pipeline.pending() > 0) {
//     if (pipeline.Receive().ok()) ...
//   }

#ifndef HULLCAST_CLIENT_CLIENT_H_
#define HULLCAST_CLIENT_CLIENT_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "client/backend.h"
#include "client/options.h"
#include "client/raw_pipeline.h"
#include "client/rpcs.h"

namespace hullcast::client {
namespace internal {

// A response's own `error` becomes a status, so that it cannot be overlooked.
template <typename Response>
absl::StatusOr<Response> Checked(const absl::Status& status,
                                 Response response) {
  if (!status.ok()) return status;
  if constexpr (requires { response.has_error(); }) {
    if (response.has_error()) {
      return absl::Status(
          static_cast<absl::StatusCode>(response.error().code()),
          response.error().message());
    }
  }
  return response;
}

}  // namespace internal

// Requests of one RPC, on one stream, for one thread at a time.
//
//  (1) Each Send() is matched by exactly one Receive(), in order.
//  (2) If the stream breaks or its replica freezes, what was unanswered goes
//      to another replica, or to the same one when it is back. No answer is
//      lost or given twice.
//  (3) A request that an overloaded server refuses is sent again, with backoff.
//  (4) No call waits for a request much longer than its `timeout_us`.
//  (5) An error concerns its own request; the pipeline stays usable.
template <typename Request>
class Pipeline {
 public:
  explicit Pipeline(std::unique_ptr<RawPipeline> raw) : raw_(std::move(raw)) {}

  // Returns once the request is written, or queued behind a move to another
  // replica. Responses are stored meanwhile, so sending any number before
  // receiving cannot deadlock.
  void Send(const Request& request) { raw_->Send(request); }

  // Waits for the answer to the oldest pending request.
  absl::StatusOr<ResponseOf<Request>> Receive() {
    ResponseOf<Request> response;
    const absl::Status status = raw_->Receive(response);
    return internal::Checked(status, std::move(response));
  }

  // Returns true once Receive() would not wait, or false at `deadline`, which
  // is rounded up to a millisecond unless it has passed.
  bool WaitUntil(std::chrono::steady_clock::time_point deadline) {
    return raw_->WaitUntil(deadline);
  }

  size_t pending() const { return raw_->pending(); }

 private:
  std::unique_ptr<RawPipeline> raw_;
};

// Thread-safe. Copies share one connection, whose streams go to the replicas in
// turn.
class Client {
 public:
  // Checks the options and reads their files. The first call finds the server.
  static absl::StatusOr<Client> Connect(const Options& options);

  explicit Client(std::shared_ptr<Backend> backend)
      : backend_(std::move(backend)) {}

  // Sends one request of any RPC and waits for its answer. The stream is kept
  // for the next call.
  template <typename Request>
  absl::StatusOr<ResponseOf<Request>> Call(const Request& request) const {
    ResponseOf<Request> response;
    const absl::Status status = CallRaw(request, response);
    return internal::Checked(status, std::move(response));
  }

  // With replicas, the first call waits briefly for them all to connect.
  template <typename Request>
  Pipeline<Request> OpenPipeline() const {
    return Pipeline<Request>(OpenRawPipeline(Request::default_instance()));
  }

  // For programs that choose the RPC at run time. `error` is left to them.
  absl::Status CallRaw(const google::protobuf::Message& request,
                       google::protobuf::Message& response) const {
    return backend_->Call(request, response);
  }
  std::unique_ptr<RawPipeline> OpenRawPipeline(
      const google::protobuf::Message& prototype) const {
    return backend_->OpenPipeline(prototype);
  }

 private:
  std::shared_ptr<Backend> backend_;
};

// OK if a replica says that it is SERVING.
absl::Status CheckHealth(const Options& options);

}  // namespace hullcast::client

#endif  // HULLCAST_CLIENT_CLIENT_H_
