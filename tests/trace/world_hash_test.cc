// Whatever can change an answer on a map of solids changes its hash.

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

#include "core/maps/solid_map.h"
#include "gtest/gtest.h"

namespace hullcast::maps {
namespace {

using Parts = solids::World::Parts;
using Change = std::function<void(Parts&)>;

constexpr Box3f kCube = {{0, 0, 0}, {1, 1, 1}};
constexpr solids::Label kLabel = {solids::SolidKind::kBrush, 0, 0, 1};

uint64_t HashAfter(const Change& change) {
  Parts parts = {
      .submodels = {{.number = 1}}, .jump_pads = {{}}, .spawns = {{}}};
  change(parts);
  return MakeSolidMap(std::move(parts)).hash;
}

// One cube in `set`, and each way in which it may differ.
void AddChangesOf(solids::SolidSet Parts::* set, const std::string& name,
                  std::map<std::string, Change>& changes) {
  const auto add = [&](const char* part, const solids::Convex& convex,
                       const solids::Label& label) {
    changes[name + part] = [=](Parts& parts) {
      (parts.*set).Add(convex, label);
    };
  };
  const solids::Convex cube = solids::MakeBox(kCube);
  add("", cube, kLabel);
  add(".planes", solids::MakeBox({{0, 0, 0}, {1, 1, 2}}), kLabel);
  add(".surface_flags", solids::MakeBox(kCube, 4), kLabel);
  add(".kind", cube, {solids::SolidKind::kTriangle, 0, 0, 1});
  add(".id", cube, {kLabel.kind, 7, 0, 1});
  add(".submodel", cube, {kLabel.kind, 0, 1, 1});
  add(".contents", cube, {kLabel.kind, 0, 0, 2});

  const auto add_triangle = [&](const char* part, float z,
                                const solids::Label& label) {
    changes[name + ".triangle" + part] = [=](Parts& parts) {
      (parts.*set)
          .Add(solids::Triangle{{{0, 0, 0}, {1, 0, 0}, {0, 1, z}}}, label);
    };
  };
  constexpr auto kKind = solids::SolidKind::kTriangle;
  add_triangle("", 0, {kKind, 0, 0, 1});
  add_triangle(".corners", 1, {kKind, 0, 0, 1});
  add_triangle(".id", 0, {kKind, 7, 0, 1});
  add_triangle(".submodel", 0, {kKind, 0, 1, 1});
  add_triangle(".contents", 0, {kKind, 0, 0, 2});
}

// An entry of the table below, named after its statement.
#define CHANGE(...) {#__VA_ARGS__, [](Parts& parts) { parts.__VA_ARGS__; }}

TEST(WorldHash, DiffersForEachPart) {
  std::map<std::string, Change> changes = {
      {"nothing", [](Parts&) {}},
      CHANGE(rules.up = UpAxis::kY),
      CHANGE(rules.up = UpAxis::kZ),
      CHANGE(rules.gravity = Vec3f{}),
      CHANGE(rules.gravity = Vec3f{0, 0, -1}),
      CHANGE(rules.shot_gravity = Vec3f{0, 0, -1}),
      CHANGE(rules.skin = 1),
      CHANGE(rules.player_mask = 1),
      CHANGE(rules.shot_mask = 1),
      CHANGE(rules.sight_mask = 1),
      CHANGE(rules.glass = 1),
      CHANGE(rules.absorbing_surfaces = 1),
      CHANGE(rules.rest_speed = 1),
      CHANGE(rules.arrival_distance = 1),
      CHANGE(rules.bounce_offset = 1),
      CHANGE(rules.step_height = 1),
      CHANGE(submodels.clear()),
      CHANGE(submodels[0].number = 2),
      CHANGE(submodels[0].class_name = "a"),
      CHANGE(submodels[0].name = "a"),
      CHANGE(submodels[0].origin.x = 1),
      CHANGE(submodels[0].travel.x = 1),
      CHANGE(submodels[0].swing.x = 1),
      CHANGE(submodels[0].game_modes = "a"),
      CHANGE(jump_pads.clear()),
      CHANGE(jump_pads[0].submodel = 1),
      CHANGE(jump_pads[0].bounds = kCube),
      CHANGE(jump_pads[0].velocity.x = 1),
      CHANGE(spawns.clear()),
      CHANGE(spawns[0].position.x = 1),
      CHANGE(spawns[0].yaw = 1),
      CHANGE(spawns[0].class_name = "a"),
      CHANGE(spawns[0].team = "a"),
      CHANGE(spawns[0].game_modes = "a"),
  };
  AddChangesOf(&Parts::solids, "solids", changes);
  AddChangesOf(&Parts::absent_solids, "absent_solids", changes);
  AddChangesOf(&Parts::volumes, "volumes", changes);

  std::map<uint64_t, std::string> seen;
  for (const auto& [name, change] : changes) {
    const auto [first, is_new] = seen.emplace(HashAfter(change), name);
    EXPECT_TRUE(is_new) << name << " hashes like " << first->second;
    EXPECT_EQ(HashAfter(change), first->first) << name;
  }
}

}  // namespace
}  // namespace hullcast::maps
