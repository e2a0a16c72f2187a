#include "core/maps/quake/game.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "core/solids/convex.h"

namespace hullcast::maps::quake {
namespace {

using solids::VolumeKind;

// Any other `func_` class blocks, since the games keep adding solid ones.
constexpr absl::string_view kIntangibleClasses[] = {
    "func_areaportal",     "func_bubbles", "func_clientillusionary",
    "func_debris",         "func_dust",    "func_illusionary",
    "func_invisible_user", "func_ladder",  "func_pointparticles",
    "func_rain",           "func_snow",    "func_sparks",
    "func_timer",          "func_water"};

// A part of a spawn point's class name, and the team that it means.
constexpr std::pair<absl::string_view, const char*> kTeams[] = {
    {"_red", "red"},     {"_blue", "blue"},   {"_alien", "alien"},
    {"_human", "human"}, {"_alpha", "alpha"}, {"_beta", "beta"},
    {"_team1", "red"},   {"_team2", "blue"},  {"_team3", "yellow"},
    {"_team4", "pink"}};

constexpr uint32_t kEnemyTerritoryVersion = 47;

// Spawnflags. What each bit means depends on the class.
constexpr uint32_t kStartsToggled = 1;
constexpr uint32_t kScriptMoverIsSolid = 2;
constexpr uint32_t kDoorSwingsBack = 8;
constexpr uint32_t kDoorRolls = 32;
constexpr uint32_t kDoorPitches = 64;

constexpr float kDefaultSwingDegrees = 90;
// The games grow a model's bounds by 1 on every side.
constexpr Vec3f kPadding = {2, 2, 2};
// How much of a door or platform still shows when it is open.
constexpr float kDefaultLip = 8;

// A door's angles are the way that it opens.
Vec3f OpeningDirection(const Entity& door) {
  const Vec3f angles = door.Angles();
  if (angles == Vec3f{0, -1, 0}) return {0, 0, 1};
  if (angles == Vec3f{0, -2, 0}) return {0, 0, -1};
  return solids::Rotated({1, 0, 0}, angles).As<float>();
}

// The angles by which a rotating door opens.
Vec3f Swing(const Entity& door) {
  float degrees = door.Number("rotatorAngle").value_or(0);
  if (degrees == 0) degrees = kDefaultSwingDegrees;
  if (door.HasFlag(kDoorSwingsBack)) degrees = -degrees;
  if (door.HasFlag(kDoorRolls)) return {0, 0, degrees};
  if (door.HasFlag(kDoorPitches)) return {degrees, 0, 0};
  return {0, degrees, 0};
}

// `opening` is a translation or a rotation about one axis, so negating it
// closes the door.
Motion DoorMotion(const Entity& door, const solids::Pose& opening) {
  const Vec3f origin = door.Vector("origin");
  if (!door.HasFlag(kStartsToggled)) return {{origin}, opening};
  return {{origin + opening.offset, opening.angles},
          {Vec3f{} - opening.offset, Vec3f{} - opening.angles}};
}

bool IsSpawnClass(absl::string_view name) {
  if (absl::StrContains(name, "intermission")) return false;  // A camera.
  return name == "pos_player_spawn" || absl::StartsWith(name, "info_player_") ||
         (absl::StartsWith(name, "team_") &&
          (absl::EndsWith(name, "spawn") || absl::EndsWith(name, "player")));
}

}  // namespace

Game GameOf(uint32_t bsp_version) {
  return bsp_version == kEnemyTerritoryVersion ? Game::kEnemyTerritory
                                               : Game::kQuake3;
}

solids::Rules RulesOf(Game game, float gravity) {
  solids::Rules rules = {.up = UpAxis::kZ,
                         .gravity = Vec3f{0, 0, -gravity},
                         .skin = 0.125F,
                         .player_mask = kSolid | kPlayerClip | kBody,
                         .shot_mask = kSolid | kBody | kCorpse,
                         .sight_mask = kSolid | kLava | kSlime,
                         .glass = kSolid | kTranslucent,
                         .absorbing_surfaces = kNoImpact,
                         .rest_speed = 40,
                         .arrival_distance = 1,
                         .bounce_offset = 1,
                         .step_height = 18};
  rules.shot_gravity = Vec3f{0, 0, -kDefaultGravity};
  if (game == Game::kEnemyTerritory) rules.shot_mask |= kMissileClip;
  return rules;
}

uint32_t LiquidBits(uint32_t contents) {
  return ((contents & kLava) != 0 ? BitOf(VolumeKind::kLava) : 0) |
         ((contents & kSlime) != 0 ? BitOf(VolumeKind::kSlime) : 0) |
         ((contents & kWater) != 0 ? BitOf(VolumeKind::kWater) : 0);
}

Solidity SolidityOf(const Entity& entity, Game game) {
  const std::string name = entity.ClassName();
  const auto at_start_if = [](bool present) {
    return present ? Solidity::kAtStart : Solidity::kLater;
  };
  const bool toggled = entity.HasFlag(kStartsToggled);
  if (game == Game::kEnemyTerritory) {
    if (name == "script_mover") {
      return at_start_if(entity.HasFlag(kScriptMoverIsSolid));
    }
    if (name == "func_static") return at_start_if(!toggled);
  }
  if (name == "func_spawn") return at_start_if(toggled);
  if (name == "func_destructable") return at_start_if(!toggled);
  return absl::StartsWith(name, "func_") &&
                 std::ranges::count(kIntangibleClasses, name) == 0
             ? Solidity::kAtStart
             : Solidity::kNever;
}

std::string GameModesOf(const Entity& entity) {
  std::vector<std::string> conditions;
  for (const char* key : {"notfree", "notteam", "notsingle", "notq3a"}) {
    if (entity.Number(key).value_or(0) != 0) conditions.emplace_back(key);
  }
  if (const absl::string_view modes = entity.Text("gametype"); !modes.empty()) {
    conditions.push_back("gametype " + absl::CHexEscape(modes));
  }
  return absl::StrJoin(conditions, ", ");
}

std::optional<solids::Spawn> SpawnOf(const Entity& entity) {
  const std::string name = entity.ClassName();
  if (!IsSpawnClass(name)) return std::nullopt;
  solids::Spawn spawn = {.position = entity.Vector("origin"),
                         .yaw = entity.Angles().y,
                         .class_name = absl::CHexEscape(name),
                         .game_modes = GameModesOf(entity)};
  for (const auto& [part, team] : kTeams) {
    if (absl::StrContains(name, part)) spawn.team = team;
  }
  return spawn;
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

Motion MotionOf(const Entity& entity, const Entity* target, const Box3f& stored,
                Game game) {
  const std::string class_name = entity.ClassName();
  const Vec3f origin = entity.Vector("origin");
  const Vec3f size = stored.maxs - stored.mins + kPadding;
  const float lip = entity.Number("lip").value_or(kDefaultLip);
  if (class_name == "func_door") {
    const Vec3f direction = OpeningDirection(entity);
    const Vec3f travel =
        direction * (Dot(Max(direction, -direction), size) - lip);
    return DoorMotion(entity, {.offset = travel});
  }
  // Enemy Territory's class of this name has other flags, and starts closed.
  if (class_name == "func_door_rotating" && game == Game::kQuake3) {
    return DoorMotion(entity, {.angles = Swing(entity)});
  }
  if (class_name == "func_plat") {
    // It is stored at the top, and waits at the bottom.
    const Vec3f travel = {0, 0, entity.Number("height").value_or(size.z - lip)};
    return {{origin - travel}, {travel}};
  }
  if (class_name == "func_train" && target != nullptr) {
    return {{target->Vector("origin")}};
  }
  return {{origin}};
}

std::optional<Vec3f> PushVelocity(Vec3d start, Vec3d apex, float gravity) {
  const Vec3d way = apex - start;
  if (!(way.z > 0 && gravity > 0)) return std::nullopt;
  const double time = std::sqrt(2 * way.z / gravity);
  return Vec3d{way.x / time, way.y / time, gravity * time}.As<float>();
}

}  // namespace hullcast::maps::quake
