#include "core/cross/box_scene.h"

#include <cmath>

#include "core/base/status.h"
#include "core/trace/limits.h"

namespace hullcast::cross {
namespace {

constexpr double kEyeLevel = 0.9;

constexpr int64_t kStepsPerUnit = 100;

absl::Status Validate(const BoxUnit& unit) {
  HULLCAST_RETURN_IF_ERROR(trace::CheckVector(unit.origin, "origin"));
  HULLCAST_RETURN_IF_ERROR(trace::CheckBox(unit.box, "box"));
  const Box3f bounds = unit.bounds();
  HULLCAST_RETURN_IF_ERROR(trace::CheckBox(bounds, "box, at its origin,"));
  for (int axis = 0; axis < 3; ++axis) {
    if (bounds.mins[axis] == bounds.maxs[axis]) {
      return Invalid("box has no size along ", axis == 0   ? "x"
                                               : axis == 1 ? "y"
                                                           : "z");
    }
  }
  HULLCAST_RETURN_IF_ERROR(trace::CheckVector(unit.EyePoint(), "eye"));
  if (!std::isfinite(unit.yaw.value_or(0))) {
    return Invalid("yaw must be finite");
  }
  if (unit.stands_for && !unit.ghost) {
    return Invalid("stands_for is only for a ghost");
  }
  return absl::OkStatus();
}

}  // namespace

Vec3f BoxUnit::EyePoint() const {
  if (eye) return origin + *eye;
  Vec3d point = Centre(box);
  point.z = std::lerp(double{box.mins.z}, double{box.maxs.z}, kEyeLevel);
  return origin + point.As<float>();
}

absl::StatusOr<BoxScene> BoxScene::Make(const trace::World& world,
                                        std::vector<BoxUnit> units,
                                        const Settings& settings,
                                        Budget& budget) {
  const bool looks = settings.origin == scan::Origin::kEye;
  const trace::Rules& rules = world.rules();
  trace::Settings lines = {.acceleration = Vec3f{},
                           .mask = looks ? rules.sight_mask : rules.shot_mask,
                           .passes_glass = looks,
                           .skin = 0,
                           .world_only = settings.world_only,
                           .placements = settings.placements};
  Places places;
  places.reserve(units.size());
  for (uint32_t i = 0; i < units.size(); ++i) {
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    const BoxUnit& unit = units[i];
    HULLCAST_RETURN_IF_ERROR(Prefixed(Validate(unit), "units[", i, "]."));
    if (!places.emplace(unit.id, i).second) {
      return Invalid("units[", i, "].id is ", unit.id, ", as is another's");
    }
    if (!unit.ghost) lines.obstacles.push_back({unit.id, unit.bounds()});
  }
  if (lines.obstacles.size() > trace::kMaxObstacles) {
    return OverLimit("units has ", lines.obstacles.size(),
                     " that are no ghosts; the limit is ",
                     trace::kMaxObstacles);
  }
  for (size_t i = 0; i < units.size(); ++i) {
    if (!units[i].stands_for) continue;
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    const auto real = places.find(*units[i].stands_for);
    if (real == places.end() || units[real->second].ghost) {
      return Invalid("units[", i, "].stands_for is ", *units[i].stands_for,
                     ", and no real unit has that id");
    }
  }
  HULLCAST_ASSIGN_OR_RETURN(trace::Scene scene,
                            trace::Scene::Make(world, lines, budget));
  return BoxScene(std::move(scene), std::move(units), std::move(places));
}

absl::StatusOr<const BoxUnit*> BoxScene::Find(uint32_t id,
                                              absl::string_view field) const {
  const auto found = places_.find(id);
  if (found != places_.end()) return &units_[found->second];
  return Invalid(field, " is ", id, ", and no unit has that id");
}

}  // namespace hullcast::cross
