// Discs, polygons, and the signed distance from their union.

#include "core/bezier/live_obstacles.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

#include "core/bezier/footprint.h"
#include "gtest/gtest.h"
#include "tests/bezier/footprint_twin.h"
#include "tests/bezier/twin.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

using test::FailsWith;

constexpr double kInfinity = Rect::kInfinity;

Polygon Box(Point2 low, Point2 high) {
  return {low, {high.x, low.y}, high, {low.x, high.y}};
}

class LiveScene {
 public:
  LiveScene(const std::vector<Polygon>& polygons,
            const std::vector<Disc>& discs, size_t curve_count = 0)
      : polygons_(MakePolygons(polygons, curve_count, budget_).value()),
        discs_(MakeDiscs(discs, curve_count, budget_).value()) {}

  Scene scene() const { return {.polygons = &polygons_, .discs = &discs_}; }

  Nearest Signed(const Points& curve) const {
    return Check(scene(), {curve}, {.signed_distance = true})
        .nearest.value_or(Nearest{.signed_distance = NAN});
  }

 private:
  Budget budget_;
  Obstacles polygons_;
  Obstacles discs_;
};

TEST(Discs, AreExactAtTheSumOfRadiusAndClearance) {
  const LiveScene live({}, {{{0, 3}, 0.5}, {{5, 1}, 0.75}});
  const auto check = [&](double clearance) {
    return Check(live.scene(), {{{0, 0}, {9, 0}}},
                 {.clearance = clearance, .distance = true});
  };
  EXPECT_EQ(check(0.25).contacts.at(0).segment, 1);
  // This sum rounds to 1.
  EXPECT_EQ(check(std::nextafter(0.25, 0)).verdict, Verdict::kClear);
  EXPECT_NEAR(check(0).nearest.value_or(Nearest{}).distance, 0.25, 1e-12);
  EXPECT_EQ(Check(live.scene(), {{{5, 1.1}}}).verdict, Verdict::kCollision);
}

TEST(Discs, AgreeWithEachDiscAlone) {
  auto random = Seeded(1);
  const Rect bounds = {{0, 0}, {60, 60}};
  for (const int radii : {1, 7}) {
    std::vector<Disc> discs(1100);
    for (Disc& disc : discs) {
      disc = {RandomCurve(random, bounds, 1)[0],
              static_cast<double>(1 + random() % radii) / 8};
    }
    const LiveScene live({}, discs);
    std::vector<Points> cubics(300);
    for (Points& cubic : cubics) cubic = RandomCurve(random, bounds, 2);
    EXPECT_TRUE(
        BatchAgrees(live.scene(), cubics, {.report = Report::kVerdict}));
    for (const Points& cubic : absl::MakeSpan(cubics).first(40)) {
      size_t touched = 0;
      double distance = kInfinity;
      for (const auto& [centre, radius] : discs) {
        if (Length(centre - cubic[0]) > 9) continue;
        const Obstacles point = Make({.segments = {{centre, centre}}});
        const Result alone =
            Check({&point}, {cubic}, {.clearance = radius, .distance = true});
        touched += alone.contacts.size();
        distance = std::min(
            distance, alone.nearest.value_or(Nearest{}).distance - radius);
      }
      const Result all = Check(live.scene(), {cubic}, {.distance = true});
      EXPECT_EQ(all.contacts.size(), touched);
      EXPECT_NEAR(all.nearest.value_or(Nearest{}).distance,
                  std::max(distance, 0.0), 1e-10);
      EXPECT_GE(Check(live.scene(), {cubic}, {.method = Method::kHull})
                    .contacts.size(),
                touched);
    }
  }
}

