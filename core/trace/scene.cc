#include "core/trace/scene.h"

#include <algorithm>
#include <utility>

#include "core/base/status.h"
#include "core/solids/limits.h"

namespace hullcast::trace {
namespace {

absl::Status CheckBody(const Settings& settings) {
  if (!settings.capsule) return solids::CheckBox(settings.box, "box");
  if (settings.box != Box3f{}) {
    return Invalid("capsule replaces box and preset, so give only one");
  }
  const auto& [a, b, radius] = *settings.capsule;
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(a, "capsule.a"));
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(b, "capsule.b"));
  return solids::CheckNonNegative(radius, "capsule.radius");
}

}  // namespace

absl::StatusOr<Scene> Scene::Make(const solids::World& world,
                                  const Settings& settings, Budget& budget) {
  const solids::Rules& rules = world.rules();
  std::optional<Vec3f> acceleration = settings.acceleration;
  if (!acceleration && settings.solids.blocked_by == solids::BlockedBy::kShot) {
    acceleration = rules.shot_gravity;
  }
  if (!acceleration) acceleration = rules.gravity;
  if (!acceleration) {
    return Invalid("acceleration is missing, and this map has no gravity");
  }
  const Mover mover = {
      .acceleration = *acceleration,
      .box = settings.capsule ? BoundsOf(*settings.capsule) : settings.box,
      .capsule = settings.capsule,
      .skin = settings.skin.value_or(rules.skin),
      .ignore_id = settings.ignore_id};
  HULLCAST_RETURN_IF_ERROR(
      solids::CheckVector(mover.acceleration, "acceleration"));
  HULLCAST_RETURN_IF_ERROR(CheckBody(settings));
  HULLCAST_RETURN_IF_ERROR(solids::CheckNonNegative(mover.skin, "skin"));
  HULLCAST_ASSIGN_OR_RETURN(
      solids::Scene solids,
      solids::Scene::Make(world, settings.solids, budget));
  return Scene(std::move(solids), mover);
}

Scene::Scene(solids::Scene solids, const Mover& mover)
    : solids::Scene(std::move(solids)),
      mover_(mover),
      up_(mover.acceleration == Vec3f{}
              ? UpVector<float>(world().rules().up.value_or(UpAxis::kZ))
              : Normalized(-mover.acceleration.As<double>()).As<float>()) {
  mover_.scene_reach =
      std::max({MaxNorm(world().bounds()), MaxNorm(world().volumes().bounds()),
                MaxNorm(added().set.bounds()), kLeastReach}) +
      MaxNorm(mover.box) + mover.skin;
}

}  // namespace hullcast::trace
