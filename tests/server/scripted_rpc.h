// An RPC whose queries do what a test tells them to, so that the transport is
// tested on its own.

#ifndef HULLCAST_TESTS_SERVER_SCRIPTED_RPC_H_
#define HULLCAST_TESTS_SERVER_SCRIPTED_RPC_H_

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "core/engine/engine.h"
#include "hullcast/v1/target_scan.pb.h"
#include "server/service/rpc.h"

namespace hullcast::test {

// It borrows the messages of a real RPC. A query is one byte of `packed`.
using ScriptedRequest = v1::TargetScanRequest;
using ScriptedResponse = v1::TargetScanResponse;

// Any other query is answered with itself.
inline constexpr char kFail = '!';
inline constexpr char kWaitForGate = '#';  // Or for an interruption.
inline constexpr char kMegabyte = '*';     // Makes the whole response that big.
inline constexpr char kGrow = '+';  // Takes a megabyte, as listed results do.

struct Script {
  std::atomic<bool> gate_open = false;
  std::atomic<int> waiting = 0;
  std::atomic<uint64_t> highest_id = 0;
};

class ScriptedBatch : public server::Batch {
 public:
  ScriptedBatch(Script& script, const std::string& queries,
                std::string& results, google::protobuf::Arena* arena)
      : script_(script), queries_(queries), results_(results), arena_(arena) {}

  size_t size() const override { return queries_.size(); }

  absl::Status Answer(server::Slice slice, Budget& budget) override {
    for (size_t i = slice.begin; i < slice.end; ++i) {
      if (queries_[i] == kFail) return Invalid("packed[", i, "]: told to fail");
      if (queries_[i] == kWaitForGate) HULLCAST_RETURN_IF_ERROR(Wait(budget));
      if (queries_[i] == kGrow) {
        google::protobuf::Arena::CreateArray<char>(arena_, 1 << 20);
      }
      results_[i] = queries_[i];
    }
    return absl::OkStatus();
  }

  absl::Status Finish() override {
    if (queries_.starts_with(kMegabyte)) results_.resize(1 << 20);
    return absl::OkStatus();
  }

 private:
  absl::Status Wait(Budget& budget) {
    constexpr int64_t kStepsPerNap = 50'000;
    ++script_.waiting;
    while (!script_.gate_open && budget.Spend(kStepsPerNap)) {
      budget.StartQuery();
      usleep(50);
    }
    --script_.waiting;
    return budget.status();
  }

  Script& script_;
  const std::string& queries_;
  std::string& results_;
  google::protobuf::Arena* arena_;
};

inline server::Rpc ScriptedRpc(Script& script) {
  server::Rpc rpc =
      server::StreamedRpc<ScriptedRequest, ScriptedResponse>(nullptr);
  rpc.decode = [&script](
                   const auto& in, const Engine& maps, auto& out,
                   Budget&) -> absl::StatusOr<std::unique_ptr<server::Batch>> {
    const auto& request = static_cast<const ScriptedRequest&>(in);
    auto& response = static_cast<ScriptedResponse&>(out);
    script.highest_id = std::max<uint64_t>(script.highest_id, request.id());
    HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map, maps.Find(request.map()));
    response.set_map_hash(map->hash);
    response.set_record_size(1);
    response.mutable_packed()->resize(request.packed().size());
    return std::make_unique<ScriptedBatch>(script, request.packed(),
                                           *response.mutable_packed(),
                                           response.GetArena());
  };
  return rpc;
}

inline ScriptedRequest Ask(std::string queries, uint64_t id = 0) {
  ScriptedRequest request;
  request.set_id(id);
  request.set_packed(std::move(queries));
  return request;
}

}  // namespace hullcast::test

#endif  // HULLCAST_TESTS_SERVER_SCRIPTED_RPC_H_
