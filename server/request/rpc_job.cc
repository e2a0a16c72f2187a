#include "server/request/rpc_job.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "core/base/status.h"
#include "core/base/text.h"
#include "google/protobuf/arena.h"
#include "hullcast/v1/common.pb.h"
#include "server/request/wire_format.h"
#include "server/scheduler/resources.h"

namespace hullcast::server {
namespace {

// A longer request takes more than a slice's time just to parse.
constexpr size_t kMostInlineBytes = 32 << 10;
// Errors quote parts of requests, and a status must fit in gRPC's metadata.
constexpr size_t kMostErrorBytes = 600;
// The allocator keeps freed memory for the thread that used it, so huge
// requests on one worker after another would add up.
constexpr size_t kMostKeptBytes = 96 << 20;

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

RpcJob::RpcJob(const Rpc& rpc, const Engine& engine, const Limits& limits,
               MemoryBudget& budget)
    : Job(budget), rpc_(rpc), engine_(engine), limits_(limits) {}

RpcJob::~RpcJob() = default;

void RpcJob::Receive(PieceList request) {
  request_ = std::move(request);
  if (absl::Status status = memory().Admit(SizeOf(request_)); !status.ok()) {
    Refuse(std::move(status));
    memory().Settle(0);
  }
}

// The error response still needs the request's id.
void RpcJob::Refuse(absl::Status refusal) {
  refusal_ = std::move(refusal);
  id_alone_ = OnlyField(request_, rpc_.id_field);
  request_ = {id_alone_};
  ReleaseRequest();
}

bool RpcJob::IsSmall() const {
  return rpc_.streamed && SizeOf(request_) <= kMostInlineBytes;
}

size_t RpcJob::BytesInUse() const {
  return messages_->bytes_outside_arena + messages_->arena.SpaceAllocated();
}

absl::StatusOr<Batch*> RpcJob::Prepare(Budget& budget) {
  messages_ = std::make_unique<Messages>(rpc_);
  if (deadline().cancelled()) return Check();
  HULLCAST_RETURN_IF_ERROR(ParseRequest());
  deadline().SetTimeout(rpc_.timeout_us(*messages_->request));
  HULLCAST_RETURN_IF_ERROR(Check());
  HULLCAST_ASSIGN_OR_RETURN(
      messages_->batch,
      rpc_.decode(*messages_->request, engine_, *messages_->response, budget));
  if (const std::string* packed = rpc_.packed(*messages_->response)) {
    messages_->bytes_outside_arena += packed->size();
  }
  return messages_->batch.get();
}

absl::Status RpcJob::ParseRequest() {
  const size_t size = SizeOf(request_);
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
    Refuse(std::move(status));
    Parse(request_, *messages_->request).IgnoreError();
  }
  return refusal_;
}

absl::Status RpcJob::SerializeResponse(const absl::Status& status) {
  Rpc::Message& response = *messages_->response;
  rpc_.label(*messages_->request, status, response);
  std::string* packed = rpc_.packed(response);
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
  response_bytes_ = StoreResponse(response, size, std::move(records));
  return absl::OkStatus();
}

void RpcJob::Finish(absl::Status status) {
  Batch* const batch = messages_->batch.get();
  if (status.ok() && batch != nullptr) status = batch->Finish();
  if (status.ok()) status = SerializeResponse(status);
  if (!status.ok()) {
    status = FitForTheWire(status);
    if (!rpc_.streamed) fatal_error_ = status;
    messages_->response->Clear();
    SerializeResponse(status).IgnoreError();  // An error is small.
  }
  OnFinished(status, batch != nullptr ? batch->size() : 1);
  const bool was_huge = messages_->arena.SpaceAllocated() > kMostKeptBytes;
  messages_ = nullptr;
  ReleaseRequest();
  if (was_huge) ReleaseFreedMemory();
  memory().Settle(response_bytes_);
}

}  // namespace hullcast::server
