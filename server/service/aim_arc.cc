#include <algorithm>
#include <utility>

#include "server/service/arcs.h"
#include "server/service/query_batch.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

// Sets the fields that a request shares with an aim, where `given` has them.
template <typename Message>
void Override(const Message& given, trace::Aim& aim) {
  if (given.has_min_speed()) aim.min_speed = given.min_speed();
  if (given.has_target_id()) aim.target_id = given.target_id();
  if (given.has_target_velocity()) {
    aim.target_velocity = FromProto(given.target_velocity());
  }
  if (given.has_launcher_velocity()) {
    aim.launcher_velocity = FromProto(given.launcher_velocity());
  }
  if (given.has_max_time()) aim.max_time = given.max_time();
  if (given.has_vertical_speed()) aim.vertical_speed = given.vertical_speed();
  if (given.has_landing_distance()) {
    aim.landing_distance = given.landing_distance();
  }
}

// `aim` comes in with the request's fields.
absl::Status Decode(const v1::Aim& listed, trace::Aim& aim) {
  Override(listed, aim);
  const bool has_target_id = aim.target_id != trace::kNoObstacle;
  if (!listed.has_target() && !has_target_id) {
    return Invalid("target is missing, and so is target_id");
  }
  if (listed.has_target() && has_target_id) {
    return Invalid("target_id replaces target, so give only one");
  }
  aim.start = FromProto(listed.start());
  aim.target = FromProto(listed.target());
  aim.speed = listed.speed();
  aim.ignore_id = IgnoredBy(listed);
  return absl::OkStatus();
}

void EncodeSolution(const trace::Solution& solution, v1::AimSolution* out) {
  ToProto(solution.velocity, out->mutable_velocity());
  ToProto(solution.launch_velocity, out->mutable_launch_velocity());
  out->set_time(solution.time);
  ToProto(solution.position, out->mutable_position());
}

absl::Status Encode(const TraceQuery& /*query*/, const trace::AimResult& result,
                    v1::AimResult& out, Budget& /*budget*/) {
  out.set_outcome(static_cast<v1::AimOutcome>(result.outcome));
  for (const trace::Solution& solution : result.solutions) {
    EncodeSolution(solution, out.add_solutions());
  }
  for (const auto& [arc, strike] : result.blocked) {
    v1::BlockedArc& blocked = *out.add_blocked();
    EncodeSolution(arc, blocked.mutable_arc());
    ToProto(strike, blocked.mutable_trace());
  }
  return absl::OkStatus();
}

v1::AimResultRecord ToRecord(const TraceQuery& /*query*/,
                             const trace::AimResult& result) {
  const auto& [outcome, solutions, blocked] = result;
  v1::AimResultRecord record = {.outcome = ToField(outcome),
                                .solution_count = ToField(solutions.size()),
                                .blocked_count = ToField(blocked.size())};
  for (size_t i = 0; i < std::min(solutions.size(), record.solutions.size());
       ++i) {
    record.solutions[i] = {solutions[i].velocity, solutions[i].time};
  }
  if (!solutions.empty()) {
    record.position = solutions.front().position;
    record.slowest = {solutions.back().velocity, solutions.back().time};
    record.slowest_position = solutions.back().position;
  }
  if (!blocked.empty()) {
    const trace::Result& strike = blocked.front().result;
    record.blocker_kind = ToField(strike.solid.kind);
    record.blocker_id = strike.solid.id;
    record.blocker_submodel = strike.solid.submodel;
    record.started_in_kind = ToField(strike.started_in.kind);
    record.started_in_id = strike.started_in.id;
  }
  return record;
}

absl::Status CheckListedArcs(const v1::AimArcRequest& request) {
  size_t arcs = 0;
  for (const v1::Aim& aim : request.aims()) {
    const bool has_range = aim.has_min_speed() || request.has_min_speed();
    arcs += has_range ? 2 * (trace::kSpeedRangeSteps + 1) : 2;
  }
  if (arcs <= kMaxListedArcs) return absl::OkStatus();
  return OverLimit("aims: with their ranges of speeds these would list about ",
                   arcs, " arcs; the limit is ", kMaxListedArcs);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> DecodeAimArc(
    const v1::AimArcRequest& request, const Engine& engine,
    v1::AimArcResponse& response, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, request, response));
  HULLCAST_RETURN_IF_ERROR(CheckInputs(
      "aims", request.aims_size(), request.packed(), v1::AimRecord::kBytes));
  HULLCAST_RETURN_IF_ERROR(CheckListedArcs(request));
  HULLCAST_ASSIGN_OR_RETURN(const auto settings, DecodeSettings(request, *map));
  HULLCAST_ASSIGN_OR_RETURN(TraceQuery query,
                            TraceQuery::Make(*map, settings, budget));
  if (const Vec3f up = query.scene().up(); up != Vec3f{0, 0, 1}) {
    ToProto(up + Vec3f{}, response.mutable_up());  // Turns -0 into 0.
  }
  trace::Aim shared;
  Override(request, shared);
  using Aims = Group<trace::Aim, trace::AimResult>;
  if (request.packed().empty()) {
    const auto decode = [shared](const v1::Aim& listed, trace::Aim& aim) {
      aim = shared;
      return Decode(listed, aim);
    };
    return MakeListedBatch<Aims>(std::move(query), "aims", request.aims(),
                                 response, decode, Encode);
  }
  const auto from_record = [shared](const v1::AimRecord& record) {
    trace::Aim aim = shared;
    aim.start = record.start;
    aim.target = record.target;
    aim.speed = record.speed;
    return aim;
  };
  return MakePackedBatch<Aims, v1::AimRecord>(
      std::move(query), request.packed(), v1::AimResultRecord::kBytes, response,
      from_record, ToRecord);
}

}  // namespace hullcast::server
