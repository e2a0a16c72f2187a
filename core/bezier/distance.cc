// Branch and bound, in two phases. The broad phase finds the segments that may
// be nearest: points of the curve give upper bounds on the distance, and hulls
// give lower bounds. Each of those segments is then measured alone, from the
// whole curve. So the answer does not depend, even in its last bit, on the
// decomposition or on segments that are further away.

#include "core/bezier/distance.h"

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>
#include <utility>

#include "core/bezier/broad_phase.h"
#include "core/bezier/pair.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {
namespace {

// Where one leg comes nearest to a segment.
struct Approach {
  double distance = Rect::kInfinity;
  double t = 0;
  uint32_t segment = 0;
};

// Finds the nearest approach of a curve to one segment, to within twice the
// pair's error.
template <int kSize>
class PairDistance {
 public:
  PairDistance(const Pair<kSize>& pair, Budget& budget)
      : pair_(pair), budget_(budget) {}

  Approach Measure(const Piece<kSize>& whole) && {
    const Piece<kSize> framed = pair_.InFrame(whole);
    Offer(framed.front(), 0);
    Offer(framed.back(), 1);
    Refine(framed, pair_.TightGap(framed));
    return best_;
  }

 private:
  void Offer(Point2 point, double t) {
    const double distance = pair_.Distance(point) - pair_.clearance();
    if (distance < best_.distance) best_ = {distance, t};
  }

  // No point of `piece` is nearer than `gap`.
  void Refine(const Piece<kSize>& piece, double gap) {
    if (std::max(gap - pair_.clearance(), 0.0) >=
        best_.distance - pair_.error()) {
      return;
    }
    if (!piece.CanHalve() || !budget_.Spend(3 * piece.cost())) return;
    const auto halves = piece.Halves();
    Offer(halves[1].front(), halves[1].start);
    const std::array gaps = {pair_.TightGap(halves[0]),
                             pair_.TightGap(halves[1])};
    const int nearer = gaps[1] < gaps[0] ? 1 : 0;
    Refine(halves[nearer], gaps[nearer]);
    Refine(halves[1 - nearer], gaps[1 - nearer]);
  }

  const Pair<kSize>& pair_;
  Budget& budget_;
  Approach best_;
};

template <int kSize>
class NearestVisitor {
 public:
  // The final distance is at most `limit`, which this lowers.
  NearestVisitor(const LocalCurve<kSize>& curve, const ObstacleSet& set,
                 double& limit, Approach& best, Workspace& workspace,
                 Budget& budget)
      : curve_(curve),
        set_(set),
        limit_(limit),
        best_(best),
        workspace_(workspace),
        budget_(budget) {
    workspace_.decided.Clear();
  }

  // Makes the limit finite, and roughly right, so that the broad phase can
  // cull.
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

  // The limit, and twice the error of any pair that is so near.
  double reach() const {
    const double limit = limit_ + set_.obstacles.greatest_radius();
    return limit + 2 * ErrorBound(curve_.whole.size(),
                                  2 * (curve_.magnitude + limit) +
                                      4 * set_.obstacles.bounds().LongerSide());
  }
  double least_span() const { return 0; }
  bool Wants(double /*t*/) const { return true; }

  bool Visit(const Piece<kSize>& piece, Candidates& candidates) {
    // Lower the limit first, so that more is culled.
    if (!OfferEnds(piece, candidates)) return false;
    for (const uint32_t segment : candidates) {
      if (!budget_.Spend(piece.cost())) return false;
      const Pair<kSize> pair = PairWith(segment);
      const Piece<kSize> framed = pair.InFrame(piece);
      if (pair.Gap(framed.Bounds()) - pair.clearance() - 2 * pair.error() >
          limit_) {
        continue;
      }
      const double least = LowerBound(pair, framed, kHalvingsToCull);
      if (least > limit_) continue;
      if (waiting_count_ == waiting_.size()) MeasureWaiting();
      waiting_[waiting_count_++] = {least, segment};
    }
    return true;
  }

