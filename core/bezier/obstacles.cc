#include "core/bezier/obstacles.h"

#include <limits>
#include <utility>

#include "core/base/status.h"
#include "core/bezier/piece.h"

namespace hullcast::bezier {
namespace {

// With fewer segments or curves than these, decomposing costs more than it
// saves.
constexpr size_t kSegmentsWorthDividing = 64;
constexpr size_t kCurvesWorthDividing = 1000;
// How much work to risk, for each segment, on a brief decomposition.
constexpr int64_t kBriefStepsPerSegment = 2000;

// A small budget for work that may be given up, whose steps count against a
// larger one too, so that it can be interrupted.
class Trial final : private Interrupt {
 public:
  Trial(int64_t steps, Budget& outer) : budget_(this, steps), outer_(outer) {}

  Budget& budget() { return budget_; }

 private:
  absl::Status Check() const override {
    const int64_t before = std::exchange(passed_on_, budget_.spent());
    return outer_.Spend(passed_on_ - before) ? absl::OkStatus()
                                             : outer_.status();
  }

  Budget budget_;
  Budget& outer_;
  mutable int64_t passed_on_ = 0;
};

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
  for (size_t i = 0; i < layout.segments.size(); ++i) {
    const auto& [a, b] = layout.segments[i];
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

SegmentFrame FrameOf(const Segment2& segment) {
  const double length = Length(segment.b - segment.a);
  // So short a segment is a point, to within every error bound.
  if (length < kLeastError / 4) return {segment.a, {1, 0}, 0};
  return {segment.a, (segment.b - segment.a) / length, length};
}

}  // namespace

absl::StatusOr<Obstacles> Obstacles::Create(Layout layout) {
  Budget unlimited(nullptr, std::numeric_limits<int64_t>::max());
  return Create(std::move(layout), unlimited);
}

absl::StatusOr<Obstacles> Obstacles::Create(Layout layout, Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Prepare(layout));
  HULLCAST_ASSIGN_OR_RETURN(Decomposition cells,
                            Decomposition::Build(layout.segments, budget));
  return Obstacles(std::move(layout), std::move(cells));
}

absl::StatusOr<Obstacles> Obstacles::CreateBrief(Layout layout,
                                                 size_t curve_count,
                                                 Budget& budget) {
  HULLCAST_RETURN_IF_ERROR(Prepare(layout));
  if (layout.segments.size() >= kSegmentsWorthDividing &&
      curve_count >= kCurvesWorthDividing) {
    Trial trial(kBriefStepsPerSegment * std::ssize(layout.segments), budget);
    auto cells = Decomposition::Build(layout.segments, trial.budget());
    if (!budget.status().ok()) return budget.status();
    if (cells.ok()) return Obstacles(std::move(layout), *std::move(cells));
  }
  Decomposition cells = Decomposition::Undivided(layout.segments);
  return Obstacles(std::move(layout), std::move(cells));
}

Obstacles::Obstacles(Layout layout, Decomposition cells)
    : layout_(std::move(layout)),
      cells_(std::move(cells)),
      areas_(layout_, cells_) {
  frames_.reserve(layout_.segments.size());
  for (const Segment2& segment : layout_.segments) {
    frames_.push_back(FrameOf(segment));
  }
}

}  // namespace hullcast::bezier
