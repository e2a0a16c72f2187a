// What Quake 3, OpenArena, Tremulous and Unvanquished make of a map's flags and
// entities.

#ifndef HULLCAST_CORE_MAPS_QUAKE_GAME_H_
#define HULLCAST_CORE_MAPS_QUAKE_GAME_H_

#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "core/geometry/vec3.h"
#include "core/maps/quake/entities.h"
#include "core/trace/world.h"

namespace hullcast::maps::quake {

// Contents.
inline constexpr uint32_t kSolid = 0x1;
inline constexpr uint32_t kLava = 0x8;
inline constexpr uint32_t kSlime = 0x10;
inline constexpr uint32_t kWater = 0x20;
inline constexpr uint32_t kPlayerClip = 0x10000;
inline constexpr uint32_t kBody = 0x2000000;
inline constexpr uint32_t kCorpse = 0x4000000;
inline constexpr uint32_t kTranslucent = 0x20000000;

// Surface flags.
inline constexpr uint32_t kSky = 0x4;
inline constexpr uint32_t kNoImpact = 0x10;

inline constexpr float kDefaultGravity = 800;

trace::Rules RulesWithGravity(float gravity);

// The BitOf each liquid in `contents`.
uint32_t LiquidBits(uint32_t contents);

// Whether the game makes a submodel of this class block. Its brushes' contents
// do not tell: those of most triggers say solid.
bool IsSolidClass(absl::string_view class_name, uint32_t bsp_version);

// What a trigger of this class does, if that is reported.
trace::VolumeKind TriggerKind(absl::string_view class_name);

// Where a submodel's origin is at rest, and how far it goes from there.
struct Motion {
  Vec3f origin;
  Vec3f travel;
};

// `stored` is the bounds of the entity's model. `target` may be null.
Motion MotionOf(const Entity& entity, const Entity* target,
                const Box3f& stored);

// The throw that peaks at `apex`. Nothing unless that is above `start`.
std::optional<Vec3f> PushVelocity(Vec3d start, Vec3d apex, float gravity);

}  // namespace hullcast::maps::quake

#endif  // HULLCAST_CORE_MAPS_QUAKE_GAME_H_
