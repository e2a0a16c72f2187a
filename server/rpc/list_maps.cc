#include "server/rpc/list_maps.h"

#include "core/scan/battle.h"
#include "server/rpc/geometry.h"

namespace hullcast::server {
namespace {

void Describe(const trace::World& /*world*/, v1::MapInfo& info) {
  info.set_kind(v1::MAP_KIND_SOLIDS);
}

void Describe(const bezier::Obstacles& /*obstacles*/, v1::MapInfo& info) {
  info.set_kind(v1::MAP_KIND_PLANAR);
}

void Describe(const scan::Battle& battle, v1::MapInfo& info) {
  info.set_kind(v1::MAP_KIND_VOXELS);
  const scan::Grid& grid = battle.grid();
  ToProto(Box3f{{}, scan::CornerOf(grid.size).As<float>()},
          info.mutable_bounds());
  ToProto(grid.size, info.mutable_size());
  info.set_tile_count(grid.tile_count());
  info.set_unit_count(battle.roster().units.size());
  info.set_unit_type_count(battle.roster().types.size());
}

}  // namespace

absl::Status ListMaps(const v1::ListMapsRequest& /*request*/,
                      const MapSet& maps, v1::ListMapsResponse& response,
                      Budget& /*budget*/) {
  for (const NamedMap& map : maps.maps()) {
    v1::MapInfo& info = *response.add_maps();
    info.set_name(map.name);
    info.set_hash(map.hash);
    if (map.solids != nullptr) Describe(*map.solids, info);
    if (map.planar != nullptr) Describe(*map.planar, info);
    if (map.voxels != nullptr) Describe(*map.voxels, info);
  }
  return absl::OkStatus();
}

}  // namespace hullcast::server
