#include "core/bezier/check.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "tests/bezier/twin.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

using test::FailsWith;

Obstacles Walls(std::vector<Segment2> segments) {
  return Make({.segments = std::move(segments)});
}

void AddRing(Layout& layout, const Points& ring, uint32_t area) {
  for (size_t i = 0; i < ring.size(); ++i) {
    layout.Add({ring[i], ring[(i + 1) % ring.size()]}, {.area = area});
  }
}

Points IntegerPoints(std::mt19937_64& random, size_t count, int size) {
  std::uniform_int_distribution coordinate(0, size);
  Points points(count);
  for (Point2& p : points) {
    p = {1.0 * coordinate(random), 1.0 * coordinate(random)};
  }
  return points;
}

TEST(Check, AnswersTheFortyHardCases) {
  const auto cases = nlohmann::json::parse(
      std::ifstream("tests/peers/planar/bezier-cases.json"))["cases"];
  ASSERT_EQ(cases.size(), 40);
  for (const auto& hard : cases) {
    SCOPED_TRACE(hard["id"].get<std::string>());
    const auto points_of = [&](const char* key) {
      Points points;
      for (const auto& xy : hard[key]) points.push_back({xy[0], xy[1]});
      return points;
    };
    const Points curve = points_of("control_points");
    const Points ends = points_of("segment");
    const Obstacles wall = Walls({{ends[0], ends[1]}});
    const Result result = Check({&wall}, {curve});
    if (hard["hit"]) {
      ASSERT_EQ(result.verdict, Verdict::kCollision);
      EXPECT_NEAR(result.contacts[0].t, hard["first_t"], 1e-14);
    } else {
      EXPECT_EQ(result.verdict, Verdict::kClear);
    }
    EXPECT_TRUE(AgreesWithEverySegment(wall, curve));
    const Result measured = Check({&wall}, {curve}, {.distance = true});
    EXPECT_EQ(measured.nearest->distance == 0, hard["hit"].get<bool>());
  }
}

TEST(Check, AgreesOnSmallIntegerMapsWhereTouchingIsCommon) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    std::mt19937_64 random(seed);
    const int size = 4 + static_cast<int>(seed % 9);
    Layout layout;
    for (int i = 0; i < 8; ++i) {
      const Points ends = IntegerPoints(random, 2, size);
      layout.Add({ends[0], i == 0 ? ends[0] : ends[1]});
    }
    AddRing(layout, IntegerPoints(random, 4, size), 1);
    AddRing(layout, IntegerPoints(random, 3, size), 2);
    const Obstacles map = Make(layout);
    for (int i = 0; i < 20; ++i) {
      const double clearance = i < 15 ? 0 : 0.5 * (i - 14);
      ASSERT_TRUE(AgreesWithEverySegment(
          map, IntegerPoints(random, 1 + i % 5, size), clearance))
          << "seed " << seed;
    }
  }
}

TEST(Check, AgreesAtEveryDegreeScaleAndOffset) {
  auto random = Seeded(1);
  for (const auto& [scale, offset] : {std::pair{1.0, 0.0},
                                      {1e-3, 5e6},
                                      {1.0, 0x1p50},
                                      {1e290, 0.0},
                                      {1e-320, 0.0}}) {
    const Rect bounds = {{offset, offset},
                         {offset + 10 * scale, offset + 10 * scale}};
    Layout layout;
    for (int i = 0; i < 12; ++i) {
      const Points ends = RandomCurve(random, bounds, 4 * scale, 1);
      layout.Add({ends[0], ends[1]});
    }
    AddRing(layout, RandomCurve(random, bounds, 12 * scale), 1);
    const Obstacles map = Make(layout);
    std::vector<Points> cubics(20);
    for (Points& cubic : cubics) cubic = RandomCurve(random, bounds, 3 * scale);
    ASSERT_TRUE(BatchAgrees({&map}, cubics, {.report = Report::kVerdict}))
        << scale;
    for (int degree = 0; degree <= (scale == 1 ? kMaxDegree : 5); ++degree) {
      const Points curve = RandomCurve(random, bounds, 5 * scale, degree);
      ASSERT_TRUE(AgreesWithEverySegment(map, curve)) << scale;
      if (degree > 6) continue;
      ASSERT_TRUE(AgreesWithEverySegment(map, curve, scale / 2)) << scale;
    }
  }
}