  // Measures the segments that may still be nearest, likeliest first.
  void MeasureWaiting() {
    const auto waiting = absl::MakeSpan(waiting_.data(), waiting_count_);
    std::ranges::sort(waiting, {}, &Waiting::least);
    for (const auto [least, segment] : waiting) {
      if (least > limit_) break;
      if (workspace_.decided.Contains(segment)) continue;
      workspace_.decided.Insert(segment);
      const Pair<kSize> pair = PairWith(segment);
      Approach approach = PairDistance(pair, budget_).Measure(curve_.whole);
      approach.segment = set_.first_segment + segment;
      if (std::tie(approach.distance, approach.segment) <
          std::tie(best_.distance, best_.segment)) {
        best_ = approach;
      }
      limit_ = std::min(limit_, approach.distance);
    }
    waiting_count_ = 0;
  }

 private:
  struct Waiting {
    double least;
    uint32_t segment;
  };

  static constexpr int kHalvingsToCull = 3;

  // The pair's clearance is the radius of a disc, which distances exclude.
  Pair<kSize> PairWith(uint32_t segment) const {
    return {curve_, set_.obstacles.frame(segment),
            set_.obstacles.radius(segment)};
  }

  // Measuring the pair gives at most three errors more than any of its points.
  void Offer(const Pair<kSize>& pair, Point2 point) {
    limit_ = std::min(
        limit_, pair.Distance(point) - pair.clearance() + 3 * pair.error());
  }

  bool OfferEnds(const Piece<kSize>& piece, Candidates& candidates) {
    workspace_.segments_tested += candidates.size();
    for (const uint32_t segment : candidates) {
      if (!budget_.Spend(piece.cost())) return false;
      const Pair<kSize> pair = PairWith(segment);
      const Piece<kSize> framed = pair.InFrame(piece);
      Offer(pair, framed.front());
      Offer(pair, framed.back());
    }
    return true;
  }

  // Measuring the pair gives no less than this on `piece`.
  double LowerBound(const Pair<kSize>& pair, const Piece<kSize>& piece,
                    int halvings) {
    const double least =
        pair.TightGap(piece) - pair.clearance() - 2 * pair.error();
    if (least > limit_ || halvings == 0 || !budget_.Spend(3 * piece.cost())) {
      return least;
    }
    const auto halves = piece.Halves();
    Offer(pair, halves[1].front());
    return std::min(LowerBound(pair, halves[0], halvings - 1),
                    LowerBound(pair, halves[1], halvings - 1));
  }

  const LocalCurve<kSize>& curve_;
  const ObstacleSet& set_;
  double& limit_;
  Approach& best_;
  Workspace& workspace_;
  Budget& budget_;
  std::array<Waiting, 32> waiting_;
  size_t waiting_count_ = 0;
};

}  // namespace

std::optional<Nearest> FindNearest(const Scene& scene, Trajectory trajectory,
                                   Workspace& workspace, Budget& budget) {
  std::optional<Nearest> nearest;
  double limit = Rect::kInfinity;
  ForEachLeg(trajectory, [&](const Leg& leg, const auto& curve) {
    Approach best;
    const bool finished =
        ForEachObstacleSet(scene, [&](const ObstacleSet& set) {
          if (set.obstacles.segments().empty()) return true;
          NearestVisitor visitor(curve, set, limit, best, workspace, budget);
          if (limit == Rect::kInfinity) visitor.Seed();
          const bool goes_on = BroadPhase(curve, set.obstacles.cells(), visitor,
                                          workspace.candidates, budget)
                                   .Run();
          visitor.MeasureWaiting();
          return goes_on;
        });
    // They do not touch, even if rounding makes it look so.
    const double distance =
        std::max(best.distance, std::numeric_limits<double>::min());
    if (distance < (nearest ? nearest->distance : Rect::kInfinity)) {
      nearest = {distance, leg.At(best.t, best.segment, false)};
    }
    return finished;
  });
  return nearest;
}

}  // namespace hullcast::bezier
