#include "core/scan/solids/scene.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/status.h"
#include "core/scan/solids/exact_scan.h"
#include "core/scan/solids/probe_scan.h"
#include "core/solids/limits.h"

namespace hullcast::scan {
namespace {

constexpr double kEyeLevel = 0.9;

constexpr int64_t kStepsPerUnit = 100;

absl::Status CheckHasSize(const Box3f& box, absl::string_view field) {
  for (int axis = 0; axis < 3; ++axis) {
    if (box.mins[axis] == box.maxs[axis]) {
      return Invalid(field, " has no size along ", std::string(1, "xyz"[axis]));
    }
  }
  return absl::OkStatus();
}

bool IsValid(const BoxView& view) {
  const auto& [mins, maxs] = view.target;
  return solids::InRange(view.eye) && solids::InRange(mins) &&
         solids::InRange(maxs) && mins.x < maxs.x && mins.y < maxs.y &&
         mins.z < maxs.z;
}

// Says why a view is not valid.
absl::Status Validate(const BoxView& view) {
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(view.eye, "eye"));
  HULLCAST_RETURN_IF_ERROR(solids::CheckBox(view.target, "target"));
  return CheckHasSize(view.target, "target");
}

absl::Status Validate(const Sphere& sphere) {
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(sphere.centre, "centre"));
  return solids::CheckNonNegative(sphere.radius, "radius");
}

absl::Status Validate(const BoxUnit& unit) {
  HULLCAST_RETURN_IF_ERROR(solids::CheckVector(unit.origin, "origin"));
  HULLCAST_RETURN_IF_ERROR(solids::CheckBox(unit.box, "box"));
  const Box3f bounds = unit.bounds();
  HULLCAST_RETURN_IF_ERROR(solids::CheckBox(bounds, "box, at its origin,"));
  HULLCAST_RETURN_IF_ERROR(CheckHasSize(bounds, "box"));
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

// Makes each of `inputs` a SolidView, and answers it by the settings' method.
template <typename Input, typename Convert>
absl::Status ScanAll(const Occluders& occluders, const Settings& settings,
                     absl::Span<const Input> inputs, Convert convert,
                     absl::Span<Result> results, Budget& budget) {
  constexpr size_t kViewsAtOnce = 4 * kViewsPerGroup;
  thread_local std::vector<SolidView> storage(kViewsAtOnce);
  for (size_t first = 0; first < inputs.size(); first += kViewsAtOnce) {
    const absl::Span<const Input> part = inputs.subspan(first, kViewsAtOnce);
    for (size_t i = 0; i < part.size(); ++i) convert(part[i], storage[i]);
    const absl::Span<const SolidView> views(storage.data(), part.size());
    const absl::Span<Result> answers = results.subspan(first, part.size());
    HULLCAST_RETURN_IF_ERROR(
        settings.method == Method::kExact
            ? ScanExactly(occluders, settings.exposure, views, answers, budget)
            : ScanProbes(occluders, settings, views, answers, budget));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SolidScene> SolidScene::Make(const solids::World& world,
                                            std::vector<BoxUnit> units,
                                            solids::Settings settings,
                                            Budget& budget,
                                            std::vector<Sphere> smoke) {
  HULLCAST_RETURN_IF_ERROR(CheckLength("smoke", smoke.size(), kMaxSmoke));
  for (size_t i = 0; i < smoke.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(ListName{"smoke"}.InField(i, Validate(smoke[i])));
  }
  if (settings.blocked_by == solids::BlockedBy::kShot) smoke.clear();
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
  SolidScene scene({trace::Scene(std::move(blockers)), std::move(smoke)},
                   std::move(units));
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
  return {ray, target.bounds(), view.is_self};
}

absl::Status SolidScene::CastViews(const Settings& settings,
                                   absl::Span<const BoxView> views,
                                   absl::Span<Result> results, Budget& budget,
                                   ListName list) const {
  HULLCAST_RETURN_IF_ERROR(CheckResultCount(views.size(), results.size()));
  for (size_t i = 0; i < views.size(); ++i) {
    if (!IsValid(views[i])) return list.InField(i, Validate(views[i]));
  }
  const auto convert = [](const BoxView& from, SolidView& to) {
    // Assigning a whole SolidView would go through a copy, and stall on it.
    to.ray = {.start = from.eye};
    to.target = from.target;
    to.is_self = false;
  };
  return ScanAll(occluders_, settings, views, convert, results, budget);
}

absl::Status SolidScene::Cast(const Settings& settings,
                              absl::Span<const View> views,
                              absl::Span<Result> results,
                              Budget& budget) const {
  const auto convert = [&](const View& from, SolidView& to) {
    to = ViewOf(from);
  };
  return ScanAll(occluders_, settings, views, convert, results, budget);
}

absl::StatusOr<Explanation> SolidScene::Explain(const Settings& settings,
                                                const View& view,
                                                Budget& budget) const {
  return settings.method == Method::kExact
             ? ExplainExactly(occluders_, ViewOf(view), budget)
             : ExplainProbes(occluders_, settings.method, ViewOf(view), budget);
}

Stance SolidScene::StanceOf(uint32_t index) const {
  const BoxUnit& unit = units_[index];
  const std::optional<UpAxis> up = rays().world().rules().up;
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
  return RequireUp(rays().world().rules(), needed_by).status();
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
