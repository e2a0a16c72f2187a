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
// Near enough, for counting memory.
constexpr size_t kMostPackedResultBytes = 64;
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

// Two bytes on the wire can be a whole message in memory, so this feeds the
// parser a little at a time, and stops once the arena holds too much.
class BoundedReader final : public grpc::ProtoBufferReader {
 public:
  BoundedReader(grpc::ByteBuffer& bytes, const google::protobuf::Arena& arena,
                int64_t limit)
      : ProtoBufferReader(&bytes), arena_(arena), limit_(limit) {}

  bool Next(const void** data, int* size) override {
    constexpr int kMostAtOnce = 256 << 10;
    if (over_limit() || !ProtoBufferReader::Next(data, size)) return false;
    if (*size > kMostAtOnce) {
      BackUp(std::exchange(*size, kMostAtOnce) - kMostAtOnce);
    }
    return true;
  }

  bool over_limit() const {
    return std::cmp_greater(arena_.SpaceAllocated(), limit_);
  }

 private:
  const google::protobuf::Arena& arena_;
  int64_t limit_;
};

absl::Status FitForTheWire(const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(),
          Printable(status.message().substr(0, kMostErrorBytes))};
}

}  // namespace

// What is freed as soon as the response is serialised.
struct Exchange::Work {
  explicit Work(const Rpc& rpc)
      : arena(ArenaOptionsFor(absl::MakeSpan(first_block))),
        request(rpc.request->New(&arena)),
        response(rpc.response->New(&arena)) {}

  alignas(std::max_align_t) std::array<char, 2048> first_block;
  google::protobuf::Arena arena;
  Rpc::Message* request;
  Rpc::Message* response;
  std::unique_ptr<Batch> batch;
};

Exchange::Exchange(SharedState& shared, const Method& method,
                   grpc::ByteBuffer& request)
    : shared_(shared), method_(method), maps_(shared.maps()) {
  request_.Swap(&request);
  held_bytes_ = static_cast<int64_t>(request_.Length());
  shared_.queued_bytes += held_bytes_;
  method_.metrics.RequestArrived();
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
  return absl::OkStatus();
}

absl::Status Exchange::ParseRequest() {
  const int64_t limit = shared_.limits.parsed_bytes;
  BoundedReader reader(request_, work_->arena, limit);
  const bool parsed =
      reader.status().ok() && work_->request->ParseFromZeroCopyStream(&reader);
  if (reader.over_limit()) {
    return OverLimit(
        "holds too many messages: the limit for a parsed request is ", limit,
        " bytes");
  }
  if (!parsed) {
    fatal_error_ =
        Invalid("the bytes sent are not a ", method_.rpc.name(), "Request");
  }
  return fatal_error_;
}

// Parses and decodes. If there are queries to answer, it makes `slicer_`.
absl::Status Exchange::Open(size_t first_slice_size) {
  const Rpc& rpc = method_.rpc;
  work_ = std::make_unique<Work>(rpc);
  HULLCAST_RETURN_IF_ERROR(Check());
  HULLCAST_RETURN_IF_ERROR(ParseRequest());
  if (const uint64_t timeout_us = rpc.timeout_us(*work_->request);
      timeout_us > 0) {
    deadline_ = arrived_ + std::chrono::microseconds(
                               std::min(timeout_us, kLongestTimeoutUs));
    HULLCAST_RETURN_IF_ERROR(Check());
  }

  Budget budget(this);
  HULLCAST_ASSIGN_OR_RETURN(work_->batch, rpc.decode(*work_->request, *maps_,
                                                     *work_->response, budget));
  if (work_->batch == nullptr) return absl::OkStatus();
  // Packed queries and results are strings, which lie outside the arena.
  const size_t packed_results = work_->batch->size() * kMostPackedResultBytes;
  HULLCAST_RETURN_IF_ERROR(Hold(static_cast<int64_t>(
      2 * request_.Length() + work_->arena.SpaceAllocated() + packed_results)));
  slicer_ = std::make_unique<Slicer>(*work_->batch, first_slice_size);
  return absl::OkStatus();
}

// Changes this exchange's share of the server's queued bytes.
absl::Status Exchange::Hold(int64_t bytes) {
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

void Exchange::Complete(absl::Status status) {
  const Rpc& rpc = method_.rpc;
  Rpc::Message& response = *work_->response;
  if (status.ok() && work_->batch != nullptr) status = work_->batch->Finish();
  size_t size = 0;
  if (status.ok()) {
    rpc.label(*work_->request, status, response);
    size = response.ByteSizeLong();
    status =
        size <= v1::LIMIT_RESPONSE_BYTES
            ? Hold(static_cast<int64_t>(size))
            : OverLimit("the response would take ", size,
                        " bytes; the limit is ", int{v1::LIMIT_RESPONSE_BYTES});
  }
  if (!status.ok()) {
    status = FitForTheWire(status);
    if (!rpc.streamed) fatal_error_ = status;
    response.Clear();
    rpc.label(*work_->request, status, response);
    size = response.ByteSizeLong();
    Hold(static_cast<int64_t>(size)).IgnoreError();  // Errors are small.
  }
  response_ = Serialize(response, size);
  method_.metrics.RequestEnded(
      status, work_->batch != nullptr ? work_->batch->size() : 1,
      Clock::now() - arrived_);
  work_ = nullptr;
  request_.Clear();
  if (on_done_) std::exchange(on_done_, nullptr)();
}

}  // namespace hullcast::server
