#include "server/transport/rpc_job.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "google/protobuf/arena.h"
#include "hullcast/v1/common.pb.h"
#include "server/transport/wire.h"

namespace hullcast::server {
namespace {

// A longer request takes more than a slice's time just to parse.
constexpr size_t kMostInlineBytes = 32 << 10;
// Errors quote parts of requests, and a status must fit in gRPC's metadata.
constexpr size_t kMostErrorBytes = 600;

google::protobuf::ArenaOptions ArenaOptionsFor(absl::Span<char> first_block) {
  google::protobuf::ArenaOptions options;
  options.initial_block = first_block.data();
  options.initial_block_size = first_block.size();
  options.start_block_size = 8 << 10;
  options.max_block_size = 256 << 10;
  return options;
}

absl::Status FitForTheWire(const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(),
          Printable(status.message().substr(0, kMostErrorBytes))};
}

}  // namespace

// What is freed as soon as the response is serialised.
struct RpcJob::Messages {
  explicit Messages(const Rpc& rpc)
      : arena(ArenaOptionsFor(absl::MakeSpan(first_block))),
        request(rpc.request->New(&arena)),
        response(rpc.response->New(&arena)) {}

  alignas(std::max_align_t) std::array<char, 2048> first_block;
  google::protobuf::Arena arena;
  Rpc::Message* request;
  Rpc::Message* response;
  std::unique_ptr<Batch> batch;
  // Of the request's bytes and unknown fields, and of packed queries and
  // results.
  size_t bytes_outside_arena = 0;
};

RpcJob::RpcJob(SharedState& shared, const Method& method,
               grpc::ByteBuffer& request)
    : Job(shared.pool, shared.memory),
      limits_(shared.limits),
      method_(method),
      maps_(shared.maps()) {
  request_.Swap(&request);
  method_.metrics.RequestArrived();
  refusal_ = memory().Admit(request_.Length());
  if (refusal_.ok()) return;
  request_ = OnlyField(request_, method.rpc.id_field);
  memory().Settle(0);
}

RpcJob::~RpcJob() = default;

bool RpcJob::IsSmall() const {
  return method_.rpc.streamed && request_.Length() <= kMostInlineBytes;
}

size_t RpcJob::BytesInUse() const {
  return messages_->bytes_outside_arena + messages_->arena.SpaceAllocated();
}

absl::StatusOr<Batch*> RpcJob::Prepare(Budget& budget) {
  const Rpc& rpc = method_.rpc;
  messages_ = std::make_unique<Messages>(rpc);
  if (deadline().cancelled()) return Check();
  HULLCAST_RETURN_IF_ERROR(ParseRequest());
  deadline().SetTimeout(rpc.timeout_us(*messages_->request));
  HULLCAST_RETURN_IF_ERROR(Check());
  HULLCAST_ASSIGN_OR_RETURN(
      messages_->batch,
      rpc.decode(*messages_->request, *maps_, *messages_->response, budget));
  if (const std::string* packed = rpc.packed(*messages_->response)) {
    messages_->bytes_outside_arena += packed->size();
  }
  return messages_->batch.get();
}

absl::Status RpcJob::ParseRequest() {
  const size_t size = request_.Length();
  const auto may_take = [&](size_t unknown_bytes) {
    messages_->bytes_outside_arena = 2 * size + unknown_bytes;
    return memory().Resize(BytesInUse());
  };
  absl::Status status =
      Parse(request_, *messages_->request,
            {.most_bytes = limits_.parsed_bytes,
             .count_unknown = !memory().SkipCountingUnknownFields(size),
             .may_take = may_take});
  if (absl::IsInvalidArgument(status)) {
    fatal_error_ = status;
    return status;
  }
  if (!status.ok()) {
    // The error response still needs the request's id.
    refusal_ = status;
    request_ = OnlyField(request_, method_.rpc.id_field);
    Parse(request_, *messages_->request).IgnoreError();
  }
  return refusal_;
}

absl::Status RpcJob::SerializeResponse(const absl::Status& status) {
  const Rpc& rpc = method_.rpc;
  Rpc::Message& response = *messages_->response;
  rpc.label(*messages_->request, status, response);
  std::string* packed = rpc.packed(response);
  std::string records = packed != nullptr ? std::exchange(*packed, {}) : "";
  const size_t size = response.ByteSizeLong();
  const size_t total = size + records.size();
  if (total > v1::LIMIT_RESPONSE_BYTES) {
    return OverLimit("the response would take ", total, " bytes; the limit is ",
                     int{v1::LIMIT_RESPONSE_BYTES});
  }
  if (status.ok()) {
    HULLCAST_RETURN_IF_ERROR(
        memory().Resize(std::max(BytesInUse() + size, total)));
  }
  response_ = Serialize(response, size, rpc.packed_field, std::move(records));
  return absl::OkStatus();
}

void RpcJob::Finish(absl::Status status) {
  Batch* const batch = messages_->batch.get();
  if (status.ok() && batch != nullptr) status = batch->Finish();
  if (status.ok()) status = SerializeResponse(status);
  if (!status.ok()) {
    status = FitForTheWire(status);
    if (!method_.rpc.streamed) fatal_error_ = status;
    messages_->response->Clear();
    SerializeResponse(status).IgnoreError();  // An error is small.
  }
  method_.metrics.RequestEnded(status, batch != nullptr ? batch->size() : 1,
                               Clock::now() - deadline().arrived());
  messages_ = nullptr;
  request_.Clear();
  memory().Settle(response_.Length());
}

}  // namespace hullcast::server
