#include <cstddef>
#include <limits>
#include <utility>

#include "core/trace/curve.h"
#include "server/service/arcs.h"
#include "server/service/query_batch.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

using Request = v1::BezierTraceRequest;
using Response = v1::BezierTraceResponse;
using v1::PathRecord;

// `path` is valid until this thread decodes another.
absl::Status Decode(const v1::Path& listed, trace::Path& path) {
  thread_local CurveChain<Vec3f> chain;
  path = chain.Decode(listed);
  return absl::OkStatus();
}

// For v1::PathResult and v1::LeastGap.
template <typename Message>
void EncodePoint(const trace::PathPoint& point, Message& out) {
  out.set_curve(point.curve);
  out.set_in_gap(point.in_gap);
  out.set_t(point.t);
  ToProto(point.position, out.mutable_position());
}

absl::Status Encode(const PathQuery& /*query*/, const trace::PathResult& result,
                    v1::PathResult& out, Budget& /*budget*/) {
  out.set_outcome(static_cast<v1::Outcome>(result.outcome));
  EncodePoint(result.where, out);
  EncodeStruck(result, &out);
  if (result.started_in.kind != solids::SolidKind::kNone) {
    ToProto(result.started_in, out.mutable_started_in());
  }
  if (!result.nearest) return absl::OkStatus();
  const auto& [distance, where, direction, solid] = *result.nearest;
  v1::LeastGap& nearest = *out.mutable_nearest();
  nearest.set_distance(distance);
  EncodePoint(where, nearest);
  if (direction != Vec3f{}) ToProto(direction, nearest.mutable_direction());
  ToProto(solid, nearest.mutable_solid());
  return absl::OkStatus();
}

PathRecord ToRecord(const PathQuery& /*query*/,
                    const trace::PathResult& result) {
  const trace::Nearest nearest = result.nearest.value_or(
      trace::Nearest{.distance = std::numeric_limits<float>::infinity()});
  return {.outcome = ToField(result.outcome),
          .t = result.where.t,
          .position = result.where.position,
          .normal = result.normal,
          .surface_flags = result.surface_flags,
          .struck_kind = ToField(result.solid.kind),
          .struck_id = result.solid.id,
          .struck_submodel = result.solid.submodel,
          .contents = result.solid.contents,
          .started_in_kind = ToField(result.started_in.kind),
          .started_in_id = result.started_in.id,
          .distance = nearest.distance,
          .nearest_t = nearest.where.t,
          .nearest_position = nearest.where.position,
          .nearest_direction = nearest.direction,
          .nearest_solid_kind = ToField(nearest.solid.kind),
          .nearest_solid_id = nearest.solid.id,
          .nearest_solid_submodel = nearest.solid.submodel};
}

// Of each packed curve.
absl::StatusOr<size_t> ControlPointCount(const Request& request) {
  if (!request.has_degree()) return 4;
  if (!request.paths().empty()) {
    return Invalid("degree is only for packed curves");
  }
  if (request.degree() > trace::kMaxDegree) {
    return OverLimit("degree is ", request.degree(), "; the limit is ",
                     trace::kMaxDegree);
  }
  return request.degree() + 1;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> DecodeBezierTrace(const Request& request,
                                                         const Engine& engine,
                                                         Response& response,
                                                         Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, request, response));
  HULLCAST_ASSIGN_OR_RETURN(const size_t points, ControlPointCount(request));
  const size_t curve_size = points * sizeof(Vec3f);
  HULLCAST_RETURN_IF_ERROR(
      CheckInputs("paths", request.paths_size(), request.packed(), curve_size));
  PathQuery::Settings settings = {
      .options = {IfSet(request.has_tolerance(), request.tolerance()),
                  request.distance()}};
  HULLCAST_ASSIGN_OR_RETURN(settings.scene, DecodeSettings(request, *map));
  HULLCAST_ASSIGN_OR_RETURN(PathQuery query,
                            PathQuery::Make(*map, settings, budget));
  if (request.packed().empty()) {
    return MakeListedBatch<Group<trace::Path, trace::PathResult, 1>>(
        std::move(query), "paths", request.paths(), response, Decode, Encode);
  }
  return MakePackedBatch<Group<trace::SpaceCurve, trace::PathResult>>(
      std::move(query), request.packed(), curve_size,
      request.distance() ? PathRecord::kBytes : offsetof(PathRecord, distance),
      response,
      // A string's bytes are aligned for any number, and so is each record.
      [points](const char* record) {
        return trace::SpaceCurve(reinterpret_cast<const Vec3f*>(record),
                                 points);
      },
      ToRecord);
}

}  // namespace hullcast::server
