#include "client/raw_pipeline.h"

#include <algorithm>
#include <deque>
#include <optional>
#include <thread>
#include <utility>

#include "absl/strings/strip.h"
#include "client/byte_stream.h"
#include "client/look_before_sleeping.h"
#include "core/base/status.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "hullcast/v1/common.pb.h"

namespace hullcast::client {
namespace {

using Clock = std::chrono::steady_clock;
using Codec = grpc::SerializationTraits<google::protobuf::MessageLite>;
using std::chrono_literals::operator""ms;

constexpr auto kLongestPause = 100ms;
// However short `reconnect_timeout` is, a first handshake gets this long.
constexpr auto kLeastTimeToConnect = 2000ms;

// Whether another stream, perhaps to another replica, may do better. A stream
// that ends with OK was a unary call's; a cut connection gives the others.
bool WorthRetrying(const absl::Status& outcome) {
  return outcome.ok() || absl::IsUnavailable(outcome) ||
         absl::IsCancelled(outcome) || absl::IsUnknown(outcome) ||
         absl::IsInternal(outcome);
}

class ResendingPipeline final : public RawPipeline {
 public:
  ResendingPipeline(std::shared_ptr<const Connection> connection,
                    std::string path)
      : connection_(std::move(connection)), path_(std::move(path)) {}

  void Send(const google::protobuf::MessageLite& request) override {
    Entry& entry = entries_.emplace_back();
    bool owned = false;
    if (!Codec::Serialize(request, &entry.bytes, &owned).ok() ||
        entry.bytes.Length() > v1::LIMIT_REQUEST_BYTES) {
      // Sent, it would end the stream and take its neighbours with it.
      entry.outcome =
          OverLimit("the request takes ", request.ByteSizeLong(),
                    " bytes; the limit is ", int{v1::LIMIT_REQUEST_BYTES});
      return;
    }

    if (unanswered_.empty()) last_progress_ = Clock::now();
    unanswered_.push_back(&entry);
    RunUntil([this] { return written_ == unanswered_.size(); },
             Clock::time_point::max());
  }

  bool WaitUntil(Clock::time_point deadline) override {
    return entries_.empty() ||
           RunUntil([this] { return entries_.front().outcome.has_value(); },
                    deadline);
  }

