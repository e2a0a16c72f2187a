// BezierCheck and ExplainCheck.

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <string>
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
bezier::Motion DecodeMotion(const v1::Trajectory& trajectory) {
  thread_local CurveChain<Point2> chain;
  thread_local std::vector<bezier::Headings> headings;
  headings.clear();
  for (const v1::Curve& curve : trajectory.curves()) {
    headings.emplace_back(curve.headings());
  }
  return {chain.Decode(trajectory), headings};
}

// The layout of the records in `packed`.
struct PackedCurves {
  static absl::StatusOr<PackedCurves> Of(const Request& request) {
    if (!request.trajectories().empty() &&
        (request.has_degree() || request.packed_headings() > 0)) {
      return Invalid("degree and packed_headings are only for packed curves");
    }
    const uint32_t degree = request.has_degree() ? request.degree() : 3;
    if (degree > bezier::kMaxDegree) {
      return OverLimit("degree is ", degree, "; the limit is ",
                       bezier::kMaxDegree);
    }
    HULLCAST_RETURN_IF_ERROR(CheckLength(
        "packed_headings", request.packed_headings(), bezier::kMaxDegree + 1));
    return PackedCurves{degree + size_t{1}, request.packed_headings()};
  }

  bool are_cubics() const { return points == 4 && headings == 0; }
  size_t record_size() const {
    return points * sizeof(Point2) + headings * sizeof(double);
  }

  // The result is valid until this thread reads another record.
  bezier::Motion Read(const char* record) const {
    struct Storage {
      std::array<Point2, bezier::kMaxDegree + 1> points;
      std::array<double, bezier::kMaxDegree + 1> angles;
      bezier::Curve curve;
      bezier::Headings headings;
    };
    thread_local const auto storage = std::make_unique<Storage>();

    const size_t point_bytes = points * sizeof(Point2);
    std::memcpy(storage->points.data(), record, point_bytes);
    std::memcpy(storage->angles.data(), record + point_bytes,
                record_size() - point_bytes);
    storage->curve = {storage->points.data(), points};
    storage->headings = {storage->angles.data(), headings};
    return {{&storage->curve, 1},
            {&storage->headings, std::min<size_t>(headings, 1)}};
  }

  size_t points;
  size_t headings;
};

absl::StatusOr<std::vector<Point2>> DecodePoints(
    const google::protobuf::RepeatedPtrField<v1::Point>& points,
    Budget& budget) {
  return ConvertAll(points, {"points"}, budget,
                    [](const v1::Point& point) -> absl::StatusOr<Point2> {
                      return FromProto(point);
                    });
}

