#include "core/engine/check_query.h"

#include <utility>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/engine/outline_store.h"

namespace hullcast {
namespace {

// It keeps its memory from one query to the next.
bezier::Checker& ThreadChecker() {
  thread_local bezier::Checker checker;
  return checker;
}

absl::Status ValidateObstacles(absl::Span<const Segment2> obstacles) {
  for (size_t i = 0; i < obstacles.size(); ++i) {
    const auto [a, b] = obstacles[i];
    if (bezier::InRange(a) && bezier::InRange(b)) continue;
    return Invalid("obstacles[", i, "].", bezier::InRange(a) ? "b" : "a",
                   " must be finite and no larger than ",
                   bezier::kMaxCoordinate);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<CheckQuery> CheckQuery::Make(const LoadedMap& map,
                                            const Settings& settings,
                                            Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(settings.options));
  HULLCAST_RETURN_IF_ERROR(ValidateObstacles(settings.obstacles));
  CheckQuery query;
  query.options_ = settings.options;
  if (map.solids != nullptr || map.voxels != nullptr) {
    HULLCAST_RETURN_IF_ERROR(query.MakeOutline(map, settings, budget));
    return query;
  }

  if (settings.heights || !settings.solids.IsDefault()) {
    return Invalid(
        "heights, blocked_by, contents_mask, world_only and placements are for "
        "a map of solids or voxels");
  }
  if (!settings.obstacles.empty()) {
    // Guess a curve for each segment. The true count would let batching choose
    // the decomposition, and with it the last bits of a distance.
    HULLCAST_ASSIGN_OR_RETURN(
        bezier::Obstacles obstacles,
        bezier::Obstacles::MakeBrief({.segments = settings.obstacles},
                                     settings.obstacles.size(), budget));
    query.obstacles_ =
        std::make_shared<bezier::Obstacles>(std::move(obstacles));
  }
  query.scene_ = {map.planar.get(), query.obstacles_.get()};
  return query;
}

absl::Status CheckQuery::MakeOutline(const LoadedMap& map,
                                     const Settings& settings, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(map.CheckAnswers(QueryKind::kCheck));
  if (!settings.heights) {
    return Invalid("heights is missing, and \"", map.name,
                   "\" has three dimensions");
  }
  if (*settings.heights == bezier::Band{}) {
    return Invalid(
        "heights is empty, or 0 to 0: give the low and high of the mover's "
        "body");
  }
  const solids::World& world = *map.AsSolids();
  HULLCAST_ASSIGN_OR_RETURN(
      const solids::Scene scene,
      solids::Scene::Make(world, settings.solids, budget));

  bezier::Outline::Use use = {.band = *settings.heights,
                              .distance = options_.distance,
                              .curve_count = settings.curve_count,
                              .walls = settings.obstacles};
  std::vector<Rect> regions;
  if (settings.trajectory_bounds &&
      use.curve_count * bezier::kCutsPerSearch < world.solids().size()) {
    trajectory_bounds_ = settings.trajectory_bounds();
    for (const Rect& bounds : *trajectory_bounds_) {
      if (bounds.empty()) continue;
      regions.push_back(bounds.Grown(options_.clearance + options_.tolerance));
    }
    use.regions = regions;
  }
  bezier::Outline::Sharing sharing;
  if (map.outlines != nullptr) {
    sharing = {&map.outlines->cache(), map.hash,
               [&map](const auto& key) { map.outlines->BuildLater(map, key); }};
  }
  HULLCAST_ASSIGN_OR_RETURN(bezier::Outline outline,
                            bezier::Outline::Make(scene, use, sharing, budget));
  outline_ = std::make_shared<bezier::Outline>(std::move(outline));
  scene_ = outline_->scene();
  return absl::OkStatus();
}

absl::Status CheckQuery::CheckHint(size_t number,
                                   bezier::Trajectory trajectory) const {
  if (!trajectory_bounds_) return absl::OkStatus();
  if (number < trajectory_bounds_->size() &&
      (*trajectory_bounds_)[number].Contains(bezier::BoundsOf(trajectory))) {
    return absl::OkStatus();
  }
  return Invalid("it is outside its trajectory_bounds");
}

absl::Status CheckQuery::Check(bezier::Checker& checker,
                               bezier::Trajectory trajectory, ListName list,
                               bezier::Result& result, Budget& budget) const {
  absl::Status status = CheckHint(list.first, trajectory);
  if (status.ok()) {
    status = checker.Check(scene_, options_, trajectory, budget, result);
  }
  return absl::StartsWith(status.message(), "curves") ? list.InField(0, status)
                                                      : list.In(0, status);
}

absl::Status CheckQuery::Run(absl::Span<const bezier::Trajectory> trajectories,
                             absl::Span<bezier::Result> results, Budget& budget,
                             ListName list) const {
  HULLCAST_RETURN_IF_ERROR(
      CheckResultCount(trajectories.size(), results.size()));
  for (size_t i = 0; i < trajectories.size(); ++i, ++list.first) {
    HULLCAST_RETURN_IF_ERROR(
        Check(ThreadChecker(), trajectories[i], list, results[i], budget));
  }
  return absl::OkStatus();
}

absl::Status CheckQuery::Run(absl::Span<const bezier::Cubic> cubics,
                             absl::Span<bezier::Result> results, Budget& budget,
                             ListName list) const {
  HULLCAST_RETURN_IF_ERROR(CheckResultCount(cubics.size(), results.size()));
  for (size_t i = 0; trajectory_bounds_ && i < cubics.size(); ++i) {
    HULLCAST_RETURN_IF_ERROR(
        list.In(i, CheckHint(list.first + i, {bezier::Curve(cubics[i])})));
  }
  return ThreadChecker().CheckCubics(scene_, options_, cubics, results, budget,
                                     list);
}

absl::Status CheckQuery::Explain(bezier::Trajectory trajectory,
                                 bezier::WorkLog& log, Budget& budget) const {
  bezier::Checker checker;
  checker.set_log(&log);
  bezier::Result result;
  return Check(checker, trajectory, {"trajectories"}, result, budget);
}

CheckQuery::Source CheckQuery::SourceOf(uint32_t segment) const {
  if (outline_ != nullptr) {
    const bezier::OutlineSide side = outline_->SideOf(segment);
    return {side.number, side.solid};
  }
  const bezier::Obstacles* map = scene_.map;
  if (map == nullptr || segment >= map->segments().size()) return {segment};
  const uint32_t feature = map->owner(segment).feature;
  return {segment, {.id = feature}, map->feature_name(feature)};
}

}  // namespace hullcast