  absl::Status Receive(google::protobuf::MessageLite& response) override {
    if (entries_.empty()) {
      return absl::FailedPreconditionError(
          "every request sent has been received");
    }
    if (!entries_.front().outcome.has_value()) {
      static const bool may_run_beside_server =
          std::thread::hardware_concurrency() > 1;
      if (may_run_beside_server) {
        lookout_.Look([this] { return WaitUntil({}); });
      }
      WaitUntil(Clock::time_point::max());
    }
    absl::Status status = *entries_.front().outcome;
    if (status.ok() &&
        !Codec::Deserialize(&entries_.front().bytes, &response).ok()) {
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
  };

  // Returns false if `deadline` passes first.
  template <typename Done>
  bool RunUntil(const Done& done, Clock::time_point deadline) {
    while (!done()) {
      if (stream_ == nullptr) {
        std::this_thread::sleep_until(std::min(retry_at_, deadline));
        if (Clock::now() < retry_at_) return false;
        stream_ = std::make_unique<ByteStream>(*connection_, path_, patient_);
        last_progress_ = Clock::now();  // Reconnecting has its own timeout.
      }
      const Options& options = connection_->options;
      const bool connected = stream_->connected();
      const Clock::time_point give_up = WhenToGiveUp();
      if (written_ < unanswered_.size() && stream_->can_write()) {
        stream_->Write(unanswered_[written_++]->bytes);
      } else if (stream_->Poll(std::min(deadline, give_up))) {
        if (!connected) last_progress_ = Clock::now();
        Collect();
      } else if (const Clock::time_point now = Clock::now(); now < give_up) {
        if (now >= deadline) return false;
      } else if (connected) {
        FailAll(absl::DeadlineExceededError(
            absl::StrCat(options.server, " sent no response for ",
                         options.response_timeout.count(), " ms")));
      } else if (std::exchange(patient_, false)) {
        DropStream();  // A last try, which fails at once and tells the cause.
      } else {
        FailAll(Unreachable("it does not answer"));
      }
    }
    return true;
  }

  Clock::time_point WhenToGiveUp() const {
    const Options& options = connection_->options;
    if (stream_->connected()) return last_progress_ + options.response_timeout;
    const Clock::time_point end =
        failing_since_.value_or(last_progress_) + options.reconnect_timeout;
    return patient_ ? end : std::max(end, last_progress_ + kLeastTimeToConnect);
  }

  // Responses come in request order, so each belongs to the oldest request.
  void Collect() {
    for (auto& received = stream_->received(); !received.empty();
         received.pop_front()) {
      if (written_ == 0) {
        FailAll(absl::InternalError(
            "the server sent a response that nobody asked for"));
        return;
      }
      unanswered_.front()->bytes.Swap(&received.front());
      unanswered_.front()->outcome = absl::OkStatus();
      unanswered_.pop_front();
      --written_;
      last_progress_ = Clock::now();
      StopFailing();
    }
    if (const std::optional<absl::Status> outcome = stream_->outcome()) {
      Recover(*outcome);
    }
  }

  void Recover(const absl::Status& outcome) {
    const Clock::time_point now = Clock::now();
    const Clock::duration failing_for = now - failing_since_.value_or(now);
    if (!WorthRetrying(outcome)) {
      FailOldest(outcome);
    } else if (failing_for > connection_->options.reconnect_timeout) {
      FailAll(Unreachable(outcome.message()));
    } else {
      // The first retry is at once, as another replica is usually ready.
      patient_ = failing_since_.has_value();
      failing_since_ = now - failing_for;
      retry_at_ = now + std::min<Clock::duration>(failing_for, kLongestPause);
      DropStream();
    }
  }

  absl::Status Unreachable(absl::string_view cause) const {
    return absl::UnavailableError(absl::StrCat(
        "cannot reach ", connection_->options.server, ": ", cause));
  }

  // A unary call's error is its status, and says nothing of later requests.
  void FailOldest(const absl::Status& status) {
    unanswered_.front()->outcome = status;
    unanswered_.pop_front();
    StopFailing();
    DropStream();
  }

  void FailAll(const absl::Status& status) {
    for (Entry* entry : unanswered_) entry->outcome = status;
    unanswered_.clear();
    StopFailing();
    DropStream();
  }

  void StopFailing() {
    failing_since_.reset();
    patient_ = false;
  }

  void DropStream() {
    stream_ = nullptr;
    written_ = 0;
  }

  const std::shared_ptr<const Connection> connection_;
  const std::string path_;
  std::deque<Entry> entries_;      // Sent and not yet received, oldest first.
  std::deque<Entry*> unanswered_;  // Those of them with no outcome.
  size_t written_ = 0;             // How many of those `stream_` has had.
  std::unique_ptr<ByteStream> stream_;
  Clock::time_point last_progress_;
  Clock::time_point retry_at_;
  LookBeforeSleeping lookout_;
  std::optional<Clock::time_point> failing_since_;
  // Whether the retry at once failed too. Later streams then wait inside gRPC,
  // which finishes a connection only while some call waits on it.
  bool patient_ = false;
};

}  // namespace

std::unique_ptr<RawPipeline> RawPipeline::Open(
    std::shared_ptr<const Connection> connection, std::string path) {
  return std::make_unique<ResendingPipeline>(std::move(connection),
                                             std::move(path));
}

std::string RawPipeline::PathOf(const google::protobuf::MessageLite& request) {
  const std::string type = request.GetTypeName();
  return absl::StrCat(
      "/hullcast.v1.CollisionService/",
      absl::StripSuffix(absl::StripPrefix(type, "hullcast.v1."), "Request"));
}

}  // namespace hullcast::client
