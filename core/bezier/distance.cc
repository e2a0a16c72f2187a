// Branch and bound. Points of the curve give upper bounds on the distance, and
// a piece is pruned if its convex hull is no nearer than the best of those.

#include "core/bezier/distance.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/bezier/broad_phase.h"
#include "core/bezier/pair.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {
namespace {

// The nearest approach so far. Its point is worked out only at the end of a
// leg.
struct Best {
  double distance = Rect::kInfinity;
  double t = 0;
  uint32_t segment = 0;
};

template <int kSize>
class NearestVisitor {
 public:
  NearestVisitor(const LocalCurve<kSize>& curve, const ObstacleSet& set,
                 Best& best, Workspace& workspace, Budget& budget)
      : curve_(curve),
        set_(set),
        best_(best),
        workspace_(workspace),
        budget_(budget) {}

  // Makes the best distance finite, and roughly right, so that the broad phase
  // can cull.
  void Seed() {
    const Decomposition& cells = set_.obstacles.cells();
    Candidates& found = workspace_.candidates;
    const Point2 start = curve_.points.front();
    const Rect& bounds = set_.obstacles.bounds();
    const Point2 centre = {std::clamp(start.x, bounds.low.x, bounds.high.x),
                           std::clamp(start.y, bounds.low.y, bounds.high.y)};
    // Where segments are dense, even a box of the grain's size holds too many.
    const double least =
        std::clamp(curve_.magnitude, cells.grain() * 0x1p-20, cells.grain());
    cells.FindAround(centre, least, Rect::kInfinity, found);
    OfferEnds(curve_.whole, found);
  }

  double reach() const { return best_.distance; }
  double least_span() const { return 0; }
  bool Wants(double /*t*/) const { return true; }

  bool Visit(const Piece<kSize>& piece, Candidates& candidates) {
    // Refinement is expensive, so tighten the upper bound first.
    if (!OfferEnds(piece, candidates)) return false;
    for (const uint32_t segment : candidates) {
      if (!budget_.Spend(piece.cost())) return false;
      const Pair<kSize> pair = PairWith(segment);
      const Piece<kSize> framed = pair.InFrame(piece);
      if (pair.Gap(framed.Bounds()) < best_.distance) {
        Refine(pair, segment, framed, pair.TightGap(framed));
      }
    }
    return true;
  }

 private:
  Pair<kSize> PairWith(uint32_t segment) const {
    return {curve_, set_.obstacles.frame(segment), 0};
  }

  void Offer(double distance, double t, uint32_t segment) {
    if (distance < best_.distance) {
      best_ = {distance, t, set_.first_segment + segment};
    }
  }

  bool OfferEnds(const Piece<kSize>& piece, Candidates& candidates) {
    workspace_.segments_tested += candidates.size();
    for (const uint32_t segment : candidates) {
      if (!budget_.Spend(piece.cost())) return false;
      const Pair<kSize> pair = PairWith(segment);
      const Piece<kSize> framed = pair.InFrame(piece);
      Offer(pair.Distance(framed.front()), piece.start, segment);
      Offer(pair.Distance(framed.back()), piece.start + piece.span, segment);
    }
    return true;
  }

  // No point of `piece` is nearer than `gap`.
  void Refine(const Pair<kSize>& pair, uint32_t segment,
              const Piece<kSize>& piece, double gap) {
    if (std::max(gap, 0.0) >= best_.distance - pair.error()) return;
    if (!piece.CanHalve() || !budget_.Spend(3 * piece.cost())) return;
    const auto halves = piece.Halves();
    Offer(pair.Distance(halves[1].front()), halves[1].start, segment);
    const std::array gaps = {pair.TightGap(halves[0]),
                             pair.TightGap(halves[1])};
    const int nearer = gaps[1] < gaps[0] ? 1 : 0;
    Refine(pair, segment, halves[nearer], gaps[nearer]);
    Refine(pair, segment, halves[1 - nearer], gaps[1 - nearer]);
  }

  const LocalCurve<kSize>& curve_;
  const ObstacleSet& set_;
  Best& best_;
  Workspace& workspace_;
  Budget& budget_;
};

}  // namespace

std::optional<Nearest> FindNearest(const Scene& scene, Trajectory trajectory,
                                   Workspace& workspace, Budget& budget) {
  std::optional<Nearest> nearest;
  Best best;
  ForEachLeg(trajectory, [&](const Leg& leg, const auto& curve) {
    const double before = best.distance;
    const bool finished =
        ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
          if (set.obstacles.segments().empty()) return true;
          NearestVisitor visitor(curve, set, best, workspace, budget);
          if (best.distance == Rect::kInfinity) visitor.Seed();
          return BroadPhase(curve, set.obstacles.cells(), visitor,
                            workspace.candidates, budget)
              .Run();
        });
    if (best.distance < before) {
      // They do not touch, even if rounding makes it look so.
      nearest = {std::max(best.distance, std::numeric_limits<double>::min()),
                 leg.At(best.t, best.segment, false)};
    }
    return finished;
  });
  return nearest;
}

}  // namespace hullcast::bezier
