#include "core/trace/scene.h"

#include <algorithm>

#include "core/base/status.h"
#include "core/trace/limits.h"

namespace hullcast::trace {
namespace {

constexpr int64_t kStepsPerObstacle = 200;

}  // namespace

absl::StatusOr<Scene> Scene::Make(const World& world, const Settings& settings,
                                  Budget& budget) {
  const Rules& rules = world.rules();
  if (!settings.acceleration && !rules.gravity) {
    return Invalid("acceleration is missing, and this map has no gravity");
  }
  Scene scene(world);
  Mover& mover = scene.mover_;
  mover.acceleration =
      settings.acceleration ? *settings.acceleration : *rules.gravity;
  mover.box = settings.box;
  mover.skin = settings.skin.value_or(rules.skin);
  mover.ignore_id = settings.ignore_id;
  mover.passes = settings.passes_glass ? rules.glass : 0;
  HULLCAST_RETURN_IF_ERROR(CheckVector(mover.acceleration, "acceleration"));
  HULLCAST_RETURN_IF_ERROR(CheckBox(mover.box, "box"));
  HULLCAST_RETURN_IF_ERROR(CheckNonNegative(mover.skin, "skin"));
  scene.up_ = mover.acceleration == Vec3f{}
                  ? Vec3f{0, 0, 1}
                  : Normalized(-mover.acceleration.As<double>()).As<float>();
  scene.mask_ = settings.mask.value_or(rules.player_mask);

  budget.StartQuery();
  HULLCAST_RETURN_IF_ERROR(scene.PlaceSubmodels(settings, budget));
  HULLCAST_RETURN_IF_ERROR(scene.AddObstacles(settings.obstacles, budget));
  scene.added_.Index(&budget);
  HULLCAST_RETURN_IF_ERROR(budget.status());
  mover.scene_reach =
      std::max({MaxNorm(world.bounds()), MaxNorm(world.volumes().bounds()),
                MaxNorm(scene.added_.bounds()), kLeastReach}) +
      MaxNorm(mover.box) + mover.skin;
  return scene;
}

absl::Status Scene::PlaceSubmodels(const Settings& settings, Budget& budget) {
  if (!settings.world_only && settings.placements.empty()) return {};
  const std::vector<Submodel>& submodels = world_->submodels();
  absent_.resize(submodels.empty() ? 1 : submodels.back().number + 1);
  for (size_t i = 0; i < settings.placements.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(Prefixed(Place(settings.placements[i], budget),
                                      "placements[", i, "]."));
  }
  if (settings.world_only) std::fill(absent_.begin() + 1, absent_.end(), 1);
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

  const bool turns = angles != Vec3f{};
  const bool absent = submodel->absent();
  const SolidSet& set = absent ? world_->absent_solids() : world_->solids();
  for (const uint32_t solid :
       absent ? submodel->absent_solids : submodel->solids) {
    const Label& label = set.label(solid);
    if ((label.contents & mask_) == 0) continue;
    const Convex at_rest = set.convex(solid);
    if (!budget.Spend(StepsToBevel(turns ? at_rest.planes.size() : 1))) {
      return Prefixed(budget.status(), "submodel: placing it ");
    }
    if (const auto placed = Posed(at_rest, submodel->origin, placement.pose)) {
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
  obstacle_places_.reserve(obstacles.size());
  added_.Reserve(obstacles.size());
  for (size_t i = 0; i < obstacles.size(); ++i) {
    if (!budget.Spend(kStepsPerObstacle)) return budget.status();
    const auto& [id, box] = obstacles[i];
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(CheckBox(box, "box"), "obstacles[", i, "]."));
    obstacle_places_.emplace_back(id, added_.size());
    added_.Add(MakeBox(box), {SolidKind::kObstacle, id, 0, kBodyContents});
  }
  std::ranges::sort(obstacle_places_);
  return {};
}

absl::StatusOr<uint32_t> Scene::FindObstacle(uint32_t id) const {
  const auto found = std::ranges::equal_range(
      obstacle_places_, id, {}, &std::pair<uint32_t, uint32_t>::first);
  if (found.size() != 1) {
    return Invalid(found.empty() ? "no" : "more than one",
                   " obstacle has the id ", id);
  }
  return found.front().second;
}

}  // namespace hullcast::trace
