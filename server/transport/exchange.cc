#include "server/transport/exchange.h"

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

// A longer request takes more than a turn just to parse.
constexpr size_t kMostBytesToTryHere = 32 << 10;
// Work that is evicted starts again, so it gets well over a turn.
constexpr auto kMostTimeHere = 4 * Slicer::kTurn;
// A bot that sent a small request will send another within this time.
constexpr std::chrono::milliseconds kLongestFrame{100};
// After this, other streams no longer wait for a worker's turn to end.
constexpr auto kLongTurn = 10 * Slicer::kTurn;
// Here a slice that proves slow is evicted. On a worker it would leave the
// other workers idle, so the first one is small.
constexpr size_t kFirstSliceHere = 64;
constexpr size_t kFirstSliceOnAWorker = 2;
// A day: as good as none, and safe to add to the clock.
constexpr uint64_t kLongestTimeoutUs = 86'400'000'000;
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
struct Exchange::Work {
  Work(SharedState& shared, const Rpc& rpc)
      : shared(shared),
        arena(ArenaOptionsFor(absl::MakeSpan(first_block))),
        request(rpc.request->New(&arena)),
        response(rpc.response->New(&arena)) {}
  ~Work() { shared.uncounted_bytes -= uncounted_bytes; }

  // Whether a request of `size` bytes may go without a count of unknown fields.
  bool SpareFromCounting(int64_t size) {
    const int64_t total = shared.uncounted_bytes += size;
    if (total <= shared.limits.uncounted_bytes) {
      uncounted_bytes = size;
      return true;
    }
    shared.uncounted_bytes -= size;
    return false;
  }

  SharedState& shared;
  int64_t uncounted_bytes = 0;
  alignas(std::max_align_t) std::array<char, 2048> first_block;
  google::protobuf::Arena arena;
  Rpc::Message* request;
  Rpc::Message* response;
  std::unique_ptr<Batch> batch;
  // Of the request's bytes and unknown fields, and of packed queries and
  // results.
  size_t bytes_outside_arena = 0;
};

Exchange::Exchange(SharedState& shared, const Method& method,
                   grpc::ByteBuffer& request)
    : shared_(shared), method_(method), maps_(shared.maps()) {
  request_.Swap(&request);
  method_.metrics.RequestArrived();
  refusal_ = Hold(request_.Length());
  if (!refusal_.ok()) request_ = OnlyField(request_, method.rpc.id_field);
}

Exchange::~Exchange() { shared_.queued_bytes -= held_bytes_; }

bool Exchange::TryHere() {
  if (!method_.rpc.streamed || request_.Length() > kMostBytesToTryHere) {
    return false;
  }
  evicted_at_ = arrived_ + kMostTimeHere;
  absl::Status status = Open(kFirstSliceHere);
  auto progress = slicer_ == nullptr ? Slicer::Progress::kFinished
                                     : slicer_->AnswerSlice(*this);
  while (progress == Slicer::Progress::kMore &&
         Clock::now() < arrived_ + Slicer::kTurn) {
    progress = slicer_->AnswerSlice(*this);
  }
  evicted_at_ = Clock::time_point::max();
  if (progress == Slicer::Progress::kMore) return false;

  if (slicer_ != nullptr) status = slicer_->status();
  if (absl::IsAborted(status)) {
    slicer_ = nullptr;
    work_ = nullptr;
    // A timeout may be reported only once the request's id is parsed again.
    deadline_ = Clock::time_point::max();
    return false;
  }
  Complete(std::move(status));
  shared_.pool.GiveWayUntil(arrived_ + kLongestFrame);
  return true;
}

void Exchange::HandOver(const std::shared_ptr<WorkerPool::Lane>& lane,
                        std::function<void()> on_done) {
  on_done_ = std::move(on_done);
  if (slicer_ != nullptr) {
    ShareSlices(lane);
    return;
  }
  shared_.pool.Run(lane, [self = shared_from_this(), lane] {
    absl::Status status = self->Open(kFirstSliceOnAWorker);
    if (self->slicer_ == nullptr) {
      self->Complete(std::move(status));
    } else {
      self->ShareSlices(lane);
    }
  });
}

absl::Status Exchange::Check() const {
  if (cancelled_) return absl::CancelledError("the stream was cancelled");
  const Clock::time_point now = Clock::now();
  if (now > deadline_) {
    return absl::DeadlineExceededError(
        "timeout_us: passed before the answer was ready");
  }
  WorkerPool::StepAsideIfBegunBefore(now - kLongTurn);
  if (now > evicted_at_) return absl::AbortedError("moving to a worker");
  // Listed results take their memory as they are found.
  return Hold(work_->bytes_outside_arena + work_->arena.SpaceAllocated());
}

