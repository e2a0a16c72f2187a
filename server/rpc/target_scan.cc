#include "server/rpc/target_scan.h"

#include <cmath>
#include <cstddef>
#include <utility>

#include "core/base/status.h"
#include "core/scan/survey.h"
#include "core/scan/target_scan.h"
#include "server/rpc/box_scan.h"
#include "server/rpc/queries.h"
#include "server/rpc/records.h"
#include "server/rpc/scan_batch.h"
#include "server/rpc/units.h"

namespace hullcast::server {
namespace {

absl::StatusOr<scan::Settings> DecodeSettings(
    const v1::TargetScanRequest& request) {
  if (!v1::ScanOrigin_IsValid(request.origin())) {
    return Invalid("origin: ", int{request.origin()}, " is unknown");
  }
  scan::Settings settings{.exposure = request.exposure()};
  if (request.origin() == v1::SCAN_ORIGIN_WEAPON) {
    settings.origin = scan::Origin::kWeapon;
  }
  HULLCAST_ASSIGN_OR_RETURN(settings.method, DecodeMethod(request.method()));
  return settings;
}

absl::StatusOr<Vec3i> VoxelAt(Vec3f point) {
  // Beyond any map, and well within an int.
  constexpr float kFar = 1e6;
  Vec3i voxel;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs(point[axis]) < kFar)) {
      return Invalid("look_from must be finite and on the map");
    }
    voxel[axis] = static_cast<int>(std::floor(point[axis]));
  }
  return voxel;
}

ScanRecord ToRecord(const scan::ScanResult& result) {
  const scan::Impact& blocker = result.blocker;
  ScanRecord record{.visibility = result.visible ? v1::VISIBILITY_VISIBLE
                                                 : v1::VISIBILITY_HIDDEN,
                    .exposure = result.exposure,
                    .aim = result.aim.As<float>(),
                    .origin = result.origin.As<float>(),
                    .blocker_tile = blocker.tile};
  switch (blocker.what) {
    case scan::Struck::kNothing:
      break;
    case scan::Struck::kTerrain:
      record.blocker_kind = v1::BLOCKER_KIND_TERRAIN;
      record.blocker_part =
          static_cast<v1::TilePart>(v1::TILE_PART_FLOOR + int{blocker.slot});
      break;
    case scan::Struck::kUnit:
      record.blocker_kind = v1::BLOCKER_KIND_UNIT;
      record.blocker_unit = blocker.body->unit.id;
      break;
    case scan::Struck::kEdgeOfMap:
      record.blocker_kind = v1::BLOCKER_KIND_MAP_EDGE;
      break;
  }
  return record;
}

class VoxelScans final : public ScanBatch {
 public:
  VoxelScans(const v1::TargetScanRequest& request, size_t size,
             scan::Scene scene, const scan::Settings& settings,
             v1::TargetScanResponse& response)
      : ScanBatch(request, size, response),
        scene_(std::move(scene)),
        settings_(settings) {}

  absl::Status Answer(Slice slice, Budget& budget) override {
    for (size_t i = slice.begin; i < slice.end; ++i) {
      const absl::StatusOr<scan::ScanResult> result = Run(Read(i), budget);
      if (!result.ok()) return AboutScan(i, result.status(), budget);
      Write(i, ToRecord(*result));
    }
    return absl::OkStatus();
  }

 private:
  absl::StatusOr<scan::ScanResult> Run(const Query& query,
                                       Budget& budget) const {
    scan::Scan scan = {query.observer, query.target};
    if (query.from) {
      HULLCAST_ASSIGN_OR_RETURN(scan.from, VoxelAt(*query.from));
    }
    return scan::TargetScan(scene_, scan, settings_, budget);
  }

  scan::Scene scene_;
  scan::Settings settings_;
};

}  // namespace

absl::StatusOr<scan::Method> DecodeMethod(v1::ScanMethod method) {
  switch (method) {
    case v1::SCAN_METHOD_FIXED:
      return scan::Method::kFixed;
    case v1::SCAN_METHOD_OPENXCOM:
      return scan::Method::kOpenXcom;
    case v1::SCAN_METHOD_CROSS:
      return scan::Method::kCross;
    case v1::SCAN_METHOD_UNSPECIFIED:
    case v1::SCAN_METHOD_EXACT:
      return scan::Method::kExact;
    default:
      return Invalid("method: ", int{method}, " is unknown");
  }
}

absl::StatusOr<std::unique_ptr<Batch>> DecodeTargetScan(
    const v1::TargetScanRequest& request, const MapSet& maps,
    v1::TargetScanResponse& response, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map, maps.Find(request.map()));
  HULLCAST_RETURN_IF_ERROR(CheckAnswers(*map, v1::QUERY_TARGET_SCAN));
  response.set_map_hash(map->hash);
  HULLCAST_ASSIGN_OR_RETURN(const size_t size,
                            CountQueries("scans", request.scans_size(),
                                         request.packed(), sizeof(PackedScan)));
  if (request.has_survey() && size > 0) {
    return Invalid("survey: replaces scans and packed, so give only one");
  }
  HULLCAST_ASSIGN_OR_RETURN(const scan::Settings settings,
                            DecodeSettings(request));
  if (map->solids != nullptr) {
    return DecodeBoxScans(request, size, *map->solids, settings, response,
                          budget);
  }
  HULLCAST_ASSIGN_OR_RETURN(scan::Scene scene,
                            DecodeScene(request, *map->voxels, budget));
  if (request.has_survey()) {
    return DecodeSurvey<scan::Survey>(request.survey(), std::move(scene),
                                      settings, response, budget);
  }
  return std::make_unique<VoxelScans>(request, size, std::move(scene), settings,
                                      response);
}

}  // namespace hullcast::server