TEST(Check, FindsInsideAmongOverlappingPolygonsAndHoles) {
  for (uint64_t seed = 0; seed < 40; ++seed) {
    std::mt19937_64 random(seed);
    Layout layout = {.unbounded_area = static_cast<uint32_t>(seed % 4 == 0)};
    for (uint32_t ring = 0; ring < 7; ++ring) {
      AddRing(layout, IntegerPoints(random, 4, 12), 1 + ring % 5);
    }
    const Obstacles map = Make(layout);
    for (const Point2 point : IntegerPoints(random, 60, 32)) {
      const Point2 start = point * 0.5 - Point2{2, 2};
      ASSERT_TRUE(AgreesWithEverySegment(map, {start})) << "seed " << seed;
    }
  }
}

TEST(Check, AStartInABlockedAreaIsTheFirstContact) {
  const Obstacles wall = Walls({{{3, -9}, {3, 9}}});
  Layout layout;
  AddRing(layout, {{0, 0}, {4, 0}, {4, 4}, {0, 4}}, 1);
  AddRing(layout, {{-1, 3}, {1, 3}, {1, 5}, {-1, 5}}, 2);
  const Obstacles squares = Make(layout);
  const Scene scene = {&wall, &squares};
  const auto inside = [](uint32_t segment, Point2 point) {
    return Contact{0, false, 0, segment, point, true, true};
  };

  const std::vector<Points> leaves = {{{1, 2}, {2, 2}}, {{2, 2}, {6, 2}}};
  const Result all = Check(scene, leaves);
  EXPECT_EQ(all.verdict, Verdict::kCollision);
  EXPECT_EQ(all.contacts,
            (std::vector<Contact>{inside(1, {1, 2}),
                                  {1, false, 0.25, 0, {3, 2}, true},
                                  {1, false, 0.5, 2, {4, 2}, true}}));
  // At a clearance of 1, a segment is touched at t = 0 too.
  for (const double clearance : {0.0, 1.0}) {
    for (const Method method : {Method::kExact, Method::kHull}) {
      EXPECT_EQ(
          Check(scene, leaves, {method, Report::kFirst, clearance}).contacts,
          std::vector{inside(1, {1, 2})});
    }
  }

  const Result stays = Check(scene, {{{1, 1}, {2, 2}}});
  EXPECT_EQ(stays.verdict, Verdict::kInside);
  EXPECT_EQ(stays.contacts, std::vector{inside(1, {1, 1})});

  // A border is not the inside, though it may lie inside another area.
  EXPECT_FALSE(Check(scene, {{{0, 1}, {1, 1}}}).contacts.at(0).inside);
  EXPECT_FALSE(Check(scene, {{{4, 1}, {5, 1}}}).contacts.at(0).inside);
  EXPECT_EQ(Check(scene, {{{0, 3.5}}}).contacts.at(0), inside(5, {0, 3.5}));

  const Obstacles everywhere = Make({.unbounded_area = 1});
  EXPECT_EQ(Check({&wall, &everywhere}, {{{0, 0}}}).contacts,
            std::vector{inside(kNoSegment, {0, 0})});
}

TEST(Clearance, IsExactToTheLastBit) {
  const Points arch = {
      {0, 0}, {3, 6}, {9, -6}};  // Its top is y = 2, at t = 1/3.
  const Obstacles ceiling = Walls({{{-1, 2.5}, {8, 2.5}}});
  const Result touch = Check({&ceiling}, {arch}, {.clearance = 0.5});
  ASSERT_EQ(touch.verdict, Verdict::kCollision);
  EXPECT_DOUBLE_EQ(touch.contacts[0].t, 1.0 / 3);
  EXPECT_EQ(
      Check({&ceiling}, {arch}, {.clearance = std::nextafter(0.5, 0)}).verdict,
      Verdict::kClear);

  // Round the end of a wall: (6, 0) is 5 from (10, 3).
  const Obstacles post = Walls({{{10, 3}, {10, 9}}});
  const Result round = Check({&post}, {{{0, 0}, {20, 0}}}, {.clearance = 5});
  EXPECT_NEAR(round.contacts.at(0).t, 0.3, 1e-12);
  EXPECT_NEAR(round.contacts.at(0).point.x, 6, 1e-12);
}

