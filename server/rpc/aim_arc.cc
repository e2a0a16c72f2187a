#include "server/rpc/aim_arc.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>

#include "core/base/status.h"
#include "core/trace/aim.h"
#include "server/rpc/arcs.h"
#include "server/rpc/geometry.h"
#include "server/rpc/records.h"

namespace hullcast::server {
namespace {

using Request = v1::AimArcRequest;
using Response = v1::AimArcResponse;

static_assert(static_cast<int>(trace::AimOutcome::kStartSolid) ==
              v1::AIM_OUTCOME_START_SOLID);

struct AimRecord {
  Vec3f start;
  Vec3f target;
  float speed;
};

struct ResultRecord {
  struct Solution {
    Vec3f velocity;
    float time = 0;
  };

  trace::AimOutcome outcome;
  uint32_t solution_count;
  uint32_t blocked_count;
  // One speed and a still target have no more.
  Solution solutions[2]{};
  trace::SolidKind kind{};
  uint32_t id = 0;
  uint32_t submodel = 0;
  StartRecord started_in{};
};

static_assert(sizeof(AimRecord) == 28 && sizeof(ResultRecord) == 64);

ResultRecord ToRecord(const trace::AimResult& result) {
  const auto& [outcome, solutions, blocked] = result;
  ResultRecord record = {outcome, static_cast<uint32_t>(solutions.size()),
                         static_cast<uint32_t>(blocked.size())};
  for (size_t i = 0;
       i < std::min(solutions.size(), std::size(record.solutions)); ++i) {
    record.solutions[i] = {solutions[i].velocity, solutions[i].time};
  }
  if (!blocked.empty()) {
    const trace::Label& solid = blocked.front().result.solid;
    record.kind = solid.kind;
    record.id = solid.id;
    record.submodel = solid.submodel;
    record.started_in = StartRecord::Of(blocked.front().result);
  }
  return record;
}

void Encode(const trace::Solution& solution, v1::AimSolution* out) {
  ToProto(solution.velocity, out->mutable_velocity());
  ToProto(solution.launch_velocity, out->mutable_launch_velocity());
  out->set_time(solution.time);
  ToProto(solution.position, out->mutable_position());
}

void Encode(const trace::AimResult& result, v1::AimResult* out) {
  out->set_outcome(static_cast<v1::AimOutcome>(result.outcome));
  for (const trace::Solution& solution : result.solutions) {
    Encode(solution, out->add_solutions());
  }
  for (const auto& [arc, strike] : result.blocked) {
    v1::BlockedArc& blocked = *out->add_blocked();
    Encode(arc, blocked.mutable_arc());
    ToProto(strike, blocked.mutable_trace());
  }
}

absl::Status Decode(const v1::Aim& listed, trace::Aim& aim) {
  if (!listed.has_target() && !listed.has_target_id()) {
    return Invalid("target is missing, and so is target_id");
  }
  if (listed.has_target() && listed.has_target_id()) {
    return Invalid("target_id replaces target, so give only one");
  }
  aim = {.start = FromProto(listed.start()),
         .target = FromProto(listed.target()),
         .speed = listed.speed(),
         .target_velocity = FromProto(listed.target_velocity()),
         .launcher_velocity = FromProto(listed.launcher_velocity()),
         .ignore_id = IgnoredBy(listed)};
  if (listed.has_min_speed()) aim.min_speed = listed.min_speed();
  if (listed.has_target_id()) aim.target_id = listed.target_id();
  if (listed.has_max_time()) aim.max_time = listed.max_time();
  return absl::OkStatus();
}

class AimBatch : public Batch {
 public:
  AimBatch(const Request& request, size_t size, trace::Scene scene,
           Response& response)
      : request_(request),
        size_(size),
        scene_(std::move(scene)),
        response_(response) {
    if (request.packed().empty()) {
      AddResults(size, response);
    } else {
      packed_ = &AddRecords<ResultRecord>(size, response);
    }
  }

  size_t size() const override { return size_; }

  absl::Status Answer(Slice slice, Budget& budget) override {
    thread_local trace::Aim aims[kArcsPerGroup];
    thread_local trace::AimResult results[kArcsPerGroup];
    for (size_t first = slice.begin; first < slice.end;
         first += kArcsPerGroup) {
      const size_t count = std::min(kArcsPerGroup, slice.end - first);
      for (size_t i = 0; i < count; ++i) {
        if (const absl::Status status = Read(first + i, aims[i]);
            !status.ok()) {
          return Prefixed(status, packed_ != nullptr ? "packed[" : "aims[",
                          first + i, "].");
        }
      }
      HULLCAST_RETURN_IF_ERROR(
          Solve(scene_, {aims, count}, {results, count}, budget));
      for (size_t i = 0; i < count; ++i) Write(first + i, results[i]);
    }
    return absl::OkStatus();
  }

 private:
  absl::Status Read(size_t index, trace::Aim& aim) const {
    if (packed_ != nullptr) {
      const auto record = ReadRecord<AimRecord>(request_.packed(), index);
      aim = {record.start, record.target, record.speed};
    } else {
      HULLCAST_RETURN_IF_ERROR(
          Decode(request_.aims(static_cast<int>(index)), aim));
    }
    return Validate(scene_, aim);
  }

  void Write(size_t index, const trace::AimResult& result) {
    if (packed_ != nullptr) {
      WriteRecord(ToRecord(result), index, *packed_);
    } else {
      Encode(result, response_.mutable_results(static_cast<int>(index)));
    }
  }

  const Request& request_;
  const size_t size_;
  const trace::Scene scene_;
  Response& response_;
  std::string* packed_ = nullptr;  // Of the response, if the request is packed.
};

absl::Status CheckListedArcs(const Request& request) {
  size_t arcs = 0;
  for (const v1::Aim& aim : request.aims()) {
    arcs += aim.has_min_speed() ? 2 * (trace::kSpeedRangeSteps + 1) : 2;
  }
  if (arcs <= kMaxListedArcs) return absl::OkStatus();
  return OverLimit("aims: with their ranges of speeds these would list about ",
                   arcs, " arcs; the limit is ", kMaxListedArcs);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> DecodeAimArc(const Request& request,
                                                    const MapSet& maps,
                                                    Response& response,
                                                    Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map, maps.Find(request.map()));
  response.set_map_hash(map->hash);
  HULLCAST_ASSIGN_OR_RETURN(const size_t size,
                            CountQueries("aims", request.aims_size(),
                                         request.packed(), sizeof(AimRecord)));
  HULLCAST_RETURN_IF_ERROR(CheckListedArcs(request));
  HULLCAST_ASSIGN_OR_RETURN(trace::Scene scene,
                            DecodeScene(request, *map, budget));
  return std::make_unique<AimBatch>(request, size, std::move(scene), response);
}

}  // namespace hullcast::server