// Parses and decodes. If there are queries to answer, it makes `slicer_`.
absl::Status Exchange::Open(size_t first_slice_size) {
  const Rpc& rpc = method_.rpc;
  work_ = std::make_unique<Work>(shared_, rpc);
  work_->bytes_outside_arena = 2 * request_.Length();
  if (cancelled_) return Check();
  HULLCAST_RETURN_IF_ERROR(ParseRequest());
  HULLCAST_RETURN_IF_ERROR(refusal_);
  if (const uint64_t timeout_us = rpc.timeout_us(*work_->request);
      timeout_us > 0) {
    deadline_ = arrived_ + std::chrono::microseconds(
                               std::min(timeout_us, kLongestTimeoutUs));
  }
  HULLCAST_RETURN_IF_ERROR(Check());

  Budget budget(this);
  HULLCAST_ASSIGN_OR_RETURN(work_->batch, rpc.decode(*work_->request, *maps_,
                                                     *work_->response, budget));
  if (work_->batch == nullptr) return absl::OkStatus();
  if (const std::string* packed = rpc.packed(*work_->response)) {
    work_->bytes_outside_arena += packed->size();
  }
  HULLCAST_RETURN_IF_ERROR(Check());
  slicer_ = std::make_unique<Slicer>(*work_->batch, first_slice_size);
  return absl::OkStatus();
}

absl::Status Exchange::ParseRequest() {
  const bool spared =
      work_->SpareFromCounting(static_cast<int64_t>(request_.Length()));
  const absl::StatusOr<size_t> unknown_bytes =
      Parse(request_, *work_->request, shared_.limits.parsed_bytes, !spared);
  if (unknown_bytes.ok()) {
    work_->bytes_outside_arena += *unknown_bytes;
  } else if (absl::IsInvalidArgument(unknown_bytes.status())) {
    fatal_error_ = unknown_bytes.status();
  } else {
    // The refusal must still bear the request's id.
    request_ = OnlyField(request_, method_.rpc.id_field);
    Parse(request_, *work_->request).IgnoreError();
  }
  return unknown_bytes.status();
}

// Changes this exchange's share of the server's queued bytes.
absl::Status Exchange::Hold(size_t size) const {
  const auto bytes = static_cast<int64_t>(size);
  if (bytes == held_bytes_) return absl::OkStatus();
  const int64_t more = bytes - held_bytes_.exchange(bytes);
  const int64_t total = shared_.queued_bytes += more;
  const Limits& limits = shared_.limits;
  if (more <= 0 || bytes <= limits.small_bytes ||
      total <= limits.queued_bytes) {
    return absl::OkStatus();
  }
  return OverLimit("the server is at its limit of ", limits.queued_bytes,
                   " queued bytes; send this again later");
}

void Exchange::ShareSlices(const std::shared_ptr<WorkerPool::Lane>& lane) {
  shared_.pool.Share(lane, [self = shared_from_this()] {
    const Slicer::Progress progress = self->slicer_->AnswerSlice(*self);
    if (progress == Slicer::Progress::kFinished) {
      self->Complete(self->slicer_->status());
    }
    return progress == Slicer::Progress::kMore;
  });
}

// Serialises the response, which tells of `status`.
absl::Status Exchange::Respond(const absl::Status& status) {
  const Rpc& rpc = method_.rpc;
  Rpc::Message& response = *work_->response;
  rpc.label(*work_->request, status, response);
  std::string* packed = rpc.packed(response);
  std::string records = packed != nullptr ? std::exchange(*packed, {}) : "";
  const size_t size = response.ByteSizeLong();
  const size_t total = size + records.size();
  if (total > v1::LIMIT_RESPONSE_BYTES) {
    return OverLimit("the response would take ", total, " bytes; the limit is ",
                     int{v1::LIMIT_RESPONSE_BYTES});
  }
  HULLCAST_RETURN_IF_ERROR(Hold(total));
  response_ = Serialize(response, size, rpc.packed_field, std::move(records));
  return absl::OkStatus();
}

void Exchange::Complete(absl::Status status) {
  if (status.ok() && work_->batch != nullptr) status = work_->batch->Finish();
  if (status.ok()) status = Respond(status);
  if (!status.ok()) {
    status = FitForTheWire(status);
    if (!method_.rpc.streamed) fatal_error_ = status;
    work_->response->Clear();
    Respond(status).IgnoreError();  // An error is too small to be refused.
  }
  method_.metrics.RequestEnded(
      status, work_->batch != nullptr ? work_->batch->size() : 1,
      Clock::now() - arrived_);
  work_ = nullptr;
  request_.Clear();
  if (on_done_) std::exchange(on_done_, nullptr)();
}

}  // namespace hullcast::server