TEST(HullMethod, RefinesUntilClearProvenTooCloseOrTooDeep) {
  const auto hull = [](const Obstacles& wall, const Points& curve, int depth,
                       double tolerance = 0) {
    return Check({&wall}, {curve},
                 {.method = Method::kHull,
                  .max_depth = depth,
                  .tolerance = tolerance})
        .verdict;
  };
  // The ends are on opposite sides and the wall enters the hull, yet the curve
  // goes round its tip.
  const Points bow = {{0, -1}, {4, 0}, {0, 1}};
  const Obstacles stub = Walls({{{-1, 0}, {1, 0}}});
  EXPECT_EQ(hull(stub, bow, 0), Verdict::kPossible);
  EXPECT_EQ(hull(stub, bow, 1), Verdict::kClear);
  EXPECT_EQ(hull(stub, bow, 9, /*tolerance=*/4), Verdict::kPossible);

  // In the control points' box, but not in their hull; and then wholly inside.
  EXPECT_EQ(hull(Walls({{{3, 0.5}, {4, 1}}}), bow, 0), Verdict::kClear);
  EXPECT_EQ(hull(Walls({{{0.5, 0}, {1, 0}}}), bow, 0), Verdict::kPossible);

  // The hull overhangs the wall, but all that it has of its line is on it.
  EXPECT_EQ(hull(Walls({{{-1, 0}, {3, 0}}}), {{0, -1}, {4, 2}, {0, 1}}, 0),
            Verdict::kCollision);
  EXPECT_EQ(hull(Walls({{{0, 1}, {-5, 7}}}), bow, 0), Verdict::kCollision);

  // Neither a tangent nor a run along the wall can be settled, but both end.
  EXPECT_EQ(hull(Walls({{{-1, 2}, {8, 2}}}), {{0, 0}, {3, 6}, {9, -6}},
                 kMaxHullDepth),
            Verdict::kPossible);
  EXPECT_EQ(hull(stub, {{-3, 0}, {0, 0}, {4, 0}}, kMaxHullDepth),
            Verdict::kPossible);
}

TEST(Trajectory, ChecksGapsAndNumbersExtraSegmentsAfterTheMap) {
  const Obstacles map = Walls({{{5, -1}, {5, 1}}, {{1, -1}, {1, 1}}});
  const Obstacles extra = Walls({{{3, -1}, {3, 1}}, {{0.5, -1}, {0.5, 1}}});
  const std::vector<Points> path = {{{0, 0}, {2, 0}}, {{4, 0}, {5, 0}, {6, 0}}};
  const std::vector<Contact> wanted = {{0, false, 0.25, 3, {0.5, 0}, true},
                                       {0, false, 0.5, 1, {1, 0}, true},
                                       {0, true, 0.5, 2, {3, 0}, true},
                                       {1, false, 0.5, 0, {5, 0}, true}};
  EXPECT_EQ(Check({&map, &extra}, path).contacts, wanted);
  EXPECT_EQ(Check({&map, &extra}, path, {.report = Report::kFirst}).contacts,
            std::vector{wanted[0]});
  EXPECT_EQ(Check({}, path).verdict, Verdict::kClear);
}

TEST(Trajectory, IsItsCurvesOneAfterAnother) {
  auto random = Seeded(2);
  Layout layout;
  for (int i = 0; i < 3000; ++i) {
    const Points ends = RandomCurve(random, {{0, 0}, {100, 100}}, 2, 1);
    layout.Add({ends[0], ends[1]});
  }
  const Obstacles map = Make(layout);
  Budget budget;
  ASSERT_OK_AND_ASSIGN(const Obstacles brief,
                       Obstacles::MakeTransient(layout, 1, budget));
  std::vector<Points> path;
  std::vector<Contact> wanted;

  for (Point2 end = {50, 50}; path.size() < 500; end = path.back().back()) {
    const Points& curve = path.emplace_back(RandomCurve(random, {end, end}, 3));
    const Result alone = Check({&map}, {curve});
    for (Contact contact : alone.contacts) {
      contact.curve = path.size() - 1;
      wanted.push_back(contact);
    }
  }
  EXPECT_GT(wanted.size(), 100);
  EXPECT_EQ(Check({&map}, path).contacts, wanted);
  EXPECT_EQ(Check({.extra = &brief}, path).contacts, wanted);
}

