#include "core/maps/mesh/conventions.h"

#include "core/base/status.h"
#include "core/solids/limits.h"

namespace hullcast::maps::mesh {
namespace {

absl::StatusOr<std::optional<UpAxis>> ServedUp(const Conventions& own,
                                               const ReadOptions& options) {
  if (options.settings.up) return options.settings.up;
  if (!own.up && !options.default_up) return std::optional<UpAxis>();
  const Vec3d up = options.settings.InServedAxes(
      own.up ? *own.up : UpVector(*options.default_up));
  for (const UpAxis axis : {UpAxis::kY, UpAxis::kZ}) {
    if (up == UpVector(axis)) return std::optional(axis);
  }
  return Invalid("as served, its up direction would be (", up.x + 0, ", ",
                 up.y + 0, ", ", up.z + 0,
                 "). Turn that to +y or +z with a map file's `axes`, or state "
                 "`up`");
}

}  // namespace

absl::StatusOr<solids::Rules> RulesOf(const Conventions& own,
                                      const ReadOptions& options) {
  constexpr uint32_t kAlways = kBlocksAll | kUnknownSpace;
  solids::Rules rules = {.player_mask = kAlways | kBlocksPlayer,
                         .shot_mask = kAlways | kBlocksShot,
                         .sight_mask = kAlways | kBlocksSight};
  HULLCAST_ASSIGN_OR_RETURN(rules.up, ServedUp(own, options));
  const Settings& settings = options.settings;
  if (!settings.gravity && !own.gravity) return rules;
  if (!rules.up) return Invalid("`gravity` needs `up`, which is not known");
  const double size = settings.gravity
                          ? *settings.gravity
                          : own.gravity.value_or(0) * settings.scale;
  if (size > solids::kMaxMagnitude) {
    return OverLimit("its gravity is ", size, ", beyond the limit of 1e9");
  }
  rules.gravity = FromUpright(*rules.up, Vec3d{0, 0, 0 - size}).As<float>();
  return rules;
}

}  // namespace hullcast::maps::mesh
