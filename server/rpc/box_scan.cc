#include "server/rpc/box_scan.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/cross/box_scan.h"
#include "core/cross/box_survey.h"
#include "server/rpc/geometry.h"
#include "server/rpc/scan_batch.h"
#include "server/rpc/solids.h"

namespace hullcast::server {
namespace {

constexpr int kStepsToDecodeUnit = 50;

absl::StatusOr<cross::BoxUnit> Decode(const v1::Unit& in) {
  if (in.has_tile() || in.has_height() || in.has_float_height() ||
      in.has_radius() || in.has_size() || !in.templates().empty() ||
      !in.type().empty() || in.kneeling() || in.has_direction()) {
    return Invalid(
        "tile, height, type and the like are for a voxel map; here, give "
        "origin, and box or preset");
  }
  if (!in.has_origin()) return Invalid("origin is missing");
  if (!in.has_box() && in.preset() == v1::PRESET_UNSPECIFIED) {
    return Invalid("box is missing, and so is a preset to take it from");
  }
  cross::BoxUnit unit = {
      .id = in.id(), .origin = FromProto(in.origin()), .ghost = in.ghost()};
  HULLCAST_ASSIGN_OR_RETURN(unit.box, DecodeBox(in));
  if (in.has_eye()) unit.eye = FromProto(in.eye());
  if (in.has_yaw()) unit.yaw = in.yaw();
  if (in.has_stands_for()) unit.stands_for = in.stands_for();
  return unit;
}

ScanRecord ToRecord(const cross::BoxView& view,
                    const cross::BoxScanResult& result) {
  ScanRecord record = {.visibility = result.visible ? v1::VISIBILITY_VISIBLE
                                                    : v1::VISIBILITY_HIDDEN,
                       .exposure = result.exposure,
                       .aim = result.aim,
                       .origin = view.origin};
  const trace::Label& blocker = result.blocker;
  if (blocker.kind == trace::SolidKind::kObstacle) {
    record.blocker_kind = v1::BLOCKER_KIND_UNIT;
    record.blocker_unit = blocker.id;
  } else if (blocker.kind != trace::SolidKind::kNone) {
    record.blocker_kind = v1::BLOCKER_KIND_SOLID;
    record.solid_kind = blocker.kind;
    record.solid_id = blocker.id;
    record.solid_submodel = blocker.submodel;
  }
  return record;
}

class BoxScans final : public ScanBatch {
 public:
  BoxScans(const v1::TargetScanRequest& request, size_t size,
           cross::BoxScene scene, const cross::BoxScanSettings& settings,
           v1::TargetScanResponse& response)
      : ScanBatch(request, size, response),
        scene_(std::move(scene)),
        settings_(settings) {}

  absl::Status Answer(Slice slice, Budget& budget) override {
    thread_local std::array<cross::BoxView, cross::kViewsPerGroup> views;
    thread_local std::array<cross::BoxScanResult, cross::kViewsPerGroup>
        results;
    for (size_t first = slice.begin; first < slice.end; first += views.size()) {
      const size_t count = std::min(views.size(), slice.end - first);
      for (size_t i = 0; i < count; ++i) {
        const auto [observer, target, from] = Read(first + i);
        const auto view = ViewOf(scene_, observer, target, from);
        if (!view.ok()) return AboutScan(first + i, view.status(), budget);
        views[i] = *view;
      }
      HULLCAST_RETURN_IF_ERROR(Scan(scene_, settings_, {views.data(), count},
                                    {results.data(), count}, budget));
      for (size_t i = 0; i < count; ++i) {
        Write(first + i, ToRecord(views[i], results[i]));
      }
    }
    return absl::OkStatus();
  }

 private:
  cross::BoxScene scene_;
  cross::BoxScanSettings settings_;
};

}  // namespace

absl::StatusOr<cross::BoxScene> DecodeBoxScene(
    const v1::TargetScanRequest& request, const trace::World& world,
    Budget& budget) {
  if (!request.changes().empty()) {
    return Invalid("changes are for a voxel map; here, give placements");
  }
  if (request.units_size() > scan::kMaxUnits) {
    return OverLimit("units has ", request.units_size(), "; the limit is ",
                     scan::kMaxUnits);
  }
  std::vector<cross::BoxUnit> units;
  units.reserve(request.units_size());
  for (const v1::Unit& listed : request.units()) {
    if (!budget.Spend(kStepsToDecodeUnit)) return budget.status();
    const absl::StatusOr<cross::BoxUnit> unit = Decode(listed);
    if (!unit.ok()) {
      return Prefixed(unit.status(), "units[", units.size(), "].");
    }
    units.push_back(*unit);
  }
  const bool shoots = request.origin() == v1::SCAN_ORIGIN_WEAPON;
  return cross::BoxScene::Make(
      world, std::move(units),
      {.origin = shoots ? scan::Origin::kWeapon : scan::Origin::kEye,
       .world_only = request.world_only(),
       .placements = FromProto(request.placements())},
      budget);
}

absl::StatusOr<std::unique_ptr<Batch>> DecodeBoxScans(
    const v1::TargetScanRequest& request, size_t size,
    const trace::World& world, const scan::Settings& settings,
    v1::TargetScanResponse& response, Budget& budget) {
  if (request.method() == v1::SCAN_METHOD_EXACT) {
    return Invalid(
        "method: exact tries every voxel of the target, so it needs a voxel "
        "map");
  }
  HULLCAST_ASSIGN_OR_RETURN(cross::BoxScene scene,
                            DecodeBoxScene(request, world, budget));
  const cross::BoxScanSettings probing = {settings.method, settings.exposure};
  if (request.has_survey()) {
    return DecodeSurvey<cross::BoxSurvey>(request.survey(), std::move(scene),
                                          probing, response, budget);
  }
  return std::make_unique<BoxScans>(request, size, std::move(scene), probing,
                                    response);
}

}  // namespace hullcast::server
