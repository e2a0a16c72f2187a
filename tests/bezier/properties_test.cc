// What must hold of any scene, and what a query may cost.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numbers>
#include <random>
#include <utility>
#include <vector>

#include "core/bezier/check.h"
#include "gtest/gtest.h"
#include "tests/bezier/twin.h"
#include "tests/support/allocations.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

using test::FailsWith;

constexpr Rect kSquare = {{0, 0}, {32, 32}};

// On a lattice of quarters, halving and shifting are exact, so the properties
// hold for grazes too, and grazes are common.
Points LatticeCurve(std::mt19937_64& random, double length, int degree) {
  Points curve = RandomCurve(random, kSquare, length, degree);
  for (Point2& p : curve) {
    p = Point2{std::round(4 * p.x), std::round(4 * p.y)} / 4;
  }
  return curve;
}

Layout LatticeLayout(std::mt19937_64& random) {
  Layout layout;
  for (int i = 0; i < 80; ++i) {
    const Points ends = LatticeCurve(random, i % 4, 1);
    layout.Add({ends[0], ends[1]});
  }
  for (uint32_t area = 1; area < 4; ++area) {
    const Points ring = LatticeCurve(random, 25, 3);
    for (size_t i = 0; i < ring.size(); ++i) {
      layout.Add({ring[i], ring[(i + 1) % ring.size()]}, {.area = area});
    }
  }
  return layout;
}

uint32_t KeyOf(const Contact& contact) {
  return contact.inside ? kNoSegment : contact.segment;
}

// Each segment's first contact, where every curve takes `span` of the time.
std::map<uint32_t, double> Times(const Result& result, double span = 1) {
  std::map<uint32_t, double> times;
  for (const Contact& contact : result.contacts) {
    times.emplace(KeyOf(contact), (contact.curve + contact.t) * span);
  }
  return times;
}

void ExpectSame(const Result& wanted, const Result& result, double span = 1) {
  EXPECT_EQ(result.verdict, wanted.verdict);
  EXPECT_NEAR(result.nearest->distance, wanted.nearest->distance, 1e-10);
  const auto times = Times(result, span);
  ASSERT_EQ(times.size(), wanted.contacts.size());
  for (const Contact& contact : wanted.contacts) {
    EXPECT_NEAR(times.at(KeyOf(contact)), contact.t, 2 * kTimeTolerance);
  }
}

TEST(Property, SplittingACurveChangesNothing) {
  auto random = Seeded(1);
  const Obstacles map = Make(LatticeLayout(random));
  for (int i = 0; i < 600; ++i) {
    const Points curve = LatticeCurve(random, 1 + i % 11, 1 + i % 5);
    const Options options = {.clearance = i % 3 * 0.25, .distance = true};
    SCOPED_TRACE(Describe(curve));
    std::vector<Points> halves;
    for (const auto& half : Piece<kAnySize>::Whole(curve).Halves()) {
      Points& points = halves.emplace_back();
      for (const Point2 p : half.all()) points.push_back(p + curve[0]);
    }
    ExpectSame(Check({&map}, {curve}, options), Check({&map}, halves, options),
               0.5);
  }
}

TEST(Property, ABiggerClearanceNeverHitsLater) {
  auto random = Seeded(2);
  const Obstacles map = Make(LatticeLayout(random));
  for (int i = 0; i < 200; ++i) {
    const Points curve = LatticeCurve(random, 1 + i % 11, i % 5);
    SCOPED_TRACE(Describe(curve));
    std::map<uint32_t, double> smaller;
    for (const double clearance : {0.0, 1e-15, 0.25, 0.3, 2.0, 9.0, 1e300}) {
      const auto times =
          Times(Check({&map}, {curve}, {.clearance = clearance}));
      for (const auto& [segment, t] : smaller) {
        ASSERT_TRUE(times.contains(segment)) << clearance;
        ASSERT_LE(times.at(segment), t + 2 * kTimeTolerance) << clearance;
      }
      const Options verdict = {.report = Report::kVerdict,
                               .clearance = clearance};
      ASSERT_EQ(Check({&map}, {curve}, verdict).verdict == Verdict::kCollision,
                times.size() > times.count(kNoSegment));
      smaller = times;
    }
    EXPECT_EQ(smaller.size() - smaller.count(kNoSegment),
              map.segments().size());
  }
}

TEST(Property, MirroredAndShiftedScenesAgree) {
  auto random = Seeded(3);
  const Layout layout = LatticeLayout(random);
  const Obstacles map = Make(layout);
  using Move = Point2 (*)(Point2);
  for (const Move move : std::vector<Move>{
           [](Point2 p) { return Point2{-p.x, p.y}; },
           [](Point2 p) { return Point2{p.y, p.x}; },
           [](Point2 p) { return Point2{p.x + 0x1p49, p.y - 5e6}; }}) {
    Layout moved_layout = layout;
    for (Segment2& s : moved_layout.segments) s = {move(s.a), move(s.b)};
    const Obstacles moved_map = Make(moved_layout);
    for (int i = 0; i < 300; ++i) {
      const Points curve = LatticeCurve(random, 1 + i % 11, i % 5);
      const Options options = {.clearance = i % 3 * 0.25, .distance = true};
      SCOPED_TRACE(Describe(curve));
      Points moved = curve;
      std::ranges::transform(curve, moved.begin(), move);
      ExpectSame(Check({&map}, {curve}, options),
                 Check({&moved_map}, {moved}, options));
    }
  }
}

