#include "server/local/local_service.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <tuple>

#include "absl/strings/str_join.h"
#include "core/base/status.h"
#include "core/engine/engine.h"
#include "hullcast/v1/common.pb.h"
#include "server/request/rpc_job.h"
#include "server/request/wire_format.h"
#include "server/scheduler/resources.h"

namespace hullcast::server {

class LocalJob final : public RpcJob {
 public:
  LocalJob(const Rpc& rpc, const Engine& engine, const Limits& limits,
           MemoryBudget& budget, Pieces request)
      : RpcJob(rpc, engine, limits, budget) {
    // For a server, gRPC enforces this limit.
    if (const size_t size = SizeOf(request); size > v1::LIMIT_REQUEST_BYTES) {
      too_large_ =
          OverLimit("the request takes ", size, " bytes; the limit is ",
                    int{v1::LIMIT_REQUEST_BYTES});
      done_ = true;
      return;
    }
    Receive(PieceList(request.begin(), request.end()));
  }

  bool done() const { return done_; }

  void MarkDone() {
    const std::lock_guard lock(mutex_);
    done_ = true;
    became_done_.notify_one();
  }

  bool WaitUntil(Clock::time_point deadline) {
    std::unique_lock lock(mutex_);
    return became_done_.wait_until(lock, deadline, [this] { return done(); });
  }

  void CancelAndWait() {
    deadline().Cancel();
    std::unique_lock lock(mutex_);
    became_done_.wait(lock, [this] { return done(); });
  }

  absl::StatusOr<LocalResponse> TakeResponse() {
    HULLCAST_RETURN_IF_ERROR(too_large_);
    HULLCAST_RETURN_IF_ERROR(fatal_error());
    return std::move(response_);
  }

 private:
  size_t StoreResponse(const Rpc::Message& response, size_t size,
                       std::string packed) override {
    response_ = {.message = std::string(size, '\0'),
                 .packed = std::move(packed),
                 .packed_field = rpc().packed_field};
    std::ignore = response.SerializeWithCachedSizesToArray(
        reinterpret_cast<uint8_t*>(response_.message.data()));
    return 0;  // From now on the memory is the caller's.
  }

  absl::Status too_large_;
  LocalResponse response_;
  std::mutex mutex_;
  std::condition_variable became_done_;
  std::atomic<bool> done_ = false;
};

namespace {

// A WorkerPool that starts when first used, and again after a fork().
class LazyPool {
 public:
  explicit LazyPool(int workers) : workers_(workers) {}
  ~LazyPool() { AbandonIfForked(); }

  WorkerPool& Get() {
    const std::lock_guard lock(mutex_);
    AbandonIfForked();
    if (pool_ == nullptr) pool_ = std::make_unique<WorkerPool>(workers_);
    return *pool_;
  }

 private:
  // A child has none of its parent's threads, so it cannot even join them.
  void AbandonIfForked() {
    const pid_t process = getpid();
    if (std::exchange(owner_, process) != process) {
      std::ignore = pool_.release();
    }
  }

  const int workers_;
  std::mutex mutex_;
  pid_t owner_ = 0;
  std::unique_ptr<WorkerPool> pool_;
};

class Service final : public LocalService {
 public:
  Service(Engine engine, std::vector<std::string> warnings, int workers)
      : engine_(std::move(engine)),
        warnings_(std::move(warnings)),
        pool_(workers) {
    MemoryShares shares = MemoryShares::Of(UsableMemory(), 0);
    shares.queue = limits_.queued_bytes;
    memory_.Update(shares, 0);
    engine_.LimitOutlineCache(shares.outline_cache);
  }

  const std::vector<std::string>& warnings() const override {
    return warnings_;
  }

  const Rpc* FindRpc(absl::string_view name) const override {
    const auto found = std::ranges::find(rpcs_, name, &Rpc::name);
    return found != rpcs_.end() ? &*found : nullptr;
  }

  LocalCall Start(const Rpc& rpc, Pieces pieces) override {
    auto job =
        std::make_shared<LocalJob>(rpc, engine_, limits_, memory_, pieces);
    if (job->done() || job->TryInline()) {
      job->MarkDone();
    } else {
      // With a queue of its own, no call waits for the whole of another.
      job->RunOnWorkers(pool_.Get(), std::make_shared<WorkerPool::Queue>(),
                        [&job = *job] { job.MarkDone(); });
    }
    return LocalCall(std::move(job));
  }

 private:
  const Engine engine_;
  const std::vector<std::string> warnings_;
  const std::vector<Rpc> rpcs_ = AllRpcs();
  // How many requests to have under way is for the caller to decide.
  const Limits limits_ = {.queued_bytes = INT64_MAX};
  MemoryBudget memory_{limits_};
  // Last, since the end of its work may still touch the others.
  LazyPool pool_;
};

}  // namespace

std::string LocalResponse::Join() const {
  if (packed.empty()) return message;
  return absl::StrCat(message, BytesFieldHead(packed_field, packed.size()),
                      packed);
}

LocalCall::~LocalCall() {
  if (job_ != nullptr && !job_->done()) job_->CancelAndWait();
}

bool LocalCall::done() const { return job_->done(); }

bool LocalCall::WaitUntil(Clock::time_point deadline) const {
  return job_->done() || job_->WaitUntil(deadline);
}

absl::StatusOr<LocalResponse> LocalCall::Wait(
    absl::FunctionRef<bool()> should_stop) {
  while (!job_->done() && !job_->WaitUntil(Clock::now() + kPollPeriod)) {
    if (should_stop()) {
      job_->CancelAndWait();
      return absl::CancelledError("the request was interrupted");
    }
  }
  return job_->TakeResponse();
}

absl::StatusOr<std::unique_ptr<LocalService>> LocalService::Open(
    const Options& options) {
  const int workers = options.workers > 0 ? options.workers : UsableCpuCount();
  std::mutex mutex;
  std::vector<std::string> warnings;
  const auto note_warning = [&](const maps::MapSource& source,
                                const LoadProgress& progress) {
    if (progress.warning.empty()) return;
    const std::lock_guard lock(mutex);
    warnings.push_back(absl::StrCat(source.origin, ": ", progress.warning));
  };
  std::vector<std::string> causes;
  const auto note_failure = [&](const LoadFailure& failure) {
    causes.push_back(failure.cause);
    warnings.push_back(
        absl::StrCat(failure.cause, "; leaving ", failure.name, " out"));
  };
  absl::StatusOr<Engine> engine = Engine::Open({.paths = options.paths,
                                                .up = options.up,
                                                .threads = workers,
                                                .on_loaded = note_warning,
                                                .on_failure = note_failure});
  if (!engine.ok()) {
    // If every map is bad, there is no service to ask for its warnings.
    causes.emplace(causes.begin(), engine.status().message());
    return absl::Status(engine.status().code(), absl::StrJoin(causes, "; "));
  }
  std::ranges::sort(warnings);
  return std::make_unique<Service>(*std::move(engine), std::move(warnings),
                                   workers);
}

}  // namespace hullcast::server