TEST(LiveObstacles, SkipInfiniteRangesAndRefuseBadInput) {
  Budget budget;
  ASSERT_OK_AND_ASSIGN(
      const Obstacles discs,
      MakeDiscs({{{kInfinity, NAN}, 0}, {{1, -kInfinity}, 0}, {{1, 2}, 0}}, 0,
                budget));
  ASSERT_EQ(discs.segments().size(), 1);
  EXPECT_EQ(discs.owner(0).feature, 2);
  EXPECT_TRUE(
      FailsWith(MakeDiscs({{{NAN, 0}, 0}}, 0, budget), "discs[0].centre"));
  EXPECT_TRUE(
      FailsWith(MakeDiscs({{{0, 0}, -1}}, 0, budget), "discs[0].radius"));
  EXPECT_TRUE(FailsWith(MakePolygons({Polygon{{0, 0}, {1, 1}}}, 0, budget),
                        "polygons[0].points"));
}

TEST(SignedDistance, IsToTheBorderOfTheUnion) {
  // Two boxes share a side, and a third overlaps them.
  const LiveScene live(
      {Box({0, 0}, {4, 6}), Box({4, 0}, {8, 6}), Box({3, 1}, {5, 9})}, {});
  EXPECT_EQ(Check(live.scene(), {{{1, 1}}}).verdict, Verdict::kInside);
  const Nearest seam = live.Signed({{4, 2}});
  EXPECT_DOUBLE_EQ(seam.signed_distance, -2);
  EXPECT_EQ(seam.gradient, (Point2{0, -1}));
  EXPECT_EQ(seam.where.obstacle_point, (Point2{4, 0}));
  EXPECT_NEAR(live.Signed({{3.3, 5.6}}).signed_distance, -0.5, 1e-12);
  EXPECT_NEAR(live.Signed({{-3, 1.5}, {11, 1.5}}).signed_distance, -1.5, 1e-8);

  const Nearest outside = live.Signed({{-3, -4}, {-9, -4}});
  EXPECT_NEAR(outside.signed_distance, 5, 1e-12);
  EXPECT_LT(Length(outside.gradient - Point2{-0.6, -0.8}), 1e-12);
  const Nearest along = live.Signed({{1, 0}, {7, 0}});
  EXPECT_EQ(along.signed_distance, 0);
  EXPECT_EQ(along.gradient, (Point2{0, -1}));
}

TEST(SignedDistance, MergesDiscsInAnyUnit) {
  for (const double unit : {1.0, 1e-200, 1e200}) {
    const Disc left = {{-3 * unit, 0}, 5 * unit};
    const LiveScene live({}, {left, left, {{3 * unit, 0}, 5 * unit}});
    const Nearest lens = live.Signed({{0, unit}});
    EXPECT_NEAR(lens.signed_distance / unit, -3, 1e-12);
    EXPECT_NEAR(lens.gradient.y, 1, 1e-12);
    EXPECT_NEAR(live.Signed({{-9 * unit, 0}, {0, 0}}).signed_distance / unit,
                -5, 1e-8);
  }
}

TEST(SignedDistance, FindsTheDepthOfAThinWall) {
  const LiveScene live({Box({3, -9}, {3 + 0x1p-20, 9})}, {});
  const Nearest wall = live.Signed({{0, 0}, {1, 4}, {5, -2}, {7, 1}});
  EXPECT_NEAR(wall.signed_distance, -0x1p-21, 1e-8);
  EXPECT_NEAR(std::abs(wall.gradient.x), 1, 1e-6);
}

