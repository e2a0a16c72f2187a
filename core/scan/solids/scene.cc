#include "core/scan/solids/scene.h"

#include <cmath>
#include <numbers>

#include "core/base/status.h"
#include "core/solids/limits.h"

namespace hullcast::scan {
namespace {

constexpr double kEyeLevel = 0.9;

constexpr int64_t kStepsPerUnit = 100;

absl::Status Validate(const BoxUnit& unit) {
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(unit.origin, "origin"));
  HULLCAST_RETURN_IF_ERROR(solids::CheckBox(unit.box, "box"));
  const Box3f bounds = unit.bounds();
  HULLCAST_RETURN_IF_ERROR(solids::CheckBox(bounds, "box, at its origin,"));
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.mins[axis] == bounds.maxs[axis]) {
      return Invalid("box has no size along ", axis == 0   ? "x"
                                               : axis == 1 ? "y"
                                                           : "z");
    }
  }
  if (unit.eye) {
    HULLCAST_RETURN_IF_ERROR(
        solids::CheckVector(unit.origin + *unit.eye, "eye"));
  }
  if (!std::isfinite(unit.yaw.value_or(0))) {
    return Invalid("yaw must be finite");
  }
  return absl::OkStatus();
}

// The obstacle that `unit` is, or takes the place of.
trace::OptionalId ObstacleOf(const BoxUnit& unit) {
  if (!unit.ghost) return unit.id;
  return unit.stands_for ? trace::OptionalId{*unit.stands_for}
                         : trace::kNoObstacle;
}

Vec3f DefaultEye(const Box3f& box, UpAxis up) {
  const int axis = IndexOf(up);
  Vec3d eye = Centre(box);
  eye[axis] =
      std::lerp(double{box.mins[axis]}, double{box.maxs[axis]}, kEyeLevel);
  return eye.As<float>();
}

}  // namespace

absl::StatusOr<SolidScene> SolidScene::Make(const solids::World& world,
                                            std::vector<BoxUnit> units,
                                            solids::Settings settings,
                                            Budget& budget) {
  for (uint32_t i = 0; i < units.size(); ++i) {
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    BoxUnit& unit = units[i];
    HULLCAST_RETURN_IF_ERROR(Prefixed(Validate(unit), "units[", i, "]."));
    if (const std::optional<UpAxis> up = world.rules().up; up && !unit.eye) {
      unit.eye = DefaultEye(unit.box, *up);
    }
    if (!unit.ghost) settings.obstacles.push_back({unit.id, unit.bounds()});
  }
  if (settings.obstacles.size() > solids::kMaxObstacles) {
    return OverLimit("units has ", settings.obstacles.size(),
                     " that are no ghosts; the limit is ",
                     solids::kMaxObstacles);
  }
  HULLCAST_ASSIGN_OR_RETURN(solids::Scene blockers,
                            solids::Scene::Make(world, settings, budget));
  SolidScene scene(trace::Scene(std::move(blockers)), std::move(units));
  HULLCAST_RETURN_IF_ERROR(scene.IndexUnits<BoxUnit>(scene.units_, budget));
  return scene;
}

SolidView SolidScene::ViewOf(const View& view) const {
  const BoxUnit& target = units_[view.target];
  trace::Arc ray = {.also_ignore_id = ObstacleOf(target)};
  if (view.observer != kNoUnit) {
    const BoxUnit& observer = units_[view.observer];
    if (observer.eye) ray.start = observer.origin + *observer.eye;
    ray.ignore_id = ObstacleOf(observer);
  }
  if (view.look_from) ray.start = *view.look_from;
  return {ray, target.bounds()};
}

Stance SolidScene::StanceOf(uint32_t index) const {
  const BoxUnit& unit = units_[index];
  const std::optional<UpAxis> up = rays_.world().rules().up;
  if (!up) return {};
  const Vec3f origin = ToUpright(*up, unit.origin);
  Stance stance = {.position = {origin.x, origin.y}};
  if (unit.yaw) {
    const double yaw = std::remainder(*unit.yaw, 360) * std::numbers::pi / 180;
    stance.facing = {std::cos(yaw), std::sin(yaw)};
  }
  return stance;
}

absl::Status SolidScene::CheckHasUp(absl::string_view needed_by) const {
  return RequireUp(rays_.world().rules(), needed_by).status();
}

absl::Status SolidScene::CheckHasEye(uint32_t observer) const {
  if (units_[observer].eye) return absl::OkStatus();
  return CheckHasUp(
      absl::StrCat("the default eye of unit ", units_[observer].id));
}

absl::Status SolidScene::CheckLookFrom(Vec3f point) const {
  return solids::CheckVector(point, "look_from");
}

}  // namespace hullcast::scan
