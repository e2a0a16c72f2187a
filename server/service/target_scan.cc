// TargetScan and ExplainScan.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "server/service/common.h"
#include "server/service/query_batch.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

using Request = v1::TargetScanRequest;
using Response = v1::TargetScanResponse;

// What is too large stays too large, for the engine to refuse.
int Narrow(uint32_t value) {
  return static_cast<int>(
      std::min<uint32_t>(value, std::numeric_limits<int>::max()));
}

absl::StatusOr<Unit> DecodeUnit(const v1::Unit& in, const LoadedMap& map) {
  Unit unit = {
      .id = in.id(),
      .ghost = in.ghost(),
      .stands_for = IfSet(in.has_stands_for(), in.stands_for()),
      .origin = IfSet(in.has_origin(), FromProto(in.origin())),
      .eye = IfSet(in.has_eye(), FromProto(in.eye())),
      .yaw = IfSet(in.has_yaw(), in.yaw()),
      .tile = IfSet(in.has_tile(), FromProto(in.tile())),
      .type = in.type(),
      .kneeling = in.kneeling(),
      .height = IfSet(in.has_height(), Narrow(in.height())),
      .float_height = IfSet(in.has_float_height(), Narrow(in.float_height())),
      .radius = IfSet(in.has_radius(), Narrow(in.radius())),
      .size = IfSet(in.has_size(), Narrow(in.size())),
      .direction = IfSet(in.has_direction(), Narrow(in.direction()))};
  for (const uint32_t number : in.templates()) {
    unit.templates.push_back(Narrow(number));
  }
  HULLCAST_ASSIGN_OR_RETURN(unit.box, DecodeBox(in, map));
  return unit;
}

absl::StatusOr<scan::Action> DecodeAction(v1::TerrainAction action) {
  switch (action) {
    case v1::TERRAIN_ACTION_OPEN_DOOR:
      return scan::Action::kOpenDoor;
    case v1::TERRAIN_ACTION_CLOSE_DOOR:
      return scan::Action::kCloseDoor;
    case v1::TERRAIN_ACTION_DESTROY:
      return scan::Action::kDestroy;
    case v1::TERRAIN_ACTION_REMOVE:
    case v1::TERRAIN_ACTION_REPLACE:
      return scan::Action::kReplace;
    default:
      return Invalid("action is missing or unknown");
  }
}

absl::StatusOr<TerrainChange> DecodeChange(const v1::TerrainChange& in) {
  if (!in.has_tile()) return Invalid("tile is missing");
  if (in.part() < v1::TILE_PART_FLOOR || in.part() > v1::TILE_PART_OBJECT) {
    return Invalid("part is missing or unknown");
  }
  const bool replaces = in.action() == v1::TERRAIN_ACTION_REPLACE;
  if (in.has_data_set() != replaces || in.has_record() != replaces) {
    return Invalid(
        "data_set and record go with the action REPLACE: give all "
        "three or none");
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto action, DecodeAction(in.action()));
  return TerrainChange{FromProto(in.tile()),
                       scan::kSlots[in.part() - v1::TILE_PART_FLOOR], action,
                       IfSet(replaces, in.data_set()), Narrow(in.record())};
}

absl::StatusOr<scan::Sphere> DecodeSphere(const v1::Sphere& in) {
  if (!in.has_centre()) return Invalid("centre is missing");
  return scan::Sphere{FromProto(in.centre()), in.radius()};
}

v1::Visibility VisibilityOf(const scan::Result& result) {
  return result.visible ? v1::VISIBILITY_VISIBLE : v1::VISIBILITY_HIDDEN;
}

v1::TilePart PartOf(const scan::Blocker& blocker) {
  return blocker.kind == scan::BlockerKind::kTerrain
             ? ToProto(blocker.slot)
             : v1::TILE_PART_UNSPECIFIED;
}

absl::Status Encode(const ScanQuery& /*query*/, const scan::Result& result,
                    v1::ScanResult& out, Budget& /*budget*/) {
  out.set_visibility(VisibilityOf(result));
  out.set_exposure(result.exposure);
  ToProto(result.origin, out.mutable_origin());
  if (result.visible) ToProto(result.aim, out.mutable_aim());
  const scan::Blocker& in = result.blocker;
  if (in.kind == scan::BlockerKind::kNone) return absl::OkStatus();
  v1::Blocker& blocker = *out.mutable_blocker();
  blocker.set_kind(static_cast<v1::BlockerKind>(in.kind));
  blocker.set_part(PartOf(in));
  blocker.set_unit(in.unit);
  if (in.tile) ToProto(*in.tile, blocker.mutable_tile());
  if (in.kind == scan::BlockerKind::kSolid) {
    ToProto(in.solid, blocker.mutable_solid());
  }
  return absl::OkStatus();
}

