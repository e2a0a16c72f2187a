// The sections of some solids, as blocked areas to check curves against.

#ifndef HULLCAST_CORE_BEZIER_OUTLINE_OUTLINE_H_
#define HULLCAST_CORE_BEZIER_OUTLINE_OUTLINE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "core/base/budget.h"
#include "core/bezier/check.h"
#include "core/bezier/obstacles.h"
#include "core/bezier/outline/nearby_solids.h"

namespace hullcast::bezier {

// Immutable, so threads may share it.
class Outline {
 public:
  // Segments are numbered in the order of their solids, and `thin_segments`
  // follow. So any two outlines order the segments that they share alike.
  // `curve_count` is as in Obstacles::MakeTransient(). Without it, the outline
  // is decomposed in full.
  static absl::StatusOr<Outline> Make(NearbySolids solids,
                                      absl::Span<const Segment2> thin_segments,
                                      std::optional<size_t> curve_count,
                                      Budget& budget);

  // Of every solid of `subset` in `band`, decomposed for many curves.
  static absl::StatusOr<Outline> MakeWhole(const solids::Subset& subset,
                                           Band band, UpAxis up,
                                           Budget& budget);

  const Obstacles& obstacles() const { return obstacles_; }

  // Takes a contact with a segment of obstacles(). Sets its `solid`, and
  // renumbers its `segment` as a side of that solid's section. One of the thin
  // segments has solids::kNoSolid, and its index among them.
  void Identify(Contact& contact) const {
    const Feature& feature =
        features_[obstacles_.owner(contact.segment).feature];
    contact.solid = feature.solid;
    contact.segment -= feature.first_segment;
  }

  // An estimate of the memory that it holds.
  size_t bytes() const;

 private:
  struct Feature {
    uint32_t solid;
    uint32_t first_segment;
  };

  Outline(Obstacles obstacles, std::vector<Feature> features)
      : obstacles_(std::move(obstacles)), features_(std::move(features)) {}

  Obstacles obstacles_;
  std::vector<Feature> features_;
};

}  // namespace hullcast::bezier

#endif  // HULLCAST_CORE_BEZIER_OUTLINE_OUTLINE_H_
