// An RPC as the transport sees it, with its message types erased.

#ifndef HULLCAST_SERVER_SERVICE_RPC_H_
#define HULLCAST_SERVER_SERVICE_RPC_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/strip.h"
#include "core/base/budget.h"
#include "core/base/status.h"
#include "google/protobuf/message.h"
#include "server/service/batch.h"
#include "server/service/node_names.h"

namespace hullcast {
class Engine;
}

namespace hullcast::server {

struct Rpc {
  using Message = google::protobuf::Message;

  // The method's name: that of its request, less "Request".
  std::string name() const {
    return std::string(
        absl::StripSuffix(request->GetDescriptor()->name(), "Request"));
  }

  // A stream reports an error in the response; a unary call, as its status.
  bool streamed = false;
  const Message* request = nullptr;
  const Message* response = nullptr;
  // The numbers of the request's `id` and the response's `packed`, or 0.
  int id_field = 0;
  int packed_field = 0;

  // Gives no batch if the response is already complete.
  std::function<absl::StatusOr<std::unique_ptr<Batch>>(
      const Message& request, const Engine&, Message& response, Budget&)>
      decode;
  uint64_t (*timeout_us)(const Message& request) = [](const Message&) {
    return uint64_t{0};
  };
  // Null if the response has no packed results.
  std::string* (*packed)(Message& response) = [](Message&) -> std::string* {
    return nullptr;
  };
  // Sets the response's `id`, and its `error` unless `status` is OK.
  void (*label)(const Message& request, const absl::Status& status,
                Message& response) = [](const Message&, const absl::Status&,
                                        Message&) {};
};

// Every RPC of CollisionService.
std::vector<Rpc> AllRpcs();

// A streamed RPC, from the function that Batch describes.
template <typename Request, typename Response>
Rpc StreamedRpc(absl::StatusOr<std::unique_ptr<Batch>> (*decode)(
    const Request&, const Engine&, Response&, Budget&)) {
  using Message = Rpc::Message;
  return {.streamed = true,
          .request = &Request::default_instance(),
          .response = &Response::default_instance(),
          .id_field = Request::kIdFieldNumber,
          .packed_field = Response::kPackedFieldNumber,
          .decode =
              [decode, results = RouteToSolids(
                           Response::descriptor()->FindFieldByName("results"))](
                  const Message& request, const Engine& engine,
                  Message& response, Budget& budget) {
                const auto& asked = static_cast<const Request&>(request);
                auto& answer = static_cast<Response&>(response);
                auto batch = decode(asked, engine, answer, budget);
                if (batch.ok() && answer.map_hash() != 0 &&
                    !answer.results().empty()) {
                  *batch = WithNodeNames(std::move(*batch), engine, asked.map(),
                                         answer, results);
                }
                return batch;
              },
          .timeout_us = [](const Message& request) -> uint64_t {
            return static_cast<const Request&>(request).timeout_us();
          },
          .packed =
              [](Message& message) {
                auto& response = static_cast<Response&>(message);
                return response.packed().empty() ? nullptr
                                                 : response.mutable_packed();
              },
          .label =
              [](const Message& request, const absl::Status& status,
                 Message& message) {
                auto& response = static_cast<Response&>(message);
                response.set_id(static_cast<const Request&>(request).id());
                if (status.ok()) return;
                response.mutable_error()->set_code(status.raw_code());
                response.mutable_error()->set_message(
                    std::string(status.message()));
              }};
}

// A unary RPC, from a function that fills in the whole response.
template <typename Request, typename Response>
Rpc UnaryRpc(absl::Status (*answer)(const Request&, const Engine&, Response&,
                                    Budget&)) {
  using Message = Rpc::Message;
  return {.request = &Request::default_instance(),
          .response = &Response::default_instance(),
          .decode = [answer](const Message& request, const Engine& engine,
                             Message& response, Budget& budget)
              -> absl::StatusOr<std::unique_ptr<Batch>> {
            HULLCAST_RETURN_IF_ERROR(
                answer(static_cast<const Request&>(request), engine,
                       static_cast<Response&>(response), budget));
            return nullptr;
          }};
}

}  // namespace hullcast::server

#endif  // HULLCAST_SERVER_SERVICE_RPC_H_
