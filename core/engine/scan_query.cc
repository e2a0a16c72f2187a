#include "core/engine/scan_query.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/scan/solids/scene.h"
#include "core/scan/voxels/scene.h"

namespace hullcast {
namespace {

using ScenePointer = std::unique_ptr<scan::Scene>;

absl::StatusOr<scan::BoxUnit> ToBoxUnit(const Unit& unit) {
  if (unit.tile || unit.height || unit.float_height || unit.radius ||
      unit.size || !unit.templates.empty() || !unit.type.empty() ||
      unit.kneeling || unit.direction) {
    return Invalid(
        "tile, height, type and the like are for a voxel map; here, give "
        "origin, and box or preset");
  }
  if (!unit.origin) return Invalid("origin is missing");
  if (!unit.box) {
    return Invalid("box is missing, and so is a preset to take it from");
  }
  return scan::BoxUnit{unit.id,  *unit.origin, *unit.box,      unit.eye,
                       unit.yaw, unit.ghost,   unit.stands_for};
}

// The build of the unit's type, overridden by the numbers that it gives.
absl::StatusOr<scan::Build> BuildOf(const Unit& unit,
                                    const scan::Battle& battle) {
  scan::Build build;
  if (!unit.type.empty()) {
    const auto type = battle.FindType(unit.type);
    if (!type.ok()) return Prefixed(type.status(), "type: ");
    build = (*type)->BuildWhen(unit.kneeling);
  } else if (!unit.height) {
    return Invalid("height is missing, and so is a type to take it from");
  } else if (unit.kneeling) {
    return Invalid("kneeling needs a type; without one, give that height");
  }
  // A caller that failed to fill it in would be told "hidden".
  if (unit.height == 0) {
    return Invalid("height is 0, and must be from 1 to ", scan::kMaxHeight);
  }
  build.height = unit.height.value_or(build.height);
  build.float_height = unit.float_height.value_or(build.float_height);
  if (unit.size && *unit.size != build.size) {
    build.size = *unit.size;
    build.templates =
        build.size == 1 ? scan::Build().templates : scan::kUsualBigTemplates;
  }
  if (unit.radius) {
    if (build.size == 2) {
      return Invalid("radius is for a unit of size 1; here, give templates");
    }
    build.templates[0] = *unit.radius;
  }
  if (!unit.templates.empty()) {
    if (build.size != 2 || unit.templates.size() != build.templates.size()) {
      return Invalid("templates must be four, and are for a unit of size 2");
    }
    std::ranges::copy(unit.templates, build.templates.begin());
  }
  return build;
}

absl::StatusOr<scan::TileUnit> ToTileUnit(const Unit& unit,
                                          const scan::Battle& battle) {
  if (unit.origin || unit.box || unit.eye || unit.yaw) {
    return Invalid(
        "origin, box, preset, eye and yaw are for a map of solids; here, give "
        "tile, and type or height");
  }
  if (!unit.tile) return Invalid("tile is missing");
  HULLCAST_ASSIGN_OR_RETURN(const scan::Build build, BuildOf(unit, battle));
  return scan::TileUnit{unit.id,        *unit.tile, build,
                        unit.direction, unit.ghost, unit.stands_for};
}

absl::StatusOr<scan::TerrainChange> FindParts(const TerrainChange& change,
                                              const scan::Battle& battle) {
  scan::TerrainChange found = {change.tile, change.slot, change.action};
  if (!change.data_set) return found;
  const auto part = battle.FindPart(*change.data_set, change.record);
  if (!part.ok()) return Prefixed(part.status(), "data_set: ");
  found.replacement = *part;
  return found;
}

absl::StatusOr<ScenePointer> MakeSolidScene(const solids::World& world,
                                            const ScanQuery::Settings& settings,
                                            Budget& budget) {
  if (!settings.changes.empty()) {
    return Invalid("changes are for a voxel map; here, give placements");
  }
  HULLCAST_ASSIGN_OR_RETURN(
      auto units, ConvertAll(settings.units, {"units"}, budget, ToBoxUnit));
  const bool shoots = settings.origin == scan::Origin::kWeapon;
  HULLCAST_ASSIGN_OR_RETURN(
      scan::SolidScene scene,
      scan::SolidScene::Make(world, std::move(units),
                             {.blocked_by = shoots ? solids::BlockedBy::kShot
                                                   : solids::BlockedBy::kSight,
                              .world_only = settings.world_only,
                              .placements = settings.placements},
                             budget, settings.smoke));
  return std::make_unique<scan::SolidScene>(std::move(scene));
}

absl::StatusOr<ScenePointer> MakeVoxelScene(const scan::Battle& battle,
                                            const ScanQuery::Settings& settings,
                                            Budget& budget) {
  if (settings.world_only || !settings.placements.empty()) {
    return Invalid(
        "world_only and placements are for a map of solids; here, give "
        "changes");
  }
  if (!settings.smoke.empty()) return Invalid("smoke is for a map of solids");
  HULLCAST_ASSIGN_OR_RETURN(
      const auto units,
      ConvertAll(settings.units, {"units"}, budget,
                 [&](const Unit& unit) { return ToTileUnit(unit, battle); }));
  HULLCAST_ASSIGN_OR_RETURN(const auto changes,
                            ConvertAll(settings.changes, {"changes"}, budget,
                                       [&](const TerrainChange& change) {
                                         return FindParts(change, battle);
                                       }));
  HULLCAST_ASSIGN_OR_RETURN(
      scan::VoxelScene scene,
      scan::VoxelScene::Make(battle, units, changes, budget));
  return std::make_unique<scan::VoxelScene>(std::move(scene));
}

}  // namespace

absl::StatusOr<ScanQuery> ScanQuery::Make(const LoadedMap& map,
                                          const Settings& settings,
                                          Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(map.CheckAnswers(QueryKind::kScan));
  const bool has_voxels = map.voxels != nullptr;
  HULLCAST_ASSIGN_OR_RETURN(
      ScenePointer scene, has_voxels
                              ? MakeVoxelScene(*map.voxels, settings, budget)
                              : MakeSolidScene(*map.solids, settings, budget));
  return ScanQuery(std::move(scene),
                   {settings.method, settings.origin, settings.exposure});
}

absl::StatusOr<scan::Explanation> ScanQuery::Explain(const scan::Scan& scan,
                                                     Budget& budget) const {
  const absl::StatusOr<scan::View> view = scene_->Resolve(scan);
  if (!view.ok()) return ListName{"scans"}.InField(0, view.status());
  return scene_->Explain(settings_, *view, budget);
}

}  // namespace hullcast
