// What the games of the Quake 3 family make of a map's flags and entities.

#ifndef HULLCAST_CORE_MAPS_QUAKE_GAME_H_
#define HULLCAST_CORE_MAPS_QUAKE_GAME_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"
#include "core/maps/quake/entities.h"
#include "core/solids/world.h"

namespace hullcast::maps::quake {

// Contents.
inline constexpr uint32_t kSolid = 0x1;
inline constexpr uint32_t kLava = 0x8;
inline constexpr uint32_t kSlime = 0x10;
inline constexpr uint32_t kWater = 0x20;
inline constexpr uint32_t kMissileClip = 0x80;  // In Enemy Territory only.
inline constexpr uint32_t kPlayerClip = 0x10000;
inline constexpr uint32_t kBody = 0x2000000;
inline constexpr uint32_t kCorpse = 0x4000000;
inline constexpr uint32_t kTranslucent = 0x20000000;

// Surface flags.
inline constexpr uint32_t kSky = 0x4;
inline constexpr uint32_t kNoImpact = 0x10;

inline constexpr float kDefaultGravity = 800;

// The sets of rules that a file's version tells apart.
enum class Game { kQuake3, kEnemyTerritory };

Game GameOf(uint32_t bsp_version);

solids::Rules RulesOf(Game game, float gravity);

// The BitOf each liquid in `contents`.
uint32_t LiquidBits(uint32_t contents);

enum class Solidity {
  kNever,
  kAtStart,
  // It is absent when a game starts, and may appear during play.
  kLater,
};

// When the game makes this entity's submodel block. Its brushes' contents do
// not tell: those of most triggers say solid.
Solidity SolidityOf(const Entity& entity, Game game);

// The keys that leave an entity out of some game modes, as ASCII text such as
// "notfree, gametype ctf". Empty if it is in every mode.
std::string GameModesOf(const Entity& entity);

// Nothing unless players enter the game at this entity.
std::optional<solids::Spawn> SpawnOf(const Entity& entity);

// What a trigger of this class does, if that is reported.
solids::VolumeKind TriggerKind(absl::string_view class_name);

struct Motion {
  // Takes the model from where it is stored to where it rests. It rotates about
  // the stored origin.
  solids::Pose rest{};
  // Takes it from rest to its other position.
  solids::Pose other{};
};

// `stored` is the bounds of the entity's model. `target` may be null.
Motion MotionOf(const Entity& entity, const Entity* target, const Box3f& stored,
                Game game);

// The throw that peaks at `apex`. Nothing unless that is above `start`.
std::optional<Vec3f> PushVelocity(Vec3d start, Vec3d apex, float gravity);

}  // namespace hullcast::maps::quake

#endif  // HULLCAST_CORE_MAPS_QUAKE_GAME_H_