TEST(SignedDistance, FollowsACurveThatTouchesOrRunsAlongSides) {
  const LiveScene box({Box({0, 0}, {20, 20})}, {});
  // Each touches the border at t = 1/2: from within, and from outside.
  EXPECT_NEAR(box.Signed({{5, 1}, {10, -1}, {15, 1}}).signed_distance, -1,
              1e-8);
  EXPECT_EQ(box.Signed({{5, -1}, {10, 1}, {15, -1}}).signed_distance, 0);
  // It closes in on a side from outside, and runs along that to a corner.
  EXPECT_EQ(box.Signed({{-1, 0}, {0, 4}, {0, 8}, {0, 12}, {0, 16}, {0, 20}})
                .signed_distance,
            0);
  EXPECT_EQ(
      box.Signed({{21, 20}, {20, 16}, {20, 12}, {20, 8}, {20, 4}, {20, 0}})
          .signed_distance,
      0);
  // In at one corner, and out at another.
  EXPECT_NEAR(box.Signed({{-7, -7}, {21, 21}}).signed_distance, -10, 1e-8);

  // The seam has a crack, since (2.1, 0.7) is only nearly on the diagonal.
  const LiveScene seamed(
      {{{0, 0}, {9, 0}, {9, 3}}, {{0, 0}, {2.1, 0.7 + 1e-13}, {9, 3}, {0, 3}}},
      {});
  EXPECT_NEAR(seamed.Signed({{-3, -1}, {12, 4}}).signed_distance, -1.5, 1e-8);
  EXPECT_NEAR(seamed.Signed({{2, -1}, {2, 5}}).signed_distance, -1.5, 1e-8);
}

TEST(SignedDistance, IsZeroOnAnAreaThatIsAPoint) {
  const Polygon point = {{1, 1}, {1, 1}, {1, 1}, {1, 1}};
  for (const Polygon& other : {point, Box({5, 5}, {6, 6})}) {
    const LiveScene live({point, other}, {});
    EXPECT_EQ(live.Signed({{1, 1}}).signed_distance, 0);
    EXPECT_EQ(live.Signed({{1, 1}, {2, 1}}).signed_distance, 0);
    EXPECT_EQ(live.Signed({{0, 0}, {2, 2}}).signed_distance, 0);
  }
}

TEST(SignedDistance, MeasuresPointsAndShortCurvesBesideALongSide) {
  // The nearest side is on the line 3x + 4y = 50.
  const LiveScene live(
      {{{-399'990, 300'005}, {400'010, -299'995}, {-500'000, -500'000}}}, {});
  auto random = Seeded(3);
  for (int i = 0; i < 60; ++i) {
    const Point2 start = RandomCurve(random, {{0, 0}, {6, 6}}, 1)[0];
    const double size = std::array{0.0, 1e-9, 1e-3}[i % 3];
    Points curve = {start};
    if (i % 6 != 0) curve.push_back(start + Point2{0.6, 0.8} * size);
    SCOPED_TRACE(Describe(curve));
    EXPECT_NEAR(live.Signed(curve).signed_distance,
                0.6 * start.x + 0.8 * start.y - 10, 1e-8);
  }
}

TEST(SignedDistance, TakesLittleWorkForACurveThatGrazesADisc) {
  // Beyond those of the plain distance, which may need exact arithmetic here.
  constexpr int64_t kFewSteps = 200'000;
  // Each touches the x axis at the origin, and is never above it.
  const std::vector<Points> curves = {
      {{-4, 0}, {6, 0}},
      {{-1, -1}, {0, 1}, {1, -1}},
      {{4, 0}, {-4, 0}, {2, 0}, {-2, 0}, {3, 0}, {-2, 0}}};
  Checker checker;
  // The third puts the touch where a circle's angles wrap round.
  for (const Point2 axis : Points{{1, 0}, {0.6, 0.8}, {0, -1}}) {
    for (const double radius : {1.0, 100.0, 1e5}) {
      for (const double depth : {0.0, 1e-9 * radius, 1e-6 * radius, 0.01}) {
        const LiveScene live(
            {}, {{RotateOutOf(axis, {0, radius - depth}), radius}});
        for (Points curve : curves) {
          for (Point2& point : curve) point = RotateOutOf(axis, point);
          SCOPED_TRACE(testing::Message()
                       << Describe(curve) << " " << radius << " " << depth);
          Budget plain;
          Result result;
          ASSERT_OK(checker.Check(live.scene(), {.distance = true},
                                  {.curves = {curve}}, plain, result));
          Budget budget(nullptr, plain.spent() + kFewSteps);
          ASSERT_OK(checker.Check(live.scene(), {.signed_distance = true},
                                  {.curves = {curve}}, budget, result));
          EXPECT_NEAR(result.nearest.value_or(Nearest{}).signed_distance,
                      -depth, 1e-8);
        }
      }
    }
  }
}

