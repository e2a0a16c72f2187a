#include "server/transport/query_call.h"

#include <deque>
#include <optional>
#include <utility>

#include "core/base/status.h"
#include "server/transport/log.h"
#include "server/transport/rpc_job.h"
#include "server/transport/stall_detector.h"

namespace hullcast::server {
namespace {

class QueryCall final : public Call {
 public:
  QueryCall(SharedState& shared, const Method& method)
      : Call(shared, shared.open_queries),
        method_(method),
        stall_(shared.limits) {}

 private:
  struct Entry {
    std::shared_ptr<RpcJob> job;
    bool answered = false;
  };

  void OnStart(const absl::Status& room) override {
    method_.metrics.StreamOpened();
    absl::Status refusal = Admit();
    refusal.Update(room);
    if (refusal.ok()) return;
    method_.metrics.CountError(refusal.code());
    ending_ = std::move(refusal);
  }

  absl::Status Admit() const {
    const auto& metadata = context().client_metadata();
    const auto header = metadata.find("authorization");
    const grpc::string_ref authorization =
        header != metadata.end() ? header->second : "";
    if (!shared().security.Admits(
            {authorization.data(), authorization.size()})) {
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
    if (message == nullptr || !method_.rpc.streamed) ending_ = absl::OkStatus();
    if (message == nullptr) return;

    // A deque's elements stay where they are, and this one stays until
    // answered.
    Entry& entry = window_.emplace_back(
        Entry{std::make_shared<RpcJob>(shared(), method_, *message)});
    entry.answered = entry.job->TryInline();
    if (entry.answered) return;
    ++unanswered_;
    if (queue_ == nullptr) queue_ = std::make_shared<WorkerPool::Queue>();
    entry.job->RunOnWorkers(queue_, [this, &entry, &loop = loop()] {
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
    if (writing()) {
      if (CancelIfStalled()) return;
    } else if (window_.empty() && ending_.has_value()) {
      Finish(*ending_);
    } else if (!window_.empty() && window_.front().answered) {
      Send(*window_.front().job);
    }
    if (!reading() && !ending_.has_value() && HasRoom()) Read();
  }

  void Send(const RpcJob& job) {
    if (job.fatal_error().ok()) {
      stall_.WriteBegan(job.response().Length(), Clock::now());
      Write(job.response());
    } else {
      ending_ = job.fatal_error();
      Finish(*ending_);
    }
  }

  bool HasRoom() const {
    const Limits& limits = shared().limits;
    const MemoryBudget& memory = shared().memory;
    int64_t bytes = 0;
    for (const Entry& entry : window_) bytes += entry.job->memory().bytes();
    // Small requests are never refused, so only this bounds them.
    const bool full = memory.queued() > memory.queue_limit();
    return window_.size() < limits.window_requests &&
           unanswered_ < limits.window_unanswered &&
           bytes < (full ? limits.small_bytes : limits.window_bytes);
  }

  // Returns whether it did.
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
  // Once set, no more is read, and the call ends so when the window is empty.
  std::optional<absl::Status> ending_;
};

}  // namespace

std::unique_ptr<Call> MakeQueryCall(SharedState& shared, const Method& method) {
  return std::make_unique<QueryCall>(shared, method);
}

}  // namespace hullcast::server