// Curves that touch, or miss by anything from a float's precision downwards.
TEST(Batch, EqualsOneAtATimeOnTheBrinkOfTouching) {
  for (uint64_t seed = 0; seed < 8; ++seed) {
    auto random = Seeded(seed);
    const int size = 12 << (seed % 3 * 3);
    Layout layout;
    for (int i = 0; i < 60; ++i) {
      const Point2 start = IntegerPoints(random, 1, size)[0];
      layout.Add(
          {start, start + IntegerPoints(random, 1, 4)[0] - Point2{2, 2}});
    }
    AddRing(layout, IntegerPoints(random, 4, size), 1);
    const Obstacles map = Make(layout);
    const Obstacles extra = Walls({{{0, 0.5}, {3, 0.5}}});
    std::vector<Points> curves;
    for (int i = 0; i < 600; ++i) {
      const Point2 corner = layout.segments[i % 64].a - Point2{2, 2};
      const double nudge = i % 4 == 0 ? 0 : std::ldexp(size, -14 - i % 17);
      Points& curve = curves.emplace_back(IntegerPoints(random, 4, 4));
      for (Point2& p : curve) {
        if (i % 3 == 0) p.y = curve[0].y;
        p = corner + p + RandomCurve(random, {{0, 0}, {0, 0}}, nudge, 1)[1];
      }
      if (i % 50 == 0) curve[i % 4].x = 1e6 * i;
    }
    const Scene scene = {&map, seed < 2 ? &extra : nullptr};
    EXPECT_TRUE(
        BatchAgrees(scene, curves,
                    {.report = Report::kVerdict, .clearance = seed % 2 * 0.5}))
        << seed;
    curves.resize(50);
    EXPECT_TRUE(BatchAgrees(scene, curves, {.report = Report::kFirst})) << seed;
  }
}

// With the clearance a hair from each curve's distance, where the screen must
// not guess.
TEST(Batch, EqualsOneAtATimeOnTheBrinkOfTheClearance) {
  auto random = Seeded(4);
  Layout layout;
  for (int i = 0; i < 100; ++i) {
    const Points ends = RandomCurve(random, {{0, 0}, {100, 100}}, i % 5, 1);
    layout.Add({ends[0], ends[1]});
  }
  const Obstacles map = Make(layout);
  for (int i = 0; i < 1000; ++i) {
    const Points curve = RandomCurve(random, {{-40, -40}, {140, 140}}, i % 20);
    const double distance =
        Check({&map}, {curve}, {.distance = true}).nearest->distance;
    const double hair = std::ldexp(i % 2 == 0 ? 1 : -1, -i % 23);
    ASSERT_TRUE(BatchAgrees(
        {&map}, {curve},
        {.report = Report::kVerdict, .clearance = std::abs(distance + hair)}));
  }
}

TEST(Distance, HasClosedFormAnswers) {
  const Obstacles map = Walls({{{20, 0}, {20, 9}}, {{-1, 2.5}, {8, 2.5}}});
  const Options options = {.clearance = 1, .distance = true};
  const Result arch = Check({&map}, {{{0, 0}, {3, 6}, {9, -6}}}, options);
  EXPECT_EQ(arch.verdict, Verdict::kCollision);
  EXPECT_NEAR(arch.nearest->distance, 0.5, 1e-11);
  EXPECT_NEAR(arch.nearest->where.t, 1.0 / 3, 1e-6);
  EXPECT_EQ(arch.nearest->where.segment, 1);

  const Result far = Check({&map}, {{{9e9, 4}, {5e9, 4}}, {{1e9, 4}}}, options);
  EXPECT_NEAR(far.nearest->distance, 1e9 - 20, 1e-3);
  EXPECT_EQ(far.nearest->where.segment, 0);

  const Result through = Check({&map}, {{{18, 1}, {26, 1}}}, options);
  EXPECT_EQ(through.nearest->distance, 0);
  EXPECT_EQ(through.nearest->where.t, 0.25);

  const Obstacles nothing = Walls({});
  EXPECT_FALSE(Check({&nothing}, {{{0, 0}}}, options).nearest);
}