absl::StatusOr<std::vector<bezier::Disc>> DecodeDiscs(const Request& request,
                                                      Budget& budget) {
  const std::string& packed = request.packed_discs();
  if (packed.size() % v1::DiscRecord::kBytes != 0) {
    return Invalid("packed_discs: ", packed.size(),
                   " bytes are not a whole number of ", v1::DiscRecord::kBytes,
                   "-byte records");
  }
  const size_t packed_count = packed.size() / v1::DiscRecord::kBytes;
  HULLCAST_RETURN_IF_ERROR(CheckLength(
      "discs", request.discs_size() + packed_count, bezier::kMaxLiveSegments));
  HULLCAST_ASSIGN_OR_RETURN(
      std::vector<bezier::Disc> discs,
      ConvertAll(request.discs(), {"discs"}, budget,
                 [](const v1::Disc& disc) -> absl::StatusOr<bezier::Disc> {
                   if (!disc.has_centre()) return Invalid("centre is missing");
                   return bezier::Disc{FromProto(disc.centre()), disc.radius()};
                 }));
  for (size_t i = 0; i < packed_count; ++i) {
    const auto record = ReadRecord<v1::DiscRecord>(packed, i);
    discs.push_back({record.centre, record.radius});
  }
  return discs;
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
                             .tolerance = request.tolerance(),
                             .signed_distance = request.signed_distance()};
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
  HULLCAST_ASSIGN_OR_RETURN(const PackedCurves layout,
                            PackedCurves::Of(request));
  HULLCAST_RETURN_IF_ERROR(CheckInputs("trajectories",
                                       request.trajectories_size(),
                                       request.packed(), layout.record_size()));
  const size_t packed_count = request.packed().size() / layout.record_size();
  CheckQuery::Settings settings = {
      .heights = IfSet(
          request.has_heights(),
          bezier::Band{request.heights().low(), request.heights().high()}),
      .batch_size = request.trajectories_size() + packed_count,
      .curve_count = packed_count};
  for (const v1::Trajectory& trajectory : request.trajectories()) {
    settings.curve_count += trajectory.curves_size();
  }
  HULLCAST_ASSIGN_OR_RETURN(settings.options, DecodeOptions(request));
  HULLCAST_ASSIGN_OR_RETURN(settings.solids, DecodeSolids(request));
  HULLCAST_ASSIGN_OR_RETURN(
      settings.obstacles,
      ConvertAll(request.obstacles(), {"obstacles"}, budget,
                 [](const v1::Segment& segment) -> absl::StatusOr<Segment2> {
                   return FromProto(segment);
                 }));
  HULLCAST_ASSIGN_OR_RETURN(settings.footprint,
                            DecodePoints(request.footprint(), budget));
  HULLCAST_ASSIGN_OR_RETURN(settings.polygons,
                            ConvertAll(request.polygons(), {"polygons"}, budget,
                                       [&](const Request::Polygon& polygon) {
                                         return DecodePoints(polygon.points(),
                                                             budget);
                                       }));
  HULLCAST_ASSIGN_OR_RETURN(settings.discs, DecodeDiscs(request, budget));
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
  const auto [number, solid, name, kind] = query.SourceOf(place);
  out.set_segment(number);
  out.set_feature(solid.id);
  out.set_obstacle_kind(static_cast<v1::ObstacleKind>(kind));
  if (solid.kind != solids::SolidKind::kNone) {
    ToProto(solid, out.mutable_solid());
  }
  if (!name.empty()) out.set_feature_name(Printable(name));
}

void EncodeNearest(const CheckQuery& query, const bezier::Nearest& nearest,
                   v1::Nearest& out) {
  EncodePlace(query, nearest.where, out);
  out.set_distance(nearest.distance);
  if (!query.options().signed_distance) return;
  out.set_signed_distance(nearest.signed_distance);
  ToProto(nearest.gradient, out.mutable_gradient());
  ToProto(nearest.where.obstacle_point, out.mutable_obstacle_point());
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
      if (query.options().footprint == nullptr) continue;
      message.set_heading(contact.heading);
      ToProto(contact.obstacle_point, message.mutable_obstacle_point());
    }
    if (result.nearest) {
      EncodeNearest(query, *result.nearest, *out.mutable_nearest());
    }
    return absl::OkStatus();
  }

 private:
  // The most that the contacts take on the wire.
  static size_t BytesOf(const CheckQuery& query, const bezier::Result& result) {
    constexpr size_t kContactBytes = 56;
    constexpr size_t kSolidBytes = 28;
    const size_t pose_bytes = query.options().footprint != nullptr ? 30 : 0;
    size_t bytes =
        result.nearest
            ? query.SourceOf(result.nearest->where).feature_name.size()
            : 0;
    for (const bezier::Contact& contact : result.contacts) {
      const auto [number, solid, name, kind] = query.SourceOf(contact);
      bytes += kContactBytes + pose_bytes + name.size() +
               (solid.kind != solids::SolidKind::kNone ? kSolidBytes : 0);
    }
    return bytes;
  }

  std::shared_ptr<std::atomic<size_t>> bytes_ =
      std::make_shared<std::atomic<size_t>>();
};

