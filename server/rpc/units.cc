#include "server/rpc/units.h"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "core/base/status.h"
#include "server/rpc/geometry.h"
#include "server/rpc/queries.h"

namespace hullcast::server {
namespace {

// For decoding a unit or a change.
constexpr int kStepsPerItem = 100;

// What is too large stays too large, for the core to refuse.
int Narrow(uint32_t value) {
  return static_cast<int>(
      std::min<uint32_t>(value, std::numeric_limits<int>::max()));
}

absl::StatusOr<scan::Build> DecodeBuild(const v1::Unit& unit,
                                        const scan::Battle& battle) {
  scan::Build build;
  if (!unit.type().empty()) {
    const auto type = battle.FindType(unit.type());
    if (!type.ok()) return Prefixed(type.status(), "type: ");
    build = (*type)->BuildWhen(unit.kneeling());
  } else if (!unit.has_height()) {
    return Invalid("height is missing, and so is a type to take it from");
  } else if (unit.kneeling()) {
    return Invalid("kneeling needs a type; without one, give that height");
  }
  if (unit.has_height()) {
    // A client that failed to fill it in would be told "hidden".
    if (unit.height() == 0)
      return Invalid("height is 0, and must be from 1 to ", scan::kMaxHeight);
    build.height = Narrow(unit.height());
  }
  if (unit.has_float_height()) build.float_height = Narrow(unit.float_height());
  if (unit.has_size() && Narrow(unit.size()) != build.size) {
    build.size = Narrow(unit.size());
    build.templates =
        build.size == 1 ? scan::Build().templates : scan::kUsualBigTemplates;
  }
  if (unit.has_radius()) {
    if (build.size == 2) {
      return Invalid("radius is for a unit of size 1; here, give templates");
    }
    build.templates[0] = Narrow(unit.radius());
  }
  if (!unit.templates().empty()) {
    if (build.size != 2 || unit.templates_size() != 4) {
      return Invalid("templates must be four, and are for a unit of size 2");
    }
    std::ranges::transform(unit.templates(), build.templates.begin(), Narrow);
  }
  return build;
}

absl::StatusOr<scan::Unit> Decode(const v1::Unit& in,
                                  const scan::Battle& battle) {
  if (in.has_origin() || in.has_box() || in.has_eye() || in.has_yaw() ||
      in.preset() != v1::PRESET_UNSPECIFIED) {
    return Invalid(
        "origin, box, preset, eye and yaw are for a map of solids; here, give "
        "tile, and type or height");
  }
  if (!in.has_tile()) return Invalid("tile is missing");
  scan::Unit unit{
      .id = in.id(), .tile = FromProto(in.tile()), .ghost = in.ghost()};
  HULLCAST_ASSIGN_OR_RETURN(unit.build, DecodeBuild(in, battle));
  if (in.has_direction()) unit.direction = Narrow(in.direction());
  if (in.has_stands_for()) unit.stands_for = in.stands_for();
  return unit;
}

absl::StatusOr<scan::TerrainChange> Decode(const v1::TerrainChange& in,
                                           const scan::Battle& battle) {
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
  const auto doing = [&](scan::Action action,
                         scan::PartId replacement = scan::kNoPart) {
    return scan::TerrainChange{FromProto(in.tile()),
                               scan::kSlots[in.part() - v1::TILE_PART_FLOOR],
                               action, replacement};
  };
  switch (in.action()) {
    case v1::TERRAIN_ACTION_OPEN_DOOR:
      return doing(scan::Action::kOpenDoor);
    case v1::TERRAIN_ACTION_CLOSE_DOOR:
      return doing(scan::Action::kCloseDoor);
    case v1::TERRAIN_ACTION_DESTROY:
      return doing(scan::Action::kDestroy);
    case v1::TERRAIN_ACTION_REMOVE:
      return doing(scan::Action::kReplace);
    case v1::TERRAIN_ACTION_REPLACE: {
      const auto part = battle.FindPart(in.data_set(), Narrow(in.record()));
      if (!part.ok()) return Prefixed(part.status(), "data_set: ");
      return doing(scan::Action::kReplace, *part);
    }
    default:
      return Invalid("action is missing or unknown");
  }
}

template <typename T, typename List>
absl::StatusOr<std::vector<T>> DecodeAll(const List& list, const char* field,
                                         int limit, const scan::Battle& battle,
                                         Budget& budget) {
  if (list.size() > limit) {
    return OverLimit(field, " has ", list.size(), "; the limit is ", limit);
  }
  std::vector<T> all;
  all.reserve(list.size());
  for (const auto& item : list) {
    if (!budget.Spend(kStepsPerItem)) return budget.status();
    const absl::StatusOr<T> one = Decode(item, battle);
    if (!one.ok()) return Prefixed(one.status(), field, "[", all.size(), "].");
    all.push_back(*one);
  }
  return all;
}

// Sets the numbers that differ from those `implied` by the unit's type.
void EncodeBuild(const scan::Build& build,
                 const std::optional<scan::Build>& implied, v1::Unit& out) {
  const auto differs = [&](auto field) {
    return !implied || (*implied).*field != build.*field;
  };
  if (differs(&scan::Build::height)) out.set_height(build.height);
  if (differs(&scan::Build::float_height)) {
    out.set_float_height(build.float_height);
  }
  if (!differs(&scan::Build::size) && !differs(&scan::Build::templates)) return;
  out.set_size(build.size);
  if (build.size == 1) {
    out.set_radius(build.templates[0]);
  } else {
    for (const int number : build.templates) out.add_templates(number);
  }
}

void EncodeUnit(const scan::SavedUnit& saved, const scan::Battle& battle,
                v1::Unit& out) {
  out.set_id(saved.unit.id);
  ToProto(saved.unit.tile, out.mutable_tile());
  if (saved.unit.direction) out.set_direction(*saved.unit.direction);
  out.set_faction(static_cast<v1::Faction>(v1::FACTION_PLAYER +
                                           static_cast<int>(saved.faction)));
  // A type that is whole only in this unit's armour cannot be sent back.
  std::optional<scan::Build> implied;
  if (const auto type = battle.FindType(saved.type); type.ok()) {
    out.set_type(saved.type);
    out.set_kneeling(saved.kneeling);
    implied = (*type)->BuildWhen(saved.kneeling);
  }
  EncodeBuild(saved.unit.build, implied, out);
}

}  // namespace

absl::StatusOr<const NamedMap*> FindVoxelMap(const MapSet& maps,
                                             absl::string_view name) {
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map, maps.Find(name));
  if (map->voxels == nullptr) {
    return Unsuited(*map, "is not a voxel map");
  }
  return map;
}