// The exact method is the judge: a little more clearance than the distance must
// collide, and a little less must not.
TEST(Distance, IsTheClearanceAtWhichCollisionsStart) {
  auto random = Seeded(3);
  Layout layout;
  for (int i = 0; i < 400; ++i) {
    const Points ends = RandomCurve(random, {{0, 0}, {100, 100}}, i % 3, 1);
    layout.Add({ends[0], ends[1]});
  }
  const Obstacles map = Make(layout);
  for (int i = 0; i < 1000; ++i) {
    const Points curve =
        RandomCurve(random, {{-40, -40}, {140, 140}}, 1 + i % 30, i % 7);
    SCOPED_TRACE(Describe(curve));
    const auto [distance, where, signed_distance, gradient] =
        *Check({&map}, {curve}, {.distance = true}).nearest;
    const auto verdict = [&](double clearance) {
      return Check({&map}, {curve},
                   {.report = Report::kVerdict, .clearance = clearance})
          .verdict;
    };
    ASSERT_NEAR(DistanceTo(layout.segments[where.segment], where.point),
                distance, 1e-9);
    ASSERT_EQ(verdict(distance + 1e-9), Verdict::kCollision);
    if (distance > 0) {
      ASSERT_EQ(verdict(distance - 1e-9), Verdict::kClear);
    }
  }
}

TEST(Check, RefusesBadInputByName) {
  const double nan = std::numeric_limits<double>::quiet_NaN();
  const Points good = {{0, 0}};
  const auto validate = [&](const Points& curve) {
    return Validate({Curve(good), Curve(curve)});
  };
  EXPECT_TRUE(FailsWith(Validate(Trajectory()), "curves is empty"));
  EXPECT_TRUE(FailsWith(validate({}), "curves[1].control_points is empty"));
  EXPECT_TRUE(FailsWith(validate({{0, 0}, {nan, 0}}), "control_points[1]"));
  EXPECT_TRUE(FailsWith(validate({{0, 1e301}}), "no larger than"));
  EXPECT_TRUE(FailsWith(validate(Points(kMaxDegree + 2)), "limit of 20"));
  EXPECT_TRUE(FailsWith(Validate(Options{.clearance = -1}), "clearance"));
  EXPECT_TRUE(FailsWith(Validate(Options{.tolerance = nan}), "tolerance"));
  EXPECT_TRUE(FailsWith(Validate(Options{.max_depth = 49}), "limit of 48"));
  EXPECT_TRUE(FailsWith(Obstacles::Make({.segments = {{{0, 0}, {0, nan}}}}),
                        "segment 0"));

  std::vector<Cubic> cubics(20);
  cubics[13][2].y = nan;

  Budget budget;
  std::vector<Result> results(cubics.size());
  EXPECT_TRUE(
      FailsWith(Checker().CheckCubics({}, {}, cubics, absl::MakeSpan(results),
                                      budget, {"packed", 100}),
                "packed[113].control_points[2]"));
}

TEST(Check, RunningOutOfBudgetIsNeverAnAnswer) {
  const Obstacles wall = Walls({{{-1, std::nextafter(2, 3)}, {8, 2}}});
  const Points arch = {{0, 0}, {3, 6}, {9, -6}};
  const Options options = {.clearance = 1e-15, .distance = true};
  const Result full = Check({&wall}, {arch}, options);
  ASSERT_EQ(full.verdict, Verdict::kCollision);
  int failures = 0;
  for (int64_t steps = 1; steps < 100'000'000; steps += steps / 3 + 1) {
    Budget budget(nullptr, steps);
    Result result;
    if (Checker()
            .Check({&wall}, options, {.curves = {Curve(arch)}}, budget, result)
            .ok()) {
      EXPECT_EQ(result.contacts, full.contacts);
    } else {
      EXPECT_NE(result.verdict, Verdict::kClear);
      ++failures;
    }
  }
  EXPECT_GT(failures, 10);
}

}  // namespace
}  // namespace hullcast::bezier
