// A record of how a check came to its answer. For pictures.
//
//   WorkLog log;
//   checker.set_log(&log);
//   checker.Check(...);
//   checker.set_log(nullptr);

#ifndef HULLCAST_CORE_BEZIER_WORK_LOG_H_
#define HULLCAST_CORE_BEZIER_WORK_LOG_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/obstacles.h"
#include "core/geometry/point2.h"

namespace hullcast::bezier {

// Each list is in the order of the work, without repeats.
class WorkLog {
 public:
  // The longest that a list grows.
  static constexpr size_t kMaxEntries = 1 << 14;

  using Polygon = std::vector<Point2>;
  struct Found {
    Segment2 segment;
    bool is_touched = false;
  };

  // The pieces that follow are of this curve.
  void StartCurve(absl::Span<const Point2> control_points);
  // The piece from t = `start` to `start + span`, which subdivision gave.
  void AddPiece(double start, double span);
  // `box` was searched in `obstacles`, and gave the candidates `found`.
  void AddSearch(const Obstacles& obstacles, uint32_t first_segment,
                 const Rect& box, absl::Span<const uint32_t> found,
                 Budget& budget);
  // A segment that was found proved to be touched.
  void AddTouch(uint32_t segment);
  // Places `footprint` at enough poses of `motion` to draw what it sweeps.
  void AddPoses(const Footprint& footprint, const Motion& motion,
                Budget& budget);

  const std::vector<Polygon>& cells() const { return cells_; }
  const std::vector<Polygon>& hulls() const { return hulls_; }
  const std::vector<Polygon>& poses() const { return poses_; }
  const std::vector<Found>& segments() const { return segments_; }
  // Whether a list stops short.
  bool truncated() const { return truncated_; }

 private:
  class PoseSampler;

  bool HasRoom(size_t size) {
    truncated_ |= size >= kMaxEntries;
    return size < kMaxEntries;
  }

  std::vector<Point2> curve_;
  std::vector<Polygon> cells_;
  std::vector<Polygon> hulls_;
  std::vector<Polygon> poses_;
  std::vector<Found> segments_;
  std::set<std::vector<double>> known_cells_;
  std::set<std::pair<double, double>> known_pieces_;
  std::map<uint32_t, size_t> segment_places_;
  bool truncated_ = false;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_WORK_LOG_H_
