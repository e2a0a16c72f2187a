#include "server/transport/query_call.h"

#include <chrono>
#include <deque>
#include <optional>
#include <utility>

#include "absl/strings/numbers.h"
#include "core/base/status.h"
#include "server/transport/grpc_job.h"
#include "server/transport/log.h"
#include "server/transport/stall_detector.h"

namespace hullcast::server {
namespace {

// A bot that sent a small request will send another within this time.
constexpr std::chrono::milliseconds kLongestFrame{100};

class QueryCall final : public Call {
 public:
  QueryCall(SharedState& shared, const Method& method)
      : Call(shared, shared.open_queries),
        method_(method),
        stall_(shared.limits) {}

 private:
  struct Entry {
    std::shared_ptr<GrpcJob> job;
    bool answered = false;
  };

  void OnStart(const absl::Status& room) override {
    method_.metrics.StreamOpened();
    absl::Status refusal = Admit();
    refusal.Update(room);
    if (!refusal.ok()) {
      method_.metrics.CountError(refusal.code());
      ending_ = std::move(refusal);
    } else if (absl::SimpleAtoi(Header("hullcast-request-bytes"),
                                &announced_) &&
               announced_ > 0) {
      ticket_.emplace(shared().admission, announced_,
                      [&loop = loop()] { loop.AdvanceAll(); });
    }
  }

  absl::string_view Header(const char* name) const {
    const auto& metadata = context().client_metadata();
    const auto header = metadata.find(name);
    if (header == metadata.end()) return "";
    return {header->second.data(), header->second.size()};
  }

  absl::Status Admit() const {
    const absl::string_view authorization = Header("authorization");
    if (!shared().security.Admits(authorization)) {
      static RateLimitedLog log;
      log.Error(absl::StrCat(authorization.empty() ? "no" : "wrong",
                             " token from ", context().peer()));
      return absl::UnauthenticatedError("the bearer token is missing or wrong");
    }
    if (shared().phase == Phase::kLoading) {
      return absl::UnavailableError("the server is loading its maps");
    }
    return absl::OkStatus();
  }

  void OnRead(grpc::ByteBuffer* message) override {
    if (ending_.has_value()) return;
    // The next request on this stream would overtake those that are waiting.
    const bool gives_way = announced_ > 0 && shared().admission.HasWaiters();
    if (message == nullptr || !method_.rpc.streamed || gives_way) {
      ending_ = absl::OkStatus();
    }
    if (message == nullptr) return;

    // The reference stays valid: the entry is not removed until it is answered.
    Entry& entry = window_.emplace_back(Entry{std::make_shared<GrpcJob>(
        shared(), method_, shared().maps(), *message)});
    entry.answered = entry.job->TryInline();
    if (entry.answered) {
      shared().pool.YieldUntil(entry.job->deadline().arrived() + kLongestFrame);
      return;
    }
    ++unanswered_;
    if (queue_ == nullptr) queue_ = std::make_shared<WorkerPool::Queue>();
    entry.job->RunOnWorkers(shared().pool, queue_,
                            [this, &entry, &loop = loop()] {
                              loop.Post([this, &entry] {
                                entry.answered = true;
                                --unanswered_;
                                Advance();
                              });
                            });
  }

  void OnWritten() override { window_.pop_front(); }

  void OnEnd() override {
    method_.metrics.StreamClosed();
    for (const Entry& entry : window_) entry.job->deadline().Cancel();
  }

  bool busy() const override { return unanswered_ > 0; }

  void Step() override {
    if (!ending_.has_value() && shared().phase == Phase::kDraining) {
      ending_ = absl::UnavailableError("the server is shutting down");
    }
    if (ticket_.has_value() && TicketIsSpent()) ticket_.reset();
    if (writing()) {
      if (CancelIfStalled()) return;
    } else if (window_.empty() && ending_.has_value()) {
      Finish(*ending_);
    } else if (!window_.empty() && window_.front().answered) {
      Send(*window_.front().job);
    }
    if (!reading() && !ending_.has_value() && HasRoom()) Read();
  }

  // A client that is slow to send what it announced must not hold up others.
  bool TicketIsSpent() const {
    if (!window_.empty()) return window_.front().answered;
    return reading() &&
           Clock::now() > read_began() + shared().limits.stalled_write;
  }

  void Send(const GrpcJob& job) {
    if (job.fatal_error().ok()) {
      stall_.WriteBegan(job.response().Length(), Clock::now());
      Write(job.response());
    } else {
      ending_ = job.fatal_error();
      Finish(*ending_);
    }
  }

  bool HasRoom() const {
    if (ticket_.has_value() && !ticket_->admitted()) return false;
    const Limits& limits = shared().limits;
    const MemoryBudget& memory = shared().memory;
    int64_t bytes = 0;
    for (const Entry& entry : window_) bytes += entry.job->memory().bytes();
    // Small requests are never refused, so only the window limits their memory.
    const bool full = memory.queued() > memory.queue_limit();
    return window_.size() < limits.window_requests &&
           unanswered_ < limits.window_unanswered &&
           bytes < (full ? limits.small_bytes : limits.window_bytes);
  }

  // Returns whether it cancelled the call.
  bool CancelIfStalled() {
    const MemoryBudget& memory = shared().memory;
    const auto acknowledged = [&] {
      return BytesAcknowledgedBy(context().peer());
    };
    if (memory.queued() <= memory.queue_limit() / 2 ||
        !stall_.Stalled(Clock::now(), acknowledged)) {
      return false;
    }
    static RateLimitedLog log;
    log.Error(absl::StrCat("memory is short, and ", context().peer(),
                           " is not reading; cancelling its stream"));
    shared().metrics.Count(Refusal::kNotReading);
    Cancel();
    return true;
  }

  const Method& method_;
  std::shared_ptr<WorkerPool::Queue> queue_;
  // The requests whose responses are not yet sent, oldest first.
  std::deque<Entry> window_;
  int unanswered_ = 0;
  StallDetector stall_;
  int32_t announced_ = 0;  // The size of the first request, if given.
  std::optional<AdmissionQueue::Ticket> ticket_;
  // Once set, no more is read. The call ends with it when the window is empty.
  std::optional<absl::Status> ending_;
};

}  // namespace

std::unique_ptr<Call> MakeQueryCall(SharedState& shared, const Method& method) {
  return std::make_unique<QueryCall>(shared, method);
}

}  // namespace hullcast::server
