#include "core/engine/check_query.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/base/status.h"
#include "core/bezier/footprint.h"
#include "core/bezier/live_obstacles.h"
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

template <typename T>
absl::Status Share(absl::StatusOr<T> made, std::shared_ptr<const T>& shared) {
  if (!made.ok()) return made.status();
  shared = std::make_shared<T>(*std::move(made));
  return absl::OkStatus();
}

uint32_t CountOf(const bezier::Obstacles* obstacles) {
  return obstacles != nullptr ? obstacles->segments().size() : 0;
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

// `Input` is a Trajectory or a Motion.
template <typename Input>
absl::Status CheckAll(bezier::Checker& checker, const bezier::Scene& scene,
                      const bezier::Options& options,
                      absl::Span<const Input> trajectories,
                      absl::Span<bezier::Result> results, Budget& budget,
                      ListName list) {
  for (size_t i = 0; i < trajectories.size(); ++i) {
    const bezier::Motion motion = {trajectories[i]};
    const absl::Status status =
        checker.Check(scene, options, motion, budget, results[i]);
    if (status.ok()) continue;
    // The checker validates first, so an invalid motion is why it failed.
    HULLCAST_RETURN_IF_ERROR(list.InField(i, Validate(motion, options)));
    return list.In(i, status);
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

// Up to kSize inputs of any kind, as trajectories.
class TrajectoryViews {
 public:
  static constexpr size_t kSize = 64;

  absl::Span<const bezier::Trajectory> Of(
      absl::Span<const bezier::Trajectory> trajectories) {
    return trajectories;
  }

  absl::Span<const bezier::Trajectory> Of(
      absl::Span<const bezier::Motion> motions) {
    std::ranges::transform(motions, trajectories_.begin(),
                           &bezier::Motion::curves);
    return {trajectories_.data(), motions.size()};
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
  if (!settings.footprint.empty()) {
    HULLCAST_RETURN_IF_ERROR(
        Share(bezier::Footprint::Make(settings.footprint), query.footprint_));
    query.options_.footprint = query.footprint_.get();
  }
  // Distances take so many searches that an index nearly always pays.
  const size_t curve_count =
      WantsNearest(settings.options) ? 0 : settings.curve_count;
  if (!settings.polygons.empty()) {
    HULLCAST_RETURN_IF_ERROR(
        Share(bezier::MakePolygons(settings.polygons, curve_count, budget),
              query.polygons_));
  }
  if (!settings.discs.empty()) {
    HULLCAST_RETURN_IF_ERROR(Share(
        bezier::MakeDiscs(settings.discs, curve_count, budget), query.discs_));
  }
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
    HULLCAST_RETURN_IF_ERROR(
        Share(bezier::MakeSegments(settings.obstacles, curve_count, budget),
              query.obstacles_));
  }
  query.scene_ =
      query.WithLiveObstacles({map.planar.get(), query.obstacles_.get()});
  return query;
}

bezier::Scene CheckQuery::WithLiveObstacles(bezier::Scene scene) const {
  scene.polygons = polygons_.get();
  scene.discs = discs_.get();
  return scene;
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
  HULLCAST_RETURN_IF_ERROR(
      Share(bezier::BandScene::Make(std::move(solids), *settings.heights,
                                    settings.obstacles, budget),
            band_));
  map_ = &map;
  batch_size_ = settings.batch_size;
  if (map.outlines != nullptr) {
    whole_ = map.outlines->FindOrBuild(map, *band_, batch_size_, budget);
  }
  return budget.status();
}

template <typename Input>
absl::Status CheckQuery::RunAll(absl::Span<const Input> inputs,
                                absl::Span<bezier::Result> results,
                                Budget& budget, ListName list) const {
  HULLCAST_RETURN_IF_ERROR(CheckResultCount(inputs.size(), results.size()));
  if (band_ == nullptr) {
    return CheckAll(ThreadChecker(), scene_, options_, inputs, results, budget,
                    list);
  }
  // Its indices count from the inputs that are left.
  const auto check = [&](const bezier::Scene& scene, size_t first,
                         size_t count) {
    return CheckAll(ThreadChecker(), WithLiveObstacles(scene), options_,
                    inputs.subspan(first, count), results.subspan(first, count),
                    budget, {list.name, list.first + first});
  };
  if (whole_ != nullptr) return band_->CheckWhole(*whole_, results, check);

  OutlineStore* const store = map_->outlines.get();
  TrajectoryViews views;
  while (!inputs.empty()) {
    // It may have been built since the last look, unless Make() has just
    // looked.
    const bool looks = store && (list.first > 0 || batch_size_ == 0);
    if (const auto whole = looks ? store->Find(*map_, *band_) : nullptr) {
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
  return RunAll(trajectories, results, budget, list);
}

absl::Status CheckQuery::Run(absl::Span<const bezier::Motion> motions,
                             absl::Span<bezier::Result> results, Budget& budget,
                             ListName list) const {
  return RunAll(motions, results, budget, list);
}

absl::Status CheckQuery::Run(absl::Span<const bezier::Cubic> cubics,
                             absl::Span<bezier::Result> results, Budget& budget,
                             ListName list) const {
  return RunAll(cubics, results, budget, list);
}

absl::Status CheckQuery::Explain(const bezier::Motion& motion,
                                 bezier::WorkLog& log, Budget& budget) const {
  constexpr ListName kList = {"trajectories"};

  bezier::Checker checker;
  checker.set_log(&log);
  bezier::Result result;
  const auto check = [&](const bezier::Scene& scene, size_t /*first*/,
                         size_t /*count*/) {
    log = {};  // Only the last of several attempts is shown.
    return CheckAll(checker, WithLiveObstacles(scene), options_,
                    absl::MakeConstSpan(&motion, 1), {&result, 1}, budget,
                    kList);
  };
  if (band_ == nullptr) return check(scene_, 0, 1);
  return band_->CheckNearby(options_, {motion.curves}, {&result, 1}, check,
                            budget, kList,
                            /*decompose=*/true);
}

CheckQuery::Source CheckQuery::SourceOfLive(uint32_t segment,
                                            uint32_t first_live) const {
  const uint32_t index = segment - first_live;
  const uint32_t sides = CountOf(polygons_.get());
  if (index >= sides + CountOf(discs_.get())) return {bezier::kNoSegment};
  const bool is_side = index < sides;
  const bezier::Owner owner =
      is_side ? polygons_->owner(index) : discs_->owner(index - sides);
  return {segment,
          {.id = owner.feature},
          {},
          is_side ? ObstacleKind::kPolygon : ObstacleKind::kDisc};
}

CheckQuery::Source CheckQuery::SourceOf(const bezier::Contact& contact) const {
  const uint32_t segment = contact.segment;
  if (band_ != nullptr) {
    if (contact.is_live) return SourceOfLive(segment, 0);
    if (contact.solid == solids::kNoSolid) {
      return {0, {solids::SolidKind::kObstacle, segment}};
    }
    const auto [set, index] = band_->solids().Locate(contact.solid);
    return {segment, set.label(index)};
  }
  const bezier::Obstacles* map = scene_.map;
  if (segment >= CountOf(map)) {
    const uint32_t first_live = CountOf(map) + CountOf(scene_.extra);
    return segment < first_live ? Source{segment}
                                : SourceOfLive(segment, first_live);
  }
  const uint32_t feature = map->owner(segment).feature;
  return {segment, {.id = feature}, map->feature_name(feature)};
}

}  // namespace hullcast
