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
// The guarantees are stated in core/bezier/check.h. With `heights`, the cost of
// a call follows what lies near its trajectories, not the size of the map, and
// no result depends on what the engine has cached.

#ifndef HULLCAST_CORE_ENGINE_CHECK_QUERY_H_
#define HULLCAST_CORE_ENGINE_CHECK_QUERY_H_

#include <cstddef>
#include <cstdint>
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
class BandScene;
class Outline;
}  // namespace bezier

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

    // The mover's shape, if it is not a disc: see core/bezier/footprint.h. It
    // sets `options.footprint`.
    std::vector<Point2> footprint{};
    // Blocked areas and discs to add: see core/bezier/live_obstacles.h.
    std::vector<bezier::Polygon> polygons{};
    std::vector<bezier::Disc> discs{};

    // How many trajectories the query will be run on in all, if that is known.
    // With `heights`, it makes a large batch faster. No result depends on it.
    size_t batch_size = 0;
    // Likewise, how many curves those hold. It makes a few curves among very
    // many `obstacles`, `polygons` or `discs` faster.
    size_t curve_count = 0;
  };

  enum class ObstacleKind : uint32_t { kOther = 0, kPolygon = 1, kDisc = 2 };

  // Where the segment of a Contact comes from.
  struct Source {
    // Its number in the map and then the obstacles, or with `heights` its
    // number round the solid's section.
    uint32_t number = 0;
    // On a planar map this has no kind, and its id is the feature's number.
    solids::Label solid{};
    absl::string_view feature_name{};
    // For one of Settings::polygons or Settings::discs, `solid.id` is its
    // index.
    ObstacleKind obstacle_kind = ObstacleKind::kOther;
  };

  // To check against Settings::obstacles alone, pass an empty LoadedMap.
  // Any other must outlive the query.
  static absl::StatusOr<CheckQuery> Make(const LoadedMap& map,
                                         const Settings& settings,
                                         Budget& budget);

  absl::Status Run(absl::Span<const bezier::Trajectory> trajectories,
                   absl::Span<bezier::Result> results, Budget& budget,
                   ListName list = {"trajectories"}) const;

  // The same with headings, for a footprint.
  absl::Status Run(absl::Span<const bezier::Motion> motions,
                   absl::Span<bezier::Result> results, Budget& budget,
                   ListName list = {"trajectories"}) const;

  // The same for trajectories of one cubic each, several times as fast.
  absl::Status Run(absl::Span<const bezier::Cubic> cubics,
                   absl::Span<bezier::Result> results, Budget& budget,
                   ListName list = {"cubics"}) const;

  // Checks `motion`, and records in `log` the work that this took.
  absl::Status Explain(const bezier::Motion& motion, bezier::WorkLog& log,
                       Budget& budget) const;

  const bezier::Options& options() const { return options_; }

  // Requires a contact, or the place of a Nearest, that this query gave.
  Source SourceOf(const bezier::Contact& contact) const;

 private:
  CheckQuery() = default;

  absl::Status MakeBandScene(const LoadedMap& map, const Settings& settings,
                             Budget& budget);
  // `scene`, with the polygons and discs.
  bezier::Scene WithLiveObstacles(bezier::Scene scene) const;
  Source SourceOfLive(uint32_t segment, uint32_t first_live) const;

  // `Input` is a Trajectory, a Motion or a Cubic.
  template <typename Input>
  absl::Status RunAll(absl::Span<const Input> inputs,
                      absl::Span<bezier::Result> results, Budget& budget,
                      ListName list) const;

  bezier::Options options_;
  std::shared_ptr<const bezier::Footprint> footprint_;
  std::shared_ptr<const bezier::Obstacles> polygons_;
  std::shared_ptr<const bezier::Obstacles> discs_;

  // On a planar map. `obstacles_` owns the scene's `extra`.
  bezier::Scene scene_;
  std::shared_ptr<const bezier::Obstacles> obstacles_;

  // With `heights`. `whole_` is set if Make() found or built it.
  const LoadedMap* map_ = nullptr;
  size_t batch_size_ = 0;
  std::shared_ptr<const bezier::BandScene> band_;
  std::shared_ptr<const bezier::Outline> whole_;
};

}  // namespace hullcast

#endif  // HULLCAST_CORE_ENGINE_CHECK_QUERY_H_
