#include "client/raw_pipeline.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/strings/strip.h"
#include "client/adaptive_spinner.h"
#include "client/byte_stream.h"
#include "client/connection.h"
#include "client/jitter.h"
#include "client/retry_policy.h"
#include "core/base/status.h"
#include "grpc/slice.h"
#include "grpcpp/support/proto_buffer_reader.h"
#include "hullcast/v1/common.pb.h"

namespace hullcast::client {
namespace {

using Clock = std::chrono::steady_clock;
using google::protobuf::Message;
using std::chrono_literals::operator""ms;

constexpr Clock::time_point kNever = Clock::time_point::max();
constexpr auto kMaxReconnectBackoff = 100ms;
constexpr auto kMinOverloadBackoff = 4ms;
constexpr auto kMaxOverloadBackoff = 500ms;
// However short `reconnect_timeout` is, a handshake gets this long.
constexpr auto kMinConnectTime = 2000ms;
// The server enforces `timeout_us`. Its response gets this long to arrive.
constexpr auto kTimeoutGrace = 200ms;
// A larger request is announced, so that a server that is short of memory
// queues it instead of refusing it. Only a new stream can announce one.
constexpr size_t kMaxUnannouncedBytes = 1 << 20;

// When the request's `timeout_us`, counted from now, passes.
Clock::time_point DeadlineOf(const Message& request) {
  // As on the server, a day.
  constexpr uint64_t kMaxTimeoutUs = 86'400'000'000;
  const auto* field = request.GetDescriptor()->FindFieldByName("timeout_us");
  const uint64_t timeout_us =
      field != nullptr ? request.GetReflection()->GetUInt64(request, field) : 0;
  if (timeout_us == 0) return kNever;
  return Clock::now() +
         std::chrono::microseconds(std::min(timeout_us, kMaxTimeoutUs));
}

// `size` is what request.ByteSizeLong() last returned.
grpc::ByteBuffer Serialize(const Message& request, size_t size) {
  grpc_slice memory = grpc_slice_malloc(size);
  std::ignore =
      request.SerializeWithCachedSizesToArray(GRPC_SLICE_START_PTR(memory));
  const grpc::Slice slice(memory, grpc::Slice::STEAL_REF);
  return {&slice, 1};
}

bool Parse(grpc::ByteBuffer& bytes, Message& response) {
  grpc::ProtoBufferReader reader(&bytes);
  return reader.status().ok() && response.ParseFromZeroCopyStream(&reader);
}

class ResendingPipeline final : public RawPipeline {
 public:
  ResendingPipeline(std::shared_ptr<Connection> connection, std::string path)
      : connection_(std::move(connection)), path_(std::move(path)) {}

  void Send(const Message& request) override {
    Entry& entry = entries_.emplace_back();
    const size_t size = request.ByteSizeLong();
    if (size > v1::LIMIT_REQUEST_BYTES) {
      // The server would end the stream, and the other requests on it.
      entry.outcome =
          OverLimit("the request takes ", size, " bytes; the limit is ",
                    int{v1::LIMIT_REQUEST_BYTES});
      return;
    }
    Serialize(request, size).Swap(&entry.bytes);
    entry.deadline = DeadlineOf(request);

    if (unanswered_.empty()) RecordProgress();
    unanswered_.push_back(&entry);
    RunUntil(
        [this] { return written_ == unanswered_.size() || draining(); },
        entry.deadline == kNever ? kNever : entry.deadline + kTimeoutGrace);
  }

  bool WaitUntil(Clock::time_point deadline) override {
    return entries_.empty() ||
           RunUntil([this] { return entries_.front().outcome.has_value(); },
                    deadline);
  }

  absl::Status Receive(Message& response) override {
    if (entries_.empty()) {
      return absl::FailedPreconditionError(
          "every request sent has been received");
    }
    if (!entries_.front().outcome.has_value()) {
      static const bool multicore = std::thread::hardware_concurrency() > 1;
      if (multicore) spinner_.Spin([this] { return WaitUntil({}); });
      WaitUntil(kNever);
    }
    absl::Status status = *entries_.front().outcome;
    if (status.ok() && !Parse(entries_.front().bytes, response)) {
      status = absl::InternalError("the server's response does not parse");
    }
    entries_.pop_front();
    return status;
  }

  size_t pending() const override { return entries_.size(); }

 private:
  struct Entry {
    grpc::ByteBuffer bytes;  // The request, and then its response.
    std::optional<absl::Status> outcome;
    Clock::time_point deadline = kNever;  // From `timeout_us`.
    // When to give up. kTimeoutGrace counts only while the caller waits past
    // the deadline, since until then the response may have arrived unread.
    Clock::time_point expiry = kNever;
    Clock::time_point first_refused = kNever;
  };

  const Options& options() const { return connection_->options(); }

