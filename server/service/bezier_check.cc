// BezierCheck and ExplainCheck.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "core/base/text.h"
#include "core/bezier/prefilter.h"
#include "core/bezier/work_log.h"
#include "server/service/common.h"
#include "server/service/query_batch.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

using v1::CheckRecord;
using v1::CubicRecord;
using Request = v1::BezierCheckRequest;
using Response = v1::BezierCheckResponse;

// The result is valid until this thread decodes another trajectory.
bezier::Trajectory DecodeTrajectory(const v1::Trajectory& trajectory) {
  thread_local CurveChain<Point2> chain;
  return chain.Decode(trajectory);
}

absl::StatusOr<bezier::Report> DecodeReport(const Request& request) {
  const bool packed = !request.packed().empty();
  switch (request.report()) {
    case v1::REPORT_UNSPECIFIED:
      return packed ? bezier::Report::kFirst : bezier::Report::kAll;
    case v1::REPORT_ALL:
      if (!packed) return bezier::Report::kAll;
      return Invalid(
          "report: a packed result has room for only the first "
          "contact; send trajectories to get all");
    case v1::REPORT_FIRST:
      return bezier::Report::kFirst;
    case v1::REPORT_VERDICT:
      if (!request.packed_inside()) return bezier::Report::kVerdict;
      return Invalid("packed_inside needs a contact, so report must be first");
    default:
      return Invalid("report: ", int{request.report()}, " is unknown");
  }
}

absl::StatusOr<bezier::Options> DecodeOptions(const Request& request) {
  if (!v1::CheckMethod_IsValid(request.method())) {
    return Invalid("method: ", int{request.method()}, " is unknown");
  }
  bezier::Options options = {.clearance = request.clearance(),
                             .distance = request.distance(),
                             .tolerance = request.tolerance()};
  if (request.method() == v1::CHECK_METHOD_HULL) {
    options.method = bezier::Method::kHull;
  }
  if (request.has_max_depth()) {
    options.max_depth =
        std::min<uint32_t>(request.max_depth(), bezier::kMaxHullDepth + 1);
  }
  HULLCAST_ASSIGN_OR_RETURN(options.report, DecodeReport(request));
  return options;
}

// Sets the response's `map_hash`.
template <typename AnyResponse>
absl::StatusOr<CheckQuery> MakeQuery(const Request& request,
                                     const Engine& engine,
                                     AnyResponse& response, Budget& budget) {
  const LoadedMap none;
  const LoadedMap* map = &none;
  if (!request.obstacles_only()) {
    HULLCAST_ASSIGN_OR_RETURN(map, FindMap(engine, request, response));
  }
  HULLCAST_RETURN_IF_ERROR(CheckInputs("trajectories",
                                       request.trajectories_size(),
                                       request.packed(), CubicRecord::kBytes));
  CheckQuery::Settings settings = {
      .heights = IfSet(
          request.has_heights(),
          bezier::Band{request.heights().low(), request.heights().high()})};
  HULLCAST_ASSIGN_OR_RETURN(settings.options, DecodeOptions(request));
  HULLCAST_ASSIGN_OR_RETURN(settings.solids, DecodeSolids(request));
  HULLCAST_ASSIGN_OR_RETURN(
      settings.obstacles,
      ConvertAll(request.obstacles(), {"obstacles"}, budget,
                 [](const v1::Segment& segment) -> absl::StatusOr<Segment2> {
                   return FromProto(segment);
                 }));
  return CheckQuery::Make(*map, settings, budget);
}

// For v1::Contact and v1::Nearest.
template <typename Message>
void EncodePlace(const CheckQuery& query, const bezier::Contact& place,
                 Message& out) {
  out.set_curve(place.curve);
  out.set_in_gap(place.in_gap);
  out.set_t(place.t);
  ToProto(place.point, out.mutable_point());
  const auto [number, solid, name] = query.SourceOf(place);
  out.set_segment(number);
  out.set_feature(solid.id);
  if (solid.kind != solids::SolidKind::kNone) {
    ToProto(solid, out.mutable_solid());
  }
  if (!name.empty()) out.set_feature_name(Printable(name));
}

// Counts contacts before it encodes them: a small request can ask for very
// many.
class Encoder {
 public:
  absl::Status operator()(const CheckQuery& query, const bezier::Result& result,
                          v1::CheckResult& out, Budget& budget) const {
    constexpr int kStepsPerContact = 100;
    const size_t bytes = BytesOf(query, result);
    if (bytes > 0 &&
        bytes_->fetch_add(bytes) + bytes > v1::LIMIT_RESPONSE_BYTES) {
      return OverLimit("report: the contacts take more than the limit of ",
                       int{v1::LIMIT_RESPONSE_BYTES},
                       " bytes; ask for the first, or send fewer trajectories");
    }
    out.set_verdict(static_cast<v1::Verdict>(result.verdict));
    for (const bezier::Contact& contact : result.contacts) {
      if (!budget.Spend(kStepsPerContact)) return budget.status();
      v1::Contact& message = *out.add_contacts();
      EncodePlace(query, contact, message);
      message.set_proven(contact.proven);
      message.set_inside(contact.inside);
    }
    if (result.nearest) {
      EncodePlace(query, result.nearest->where, *out.mutable_nearest());
      out.mutable_nearest()->set_distance(result.nearest->distance);
    }
    return absl::OkStatus();
  }