TEST(Property, AMapOfOnePointWorksAtAnyDistance) {
  for (const double x : {0.0, 1.0, 1e44, -1e100, 1e299}) {
    for (const Segment2& wall :
         {Segment2{{x, 0}, {x, 0}}, Segment2{{x, 0}, {x, 1e-270}}}) {
      Layout layout;
      layout.Add(wall, {.area = 1});
      layout.Add({wall.b, wall.a}, {.area = 1});
      const Obstacles map = Make(layout);
      const Points away(4, {2 * x + 1, 0});
      const Points through = {{0, 0}, {x, 0}, {x, 0}, {2 * x, 0}};
      EXPECT_EQ(Check({&map}, {away}).verdict, Verdict::kClear) << x;
      EXPECT_EQ(Check({&map}, {through}).verdict, Verdict::kCollision) << x;
      EXPECT_TRUE(BatchAgrees({&map}, {away, through}, {.distance = true}));
    }
  }
}

TEST(Cost, NothingIsAllocatedInTheSteadyState) {
  auto random = Seeded(4);
  const Obstacles map = Make(LatticeLayout(random));
  std::vector<Points> curves;
  std::vector<Cubic> cubics(300);
  for (Cubic& cubic : cubics) {
    std::ranges::copy(RandomCurve(random, kSquare, 4), cubic.begin());
    const auto degree = static_cast<int>(curves.size() % 16);
    curves.push_back(RandomCurve(random, kSquare, 4, degree));
  }
  const std::vector<Curve> path(curves.begin(), curves.end());
  for (const Options& options :
       {Options{}, Options{.report = Report::kVerdict},
        Options{.report = Report::kFirst, .clearance = 0.3, .distance = true},
        Options{.method = Method::kHull}}) {
    Checker checker;
    Budget budget;
    Result result;
    bool ok = true;
    std::vector<Result> results(cubics.size());
    const auto work = [&] {
      ok &= checker
                .CheckCubics({&map}, options, cubics, absl::MakeSpan(results),
                             budget)
                .ok();
      ok &=
          checker.Check({&map}, options, {.curves = path}, budget, result).ok();
    };
    EXPECT_GT(test::CountAllocations(work), 0);
    EXPECT_EQ(test::CountAllocations(work), 0);
    EXPECT_TRUE(ok);
  }
}

int64_t Steps(const Obstacles& map, const Points& curve,
              const Options& options = {}) {
  Budget budget;
  Result result;
  EXPECT_OK(Checker().Check({&map}, options, {.curves = {Curve(curve)}}, budget,
                            result));
  return budget.spent();
}

// Segments from (1, 1), the corner of their bounds.
Layout Fan(int count) {
  Layout fan;
  for (int i = 0; i < count; ++i) fan.Add({{1, 1}, {0, 1.0 * i / count}});
  return fan;
}

TEST(Cost, AwkwardQueriesStayCheap) {
  const Obstacles fan = Make(Fan(1000));
  EXPECT_LT(Steps(fan, {{5, 5}, {1e7, 1e7}}), 1000);
  EXPECT_LT(Steps(fan, {{5, 5}, {6, 7}}, {.clearance = 1e300}), 1'000'000);

  const Obstacles wall = Make({.segments = {{{0, 0}, {1, 3}}}});
  Points along;
  for (int i = 0; i <= kMaxDegree; ++i) along.push_back({0.1 * i, 0.3 * i});
  EXPECT_LT(
      Steps(wall, along, {.method = Method::kHull, .max_depth = kMaxHullDepth}),
      1'000'000);
}

TEST(Cost, AVerdictDoesNotListAllWithinAWideClearance) {
  auto random = Seeded(5);
  Layout layout;
  for (int i = 0; i < 20'000; ++i) {
    const Points ends = RandomCurve(random, kSquare, 0.1, 1);
    layout.Add({ends[0], ends[1]});
  }
  EXPECT_LT(Steps(Make(layout), {{16, 16}, {17, 18}},
                  {.report = Report::kVerdict, .clearance = 10}),
            1000);
}

