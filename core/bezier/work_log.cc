#include "core/bezier/work_log.h"

#include "core/bezier/footprint.h"
#include "core/bezier/moves.h"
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

class WorkLog::PoseSampler final : public MoveVisitor {
 public:
  PoseSampler(const Footprint& footprint, WorkLog& log)
      : footprint_(footprint), log_(log) {}

  bool Visit(const MoveSource& source, const CubicMove& move) override {
    return Add(source, move.front()) && Sample(source, move);
  }
  bool Visit(const MoveSource& source, const AnyMove& move) override {
    return Add(source, move.front()) && Sample(source, move);
  }

 private:
  template <typename MoveType>
  bool Sample(const MoveSource& source, const MoveType& piece) {
    // As a share of the footprint's radius, or of a far longer path's size.
    constexpr double kDeviation = 1.0 / 400;
    const double size = std::max(footprint_.radius(), source.magnitude / 16);
    const Pose last = piece.back();
    if (!piece.path.CanHalve() ||
        piece.path.ChordDeviation() / size +
                piece.HeadingDeviation(piece.front().forward, last.forward) <=
            kDeviation) {
      return Add(source, last);
    }
    const auto halves = piece.Halves();
    return Sample(source, halves[0]) && Sample(source, halves[1]);
  }

  bool Add(const MoveSource& source, const Pose& pose) {
    // A pose counts as one entry for every four corners.
    if (!log_.HasRoom(log_.poses_.size() *
                      ((footprint_.edges().size() + 3) / 4))) {
      return false;
    }
    Polygon& outline = log_.poses_.emplace_back();
    for (const SegmentFrame& edge : footprint_.edges()) {
      outline.push_back(source.origin() + pose.FromMover(edge.origin));
    }
    return true;
  }

  const Footprint& footprint_;
  WorkLog& log_;
};

void WorkLog::AddPoses(const Footprint& footprint, const Motion& motion,
                       Budget& budget) {
  PoseSampler sampler(footprint, *this);
  ForEachMove(motion, footprint.radius(), sampler, budget);
}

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
