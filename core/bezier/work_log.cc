#include "core/bezier/work_log.h"

#include "core/bezier/piece.h"
#include "core/geometry/convex_hull.h"

namespace hullcast::bezier {
namespace {

constexpr int kStepsPerCell = 1000;

std::vector<double> CoordinatesOf(const WorkLog::Polygon& polygon) {
  std::vector<double> coordinates;
  for (const Point2 corner : polygon) {
    coordinates.insert(coordinates.end(), {corner.x, corner.y});
  }
  return coordinates;
}

}  // namespace

void WorkLog::StartCurve(absl::Span<const Point2> control_points) {
  curve_.assign(control_points.begin(), control_points.end());
  known_pieces_.clear();
}

void WorkLog::AddPiece(double start, double span) {
  if (!HasRoom(hulls_.size()) || !known_pieces_.emplace(start, span).second) {
    return;
  }
  auto piece = Piece<kAnySize>::Whole(curve_);
  while (piece.span > span) {
    const auto halves = piece.Halves();
    piece = halves[start < halves[1].start ? 0 : 1];
  }
  Polygon& hull = hulls_.emplace_back();
  for (const Point2 corner : ConvexHull(piece.all())) {
    hull.push_back(curve_.front() + corner);
  }
}

void WorkLog::AddSearch(const Obstacles& obstacles, uint32_t first_segment,
                        const Rect& box, absl::Span<const uint32_t> found,
                        Budget& budget) {
  for (const uint32_t segment : found) {
    if (!HasRoom(segments_.size())) break;
    if (segment_places_.emplace(first_segment + segment, segments_.size())
            .second) {
      segments_.push_back({obstacles.segments()[segment]});
    }
  }
  // There are about as many cells as were found borders between them.
  if (!HasRoom(cells_.size()) || !HasRoom(found.size())) return;
  for (Polygon& cell : obstacles.cells().Cells(box)) {
    if (!budget.Spend(kStepsPerCell) || !HasRoom(cells_.size())) return;
    if (known_cells_.insert(CoordinatesOf(cell)).second) {
      cells_.push_back(std::move(cell));
    }
  }
}

void WorkLog::AddTouch(uint32_t segment) {
  const auto place = segment_places_.find(segment);
  if (place != segment_places_.end()) {
    segments_[place->second].is_touched = true;
  }
}

}  // namespace hullcast::bezier