 private:
  // The most that the contacts take on the wire.
  static size_t BytesOf(const CheckQuery& query, const bezier::Result& result) {
    constexpr size_t kContactBytes = 56;
    constexpr size_t kSolidBytes = 28;
    size_t bytes =
        result.nearest
            ? query.SourceOf(result.nearest->where).feature_name.size()
            : 0;
    for (const bezier::Contact& contact : result.contacts) {
      const auto [number, solid, name] = query.SourceOf(contact);
      bytes += kContactBytes + name.size() +
               (solid.kind != solids::SolidKind::kNone ? kSolidBytes : 0);
    }
    return bytes;
  }

  std::shared_ptr<std::atomic<size_t>> bytes_ =
      std::make_shared<std::atomic<size_t>>();
};

CheckRecord ToRecord(const CheckQuery& query, const bezier::Result& result) {
  CheckRecord record = {.verdict = ToField(result.verdict),
                        .segment = bezier::kNoSegment,
                        .distance = std::numeric_limits<double>::infinity(),
                        .nearest_segment = bezier::kNoSegment};
  if (!result.contacts.empty()) {
    const bezier::Contact& first = result.contacts.front();
    const CheckQuery::Source source = query.SourceOf(first);
    record.segment = source.number;
    record.t = first.t;
    record.point = first.point;
    record.feature = source.solid.id;
    record.solid_kind = ToField(source.solid.kind);
    record.solid_submodel = source.solid.submodel;
    record.proven = ToField(first.proven);
    record.inside = ToField(first.inside);
  }
  if (result.nearest) {
    const auto& [distance, where] = *result.nearest;
    const CheckQuery::Source source = query.SourceOf(where);
    record.distance = distance;
    record.nearest_t = where.t;
    record.nearest_segment = source.number;
    record.nearest_feature = source.solid.id;
    record.nearest_solid_kind = ToField(source.solid.kind);
    record.nearest_solid_submodel = source.solid.submodel;
  }
  return record;
}

// A record ends after the last field that the request can give a value.
size_t RecordSize(const Request& request) {
  if (request.packed_inside()) {
    return offsetof(CheckRecord, inside) + sizeof(CheckRecord::inside);
  }
  if (request.has_heights()) return offsetof(CheckRecord, inside);
  return request.distance() ? offsetof(CheckRecord, solid_kind)
                            : offsetof(CheckRecord, distance);
}

void EncodePolygon(const bezier::WorkLog::Polygon& polygon, v1::Polygon* out) {
  for (const Point2 corner : polygon) ToProto(corner, out->add_corners());
}

}  // namespace

absl::StatusOr<std::unique_ptr<Batch>> DecodeBezierCheck(const Request& request,
                                                         const Engine& engine,
                                                         Response& response,
                                                         Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(CheckQuery query,
                            MakeQuery(request, engine, response, budget));
  if (request.packed().empty()) {
    // One at a time, since a result may hold a million contacts.
    return MakeListedBatch<Group<bezier::Trajectory, bezier::Result, 1>>(
        std::move(query), "trajectories", request.trajectories(), response,
        [](const v1::Trajectory& listed, bezier::Trajectory& trajectory) {
          trajectory = DecodeTrajectory(listed);
          return absl::OkStatus();
        },
        Encoder());
  }
  using Cubics = Group<bezier::Cubic, bezier::Result, bezier::kPrefilterBatch>;
  const auto to_cubic = [](const CubicRecord& in) { return in.control_points; };
  if (request.report() == v1::REPORT_VERDICT && !request.distance()) {
    return MakePackedBatch<Cubics, CubicRecord>(
        std::move(query), request.packed(), sizeof(bezier::Verdict), response,
        to_cubic, [](const CheckQuery&, const bezier::Result& result) {
          return result.verdict;
        });
  }
  return MakePackedBatch<Cubics, CubicRecord>(
      std::move(query), request.packed(), RecordSize(request), response,
      to_cubic, ToRecord);
}

absl::Status ExplainCheck(const v1::ExplainCheckRequest& request,
                          const Engine& engine,
                          v1::ExplainCheckResponse& response, Budget& budget) {
  const Request& check = request.check();
  if (check.trajectories_size() != 1) {
    return Invalid("check.trajectories must have one entry, not ",
                   check.trajectories_size());
  }
  HULLCAST_ASSIGN_OR_RETURN(const CheckQuery query,
                            MakeQuery(check, engine, response, budget));
  bezier::WorkLog log;
  HULLCAST_RETURN_IF_ERROR(
      query.Explain(DecodeTrajectory(check.trajectories(0)), log, budget));
  for (const auto& cell : log.cells()) {
    EncodePolygon(cell, response.add_cells());
  }
  for (const auto& hull : log.hulls()) {
    EncodePolygon(hull, response.add_hulls());
  }
  for (const auto& [segment, is_touched] : log.segments()) {
    ToProto(segment, response.add_found());
    if (is_touched) ToProto(segment, response.add_touched());
  }
  response.set_truncated(log.truncated());
  return absl::OkStatus();
}

}  // namespace hullcast::server
