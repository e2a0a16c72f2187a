#include "core/bezier/outline/nearby_solids.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/status.h"
#include "core/bezier/workspace.h"

namespace hullcast::bezier {
namespace {

constexpr int64_t kStepsPerSearch = 300;
constexpr int64_t kStepsPerSolidSeen = 20;

// A curve that needs more halvings than this is far larger than the map.
constexpr int kMostHalvings = 24;

double AreaOf(const Rect& box) {
  return (box.high.x - box.low.x) * (box.high.y - box.low.y);
}

// Rounding keeps order, so boxes that touch still touch as floats.
float Narrowed(double value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -kLargest, kLargest));
}

Rect FromAbove(const Box3f& box, UpAxis up) {
  const auto [mins, maxs] = SwapPlanAxes(up, box);
  return {{mins.x, mins.y}, {maxs.x, maxs.y}};
}

}  // namespace

absl::Status CheckOutlineSize(size_t segments) {
  if (segments <= kMaxOutlineSegments) return absl::OkStatus();
  return OverLimit(
      "heights: what lies near the path in this band has more "
      "than the limit of ",
      kMaxOutlineSegments, " segments");
}

Rect PlanBounds(const solids::SolidSet& set, UpAxis up) {
  return FromAbove(set.bounds(), up);
}

double CellSizeOf(const solids::SolidSet& set, UpAxis up) {
  constexpr double kSolidsPerSquare = 64;
  const double count = std::max<double>(set.size(), 1);
  return PlanBounds(set, up).LongerSide() * std::sqrt(kSolidsPerSquare / count);
}

double GapBetween(const Rect& a, const Rect& b) {
  const Point2 gap = {std::max({a.low.x - b.high.x, b.low.x - a.high.x, 0.0}),
                      std::max({a.low.y - b.high.y, b.low.y - a.high.y, 0.0})};
  return gap.x == 0 || gap.y == 0 ? gap.x + gap.y : Length(gap);
}

NearbySolids::NearbySolids(const solids::Subset& subset, Band band, UpAxis up)
    : subset_(subset),
      band_(band),
      up_(up),
      bounds_(PlanBounds(subset.set, up)),
      cell_size_(CellSizeOf(subset.set, up)) {}

absl::Status NearbySolids::Add(Trajectory trajectory, double reach,
                               int max_depth, Budget& budget) {
  ForEachLeg(trajectory, [&](const Leg& /*leg*/, const auto& curve) {
    // More than any test of the curve against a segment of the map can be off.
    const double error = 4 * ErrorBound(curve.whole.size(),
                                        curve.magnitude + reach +
                                            ManhattanLength(curve.origin()) +
                                            4 * MaxNorm(subset_.set.bounds()));
    Cover(curve.whole, curve.origin(), reach + error,
          std::min(max_depth, kMostHalvings), budget);
    return CheckLimits(budget).ok();
  });
  return CheckLimits(budget);
}

absl::Status NearbySolids::AddAll(Budget& budget) {
  Search(bounds_, 0, budget);
  return CheckLimits(budget);
}

template <int kSize>
void NearbySolids::Cover(const Piece<kSize>& piece, Point2 origin, double reach,
                         int halvings_left, Budget& budget) {
  const Rect box = piece.Bounds().Shifted(origin);
  if (!budget.Spend(piece.cost()) || size() > kMaxOutlineSegments ||
      GapBetween(box, bounds_) > reach ||
      (reach <= searched_reach_ && searched_.Contains(box))) {
    return;
  }
  if (halvings_left > 0 && box.LongerSide() > std::max(cell_size_, reach)) {
    for (const Piece<kSize>& half : piece.Halves()) {
      Cover(half, origin, reach, halvings_left - 1, budget);
    }
    return;
  }
  // Where it mostly overlaps the latest search, widen that one: the next
  // pieces are then likely to be inside it.
  const Rect both = searched_.Including(box.low).Including(box.high);
  const bool widens = !searched_.empty() &&
                      both.LongerSide() <= 2 * cell_size_ &&
                      AreaOf(both) <= AreaOf(searched_) + AreaOf(box);
  // Errors differ a little from one curve to the next.
  constexpr double kSlack = 0x1p-10;
  Search(widens ? both : box, reach + cell_size_ * kSlack, budget);
}

void NearbySolids::Search(const Rect& box, double reach, Budget& budget) {
  if (!budget.Spend(kStepsPerSearch)) return;
  searched_ = box;
  searched_reach_ = reach;
  const auto [low, high] = box.Grown(reach);
  const Box3f in_band = {{Narrowed(low.x), Narrowed(low.y), band_.low},
                         {Narrowed(high.x), Narrowed(high.y), band_.high}};
  const solids::SolidSet& set = subset_.set;
  set.ForEachNear(
      SwapPlanAxes(up_, in_band), subset_.mask, [&](uint32_t solid) {
        if (!budget.Spend(kStepsPerSolidSeen) || size() > kMaxOutlineSegments ||
            subset_.Excludes(set.label(solid))) {
          return;
        }
        // The corners of a wide reach's box may hold much that is out of reach.
        if (reach > cell_size_ &&
            GapBetween(box, FromAbove(set.bounds(solid), up_)) > reach) {
          return;
        }
        if (is_found_.insert(solid).second) found_.push_back(solid);
      });
}

// Each solid gives at least one segment.
absl::Status NearbySolids::CheckLimits(const Budget& budget) const {
  HULLCAST_RETURN_IF_ERROR(budget.status());
  return CheckOutlineSize(size());
}

absl::Span<const uint32_t> NearbySolids::Sorted() {
  std::ranges::sort(found_);
  return found_;
}

}  // namespace hullcast::bezier
