#include "core/bezier/outline/band_scene.h"

#include <algorithm>
#include <limits>

#include "core/base/status.h"
#include "core/solids/limits.h"

namespace hullcast::bezier {
namespace {

// Consecutive trajectories share an outline until it has this many solids.
constexpr size_t kSolidsPerGroup = 128;

// How far out an outline must be complete for `result` to be final.
double ReachNeeded(const Options& options, const Result& result) {
  // Covers the error of a distance, and so segments that may tie with it.
  constexpr double kMargin = 1 + 0x1p-30;
  if (!WantsNearest(options)) return 0;
  if (!result.nearest) return Rect::kInfinity;
  return kMargin *
         std::max(result.nearest->distance, -result.nearest->signed_distance);
}

absl::Status Validate(Band band) {
  if (!solids::InRange(band.low) || !solids::InRange(band.high)) {
    return Invalid("heights must be finite and no larger than ",
                   solids::kMaxMagnitude);
  }
  if (band.low > band.high) {
    return Invalid("heights.low is ", band.low, ", above heights.high, ",
                   band.high);
  }
  return absl::OkStatus();
}

}  // namespace

// The arguments of one CheckNearby(), and its steps.
struct BandScene::NearbyChecker {
  absl::Status Run() {
    const double reach =
        std::max(ReachOf(options), WantsNearest(options) ? first_step : 0);
    for (size_t first = 0; first < trajectories.size();) {
      HULLCAST_ASSIGN_OR_RETURN(const size_t end,
                                CheckGroup(first, trajectories.size(), reach));
      for (; first < end; ++first) {
        HULLCAST_RETURN_IF_ERROR(WidenUntilFinal(first, reach));
      }
    }
    return absl::OkStatus();
  }

  // Checks some trajectories from `first` and before `limit` against one
  // outline, and returns the index after the last.
  absl::StatusOr<size_t> CheckGroup(size_t first, size_t limit, double reach) {
    size_t end = first;
    const absl::StatusOr<Outline> outline = MakeOutline(end, limit, reach);
    if (!outline.ok()) {
      // Whether a trajectory is within the limits must not depend on others.
      if (end > first + 1 && budget.status().ok()) {
        return CheckGroup(first, first + 1, reach);
      }
      return list.In(end - 1, outline.status());
    }
    HULLCAST_RETURN_IF_ERROR(scene.CheckAgainst(
        *outline, first, results.subspan(first, end - first), check));
    return end;
  }

  // Advances `next` past the trajectories that it takes in.
  absl::StatusOr<Outline> MakeOutline(size_t& next, size_t limit,
                                      double reach) {
    // The hull method answers for the hulls at its greatest depth.
    const int max_depth =
        options.method == Method::kHull && options.footprint == nullptr
            ? options.max_depth
            : kMaxHalvings;
    NearbySolids solids(scene.solids_.fixed(), scene.band_, scene.up_);
    size_t curve_count = 0;
    while (next < limit && solids.size() < kSolidsPerGroup) {
      const Trajectory trajectory = trajectories[next++];
      // The check itself reports what is wrong.
      if (!bezier::Validate(trajectory).ok()) break;
      budget.StartQuery();
      HULLCAST_RETURN_IF_ERROR(
          solids.Add(trajectory, reach, max_depth, budget));
      curve_count += trajectory.size();
    }
    if (decompose) curve_count = std::numeric_limits<size_t>::max();
    return Outline::Make(std::move(solids), {}, curve_count, budget);
  }

  // The nearest solid may be out of reach, so this checks again, twice as far
  // out each time, until the nearest that it found is within reach.
  absl::Status WidenUntilFinal(size_t index, double reach) {
    if (ReachNeeded(options, results[index]) <= reach) {
      return absl::OkStatus();
    }
    const Rect map = PlanBounds(scene.solids_.fixed().set, scene.up_);
    const Point2 start = trajectories[index].front().front();
    const double to_map = GapBetween(BoundsOf(trajectories[index]), map);
    const double to_everything =
        2 * (GapBetween({start, start}, map) + map.LongerSide());
    double step = std::max(first_step, to_everything * 0x1p-40);
    while (reach <
           std::min(ReachNeeded(options, results[index]), to_everything)) {
      do {
        step *= 2;
      } while (to_map + step <= reach);
      reach = std::min(ReachNeeded(options, results[index]), to_map + step);
      HULLCAST_RETURN_IF_ERROR(CheckGroup(index, index + 1, reach).status());
    }
    return absl::OkStatus();
  }

  const BandScene& scene;
  const Options& options;
  const absl::Span<const Trajectory> trajectories;
  const absl::Span<Result> results;
  const Check check;
  Budget& budget;
  const ListName list;
  const bool decompose;
  // A first guess at how far away the nearest solid is.
  const double first_step =
      CellSizeOf(scene.solids_.fixed().set, scene.up_) / 4;
};

absl::StatusOr<BandScene> BandScene::Make(solids::Scene solids, Band band,
                                          absl::Span<const Segment2> obstacles,
                                          Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Validate(band));
  HULLCAST_ASSIGN_OR_RETURN(const UpAxis up,
                            RequireUp(solids.world().rules(), "heights"));
  BandScene scene(std::move(solids), band, up);
  const solids::Subset added = scene.solids_.added();
  if (added.set.empty() && obstacles.empty()) return scene;
  budget.StartQuery();
  NearbySolids placed(added, band, up);
  HULLCAST_RETURN_IF_ERROR(placed.AddAll(budget));
  // The number of curves is not known yet, so guess one for each segment.
  const size_t curve_count = 4 * placed.size() + obstacles.size();
  HULLCAST_ASSIGN_OR_RETURN(
      scene.added_,
      Outline::Make(std::move(placed), obstacles, curve_count, budget));
  return scene;
}

absl::Status BandScene::CheckNearby(const Options& options,
                                    absl::Span<const Trajectory> trajectories,
                                    absl::Span<Result> results, Check check,
                                    Budget& budget, ListName list,
                                    bool decompose) const {
  return NearbyChecker{*this, options, trajectories, results,
                       check, budget,  list,         decompose}
      .Run();
}

absl::Status BandScene::CheckAgainst(const Outline& fixed, size_t first,
                                     absl::Span<Result> results,
                                     Check check) const {
  const Scene scene = {&fixed.obstacles(),
                       added_ ? &added_->obstacles() : nullptr};
  HULLCAST_RETURN_IF_ERROR(check(scene, first, results.size()));
  const auto fixed_count =
      static_cast<uint32_t>(fixed.obstacles().segments().size());
  const auto first_live = static_cast<uint32_t>(
      fixed_count + (added_ ? added_->obstacles().segments().size() : 0));
  const auto identify = [&](Contact& contact) {
    if (contact.segment >= first_live) {
      contact.is_live = true;
      contact.segment -= first_live;
    } else if (!added_ || contact.segment < fixed_count) {
      fixed.Identify(contact);
    } else {
      contact.segment -= fixed_count;
      added_->Identify(contact);
    }
  };
  for (Result& result : results) {
    std::ranges::for_each(result.contacts, identify);
    if (result.nearest) identify(result.nearest->where);
  }
  return absl::OkStatus();
}

}  // namespace hullcast::bezier
