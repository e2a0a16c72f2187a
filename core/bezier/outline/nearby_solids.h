// The broad phase of BezierCheck among solids: uses the BVH to collect the
// solids that are in a band of heights and near some trajectories.

#ifndef HULLCAST_CORE_BEZIER_OUTLINE_NEARBY_SOLIDS_H_
#define HULLCAST_CORE_BEZIER_OUTLINE_NEARBY_SOLIDS_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/outline/section.h"
#include "core/solids/scene.h"

namespace hullcast::bezier {

inline constexpr size_t kMaxOutlineSegments = size_t{1} << 19;

// An error if `segments` is over that limit.
absl::Status CheckOutlineSize(size_t segments);

// The bounds of `set`, seen from above.
Rect PlanBounds(const solids::SolidSet& set, UpAxis up);

// The side of a square that would hold a few of `set`'s solids, if they were
// spread evenly.
double CellSizeOf(const solids::SolidSet& set, UpAxis up);

// The distance between two rectangles: 0 if they overlap.
double GapBetween(const Rect& a, const Rect& b);

class NearbySolids {
 public:
  NearbySolids(const solids::Subset& subset, Band band, UpAxis up);

  // Adds at least the solids whose bounds are within `reach` of `trajectory`,
  // which must be valid. A long curve is covered by the boxes of its pieces,
  // and is halved no more than `max_depth` times.
  absl::Status Add(Trajectory trajectory, double reach, int max_depth,
                   Budget& budget);
  absl::Status AddAll(Budget& budget);

  // Their indices in the subset's set.
  absl::Span<const uint32_t> Sorted();
  size_t size() const { return found_.size(); }

  const solids::Subset& subset() const { return subset_; }
  Band band() const { return band_; }
  UpAxis up() const { return up_; }

 private:
  template <int kSize>
  void Cover(const Piece<kSize>& piece, Point2 origin, double reach,
             int halvings_left, Budget& budget);
  void Search(const Rect& box, double reach, Budget& budget);
  absl::Status CheckLimits(const Budget& budget) const;

  solids::Subset subset_;
  Band band_;
  UpAxis up_;
  Rect bounds_;
  double cell_size_;
  // The latest search. Paths that fan out from one place repeat each other.
  Rect searched_;
  double searched_reach_ = 0;
  absl::flat_hash_set<uint32_t> is_found_;
  std::vector<uint32_t> found_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_OUTLINE_NEARBY_SOLIDS_H_
