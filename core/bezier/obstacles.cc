#include "core/bezier/obstacles.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "core/base/status.h"

namespace hullcast::bezier {
namespace {

constexpr int kStepsPerFrame = 20;

// Checks `layout`, and widens its bounds to its segments.
absl::Status Prepare(Layout& layout) {
  if (layout.segments.size() > kMaxSegments) {
    return OverLimit(layout.segments.size(),
                     " segments are more than the limit of ", kMaxSegments);
  }
  if (!layout.owners.empty() &&
      layout.owners.size() != layout.segments.size()) {
    return Invalid("there must be one owner for each segment, or none");
  }
  if (!layout.radii.empty() && layout.radii.size() != layout.segments.size()) {
    return Invalid("there must be one radius for each segment, or none");
  }
  for (size_t i = 0; i < layout.segments.size(); ++i) {
    const auto& [a, b] = layout.segments[i];
    if (!layout.radii.empty() && layout.radii[i] != 0 &&
        (a != b || !IsLength(layout.radii[i]))) {
      return Invalid(
          "segment ", i,
          " has a radius, so it must be a point, and the radius from 0 to ",
          kMaxCoordinate);
    }
    if (!InRange(a) || !InRange(b)) {
      return Invalid("segment ", i,
                     " must have finite coordinates, no larger than ",
                     kMaxCoordinate);
    }
    layout.bounds = layout.bounds.Including(a).Including(b);
  }
  if (layout.bounds.empty()) layout.bounds = {{0, 0}, {0, 0}};
  if (!InRange(layout.bounds.low) || !InRange(layout.bounds.high)) {
    return Invalid("its bounds must be no larger than ", kMaxCoordinate);
  }
  if (layout.unbounded_area != Owner::kNoArea) {
    layout.owners.resize(layout.segments.size());
  }
  return absl::OkStatus();
}

}  // namespace

Obstacles::Obstacles(Layout layout, Decomposition cells, Areas areas,
                     std::vector<SegmentFrame> frames)
    : layout_(std::move(layout)),
      cells_(std::move(cells)),
      areas_(std::move(areas)),
      frames_(std::move(frames)) {
  if (layout_.radii.empty()) return;
  least_radius_ = std::ranges::min(layout_.radii);
  greatest_radius_ = std::ranges::max(layout_.radii);
}

absl::StatusOr<Obstacles> Obstacles::Make(Layout layout) {
  Budget unlimited(nullptr, std::numeric_limits<int64_t>::max());
  return Make(std::move(layout), unlimited);
}

absl::StatusOr<Obstacles> Obstacles::Make(Layout layout, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Prepare(layout));
  HULLCAST_ASSIGN_OR_RETURN(Decomposition cells,
                            Decomposition::Build(layout.segments, budget));
  return Assemble(std::move(layout), std::move(cells), budget);
}

absl::StatusOr<Obstacles> Obstacles::MakeTransient(Layout layout,
                                                   size_t curve_count,
                                                   Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Prepare(layout));
  HULLCAST_ASSIGN_OR_RETURN(
      Decomposition cells,
      Decomposition::BuildTransient(layout.segments, curve_count, budget));
  return Assemble(std::move(layout), std::move(cells), budget);
}

absl::StatusOr<Obstacles> Obstacles::Assemble(Layout layout,
                                              Decomposition cells,
                                              Budget& budget) {
  HULLCAST_ASSIGN_OR_RETURN(Areas areas, Areas::Make(layout, cells, budget));
  std::vector<SegmentFrame> frames;
  frames.reserve(layout.segments.size());
  for (const Segment2& segment : layout.segments) {
    if (!budget.Spend(kStepsPerFrame)) return budget.status();
    frames.push_back(SegmentFrame::Of(segment));
  }
  return Obstacles(std::move(layout), std::move(cells), std::move(areas),
                   std::move(frames));
}

}  // namespace hullcast::bezier
