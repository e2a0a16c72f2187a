// BezierCheck: which segments does a trajectory of Bézier curves touch?
//
//   HULLCAST_ASSIGN_OR_RETURN(
//       const CheckQuery query,
//       CheckQuery::Make(map, {.options = {.clearance = 0.3}}, budget));
//   const bezier::Cubic curve = {{{1, 1}, {4, 1}, {4, 6}, {9, 6}}};
//   bezier::Result result;
//   HULLCAST_RETURN_IF_ERROR(query.Run({curve}, {&result, 1}, budget));
//   if (result.verdict != bezier::Verdict::kClear) ...
//
// The guarantees are stated in core/bezier/check.h.

#ifndef HULLCAST_CORE_ENGINE_CHECK_QUERY_H_
#define HULLCAST_CORE_ENGINE_CHECK_QUERY_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "core/base/batch.h"
#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/outline/section.h"
#include "core/engine/loaded_map.h"
#include "core/solids/scene.h"

namespace hullcast {

namespace bezier {
class Outline;
}

class CheckQuery {
 public:
  struct Settings {
    bezier::Options options{};
    // Segments to add to the map's.
    std::vector<Segment2> obstacles{};

    // On a map of solids or voxels: the heights that the mover's body fills,
    // and which solids block it.
    std::optional<bezier::Band> heights{};
    solids::Settings solids{};
    // Two optional hints that make a query with `heights` cheaper to make:
    // about how many curves it will check, and the bounds of the control
    // points of each trajectory, in order. Run() refuses one that is outside.
    size_t curve_count = 0;
    std::function<std::vector<Rect>()> trajectory_bounds{};
  };

  // Where the segment of a Contact comes from.
  struct Source {
    // Its number in the map and then the obstacles, or with `heights` its
    // number round the solid's section.
    uint32_t number = 0;
    // On a planar map this has no kind, and its id is the feature's number.
    solids::Label solid{};
    absl::string_view feature_name{};
  };

  // To check against Settings::obstacles alone, pass an empty LoadedMap.
  static absl::StatusOr<CheckQuery> Make(const LoadedMap& map,
                                         const Settings& settings,
                                         Budget& budget);

  absl::Status Run(absl::Span<const bezier::Trajectory> trajectories,
                   absl::Span<bezier::Result> results, Budget& budget,
                   ListName list = {"trajectories"}) const;

  // The same for trajectories of one cubic each, several times as fast.
  absl::Status Run(absl::Span<const bezier::Cubic> cubics,
                   absl::Span<bezier::Result> results, Budget& budget,
                   ListName list = {"cubics"}) const;

  // Checks `trajectory`, and records in `log` the work that this took.
  absl::Status Explain(bezier::Trajectory trajectory, bezier::WorkLog& log,
                       Budget& budget) const;

  // Requires the `segment` of a contact that this query gave.
  Source SourceOf(uint32_t segment) const;

 private:
  CheckQuery() = default;

  absl::Status MakeOutline(const LoadedMap& map, const Settings& settings,
                           Budget& budget);
  absl::Status CheckHint(size_t number, bezier::Trajectory trajectory) const;
  absl::Status Check(bezier::Checker& checker, bezier::Trajectory trajectory,
                     ListName list, bezier::Result& result,
                     Budget& budget) const;

  bezier::Options options_;
  bezier::Scene scene_;
  // These own what `scene_` points to, apart from the map.
  std::shared_ptr<const bezier::Obstacles> obstacles_;
  std::shared_ptr<const bezier::Outline> outline_;
  // If set, the outline is complete only around these.
  std::optional<std::vector<Rect>> trajectory_bounds_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_CHECK_QUERY_H_