  // Whether the stream stays open only for its outstanding responses, because
  // its channel has been replaced or the next request must be announced.
  bool draining() const {
    if (written_ == 0) return false;
    return !connection_->IsCurrent(*channel_) ||
           (!stream_announced_ && written_ < unanswered_.size() &&
            unanswered_[written_]->bytes.Length() > kMaxUnannouncedBytes);
  }

  // Returns false if `deadline` passes first. `done` must be true by the time
  // that nothing is unanswered.
  template <typename Done>
  bool RunUntil(const Done& done, Clock::time_point deadline) {
    while (!done()) {
      const Clock::time_point now = Clock::now();
      const bool backing_off = now < retry_at_;
      if (!backing_off && WriteNext()) continue;
      if (AwaitEvent(std::min({deadline, NextTimeout(now),
                               backing_off ? retry_at_ : kNever}))) {
        continue;
      }
      const Clock::time_point later = Clock::now();
      if (!FailTimedOut(later) && later >= deadline) return false;
    }
    return true;
  }

  // Opens a stream if one is needed. Returns whether it wrote a request.
  bool WriteNext() {
    if (draining()) return false;
    if (written_ == 0) EnsureStreamFor(unanswered_.front()->bytes.Length());
    if (written_ == unanswered_.size() || !stream_->can_write()) return false;
    stream_->Write(unanswered_[written_++]->bytes);
    stream_is_new_ = false;
    return true;
  }

  // Keeps the idle stream only if it suits a request of this size.
  void EnsureStreamFor(size_t bytes) {
    const bool announce = bytes > kMaxUnannouncedBytes;
    if (stream_ != nullptr && connection_->IsCurrent(*channel_) &&
        (stream_is_new_ || !announce)) {
      return;
    }
    DropStream();
    channel_ = connection_->channel();
    stream_ =
        std::make_unique<ByteStream>(*channel_, path_, announce ? bytes : 0);
    stream_is_new_ = true;
    stream_announced_ = announce;
    last_progress_ = Clock::now();  // Reconnecting has its own timeout.
  }

  // Handles one event of the stream. Returns false if none came by `deadline`.
  bool AwaitEvent(Clock::time_point deadline) {
    if (stream_ == nullptr) {
      std::this_thread::sleep_until(deadline);
      return false;
    }
    const bool was_connected = stream_->connected();
    if (!stream_->Poll(deadline)) return false;
    if (!was_connected) last_progress_ = Clock::now();
    CollectResponses();
    return true;
  }

  // The request that the caller will wait for next.
  Entry& Awaited() {
    return entries_.front().outcome.has_value() ? *unanswered_.front()
                                                : entries_.front();
  }

  // When to stop waiting for the stream to connect or to respond.
  Clock::time_point StreamDeadline() const {
    if (stream_ == nullptr) return kNever;
    if (stream_->connected()) {
      return last_progress_ + options().response_timeout;
    }
    return std::max(
        failing_since_.value_or(last_progress_) + options().reconnect_timeout,
        last_progress_ + kMinConnectTime);
  }

  Clock::time_point NextTimeout(Clock::time_point now) {
    Entry& entry = Awaited();
    if (now < entry.deadline) return std::min(entry.deadline, StreamDeadline());
    entry.expiry = std::min(entry.expiry, now + kTimeoutGrace);
    return std::min(entry.expiry, StreamDeadline());
  }

  // Returns whether any request had waited too long.
  bool FailTimedOut(Clock::time_point now) {
    if (now >= Awaited().expiry) {
      FailOverdue(now);
    } else if (now < StreamDeadline()) {
      return false;
    } else if (stream_->connected()) {
      FailAll(absl::DeadlineExceededError(
          absl::StrCat(options().server, " sent no response for ",
                       options().response_timeout.count(), " ms")));
    } else {
      FailAll(Unreachable("it does not answer"));
    }
    return true;
  }

  // Responses come in request order, so each belongs to the oldest request.
  void CollectResponses() {
    for (auto& received = stream_->received(); !received.empty();
         received.pop_front()) {
      if (written_ == 0) {
        FailAll(absl::InternalError(
            "the server sent a response that nobody asked for"));
        return;
      }
      Entry& entry = *unanswered_.front();
      unanswered_.pop_front();
      --written_;
      RecordProgress();
      if (IsOverloadResponse(received.front()) && BackOffToResend(entry)) {
        unanswered_.push_back(&entry);
      } else {
        entry.bytes.Swap(&received.front());
        entry.outcome = absl::OkStatus();
      }
    }
    if (const std::optional<absl::Status> outcome = stream_->outcome()) {
      Recover(*outcome);
    }
  }