CheckRecord ToRecord(const CheckQuery& query, const bezier::Result& result) {
  CheckRecord record = {
      .verdict = ToField(result.verdict),
      .segment = bezier::kNoSegment,
      .distance = std::numeric_limits<double>::infinity(),
      .nearest_segment = bezier::kNoSegment,
      .signed_distance = std::numeric_limits<double>::infinity()};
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
    record.obstacle_kind = ToField(source.obstacle_kind);
    record.heading = first.heading;
    record.obstacle_point = first.obstacle_point;
  }
  if (result.nearest) {
    const auto& [distance, where, signed_distance, gradient] = *result.nearest;
    const CheckQuery::Source source = query.SourceOf(where);
    record.distance = distance;
    record.nearest_t = where.t;
    record.nearest_segment = source.number;
    record.nearest_feature = source.solid.id;
    record.nearest_solid_kind = ToField(source.solid.kind);
    record.nearest_solid_submodel = source.solid.submodel;
    record.nearest_obstacle_kind = ToField(source.obstacle_kind);
    record.signed_distance = signed_distance;
    record.gradient = gradient;
    record.nearest_point = where.point;
    record.nearest_obstacle_point = where.obstacle_point;
  }
  return record;
}

// A record ends after the last field that the request can give a value.
size_t RecordSize(const Request& request) {
  const bool has_live = !request.polygons().empty() ||
                        !request.discs().empty() ||
                        !request.packed_discs().empty();
  if (request.signed_distance()) return CheckRecord::kBytes;
  if (has_live && request.distance()) {
    return offsetof(CheckRecord, signed_distance);
  }
  if (!request.footprint().empty()) {
    return offsetof(CheckRecord, nearest_obstacle_kind);
  }
  if (has_live) return offsetof(CheckRecord, heading);
  if (request.packed_inside()) return offsetof(CheckRecord, obstacle_kind);
  if (request.has_heights()) return offsetof(CheckRecord, inside);
  return request.distance() ? offsetof(CheckRecord, solid_kind)
                            : offsetof(CheckRecord, distance);
}

// `read(const char*)` gives the input in a record.
template <typename Group, typename Read>
std::unique_ptr<Batch> MakeCurveBatch(CheckQuery query, const Request& request,
                                      size_t record_size, Read read,
                                      Response& response) {
  if (request.report() == v1::REPORT_VERDICT &&
      !WantsNearest(query.options())) {
    return MakePackedBatch<Group>(
        std::move(query), request.packed(), record_size,
        sizeof(bezier::Verdict), response, read,
        [](const CheckQuery&, const bezier::Result& result) {
          return result.verdict;
        });
  }
  return MakePackedBatch<Group>(std::move(query), request.packed(), record_size,
                                RecordSize(request), response, read, ToRecord);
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
  // One at a time, since a result may hold a million contacts.
  using OneMotion = Group<bezier::Motion, bezier::Result, 1>;
  if (request.packed().empty()) {
    return MakeListedBatch<OneMotion>(
        std::move(query), "trajectories", request.trajectories(), response,
        [](const v1::Trajectory& listed, bezier::Motion& motion) {
          motion = DecodeMotion(listed);
          return absl::OkStatus();
        },
        Encoder());
  }
  HULLCAST_ASSIGN_OR_RETURN(const PackedCurves layout,
                            PackedCurves::Of(request));
  const size_t size = layout.record_size();
  if (!layout.are_cubics()) {
    return MakeCurveBatch<OneMotion>(
        std::move(query), request, size,
        [layout](const char* record) { return layout.Read(record); }, response);
  }
  using Cubics = Group<bezier::Cubic, bezier::Result, bezier::kPrefilterBatch>;
  return MakeCurveBatch<Cubics>(
      std::move(query), request, size,
      [](const char* record) {
        return ReadRecord<CubicRecord>(record).control_points;
      },
      response);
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
      query.Explain(DecodeMotion(check.trajectories(0)), log, budget));
  for (const auto& cell : log.cells()) {
    EncodePolygon(cell, response.add_cells());
  }
  for (const auto& hull : log.hulls()) {
    EncodePolygon(hull, response.add_hulls());
  }
  for (const auto& pose : log.poses()) {
    EncodePolygon(pose, response.add_poses());
  }
  for (const auto& [segment, is_touched] : log.segments()) {
    ToProto(segment, response.add_found());
    if (is_touched) ToProto(segment, response.add_touched());
  }
  response.set_truncated(log.truncated());
  return absl::OkStatus();
}

}  // namespace hullcast::server
