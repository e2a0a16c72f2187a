// Times requests without the network or the wire format: each is decoded, cut
// into slices and answered as in the server. With 0 workers there is no pool.
//
// Usage: bench-in-process MAP RPC REQUESTS WORKERS [INSTRUCTION_SET]
//
// An empty MAP means the built-in maps. REQUESTS holds serialised requests,
// each after its length as a varint. It prints the least CPU time and the least
// time by the clock that a pass over them took, in seconds.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <iostream>
#include <latch>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "client/common/program.h"
#include "core/base/instruction_set.h"
#include "core/base/status.h"
#include "core/engine/engine.h"
#include "core/maps/files.h"
#include "google/protobuf/arena.h"
#include "google/protobuf/util/delimited_message_util.h"
#include "server/scheduler/job.h"
#include "server/scheduler/worker_pool.h"
#include "server/service/rpc.h"

namespace hullcast::server {
namespace {

using Requests = std::vector<std::unique_ptr<Rpc::Message>>;

constexpr int kPasses = 5;

class NoInterrupt : public Interrupt {
  absl::Status Check() const override { return absl::OkStatus(); }
};

absl::StatusOr<Requests> ReadRequests(const Rpc& rpc, const char* path) {
  HULLCAST_ASSIGN_OR_RETURN(const std::string bytes, maps::ReadFile(path));
  google::protobuf::io::ArrayInputStream input(bytes.data(),
                                               static_cast<int>(bytes.size()));
  Requests requests;
  while (input.ByteCount() < std::ssize(bytes)) {
    if (!google::protobuf::util::ParseDelimitedFromZeroCopyStream(
            requests.emplace_back(rpc.request->New()).get(), &input, nullptr)) {
      return Invalid(path, ": holds something else than requests");
    }
  }
  return requests;
}

// With a pool, its workers share the batch; else this thread answers it.
absl::Status Answer(const Rpc& rpc, const Engine& maps,
                    const Rpc::Message& request, WorkerPool* pool) {
  struct Job {
    explicit Job(Batch& batch) : slicer(batch, 64) {}
    Slicer slicer;
    std::latch finished{1};
  };
  google::protobuf::Arena arena;
  Budget budget;
  HULLCAST_ASSIGN_OR_RETURN(
      const auto batch,
      rpc.decode(request, maps, *rpc.response->New(&arena), budget));
  if (batch == nullptr) return absl::OkStatus();
  const auto job = std::make_shared<Job>(*batch);
  const auto task = [job] {
    const Slicer::Progress progress = job->slicer.AnswerSlice(NoInterrupt());
    if (progress == Slicer::Progress::kFinished) job->finished.count_down();
    return progress == Slicer::Progress::kMore;
  };
  if (pool != nullptr) {
    pool->Repeat(std::make_shared<WorkerPool::Queue>(), task);
  }
  while (pool == nullptr && task()) {
  }
  job->finished.wait();
  HULLCAST_RETURN_IF_ERROR(job->slicer.status());
  return batch->Finish();
}

absl::Status Run(absl::Span<char*> arguments) {
  if (arguments.size() < 5) {
    return Invalid("usage: MAP RPC REQUESTS WORKERS [INSTRUCTION_SET]");
  }
  HULLCAST_RETURN_IF_ERROR(
      ChooseInstructionSet(arguments.size() > 5 ? arguments[5] : "").status());
  LoadOptions load = {.up = UpAxis::kZ};
  if (*arguments[1] != '\0') load.paths.emplace_back(arguments[1]);
  HULLCAST_ASSIGN_OR_RETURN(const auto maps, Engine::Open(load));
  const std::vector<Rpc> rpcs = AllRpcs();
  const auto rpc = std::ranges::find(rpcs, arguments[2], &Rpc::name);
  if (rpc == rpcs.end()) return Invalid("no RPC is named ", arguments[2]);
  HULLCAST_ASSIGN_OR_RETURN(const Requests requests,
                            ReadRequests(*rpc, arguments[3]));
  const int workers = std::stoi(arguments[4]);
  WorkerPool pool(workers);

  std::clock_t least_cpu = std::numeric_limits<std::clock_t>::max();
  Clock::duration least_wall = Clock::duration::max();
  for (int pass = 0; pass < kPasses; ++pass) {
    const std::clock_t cpu = std::clock();
    const Clock::time_point wall = Clock::now();
    for (const auto& request : requests) {
      HULLCAST_RETURN_IF_ERROR(
          Answer(*rpc, maps, *request, workers > 0 ? &pool : nullptr));
    }
    least_wall = std::min(least_wall, Clock::now() - wall);
    least_cpu = std::min(least_cpu, std::clock() - cpu);
  }
  std::cout << static_cast<double>(least_cpu) / CLOCKS_PER_SEC << " "
            << std::chrono::duration<double>(least_wall).count() << "\n";
  return absl::OkStatus();
}

}  // namespace
}  // namespace hullcast::server

int main(int argc, char** argv) {
  hullcast::KeepFreedMemory();
  const absl::Status status = hullcast::server::Run(absl::MakeSpan(argv, argc));
  if (!status.ok()) std::cerr << status.message() << "\n";
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
