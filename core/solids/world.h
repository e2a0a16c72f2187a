// A map made of convex solids, and the rules of its game.

#ifndef HULLCAST_CORE_SOLIDS_WORLD_H_
#define HULLCAST_CORE_SOLIDS_WORLD_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/geometry/up_axis.h"
#include "core/geometry/vec3.h"
#include "core/solids/convex.h"
#include "core/solids/solid_set.h"

namespace hullcast::solids {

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
  // Empty if neither the map nor its user has said. See RequireUp.
  std::optional<UpAxis> up{};
  std::optional<Vec3f> gravity{};
  // For shots, in a game whose missiles ignore the map's gravity.
  std::optional<Vec3f> shot_gravity{};
  float skin = 0;
  // The contents that stop each kind of mover.
  uint32_t player_mask = ~uint32_t{0};
  uint32_t shot_mask = ~uint32_t{0};
  uint32_t sight_mask = ~uint32_t{0};
  // A solid with all of these contents is glass. 0 if none is.
  uint32_t glass = 0;
  // Surfaces with one of these flags, such as the sky, swallow what bounces.
  uint32_t absorbing_surfaces = 0;
  // A map whose unit of length is unknown has none of the next three, and they
  // then follow from the request: see flight.h and aim.h.
  // The speed below which a bounce on ground is the last.
  std::optional<float> rest_speed{};
  // How near its target an aim must strike.
  std::optional<float> arrival_distance{};
  // How far off the surface a bounce resumes, when it follows the frames.
  std::optional<float> bounce_offset{};
  // The highest ledge that a sliding body climbs.
  float step_height = 0;
};

// The map's up axis. If that is unknown, an error which says that `needed_by`,
// such as "heights", needs it, and how to state it.
absl::StatusOr<UpAxis> RequireUp(const Rules& rules,
                                 absl::string_view needed_by);

// A door, platform or other part of a map that a request may move.
struct Submodel {
  uint32_t number = 0;  // Above 0.
  std::string class_name{};
  std::string name{};  // May be empty, and need not be unique.
  // Where its own origin is at rest. It rotates about that point.
  Vec3f origin{};
  // How far a door or platform goes from rest to its other position.
  Vec3f travel{};
  // The angles through which a rotating door opens, as in Pose.
  Vec3f swing{};
  // The entity's keys that leave it out of some game modes. May be empty.
  std::string game_modes{};
  // World fills in the rest: its bounds at rest, and the numbers of its solids
  // in the two sets of these names.
  Box3f bounds{};
  std::vector<uint32_t> solids{};
  std::vector<uint32_t> absent_solids{};

  // Whether it blocks only when a request places it.
  bool absent() const { return solids.empty() && !absent_solids.empty(); }
};

// A place where players enter the game.
struct Spawn {
  Vec3f position{};
  float yaw = 0;  // In degrees from +x towards +y.
  std::string class_name{};
  std::string team{};        // Empty if it is for anyone.
  std::string game_modes{};  // As in Submodel.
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
    // Those of submodels that are not there when a game starts.
    SolidSet absent_solids{};
    SolidSet volumes{};
    std::vector<Submodel> submodels{};
    std::vector<JumpPad> jump_pads{};
    std::vector<Spawn> spawns{};
  };

  // Indexes the solids. Each one's submodel must be in `parts.submodels`.
  explicit World(Parts parts);

  const Parts& parts() const { return parts_; }
  const Rules& rules() const { return parts_.rules; }
  const SolidSet& solids() const { return parts_.solids; }
  const SolidSet& absent_solids() const { return parts_.absent_solids; }
  const SolidSet& volumes() const { return parts_.volumes; }
  const Box3f& bounds() const { return parts_.solids.bounds(); }
  const std::vector<JumpPad>& jump_pads() const { return parts_.jump_pads; }
  const std::vector<Spawn>& spawns() const { return parts_.spawns; }
  // In rising order of number.
  const std::vector<Submodel>& submodels() const { return parts_.submodels; }
  // Null if there is none.
  const Submodel* FindSubmodel(uint32_t number) const;

  size_t brush_count() const { return brush_count_; }
  size_t facet_count() const { return solids().size() - brush_count_; }

 private:
  // Adds each of `set`'s solids to this list of its submodel, and to its
  // bounds.
  void AssignToSubmodels(const SolidSet& set,
                         std::vector<uint32_t> Submodel::* list);

  Parts parts_;
  size_t brush_count_ = 0;
};

}  // namespace hullcast::solids

#endif  // HULLCAST_CORE_SOLIDS_WORLD_H_
