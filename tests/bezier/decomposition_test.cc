#include "core/bezier/decomposition.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "core/bezier/obstacles.h"
#include "gtest/gtest.h"
#include "tests/bezier/twin.h"
#include "tests/support/instruction_sets.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

constexpr Rect kSquare = {{0, 0}, {100, 100}};

// Everything that the textbook algorithm forbids.
std::vector<Segment2> AwkwardSegments() {
  auto random = Seeded(1);
  std::vector<Segment2> segments;
  for (int i = 0; i < 300; ++i) {
    const Points ends = RandomCurve(random, kSquare, 20, 1);
    const double y = i / 3.0;
    segments.push_back({ends[0], ends[1]});                  // Crossing.
    segments.push_back({{50, y}, {50, y + 1}});              // Overlapping.
    segments.push_back({{50, y}, {51, y}});                  // On one x.
    segments.push_back({{70, y}, {70 + 1e-13 * i, y + 2}});  // Barely leaning.
    if (i % 10 != 0) continue;
    segments.push_back({ends[1], ends[0]});   // Repeated.
    segments.push_back({ends[0], ends[0]});   // A point.
    segments.push_back({{20, 20}, ends[0]});  // A fan.
  }
  return segments;
}

std::vector<Segment2> LongParallelSegments(int count) {
  auto random = Seeded(2);
  std::uniform_real_distribution<double> slide(0, 10);
  std::vector<Segment2> segments;
  for (int i = 0; i < count; ++i) {
    const Point2 foot = {30.0 * i / count, 0};
    segments.push_back({foot + Point2{1, 1} * slide(random),
                        foot + Point2{1, 1} * (60 + slide(random))});
  }
  return segments;
}

Decomposition Decompose(const std::vector<Segment2>& segments) {
  Budget budget;
  return Decomposition::Build(segments, budget).value();
}

// Whether some of `segment` is more than `depth` inside a convex `cell`.
bool Enters(const Segment2& segment, const Points& cell, double depth) {
  double first = 0;
  double last = 1;
  for (size_t i = 0; i < cell.size(); ++i) {
    const Point2 edge = cell[(i + 1) % cell.size()] - cell[i];
    if (Length(edge) < depth) continue;
    const double a = Cross(edge, segment.a - cell[i]) / Length(edge) - depth;
    const double b = Cross(edge, segment.b - cell[i]) / Length(edge) - depth;
    if (a <= 0 && b <= 0) return false;
    if (a < 0) first = std::max(first, a / (a - b));
    if (b < 0) last = std::min(last, a / (a - b));
  }
  return first < last;
}

TEST(Decomposition, CellsTileTheMapAndHoldNoSegment) {
  const std::vector<Segment2> segments = AwkwardSegments();
  Rect bounds;
  for (const auto& [a, b] : segments) bounds = bounds.Including(a).Including(b);
  double total = 0;
  for (const Points& cell : Decompose(segments).Cells(bounds)) {
    double area = 0;
    for (size_t i = 2; i < cell.size(); ++i) {
      area += Cross(cell[i - 1] - cell[0], cell[i] - cell[0]) / 2;
    }
    total += area;
    if (area < 1e-9) continue;
    ASSERT_TRUE(std::ranges::none_of(segments, [&](const Segment2& segment) {
      return Enters(segment, cell, 1e-7);
    })) << Describe(cell);
  }
  const Point2 size = bounds.high - bounds.low;
  EXPECT_NEAR(total, size.x * size.y, 1e-6);
}

TEST(Decomposition, FindsEverySegmentAtEachOfItsPoints) {
  for (const auto& segments : {AwkwardSegments(), LongParallelSegments(3000)}) {
    const Decomposition cells = Decompose(segments);
    test::ForEachInstructionSet([&] {
      Candidates found;
      for (uint32_t i = 0; i < segments.size(); ++i) {
        for (const double t : {0.0, 0.01, 1.0 / 3, 0.5, 0.9, 1.0}) {
          const Point2 point = Lerp(segments[i].a, segments[i].b, t);
          cells.Find({point, point}, found);
          ASSERT_NE(std::ranges::find(found, i), found.end()) << i << " " << t;
        }
      }
    });
  }
}

TEST(Decomposition, CullsWithoutLosingAContact) {
  const Obstacles map = Make({.segments = AwkwardSegments()});
  auto random = Seeded(3);
  for (int i = 0; i < 60; ++i) {
    ASSERT_TRUE(AgreesWithEverySegment(
        map, RandomCurve(random, kSquare, 1 + i % 12), i % 3 == 0 ? 2 : 0));
  }
  EXPECT_TRUE(AgreesWithEverySegment(map, {{50, -5}, {50, 105}}));
  EXPECT_TRUE(AgreesWithEverySegment(map, {{70, 30}, {70, 40}}));
}

// Boxes cannot tell these apart, but cells can.
TEST(Decomposition, SeparatesLongParallelSegmentsInNLogNSpace) {
  for (const int count : {2000, 20000}) {
    const Decomposition cells = Decompose(LongParallelSegments(count));
    EXPECT_LT(cells.border_count(), 1.5 * count * std::log2(count));
    Candidates found;
    cells.Find({{50, 35}, {50, 35}}, found);
    EXPECT_LT(found.size(), 130);
  }
}

TEST(Decomposition, RefusesAMapOfTooManyCrossingsButNotARequest) {
  Layout net;
  for (int i = 0; i < 3000; ++i) {
    net.Add({{0, 1.0 * i}, {3000, i + 0.5}});
    net.Add({{1.0 * i, 0}, {i + 0.5, 3000}});
  }
  EXPECT_TRUE(test::FailsWith(Obstacles::Make(net), "cross too often"));
  Budget budget;
  ASSERT_OK_AND_ASSIGN(const Obstacles brief,
                       Obstacles::MakeTransient(net, 1'000'000, budget));
  EXPECT_TRUE(AgreesWithEverySegment(brief, {{5.3, 7.4}, {9.1, 8.8}}));
}

}  // namespace
}  // namespace hullcast::bezier
