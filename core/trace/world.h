// A map made of convex solids, and the rules of its game.

#ifndef HULLCAST_CORE_TRACE_WORLD_H_
#define HULLCAST_CORE_TRACE_WORLD_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/vec3.h"
#include "core/trace/convex.h"
#include "core/trace/solid_set.h"

namespace hullcast::trace {

// Places that stop nothing, but that matter to whoever enters them.
enum class VolumeKind : uint32_t {
  kNone = 0,
  kLava = 1,
  kSlime = 2,
  kWater = 3,
  kHurt = 4,
  kPush = 5,
  kTeleport = 6,
};
inline constexpr int kVolumeKindCount = 6;

// The contents of a volume's solids.
constexpr uint32_t BitOf(VolumeKind kind) {
  return uint32_t{1} << static_cast<uint32_t>(kind);
}

// What a request gets when it leaves something out.
struct Rules {
  std::optional<Vec3f> gravity{};
  float skin = 0;
  // The contents that stop each kind of mover.
  uint32_t player_mask = ~uint32_t{0};
  uint32_t shot_mask = ~uint32_t{0};
  uint32_t sight_mask = ~uint32_t{0};
  // A solid with all of these contents is glass. 0 if none is.
  uint32_t glass = 0;
  // Surfaces with one of these flags, such as the sky, swallow what bounces.
  uint32_t absorbing_surfaces = 0;
};

// A door, platform or other part of a map that a request may move.
struct Submodel {
  uint32_t number = 0;  // Above 0.
  std::string class_name{};
  std::string name{};  // May be empty, and need not be unique.
  // Where its own origin is at rest. It turns about that point.
  Vec3f origin{};
  // How far a door or platform goes from rest to its other position.
  Vec3f travel{};
  // At rest. World fills in these two.
  Box3f bounds{};
  std::vector<uint32_t> solids{};
};

// A push trigger, and the throw that it gives.
struct JumpPad {
  uint32_t submodel = 0;
  Box3f bounds;
  Vec3f velocity;
};

// Immutable, so any number of threads may query it.
class World {
 public:
  struct Parts {
    Rules rules{};
    // Submodels' solids are here too, at rest.
    SolidSet solids{};
    SolidSet volumes{};
    std::vector<Submodel> submodels{};
    std::vector<JumpPad> jump_pads{};
    // Where players enter the game.
    std::vector<Vec3f> spawn_points{};
  };

  // Indexes the solids. Each one's submodel must be in `parts.submodels`.
  explicit World(Parts parts);

  const Rules& rules() const { return parts_.rules; }
  const SolidSet& solids() const { return parts_.solids; }
  const SolidSet& volumes() const { return parts_.volumes; }
  const Box3f& bounds() const { return parts_.solids.bounds(); }
  const std::vector<JumpPad>& jump_pads() const { return parts_.jump_pads; }
  const std::vector<Vec3f>& spawn_points() const { return parts_.spawn_points; }
  // In rising order of number.
  const std::vector<Submodel>& submodels() const { return parts_.submodels; }
  // Null if there is none.
  const Submodel* FindSubmodel(uint32_t number) const;

  size_t brush_count() const { return brush_count_; }
  size_t facet_count() const { return solids().size() - brush_count_; }

 private:
  Parts parts_;
  size_t brush_count_ = 0;
};

}  // namespace hullcast::trace

#endif  // HULLCAST_CORE_TRACE_WORLD_H_