template <typename Query>
v1::ScanResultRecord ToRecord(const Query& /*query*/,
                              const scan::Result& result) {
  const scan::Blocker& blocker = result.blocker;
  return {.visibility = ToField(VisibilityOf(result)),
          .exposure = result.exposure,
          .aim = result.aim,
          .origin = result.origin,
          .blocker_kind = ToField(blocker.kind),
          .blocker_part = ToField(PartOf(blocker)),
          .blocker_unit = blocker.unit,
          .blocker_tile = blocker.tile.value_or(Vec3i{}),
          .blocker_solid_kind = ToField(blocker.solid.kind),
          .blocker_solid_id = blocker.solid.id,
          .blocker_solid_submodel = blocker.solid.submodel};
}

// A ScanQuery whose inputs are views.
struct ViewQuery {
  absl::Status Run(absl::Span<const scan::BoxView> views,
                   absl::Span<scan::Result> results, Budget& budget,
                   ListName list) const {
    return query.RunViews(views, results, budget, list);
  }

  ScanQuery query;
};

size_t DivideUp(size_t a, size_t b) { return (a + b - 1) / b; }

// Each of its queries is a run of pairs: one, unless that would make too many.
class SurveyBatch final : public Batch {
 public:
  SurveyBatch(ScanQuery query, scan::Survey survey, bool exposure,
              v1::SurveyResult& result)
      : query_(std::move(query)),
        survey_(std::move(survey)),
        exposure_(exposure),
        result_(result),
        answers_(survey_.pair_count()),
        run_(DivideUp(answers_.size(), v1::LIMIT_QUERIES)) {}

  size_t size() const override { return DivideUp(answers_.size(), run_); }

  absl::Status Answer(Slice slice, Budget& budget) override {
    const size_t first = slice.begin * run_;
    const auto answers =
        absl::MakeSpan(answers_).subspan(first, slice.end * run_ - first);
    return Prefixed(survey_.Run(first, answers, budget), "survey: ");
  }

  absl::Status Finish() override {
    std::vector<uint8_t> bits(DivideUp(answers_.size(), 8));
    for (size_t i = 0; i < answers_.size(); ++i) {
      bits[i / 8] |= (answers_[i] != 0 ? 1 : 0) << i % 8;
    }
    result_.set_visible(bits.data(), bits.size());
    if (exposure_) result_.set_exposure(answers_.data(), answers_.size());
    return absl::OkStatus();
  }

 private:
  const ScanQuery query_;  // Owns the survey's scene.
  const scan::Survey survey_;
  const bool exposure_;
  v1::SurveyResult& result_;
  std::vector<uint8_t> answers_;
  const size_t run_;
};

absl::StatusOr<std::unique_ptr<Batch>> DecodeSurvey(ScanQuery query,
                                                    const Request& request,
                                                    Response& response,
                                                    Budget& budget) {
  const v1::Survey& in = request.survey();
  absl::StatusOr<scan::Survey> survey = query.MakeSurvey(
      in.observers(), in.targets(),
      {IfSet(in.has_range(), in.range()), IfSet(in.has_cone(), in.cone())},
      budget);
  HULLCAST_RETURN_IF_ERROR(budget.status());
  HULLCAST_RETURN_IF_ERROR(Prefixed(survey.status(), "survey."));
  return std::make_unique<SurveyBatch>(std::move(query), *std::move(survey),
                                       request.exposure(),
                                       *response.mutable_survey());
}

absl::StatusOr<ScanQuery> MakeQuery(const Request& request,
                                    const LoadedMap& map, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(CheckInputs(
      "scans", request.scans_size(), request.packed(), v1::ScanRecord::kBytes));
  if (request.has_survey() &&
      (request.scans_size() > 0 || !request.packed().empty())) {
    return Invalid("survey: replaces scans and packed, so give only one");
  }
  HULLCAST_RETURN_IF_ERROR(CheckInputs("scans", request.scans_size(),
                                       request.packed_views(),
                                       v1::ViewRecord::kBytes, "packed_views"));
  if (!request.packed_views().empty() &&
      (request.has_survey() || !request.packed().empty())) {
    return Invalid(
        "packed_views: replaces packed and survey, so give only one");
  }
  HULLCAST_ASSIGN_OR_RETURN(const auto settings,
                            DecodeScanSettings(request, map, budget));
  return ScanQuery::Make(map, settings, budget);
}

}  // namespace

scan::Scan FromProto(const v1::Scan& scan) {
  return {IfSet(scan.has_observer() || !scan.has_look_from(), scan.observer()),
          scan.target(),
          IfSet(scan.has_look_from(), FromProto(scan.look_from()))};
}

