#include "core/maps/solid_map.h"

#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "core/base/status.h"
#include "core/maps/content_hash.h"
#include "core/solids/limits.h"

namespace hullcast::maps {
namespace {

// Each struct is taken apart with a structured binding, which must name every
// field. Adding a field therefore stops this from compiling until the field is
// hashed.
class WorldHasher {
 public:
  void Add(const solids::World::Parts& parts) {
    const auto& [rules, solids, absent_solids, volumes, submodels, jump_pads,
                 spawns] = parts;
    AddEach(rules, solids, absent_solids, volumes, submodels, jump_pads,
            spawns);
  }

  uint64_t value() const { return hash_.value(); }

 private:
  void Add(const solids::Rules& rules) {
    const auto& [up, gravity, shot_gravity, skin, player_mask, shot_mask,
                 sight_mask, glass, absorbing_surfaces, rest_speed,
                 arrival_distance, bounce_offset, step_height] = rules;
    AddEach(up, gravity, shot_gravity, skin, player_mask, shot_mask, sight_mask,
            glass, absorbing_surfaces, rest_speed, arrival_distance,
            bounce_offset, step_height);
  }

  void Add(const solids::Submodel& submodel) {
    const auto& [number, class_name, name, origin, travel, swing, game_modes,
                 bounds, solids, absent_solids] = submodel;
    AddEach(number, class_name, name, origin, travel, swing, game_modes, bounds,
            solids, absent_solids);
  }

  void Add(const solids::JumpPad& pad) {
    const auto& [submodel, bounds, velocity] = pad;
    AddEach(submodel, bounds, velocity);
  }

  void Add(const solids::Spawn& spawn) {
    const auto& [position, yaw, class_name, team, game_modes] = spawn;
    AddEach(position, yaw, class_name, team, game_modes);
  }

  // Its bounds and its BVH follow from these.
  void Add(const solids::SolidSet& set) {
    hash_.AddAll(set.solids()).AddAll(set.blocks()).AddAll(set.surface_flags());
    const solids::TriangleStore& triangles = set.triangles();
    if (triangles.size() == 0) return;
    hash_.AddAll(triangles.coordinates())
        .AddAll(triangles.records())
        .AddAll(triangles.parts());
  }

  void Add(const Box3f& box) { hash_.Add(box); }
  void Add(const Vec3f& vector) { hash_.Add(vector); }
  void Add(const std::string& text) { hash_.AddAll(text); }

  template <typename T>
    requires std::is_arithmetic_v<T> || std::is_enum_v<T>
  void Add(T value) {
    hash_.Add(value);
  }

  template <typename T>
  void Add(const std::optional<T>& value) {
    Add(value.has_value());
    if (value) Add(*value);
  }

  template <typename T>
  void Add(const std::vector<T>& values) {
    Add(uint64_t{values.size()});
    for (const T& value : values) Add(value);
  }

  template <typename... Fields>
  void AddEach(const Fields&... fields) {
    (Add(fields), ...);
  }

  ContentHash hash_;
};

}  // namespace

absl::Status AddSolid(const solids::Convex& convex, const solids::Label& label,
                      solids::SolidSet& set) {
  if (set.blocks().size() * solids::kBlockWidth > solids::kMaxPlanesPerMap) {
    return OverLimit("takes the map past the limit of ",
                     solids::kMaxPlanesPerMap, " planes");
  }
  if (label.contents != 0) set.Add(convex, label);
  return absl::OkStatus();
}

Map MakeSolidMap(solids::World::Parts parts, std::optional<NodeNames> names) {
  auto world = std::make_shared<const solids::World>(std::move(parts));
  WorldHasher hasher;
  hasher.Add(world->parts());
  Map map = {.hash = hasher.value(), .solids = std::move(world)};
  if (!names) return map;
  ContentHash hash;
  hash.Add(map.hash).AddAll(names->runs);
  for (const std::string& text : names->texts) hash.AddAll(text);
  map.hash = hash.value();
  map.node_names = std::make_shared<const NodeNames>(*std::move(names));
  return map;
}

}  // namespace hullcast::maps
