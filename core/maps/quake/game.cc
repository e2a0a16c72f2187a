#include "core/maps/quake/game.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/strip.h"
#include "core/trace/convex.h"

namespace hullcast::maps::quake {
namespace {

using trace::VolumeKind;

constexpr absl::string_view kSolidClasses[] = {
    "func_bobbing",  "func_button",     "func_destructable",
    "func_door",     "func_door_model", "func_door_rotating",
    "func_dynamic",  "func_pendulum",   "func_plat",
    "func_rotating", "func_spawn",      "func_static",
    "func_train"};
// Their scripts decide when these are solid, so they block until removed.
constexpr absl::string_view kEnemyTerritoryClasses[] = {
    "func_constructible", "func_explosive", "script_mover"};
constexpr uint32_t kEnemyTerritoryVersion = 47;

// The games grow a model's bounds by 1 on every side.
constexpr Vec3f kPadding = {2, 2, 2};
// How much of a door or platform still shows when it is open.
constexpr float kDefaultLip = 8;

// A door's angles are the way that it opens.
Vec3f OpeningDirection(const Entity& door) {
  const Vec3f angles = door.Text("angles").empty()
                           ? Vec3f{0, door.Vector("angle").x, 0}
                           : door.Vector("angles");
  if (angles == Vec3f{0, -1, 0}) return {0, 0, 1};
  if (angles == Vec3f{0, -2, 0}) return {0, 0, -1};
  return trace::Turned({1, 0, 0}, angles).As<float>();
}

bool StartsOpen(const Entity& door) {
  return std::fmod(door.Number("spawnflags").value_or(0), 2.0F) >= 1;
}

}  // namespace

trace::Rules RulesWithGravity(float gravity) {
  return {.gravity = Vec3f{0, 0, -gravity},
          .skin = 0.125F,
          .player_mask = kSolid | kPlayerClip | kBody,
          .shot_mask = kSolid | kBody | kCorpse,
          .sight_mask = kSolid | kLava | kSlime,
          .glass = kSolid | kTranslucent,
          .absorbing_surfaces = kNoImpact};
}

uint32_t LiquidBits(uint32_t contents) {
  return ((contents & kLava) != 0 ? BitOf(VolumeKind::kLava) : 0) |
         ((contents & kSlime) != 0 ? BitOf(VolumeKind::kSlime) : 0) |
         ((contents & kWater) != 0 ? BitOf(VolumeKind::kWater) : 0);
}

bool IsSolidClass(absl::string_view class_name, uint32_t bsp_version) {
  return std::ranges::count(kSolidClasses, class_name) > 0 ||
         (bsp_version == kEnemyTerritoryVersion &&
          std::ranges::count(kEnemyTerritoryClasses, class_name) > 0);
}

VolumeKind TriggerKind(absl::string_view class_name) {
  if (absl::ConsumePrefix(&class_name, "trigger_") ||
      absl::ConsumePrefix(&class_name, "env_afx_")) {
    if (class_name == "hurt") return VolumeKind::kHurt;
    if (class_name == "push") return VolumeKind::kPush;
    if (class_name == "teleport") return VolumeKind::kTeleport;
  }
  return VolumeKind::kNone;
}

Motion MotionOf(const Entity& entity, const Entity* target,
                const Box3f& stored) {
  const std::string class_name = entity.ClassName();
  const Vec3f origin = entity.Vector("origin");
  const Vec3f size = stored.maxs - stored.mins + kPadding;
  const float lip = entity.Number("lip").value_or(kDefaultLip);
  if (class_name == "func_door") {
    const Vec3f direction = OpeningDirection(entity);
    const Vec3f travel =
        direction * (Dot(Max(direction, -direction), size) - lip);
    return StartsOpen(entity) ? Motion{origin + travel, Vec3f{} - travel}
                              : Motion{origin, travel};
  }
  if (class_name == "func_plat") {
    // It is stored at the top, and waits at the bottom.
    const Vec3f travel = {0, 0, entity.Number("height").value_or(size.z - lip)};
    return {origin - travel, travel};
  }
  if (class_name == "func_train" && target != nullptr) {
    return {target->Vector("origin"), {}};
  }
  return {origin, {}};
}

std::optional<Vec3f> PushVelocity(Vec3d start, Vec3d apex, float gravity) {
  const Vec3d way = apex - start;
  if (!(way.z > 0 && gravity > 0)) return std::nullopt;
  const double time = std::sqrt(2 * way.z / gravity);
  return Vec3d{way.x / time, way.y / time, gravity * time}.As<float>();
}

}  // namespace hullcast::maps::quake
