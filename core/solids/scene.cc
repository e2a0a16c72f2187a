#include "core/solids/scene.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/solids/limits.h"

namespace hullcast::solids {
namespace {

constexpr int64_t kStepsPerObstacle = 200;
constexpr int64_t kStepsPerTriangle = 200;

// Equal corners stay equal, so triangles that share an edge leave no crack.
Triangle Transformed(Triangle triangle, Vec3f pivot, const Pose& pose,
                     UpAxis up) {
  const Vec3d from = pivot.As<double>();
  const Vec3d to = from + pose.offset.As<double>();
  for (Vec3f& corner : triangle) {
    corner =
        (Rotated(corner.As<double>() - from, pose.angles, up) + to).As<float>();
  }
  return triangle;
}

}  // namespace

absl::StatusOr<Scene> Scene::Make(const World& world, const Settings& settings,
                                  Budget& budget) {
  Scene scene(world);
  HULLCAST_RETURN_IF_ERROR(scene.SetFilter(settings));
  budget.StartQuery();
  HULLCAST_RETURN_IF_ERROR(scene.PlaceSubmodels(settings, budget));
  HULLCAST_RETURN_IF_ERROR(scene.AddObstacles(settings.obstacles, budget));
  scene.added_.Index(&budget);
  HULLCAST_RETURN_IF_ERROR(budget.status());
  return scene;
}

absl::Status Scene::SetFilter(const Settings& settings) {
  if (settings.mask && settings.blocked_by) {
    return Invalid("contents_mask replaces blocked_by, so give only one");
  }
  const Rules& rules = world_->rules();
  mask_ = settings.mask.value_or(rules.player_mask);
  if (settings.blocked_by == BlockedBy::kShot) mask_ = rules.shot_mask;
  if (settings.blocked_by == BlockedBy::kSight) {
    mask_ = rules.sight_mask;
    // A filter slows the kernel, so it is set only if the map may have glass.
    const uint32_t contents =
        world_->solids().contents() | world_->absent_solids().contents();
    if ((contents & rules.glass) == rules.glass) passes_ = rules.glass;
  }
  return {};
}

absl::Status Scene::PlaceSubmodels(const Settings& settings, Budget& budget) {
  if (!settings.world_only && settings.placements.empty()) return {};
  const std::vector<Submodel>& submodels = world_->submodels();
  if (!submodels.empty()) absent_.resize(submodels.back().number + 1);
  for (size_t i = 0; i < settings.placements.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(Prefixed(Place(settings.placements[i], budget),
                                      "placements[", i, "]."));
  }
  if (settings.world_only && !absent_.empty()) {
    std::fill(absent_.begin() + 1, absent_.end(), 1);
  }
  return {};
}

absl::Status Scene::Place(const Placement& placement, Budget& budget) {
  const Submodel* submodel = world_->FindSubmodel(placement.submodel);
  if (submodel == nullptr) {
    return Invalid("submodel is ", placement.submodel,
                   ", but the map has no solid submodel of that number");
  }
  if (std::exchange(absent_[submodel->number], 1) != 0) {
    return Invalid("submodel ", submodel->number, " is placed twice");
  }
  const auto& [offset, angles] = placement.pose;
  HULLCAST_RETURN_IF_ERROR(CheckVector(offset, "offset"));
  HULLCAST_RETURN_IF_ERROR(CheckVector(angles, "angles"));
  if (placement.removed) return {};

  const bool rotates = angles != Vec3f{};
  UpAxis up = UpAxis::kZ;  // Without a rotation, any will do.
  if (rotates) {
    const absl::StatusOr<UpAxis> known =
        RequireUp(world_->rules(), "pitch, yaw and roll");
    if (!known.ok()) return Prefixed(known.status(), "angles: ");
    up = *known;
  }
  const bool absent = submodel->absent();
  const SolidSet& set = absent ? world_->absent_solids() : world_->solids();
  for (const uint32_t solid :
       absent ? submodel->absent_solids : submodel->solids) {
    const Label label = set.label(solid);
    if ((label.contents & mask_) == 0) continue;
    if (set.is_triangle(solid)) {
      if (!budget.Spend(kStepsPerTriangle)) {
        return Prefixed(budget.status(), "submodel: placing it ");
      }
      added_.Add(Transformed(set.triangle(solid), submodel->origin,
                             placement.pose, up),
                 label);
      continue;
    }
    const Convex at_rest = set.convex(solid);
    if (!budget.Spend(StepsToBevel(rotates ? at_rest.planes.size() : 1))) {
      return Prefixed(budget.status(), "submodel: placing it ");
    }
    if (const auto placed =
            Transformed(at_rest, submodel->origin, placement.pose, up)) {
      added_.Add(*placed, label);
    }
  }
  return {};
}

absl::Status Scene::AddObstacles(absl::Span<const Obstacle> obstacles,
                                 Budget& budget) {
  if (obstacles.size() > kMaxObstacles) {
    return OverLimit("obstacles has ", obstacles.size(),
                     " entries; the limit is ", kMaxObstacles);
  }
  obstacle_indices_.reserve(obstacles.size());
  added_.Reserve(obstacles.size());
  for (size_t i = 0; i < obstacles.size(); ++i) {
    if (!budget.Spend(kStepsPerObstacle)) return budget.status();
    const auto& [id, box] = obstacles[i];
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(CheckBox(box, "box"), "obstacles[", i, "]."));
    obstacle_indices_.emplace_back(id, added_.size());
    added_.Add(MakeBox(box), {SolidKind::kObstacle, id, 0, kBodyContents});
  }
  std::ranges::sort(obstacle_indices_);
  return {};
}

absl::StatusOr<uint32_t> Scene::FindObstacle(uint32_t id) const {
  const auto found = std::ranges::equal_range(
      obstacle_indices_, id, {}, &std::pair<uint32_t, uint32_t>::first);
  if (found.size() != 1) {
    return Invalid(found.empty() ? "no" : "more than one",
                   " obstacle has the id ", id);
  }
  return found.front().second;
}

}  // namespace hullcast::solids