TEST(Cost, SegmentsThatAreOnlyPassedOverCountToo) {
  Layout layout = Fan(20'000);
  layout.Add({{9, 9}, {9, 9}});
  Budget budget;
  ASSERT_OK_AND_ASSIGN(const Obstacles undivided,
                       Obstacles::MakeTransient(layout, 1, budget));
  EXPECT_GE(Steps(undivided, {{5, 5}}), 20'000);
}

class AlwaysCancelled final : public Interrupt {
 public:
  absl::Status Check() const override {
    return absl::CancelledError("cancelled");
  }
};

TEST(Cost, LongWorkIsSoonInterrupted) {
  constexpr int64_t kSoon = 1'000'000;
  const AlwaysCancelled interrupt;
  const Layout fan = Fan(20'000);
  Budget building(&interrupt);
  EXPECT_TRUE(FailsWith(Obstacles::MakeTransient(fan, 1'000'000, building),
                        "cancelled"));
  EXPECT_LT(building.spent(), kSoon);

  const Obstacles map = Make(fan);
  const Points curve(kMaxDegree + 1, {5, 5});
  Budget checking(&interrupt);
  Result result;
  EXPECT_TRUE(
      FailsWith(Checker().Check({&map}, {.clearance = 1e9},
                                {.curves = {Curve(curve)}}, checking, result),
                "cancelled"));
  EXPECT_LT(checking.spent(), kSoon);
}

// A triangle, and a pile of walls at `y` that is far wider than it is high.
Layout TriangleAndPile(int count, double y) {
  Layout layout;
  for (int i = 0; i < count; ++i) layout.Add({{-1e12, y}, {1e12, y}});
  layout.Add({{0, 0}, {4, 8}}, {1, 1});
  layout.Add({{4, 8}, {8, 0}}, {1, 1});
  layout.Add({{8, 0}, {0, 0}}, {1, 1});
  return layout;
}

TEST(Cost, FindingAreasAmongAPileOfWallsIsCountedAndLinear) {
  constexpr int kCount = 10'000;
  // The height of the first row of anchors, so that each search finds the pile.
  const double anchors = 2e12 / (kCount + 3) * std::numbers::log10e / 3;
  for (const double y : {0.0, anchors}) {
    Budget budget;
    ASSERT_OK_AND_ASSIGN(const Obstacles map,
                         Obstacles::Make(TriangleAndPile(kCount, y), budget));
    EXPECT_GT(budget.spent(), (y == 0 ? 300 : 5000) * kCount);
    EXPECT_LT(budget.spent(), (y == 0 ? 1000 : 10'000) * kCount);
    for (const auto& [point, verdict] :
         {std::pair{Point2{4, 1}, Verdict::kInside},
          {{9, 1}, Verdict::kClear},
          {{4, 1e8}, Verdict::kClear}}) {
      Result result;
      ASSERT_OK(Checker().Check({&map}, {}, {.curves = {Curve(&point, 1)}},
                                budget, result));
      EXPECT_EQ(result.verdict, verdict) << y;
    }
  }
}

TEST(Cost, ExactTestsOfWhetherAPointIsInsideCount) {
  const auto steps = [](double far) {
    Layout layout;
    for (int i = 0; i < 100; ++i) {
      layout.Add({{0, 0}, {4, 8}}, {1, 1});
      layout.Add({{4, 8}, {0, 0}}, {1, 1});
    }
    layout.Add({{-far, -far}, {-far, -far}});
    layout.Add({{far, far}, {far, far}});
    Budget budget;
    return Steps(Obstacles::MakeTransient(layout, 1, budget).value(), {{1, 4}});
  };
  // On the way to an anchor that far off, products overflow.
  EXPECT_GT(steps(1e300), 10 * steps(1e3));
}

TEST(Cost, SegmentsLeftUndividedAreCountedToo) {
  const AlwaysCancelled interrupt;
  Budget budget(&interrupt);
  EXPECT_TRUE(
      FailsWith(Obstacles::MakeTransient(Fan(20'000), 1, budget), "cancelled"));
}

TEST(Cost, ExtremeExponentsRunOutOfBudget) {
  Points curve;
  for (int i = 0; i < kMaxDegree; ++i) {
    curve.push_back({1e299 * std::sin(i * i), 1e-300 * std::cos(i)});
  }
  curve.push_back({1e-300, 1.3});
  const Obstacles wall = Make({.segments = {{curve.back(), {3e299, 1e-310}}}});
  Budget budget;
  Result result;
  EXPECT_TRUE(
      FailsWith(Checker().Check({&wall}, {.clearance = 1e-300},
                                {.curves = {Curve(curve)}}, budget, result),
                "limit of 2000000000 steps"));
}

TEST(Cost, ContactsAreLimitedUnlessOnlyTheFirstIsWanted) {
  const Obstacles fan = Make(Fan(1025));
  const Points point = {{5, 5}};
  const std::vector<Curve> path(1024, point);
  Budget budget;
  Result result;
  Checker checker;
  EXPECT_TRUE(FailsWith(
      checker.Check({&fan}, {.clearance = 9}, {.curves = path}, budget, result),
      "limit of 1048576 contacts"));

  // The hull method proves none of these, so it must look at them all.
  const Points bow = {{2, 0}, {-1, 1}, {2, 2}};
  const std::vector<Curve> bows(1100, bow);
  const Obstacles posts =
      Make({.segments = std::vector<Segment2>(1000, {{0, 1}, {0, 1}})});
  EXPECT_OK(checker.Check(
      {&posts},
      {.method = Method::kHull, .report = Report::kFirst, .max_depth = 0},
      {.curves = bows}, budget, result));
  EXPECT_EQ(result.contacts.size(), 1);
}

}  // namespace
}  // namespace hullcast::bezier
