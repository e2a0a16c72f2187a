#include <cstdint>
#include <optional>

#include "core/scan/voxels/battle.h"
#include "server/service/common.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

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

absl::Status GetBattle(const v1::GetBattleRequest& request,
                       const Engine& engine, v1::GetBattleResponse& response,
                       Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                            FindMap(engine, request, response));
  HULLCAST_RETURN_IF_ERROR(map->CheckVoxels());
  const scan::Battle& battle = *map->voxels;
  constexpr int64_t kStepsPerTile = 10;
  if (!budget.Spend(kStepsPerTile * battle.grid().tile_count())) {
    return budget.status();
  }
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
