#include "core/engine/check_query.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "core/base/status.h"
#include "core/bezier/outline/band_scene.h"
#include "core/bezier/work_log.h"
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

absl::Status CheckAll(bezier::Checker& checker, const bezier::Scene& scene,
                      const bezier::Options& options,
                      absl::Span<const bezier::Trajectory> trajectories,
                      absl::Span<bezier::Result> results, Budget& budget,
                      ListName list) {
  for (size_t i = 0; i < trajectories.size(); ++i) {
    const absl::Status status =
        checker.Check(scene, options, trajectories[i], budget, results[i]);
    if (status.ok()) continue;
    return absl::StartsWith(status.message(), "curves")
               ? list.InField(i, status)
               : list.In(i, status);
  }
  return absl::OkStatus();
}

absl::Status CheckAll(bezier::Checker& checker, const bezier::Scene& scene,
                      const bezier::Options& options,
                      absl::Span<const bezier::Cubic> cubics,
                      absl::Span<bezier::Result> results, Budget& budget,
                      ListName list) {
  return checker.CheckCubics(scene, options, cubics, results, budget, list);
}

// Up to kSize inputs of either kind, as trajectories.
class TrajectoryViews {
 public:
  static constexpr size_t kSize = 64;

  absl::Span<const bezier::Trajectory> Of(
      absl::Span<const bezier::Trajectory> trajectories) {
    return trajectories;
  }

  absl::Span<const bezier::Trajectory> Of(
      absl::Span<const bezier::Cubic> cubics) {
    for (size_t i = 0; i < cubics.size(); ++i) {
      curves_[i] = cubics[i];
      trajectories_[i] = {&curves_[i], 1};
    }
    return {trajectories_.data(), cubics.size()};
  }

 private:
  std::array<bezier::Curve, kSize> curves_;
  std::array<bezier::Trajectory, kSize> trajectories_;
};

}  // namespace

absl::StatusOr<CheckQuery> CheckQuery::Make(const LoadedMap& map,
                                            const Settings& settings,
                                            Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(settings.options));
  HULLCAST_RETURN_IF_ERROR(ValidateObstacles(settings.obstacles));
  CheckQuery query;
  query.options_ = settings.options;
  if (map.solids != nullptr || map.voxels != nullptr) {
    HULLCAST_RETURN_IF_ERROR(query.MakeBandScene(map, settings, budget));
    return query;
  }

  if (settings.heights || !settings.solids.IsDefault()) {
    return Invalid(
        "heights, blocked_by, contents_mask, world_only and placements are for "
        "a map of solids or voxels");
  }
  if (!settings.obstacles.empty()) {
    // The number of curves is not known yet, so guess one for each segment.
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

absl::Status CheckQuery::MakeBandScene(const LoadedMap& map,
                                       const Settings& settings,
                                       Budget& budget) {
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
  HULLCAST_ASSIGN_OR_RETURN(
      solids::Scene solids,
      solids::Scene::Make(*map.AsSolids(), settings.solids, budget));
  HULLCAST_ASSIGN_OR_RETURN(
      bezier::BandScene band,
      bezier::BandScene::Make(std::move(solids), *settings.heights,
                              settings.obstacles, budget));
  map_ = &map;
  band_ = std::make_shared<bezier::BandScene>(std::move(band));
  if (map.outlines != nullptr) whole_ = map.outlines->Find(map, *band_);
  return absl::OkStatus();
}

template <typename Input>
absl::Status CheckQuery::RunInBand(absl::Span<const Input> inputs,
                                   absl::Span<bezier::Result> results,
                                   Budget& budget, ListName list) const {
  // Its indices count from the inputs that are left.
  const auto check = [&](const bezier::Scene& scene, size_t first,
                         size_t count) {
    return CheckAll(ThreadChecker(), scene, options_,
                    inputs.subspan(first, count), results.subspan(first, count),
                    budget, {list.name, list.first + first});
  };
  if (whole_ != nullptr) return band_->CheckWhole(*whole_, results, check);

  OutlineStore* const store = map_->outlines.get();
  TrajectoryViews views;
  while (!inputs.empty()) {
    // It may have been built since the last look.
    if (const auto whole = store ? store->Find(*map_, *band_) : nullptr) {
      return band_->CheckWhole(*whole, results, check);
    }
    const size_t count = std::min(inputs.size(), TrajectoryViews::kSize);
    const int64_t spent_before = budget.spent();
    const absl::Status status =
        band_->CheckNearby(options_, views.Of(inputs.first(count)),
                           results.first(count), check, budget, list);
    // Work that timed out counts too, so that a later attempt is quicker.
    if (store) store->ReportWork(*map_, *band_, budget.spent() - spent_before);
    HULLCAST_RETURN_IF_ERROR(status);
    inputs.remove_prefix(count);
    results.remove_prefix(count);
    list.first += count;
  }
  return absl::OkStatus();
}

absl::Status CheckQuery::Run(absl::Span<const bezier::Trajectory> trajectories,
                             absl::Span<bezier::Result> results, Budget& budget,
                             ListName list) const {
  HULLCAST_RETURN_IF_ERROR(
      CheckResultCount(trajectories.size(), results.size()));
  if (band_ != nullptr) return RunInBand(trajectories, results, budget, list);
  return CheckAll(ThreadChecker(), scene_, options_, trajectories, results,
                  budget, list);
}

absl::Status CheckQuery::Run(absl::Span<const bezier::Cubic> cubics,
                             absl::Span<bezier::Result> results, Budget& budget,
                             ListName list) const {
  HULLCAST_RETURN_IF_ERROR(CheckResultCount(cubics.size(), results.size()));
  if (band_ != nullptr) return RunInBand(cubics, results, budget, list);
  return CheckAll(ThreadChecker(), scene_, options_, cubics, results, budget,
                  list);
}

absl::Status CheckQuery::Explain(bezier::Trajectory trajectory,
                                 bezier::WorkLog& log, Budget& budget) const {
  constexpr ListName kList = {"trajectories"};
  const absl::Span<const bezier::Trajectory> one(&trajectory, 1);
  bezier::Checker checker;
  checker.set_log(&log);
  bezier::Result result;
  const auto check = [&](const bezier::Scene& scene, size_t /*first*/,
                         size_t /*count*/) {
    log = {};  // Only the last of several attempts is shown.
    return CheckAll(checker, scene, options_, one, {&result, 1}, budget, kList);
  };
  if (band_ == nullptr) return check(scene_, 0, 1);
  return band_->CheckNearby(options_, one, {&result, 1}, check, budget, kList,
                            /*decompose=*/true);
}

CheckQuery::Source CheckQuery::SourceOf(const bezier::Contact& contact) const {
  const uint32_t segment = contact.segment;
  if (band_ != nullptr) {
    if (contact.solid == solids::kNoSolid) {
      return {0, {solids::SolidKind::kObstacle, segment}};
    }
    const auto [set, index] = band_->solids().Locate(contact.solid);
    return {segment, set.label(index)};
  }
  const bezier::Obstacles* map = scene_.map;
  if (map == nullptr || segment >= map->segments().size()) return {segment};
  const uint32_t feature = map->owner(segment).feature;
  return {segment, {.id = feature}, map->feature_name(feature)};
}

}  // namespace hullcast