absl::StatusOr<ScanQuery::Settings> DecodeScanSettings(const Request& request,
                                                       const LoadedMap& map,
                                                       Budget& budget) {
  if (!v1::ScanOrigin_IsValid(request.origin())) {
    return Invalid("origin: ", int{request.origin()}, " is unknown");
  }
  if (!v1::ScanMethod_IsValid(request.method())) {
    return Invalid("method: ", int{request.method()}, " is unknown");
  }
  ScanQuery::Settings settings = {
      .method = request.method() == v1::SCAN_METHOD_UNSPECIFIED
                    ? scan::Method::kExact
                    : static_cast<scan::Method>(request.method()),
      .origin = request.origin() == v1::SCAN_ORIGIN_WEAPON
                    ? scan::Origin::kWeapon
                    : scan::Origin::kEye,
      .exposure = request.exposure(),
      .world_only = request.world_only(),
      .placements = FromProto(request.placements())};
  // Decoded units and changes are far larger than they are on the wire.
  HULLCAST_RETURN_IF_ERROR(
      CheckLength("units", request.units_size(), scan::kMaxUnits));
  HULLCAST_RETURN_IF_ERROR(
      CheckLength("changes", request.changes_size(), scan::kMaxChanges));
  HULLCAST_ASSIGN_OR_RETURN(
      settings.units,
      ConvertAll(request.units(), {"units"}, budget,
                 [&](const v1::Unit& unit) { return DecodeUnit(unit, map); }));
  HULLCAST_ASSIGN_OR_RETURN(
      settings.changes,
      ConvertAll(request.changes(), {"changes"}, budget, DecodeChange));
  HULLCAST_RETURN_IF_ERROR(
      CheckLength("smoke", request.smoke_size(), scan::kMaxSmoke));
  HULLCAST_ASSIGN_OR_RETURN(
      settings.smoke,
      ConvertAll(request.smoke(), {"smoke"}, budget, DecodeSphere));
  return settings;
}

absl::StatusOr<std::unique_ptr<Batch>> DecodeTargetScan(const Request& request,
                                                        const Engine& engine,
                                                        Response& response,
                                                        Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, request, response));
  HULLCAST_ASSIGN_OR_RETURN(ScanQuery query, MakeQuery(request, *map, budget));
  if (request.has_survey()) {
    return DecodeSurvey(std::move(query), request, response, budget);
  }
  if (!request.packed_views().empty()) {
    using Views = Group<scan::BoxView, scan::Result, scan::kViewsPerGroup>;
    return MakePackedBatch<Views, v1::ViewRecord>(
        ViewQuery{std::move(query)}, request.packed_views(),
        v1::ScanResultRecord::kBytes, response,
        [](const v1::ViewRecord& in) {
          return scan::BoxView{in.eye, {in.mins, in.maxs}};
        },
        ToRecord<ViewQuery>, "packed_views");
  }
  using Scans = Group<scan::Scan, scan::Result, scan::kViewsPerGroup>;
  if (!request.packed().empty()) {
    return MakePackedBatch<Scans, v1::ScanRecord>(
        std::move(query), request.packed(), v1::ScanResultRecord::kBytes,
        response,
        [](v1::ScanRecord in) { return scan::Scan{in.observer, in.target}; },
        ToRecord<ScanQuery>);
  }
  return MakeListedBatch<Scans>(
      std::move(query), "scans", request.scans(), response,
      [](const v1::Scan& listed, scan::Scan& scan) {
        scan = FromProto(listed);
        return absl::OkStatus();
      },
      Encode);
}

absl::Status ExplainScan(const v1::ExplainScanRequest& request,
                         const Engine& engine,
                         v1::ExplainScanResponse& response, Budget& budget) {
  const Request& scans = request.scan();
  if (scans.scans_size() != 1) {
    return Invalid("scans must have one entry, not ", scans.scans_size());
  }
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, scans, response));
  HULLCAST_ASSIGN_OR_RETURN(const ScanQuery query,
                            MakeQuery(scans, *map, budget));
  HULLCAST_ASSIGN_OR_RETURN(const scan::Explanation explanation,
                            query.Explain(FromProto(scans.scans(0)), budget));
  ToProto(explanation.origin, response.mutable_origin());
  for (const auto& [end, outcome] : explanation.rays) {
    v1::Probe& probe = *response.add_probes();
    ToProto(end, probe.mutable_point());
    probe.set_outcome(static_cast<v1::ProbeOutcome>(outcome));
  }
  if (explanation.target) {
    ToProto(*explanation.target, response.mutable_target());
  }
  for (const std::vector<Vec3f>& corners : explanation.visible_parts) {
    v1::Face& part = *response.add_visible_parts();
    for (const auto [x, y, z] : corners) {
      for (const float value : {x, y, z}) part.add_corners(value);
    }
  }
  return absl::OkStatus();
}

}  // namespace hullcast::server