TEST(SignedDistance, IgnoresTheCoveredPartOfACircle) {
  // The line runs just within the first circle, and the second covers that.
  const LiveScene live({}, {{{0, -100}, 100.5}, {{3, 0.25}, 2}});
  const Nearest deepest = live.Signed({{-6, 0}, {6, 0}});
  double least = 0;
  for (int i = 0; i <= 1200; ++i) {
    least = std::min(least, live.Signed({{i * 0.01 - 6, 0}}).signed_distance);
  }
  EXPECT_LT(least, -1.5);
  EXPECT_NEAR(deepest.signed_distance, least, 0.01);
}

TEST(SignedDistance, MeasuresWhereASmallDiscCrossesAHugeOne) {
  for (const double huge : {100.0, 1e4, 1e5, 1e6}) {
    for (const double small : {1e-3, 0.01, 0.1}) {
      SCOPED_TRACE(testing::Message() << huge << " " << small);
      const LiveScene live({}, {{{0, -huge}, huge}, {{0, 0}, small}});
      // The nearest way out is where the two circles cross.
      const double drop = small * small / (2 * huge);
      const Point2 crossing = {std::sqrt(small * small - drop * drop), -drop};
      const Point2 point = {0, -small / 2};
      EXPECT_NEAR(live.Signed({point}).signed_distance,
                  -Length(crossing - point), 1e-8);
    }
  }
}

TEST(LiveObstacles, OneLongCurveAmongManyFitsItsBudget) {
  ASSERT_OK_AND_ASSIGN(const Footprint robot,
                       Footprint::Make(Box({-0.6, -0.3}, {0.6, 0.3})));
  for (const int count : {1 << 15, 1 << 17}) {
    std::vector<Disc> wall(count);
    for (int i = 0; i < count; ++i) wall[i] = {{i * 0.1, i * 0.1 + 0.7}, 0};
    const LiveScene live({}, wall, /*curve_count=*/1);
    const Points path = {{0, 0}, {count * 0.1, count * 0.1}};
    EXPECT_EQ(Check(live.scene(), {path}, {.footprint = &robot}).verdict,
              Verdict::kClear);
  }
}