absl::StatusOr<scan::Scene> DecodeScene(const v1::TargetScanRequest& request,
                                        const scan::Battle& battle,
                                        Budget& budget) {
  if (request.world_only() || !request.placements().empty()) {
    return Invalid(
        "world_only and placements are for a map of solids; here, give "
        "changes");
  }
  HULLCAST_ASSIGN_OR_RETURN(
      const auto units, DecodeAll<scan::Unit>(request.units(), "units",
                                              scan::kMaxUnits, battle, budget));
  HULLCAST_ASSIGN_OR_RETURN(
      const auto changes,
      DecodeAll<scan::TerrainChange>(request.changes(), "changes",
                                     scan::kMaxChanges, battle, budget));
  return scan::Scene::Create(battle, units, changes, budget);
}

absl::Status GetBattle(const v1::GetBattleRequest& request, const MapSet& maps,
                       v1::GetBattleResponse& response, Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const NamedMap* map,
                            FindVoxelMap(maps, request.map()));
  const scan::Battle& battle = *map->voxels;
  constexpr int64_t kStepsPerTile = 10;
  if (!budget.Spend(kStepsPerTile * battle.grid().tile_count())) {
    return budget.status();
  }
  response.set_map_hash(map->hash);
  for (const scan::SavedUnit& saved : battle.roster().units) {
    EncodeUnit(saved, battle, *response.add_units());
  }
  for (const scan::UnitType& type : battle.roster().types) {
    v1::Unit& out = *response.add_types();
    out.set_type(type.name);
    EncodeBuild(type.standing, std::nullopt, out);
  }
  for (const Vec3i tile : battle.StandableTiles()) {
    ToProto(tile, response.add_standable());
  }
  return absl::OkStatus();
}

}  // namespace hullcast::server
