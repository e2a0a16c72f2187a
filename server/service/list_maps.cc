#include <cmath>

#include "core/bezier/obstacles.h"
#include "core/maps/node_names.h"
#include "core/scan/voxels/battle.h"
#include "core/solids/world.h"
#include "server/service/common.h"
#include "server/service/rpcs.h"

namespace hullcast::server {
namespace {

void Describe(const solids::World& world, v1::MapInfo& info) {
  info.set_kind(v1::MAP_KIND_SOLIDS);
  if (const auto up = world.rules().up) {
    info.set_up(static_cast<v1::UpAxis>(*up));
  }
  ToProto(world.bounds(), info.mutable_bounds());
  info.set_brush_count(world.brush_count());
  info.set_facet_count(world.facet_count());
  if (const auto& gravity = world.rules().gravity) {
    ToProto(*gravity, info.mutable_gravity());
  }
  if (const auto& gravity = world.rules().shot_gravity) {
    ToProto(*gravity, info.mutable_shot_gravity());
  }
  for (const solids::Submodel& submodel : world.submodels()) {
    v1::SubmodelInfo& out = *info.add_submodels();
    out.set_number(submodel.number);
    out.set_class_name(submodel.class_name);
    out.set_name(submodel.name);
    ToProto(submodel.bounds, out.mutable_bounds());
    ToProto(submodel.origin, out.mutable_origin());
    ToProto(submodel.travel, out.mutable_travel());
    ToProto(submodel.swing, out.mutable_swing());
    out.set_absent(submodel.absent());
    out.set_game_modes(submodel.game_modes);
  }
  for (const solids::JumpPad& pad : world.jump_pads()) {
    v1::JumpPad& out = *info.add_jump_pads();
    out.set_submodel(pad.submodel);
    ToProto(pad.bounds, out.mutable_bounds());
    ToProto(pad.velocity, out.mutable_velocity());
  }
  for (const solids::Spawn& spawn : world.spawns()) {
    ToProto(spawn.position, info.add_spawn_points());
    v1::Spawn& out = *info.add_spawns();
    ToProto(spawn.position, out.mutable_position());
    out.set_yaw(spawn.yaw);
    out.set_class_name(spawn.class_name);
    out.set_team(spawn.team);
    out.set_game_modes(spawn.game_modes);
  }
}

float RoundDown(double value) {
  const auto nearest = static_cast<float>(value);
  return nearest > value ? std::nextafter(nearest, -HUGE_VALF) : nearest;
}

void Describe(const bezier::Obstacles& obstacles, v1::MapInfo& info) {
  info.set_kind(v1::MAP_KIND_PLANAR);
  const auto [low, high] = obstacles.bounds();
  ToProto(Box3f{{RoundDown(low.x), RoundDown(low.y), 0},
                {-RoundDown(-high.x), -RoundDown(-high.y), 0}},
          info.mutable_bounds());
  ToProto(low, info.mutable_low());
  ToProto(high, info.mutable_high());
  info.set_segment_count(obstacles.segments().size());
  info.set_feature_count(obstacles.layout().feature_names.size());
  info.set_cell_count(obstacles.cells().cell_count());
}

void Describe(const scan::Battle& battle, v1::MapInfo& info) {
  info.set_kind(v1::MAP_KIND_VOXELS);
  info.set_up(v1::UP_AXIS_Z);
  const scan::Grid& grid = battle.grid();
  ToProto(Box3f{{}, scan::CornerOf(grid.size).As<float>()},
          info.mutable_bounds());
  ToProto(grid.size, info.mutable_size());
  info.set_tile_count(grid.tile_count());
  info.set_unit_count(battle.roster().units.size());
  info.set_unit_type_count(battle.roster().types.size());
}

absl::Status ListNodes(const maps::NodeNames& names,
                       v1::ListMapsResponse& response, Budget& budget) {
  constexpr int kStepsPerRun = 100;
  constexpr size_t kBytesPerRun = 16;
  size_t bytes = 0;
  for (const auto& [first_id, node, material] : names.runs) {
    if (!budget.Spend(kStepsPerRun)) return budget.status();
    v1::NodeRun& run = *response.add_nodes();
    run.set_first_id(first_id);
    run.set_node(names.texts[node]);
    run.set_material(names.texts[material]);
    bytes += kBytesPerRun + run.node().size() + run.material().size();
    if (bytes > v1::LIMIT_RESPONSE_BYTES) {
      return OverLimit("nodes_of: the list passes the limit of ",
                       int{v1::LIMIT_RESPONSE_BYTES}, " bytes");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status ListMaps(const v1::ListMapsRequest& request, const Engine& engine,
                      v1::ListMapsResponse& response, Budget& budget) {
  if (request.has_nodes_of()) {
    HULLCAST_ASSIGN_OR_RETURN(const LoadedMap* map,
                              engine.Find(request.nodes_of()));
    if (map->node_names != nullptr) {
      HULLCAST_RETURN_IF_ERROR(ListNodes(*map->node_names, response, budget));
    }
  }
  for (int i = v1::PRESET_UNSPECIFIED + 1; i <= v1::Preset_MAX; ++i) {
    v1::PresetInfo& info = *response.add_presets();
    info.set_preset(static_cast<v1::Preset>(i));
    ToProto(BoxOf(static_cast<Preset>(i)), info.mutable_box());
  }
  for (const LoadedMap& map : engine.maps()) {
    v1::MapInfo& info = *response.add_maps();
    info.set_name(map.name);
    info.set_hash(map.hash);
    for (int i = v1::QUERY_UNSPECIFIED + 1; i <= v1::Query_MAX; ++i) {
      if (map.CheckAnswers(static_cast<QueryKind>(i)).ok()) {
        info.add_queries(static_cast<v1::Query>(i));
      }
    }
    if (map.solids != nullptr) Describe(*map.solids, info);
    if (map.planar != nullptr) Describe(*map.planar, info);
    if (map.voxels != nullptr) Describe(*map.voxels, info);
    if (map.voxel_solids != nullptr && map.voxel_solids->rules().gravity) {
      ToProto(*map.voxel_solids->rules().gravity, info.mutable_gravity());
    }
    if (map.surveyed) {
      info.set_occupancy(true);
      ToProto(*map.surveyed, info.mutable_bounds());
    }
  }
  for (const LoadFailure& failure : engine.failures()) {
    v1::BadMap& bad = *response.add_bad_maps();
    bad.set_name(failure.name);
    bad.set_cause(failure.cause);
  }
  return absl::OkStatus();
}

}  // namespace hullcast::server
