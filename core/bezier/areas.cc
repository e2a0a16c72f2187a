#include "core/bezier/areas.h"

#include <algorithm>
#include <cstddef>
#include <numbers>
#include <set>

#include "absl/container/inlined_vector.h"
#include "core/geometry/predicates.h"

namespace hullcast::bezier {
namespace {

constexpr int kStepsPerCandidate = 50;
constexpr int64_t kStepsPerExactTest = 3000;
constexpr int kStepsPerSquare = 40;
// For each square and each border. Only a dense cluster of segments, found
// again by very many searches, approaches this limit.
constexpr int64_t kAllowedSteps = 1000;

// A point level with `point` and left of every segment.
Point2 LeftOfAll(const Layout& layout, Point2 point) {
  return {std::nextafter(layout.bounds.low.x, -Rect::kInfinity), point.y};
}

// Sets `areas` to the area of each segment near `box` that passes `test`,
// unless `budget` runs out. `test` takes the segment, and a count of exact
// tests to add to. Returns what it spent on all but exact arithmetic.
template <typename Test>
int64_t FindAreasOfSegments(const Rect& box, Test test, const Layout& layout,
                            const Decomposition& cells, Candidates& areas,
                            Budget& budget) {
  cells.Find(box, areas);
  const int64_t steps = areas.steps() + kStepsPerCandidate * std::ssize(areas);
  if (!budget.Spend(steps) || areas.size() == 0) return steps;
  areas.MakeDistinct();
  uint32_t* out = areas.begin();
  for (const uint32_t segment : areas) {
    const uint32_t area = layout.owners[segment].area;
    if (area == Owner::kNoArea) continue;
    int exact_tests = 0;
    if (test(layout.segments[segment], exact_tests)) *out++ = area;
    if (exact_tests > 0 && !budget.Spend(kStepsPerExactTest * exact_tests)) {
      break;
    }
  }
  areas.Clear();
  areas.Keep(out - areas.begin());
  return steps;
}

// The same for the segments that `path` crosses.
int64_t FindCrossings(const Segment2& path, const Layout& layout,
                      const Decomposition& cells, Candidates& areas,
                      Budget& budget) {
  const auto crosses = [&](const Segment2& segment, int& exact_tests) {
    return CrossesWhenNudged(path, segment, exact_tests);
  };
  return FindAreasOfSegments(Rect::Around(path.a, path.b), crosses, layout,
                             cells, areas, budget);
}

// Sets `areas` to those that hold the end of `path`, in order, given those that
// hold its start.
void FollowAreas(const Segment2& path, absl::Span<const uint32_t> at_start,
                 const Layout& layout, const Decomposition& cells,
                 Candidates& areas, Budget& budget) {
  FindCrossings(path, layout, cells, areas, budget);
  std::ranges::copy(at_start, areas.Room(at_start.size()));
  areas.Keep(at_start.size());
  if (areas.size() < 2) return;

  // The end is in each area that is listed an odd number of times.
  std::ranges::sort(areas);
  uint32_t* out = areas.begin();
  for (const uint32_t area : areas) {
    if (out != areas.begin() && out[-1] == area) {
      --out;
    } else {
      *out++ = area;
    }
  }
  areas.Clear();
  areas.Keep(out - areas.begin());
}

// Sets `areas` to those with `point` on their border, in order.
void FindBorders(Point2 point, const Layout& layout, const Decomposition& cells,
                 Candidates& areas, Budget& budget) {
  const auto holds = [&](const Segment2& segment, int& exact_tests) {
    const auto [low, high] = Rect::Around(segment.a, segment.b);
    return low.x <= point.x && point.x <= high.x && low.y <= point.y &&
           point.y <= high.y &&
           Orientation(segment.a, segment.b, point, exact_tests) == 0;
  };
  FindAreasOfSegments({point, point}, holds, layout, cells, areas, budget);
  std::ranges::sort(areas);
}

}  // namespace

Point2 Areas::Anchor(const Decomposition& cells, int column, int row) {
  // Near the middle, but off round numbers, where exact arithmetic is needed.
  return Corner(cells, column + std::numbers::inv_sqrtpi,
                row + std::numbers::log10e);
}

std::vector<Areas::Run> Areas::ListRuns(const Layout& layout) {
  std::vector<Run> runs;
  for (uint32_t segment = 0; segment < layout.owners.size(); ++segment) {
    const uint32_t area = layout.owners[segment].area;
    if (area != Owner::kNoArea && (runs.empty() || runs.back().area != area)) {
      runs.push_back({area, segment});
    }
  }
  std::ranges::sort(runs);
  return runs;
}

absl::StatusOr<Areas> Areas::Make(const Layout& layout,
                                  const Decomposition& cells, Budget& budget) {
  Areas areas;
  areas.runs_ = ListRuns(layout);
  if (layout.unbounded_area == Owner::kNoArea && areas.runs_.empty()) {
    return areas;
  }
  const int rows = cells.band_count() * kRowsPerBand;
  const size_t count = static_cast<size_t>(rows) * cells.column_count();
  areas.squares_.reserve(count);
  int64_t allowance =
      kAllowedSteps * static_cast<int64_t>(count + cells.border_count());
  Candidates crossed;
  for (int row = 0; row < rows && allowance > 0; ++row) {
    Point2 from = LeftOfAll(layout, Anchor(cells, 0, row));
    std::set<uint32_t> within = {layout.unbounded_area};
    within.erase(Owner::kNoArea);
    for (int column = 0; column < cells.column_count() && allowance > 0;
         ++column) {
      const Point2 to = Anchor(cells, column, row);
      allowance -= FindCrossings({from, to}, layout, cells, crossed, budget);
      if (!budget.status().ok()) return budget.status();
      for (const uint32_t area : crossed) {
        if (within.erase(area) == 0) within.insert(area);
      }
      from = to;
      const Rect box = {Corner(cells, column, row),
                        Corner(cells, column + 1, row + 1)};
      Square& square = areas.squares_.emplace_back();
      square.is_touched = cells.FindsAny(box, crossed);
      const int64_t steps = kStepsPerSquare + crossed.steps();
      if (!budget.Spend(steps)) return budget.status();
      allowance -= steps;
      if (within.empty()) continue;
      square.area = within.size() > 1
                        ? kSeveralAreas
                        : std::min(*within.begin(), kSeveralAreas);
    }
  }
  // Queries classify the remaining squares on demand, within their own budgets.
  areas.squares_.resize(count, {.area = kSeveralAreas, .is_touched = 1});
  return areas;
}

void Areas::ListAround(Point2 point, const Layout& layout,
                       const Decomposition& cells, Candidates& areas,
                       Budget& budget) const {
  const size_t index = IndexOf(point, cells);
  const auto row = static_cast<int>(index / cells.column_count());
  const auto own_column = static_cast<int>(index % cells.column_count());
  int column = own_column;
  const Square* const squares = &squares_[index - column];
  while (column >= 0 && squares[column].area == kSeveralAreas) --column;
  const bool anchored = column >= 0;
  const Point2 from =
      anchored ? Anchor(cells, column, row) : LeftOfAll(layout, point);
  const uint32_t start =
      anchored ? squares[column].area : layout.unbounded_area;
  const size_t start_count = start != Owner::kNoArea ? 1 : 0;

  FollowAreas({from, point}, {&start, start_count}, layout, cells, areas,
              budget);
  if (!budget.Spend(own_column - column)) areas.Clear();
}

bool Areas::Contain(Point2 point, const Layout& layout,
                    const Decomposition& cells, Candidates& scratch,
                    Budget& budget, AreaCursor* cursor) const {
  const Occupancy known = LookUp(point, cells);
  if (known != Occupancy::kUnknown) return known == Occupancy::kBlocked;
  if (cursor != nullptr && cursor->point &&
      ManhattanLength(point - *cursor->point) <= 2 * cells.grain()) {
    FollowAreas({*cursor->point, point}, cursor->areas, layout, cells, scratch,
                budget);
  } else {
    ListAround(point, layout, cells, scratch, budget);
  }
  if (cursor != nullptr) {
    cursor->point = point;
    cursor->areas.assign(scratch.begin(), scratch.end());
  }
  return scratch.size() > 0;
}

uint32_t Areas::LowestAround(Point2 point, const Layout& layout,
                             const Decomposition& cells, Candidates& scratch,
                             Budget& budget) const {
  if (squares_.empty()) return Owner::kNoArea;
  const Square square = squares_[IndexOf(point, cells)];
  if (!square.is_touched && square.area != kSeveralAreas) return square.area;
  ListAround(point, layout, cells, scratch, budget);
  const absl::InlinedVector<uint32_t, 16> around(scratch.begin(),
                                                 scratch.end());
  if (around.empty()) return Owner::kNoArea;
  FindBorders(point, layout, cells, scratch, budget);
  const auto lowest = std::ranges::find_if(around, [&](uint32_t area) {
    return !std::ranges::binary_search(scratch, area);
  });
  return lowest == around.end() ? Owner::kNoArea : *lowest;
}

uint32_t Areas::FirstSegmentOf(uint32_t area) const {
  const auto run = std::ranges::lower_bound(runs_, area, {}, &Run::area);
  return run != runs_.end() && run->area == area ? run->segment : kNoSegment;
}

}  // namespace hullcast::bezier