  // After the server refused `entry` for overload, delays all writes. Returns
  // false instead if the entry is out of time. The delay is the time since the
  // first refusal, so it grows exponentially.
  bool BackOffToResend(Entry& entry) {
    const Clock::time_point now = Clock::now();
    entry.first_refused = std::min(entry.first_refused, now);
    const Clock::time_point retry_at =
        now + WithJitter(std::clamp<Clock::duration>(now - entry.first_refused,
                                                     kMinOverloadBackoff,
                                                     kMaxOverloadBackoff));
    if (retry_at > std::min(entry.deadline,
                            entry.first_refused + options().overload_timeout)) {
      return false;
    }
    retry_at_ = std::max(retry_at_, retry_at);
    return true;
  }

  // Decides what becomes of the unanswered requests of a stream that ended.
  void Recover(const absl::Status& outcome) {
    DropStream();
    if (absl::IsUnauthenticated(outcome)) {
      connection_->ReloadSecrets();
      if (connection_->channel()->secrets.token == channel_->secrets.token) {
        FailOldest(outcome);
      }
    } else if (IsOverloadStatus(outcome)) {
      // They were refused together, so they run out of time together.
      for (Entry* entry : unanswered_) {
        entry->first_refused = std::min(entry->first_refused, Clock::now());
      }
      if (!BackOffToResend(*unanswered_.front())) FailOldest(outcome);
    } else if (IsDisconnection(outcome)) {
      Reconnect(outcome);
    } else {
      FailOldest(outcome);
    }
  }

  void Reconnect(const absl::Status& outcome) {
    const Clock::time_point now = Clock::now();
    const Clock::duration failing_for = now - failing_since_.value_or(now);
    if (failing_for > options().reconnect_timeout) {
      FailAll(Unreachable(outcome.message()));
      return;
    }
    if (!outcome.ok()) connection_->ReloadSecrets();
    last_failure_ = std::string(outcome.message());
    failing_since_ = now - failing_for;
    // The first retry is immediate, as another replica is usually ready.
    retry_at_ =
        now + std::min<Clock::duration>(failing_for, kMaxReconnectBackoff);
  }

  absl::Status Unreachable(absl::string_view cause) const {
    return absl::UnavailableError(
        absl::StrCat("cannot reach ", options().server, ": ", cause));
  }

  // A unary call's error is its status, and says nothing of later requests.
  void FailOldest(const absl::Status& status) {
    unanswered_.front()->outcome = status;
    unanswered_.pop_front();
    RecordProgress();
  }

  // Fails the overdue requests. The rest go on a new stream, to the next
  // replica.
  void FailOverdue(Clock::time_point now) {
    const absl::Status status = absl::DeadlineExceededError(absl::StrCat(
        "timeout_us: passed with no response from ", options().server,
        last_failure_.empty() ? "" : ": ", last_failure_));
    for (Entry* entry : unanswered_) {
      if (entry->deadline <= now - kTimeoutGrace) entry->outcome = status;
    }
    std::erase_if(unanswered_, [](const Entry* entry) {
      return entry->outcome.has_value();
    });
    DropStream();
  }

  void FailAll(const absl::Status& status) {
    for (Entry* entry : unanswered_) entry->outcome = status;
    unanswered_.clear();
    DropStream();
  }

  void RecordProgress() {
    last_progress_ = Clock::now();
    failing_since_.reset();
    last_failure_.clear();
  }

  // Does not wait for a stream that is stuck writing to a frozen replica.
  void DropStream() {
    std::erase_if(closing_,
                  [](const auto& stream) { return stream->Close({}); });
    if (stream_ != nullptr && !stream_->Close(Clock::now() + 10ms)) {
      closing_.push_back(std::move(stream_));
    }
    stream_ = nullptr;
    written_ = 0;
  }

  const std::shared_ptr<Connection> connection_;
  const std::string path_;
  std::deque<Entry> entries_;  // Sent and not yet received, oldest first.
  // Those of them with no outcome, in the order of writing.
  std::deque<Entry*> unanswered_;
  size_t written_ = 0;  // How many of those have been written to `stream_`.
  std::unique_ptr<ByteStream> stream_;
  bool stream_is_new_ = false;              // Nothing has been written to it.
  bool stream_announced_ = false;           // It announced its first request.
  std::shared_ptr<const Channel> channel_;  // That of the latest stream.
  std::vector<std::unique_ptr<ByteStream>> closing_;
  Clock::time_point last_progress_;
  Clock::time_point retry_at_;  // Nothing is written before this.
  std::optional<Clock::time_point> failing_since_;
  std::string last_failure_;
  AdaptiveSpinner spinner_;
};

}  // namespace

std::unique_ptr<RawPipeline> RawPipeline::Open(
    std::shared_ptr<Connection> connection, std::string path) {
  return std::make_unique<ResendingPipeline>(std::move(connection),
                                             std::move(path));
}

std::string RawPipeline::PathOf(const Message& request) {
  const std::string type(request.GetTypeName());
  return absl::StrCat(
      "/hullcast.v1.CollisionService/",
      absl::StripSuffix(absl::StripPrefix(type, "hullcast.v1."), "Request"));
}

}  // namespace hullcast::client