TEST(LiveObstacles, GiveTheSameResultsIndexedOrScanned) {
  auto random = Seeded(2);
  const Rect bounds = {{0, 0}, {30, 30}};
  std::vector<Polygon> polygons(200);
  for (Polygon& polygon : polygons) polygon = RandomCurve(random, bounds, 3, 2);
  std::vector<Disc> discs(600);
  for (Disc& disc : discs) {
    disc = {RandomCurve(random, bounds, 1)[0],
            static_cast<double>(random() % 4) / 8};
  }
  const LiveScene scanned(polygons, discs, 1);
  const LiveScene indexed(polygons, discs, 100'000);
  ASSERT_EQ(scanned.scene().discs->cells().band_count(), 1);
  ASSERT_GT(indexed.scene().discs->cells().band_count(), 1);
  ASSERT_OK_AND_ASSIGN(const Footprint robot,
                       Footprint::Make(Box({-0.2, -0.1}, {0.3, 0.1})));
  for (int i = 0; i < 100; ++i) {
    const Points curve = RandomCurve(random, bounds, 1 + i % 9, 1 + i % 5);
    SCOPED_TRACE(Describe(curve));
    for (const Options& options :
         {Options{.signed_distance = true}, Options{.footprint = &robot},
          Options{.report = Report::kFirst, .footprint = &robot}}) {
      ASSERT_EQ(Check(scanned.scene(), {curve}, options),
                Check(indexed.scene(), {curve}, options));
    }
  }
}

// The union's border as closely spaced points, found by trying them all.
class SampledUnion {
 public:
  static constexpr double kSpacing = 0.004;

  SampledUnion(const std::vector<Polygon>& polygons,
               const std::vector<Disc>& discs)
      : polygons_(polygons), discs_(discs) {
    for (const Polygon& polygon : polygons) {
      for (size_t i = 0; i < polygon.size(); ++i) {
        const Point2 a = polygon[i];
        const Point2 b = polygon[(i + 1) % polygon.size()];
        const int count = static_cast<int>(Length(b - a) / kSpacing) + 1;
        for (int k = 0; k < count; ++k) Offer(Lerp(a, b, 1.0 * k / count));
      }
    }
    for (const auto& [centre, radius] : discs) {
      const int count = static_cast<int>(7 * radius / kSpacing);
      for (int k = 0; k < count; ++k) {
        const double angle = 2 * std::numbers::pi * k / count;
        Offer(centre + Point2{std::cos(angle), std::sin(angle)} * radius);
      }
    }
  }

  double SignedDistance(Point2 point) const {
    double least = kInfinity;
    for (const Point2 p : border_) least = std::min(least, Length(p - point));
    return Contains(point) ? -least : least;
  }

 private:
  bool Contains(Point2 p) const {
    return std::ranges::any_of(
               polygons_, [&](const auto& a) { return IsInPolygon(a, p); }) ||
           std::ranges::any_of(discs_, [&](const Disc& disc) {
             return Length(p - disc.centre) < disc.radius;
           });
  }

  void Offer(Point2 p) {
    const auto is_free = [&](Point2 step) {
      return !Contains(p + step * 1e-7);
    };
    if (std::ranges::any_of(Points{{2, 1}, {-1, 2}, {-2, -1}, {1, -2}},
                            is_free)) {
      border_.push_back(p);
    }
  }

  const std::vector<Polygon>& polygons_;
  const std::vector<Disc>& discs_;
  Points border_;
};

TEST(SignedDistance, AgreesWithASampledBorder) {
  constexpr double kSlack = SampledUnion::kSpacing;
  const Rect bounds = {{0, 0}, {5, 5}};
  int negative = 0;
  for (uint64_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const auto whole = [&] { return static_cast<double>(random() % 5); };
    std::vector<Polygon> polygons;
    std::vector<Disc> discs;
    for (int i = 0; i < 3; ++i) {
      const Point2 low = {whole(), whole()};
      polygons.push_back(Box(low, low + Point2{2, 1}));
      polygons.push_back(RandomCurve(random, bounds, 5, 2));
      discs.push_back({RandomCurve(random, bounds, 1)[0], 0.3 + whole() / 4});
    }
    const LiveScene live(polygons, discs);
    const SampledUnion twin(polygons, discs);
    for (int i = 0; i < 12; ++i) {
      const Points curve = RandomCurve(random, bounds, 2, 1 + i % 5);
      SCOPED_TRACE(Describe(curve));
      const auto [distance, where, value, gradient] = live.Signed(curve);
      negative += value < 0 ? 1 : 0;
      ASSERT_NEAR(twin.SignedDistance(PointAt(curve, where.t)), value, kSlack);
      ASSERT_NEAR(twin.SignedDistance(where.obstacle_point), 0, kSlack);
      ASSERT_NEAR(Length(gradient), 1, 1e-12);
      ASSERT_LT(Length(where.obstacle_point + gradient * value - where.point),
                1e-9);
      for (int k = 0; k <= 40; ++k) {
        ASSERT_GT(twin.SignedDistance(PointAt(curve, k / 40.0)),
                  value - kSlack);
      }
    }
  }
  EXPECT_GT(negative, 100);
}

}  // namespace
}  // namespace hullcast::bezier
