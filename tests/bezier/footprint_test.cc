#include "core/bezier/footprint.h"

#include <cmath>
#include <iostream>
#include <map>
#include <numbers>
#include <random>
#include <vector>

#include "core/bezier/obstacles.h"
#include "core/maps/catalog.h"
#include "gtest/gtest.h"
#include "tests/bezier/footprint_twin.h"
#include "tests/support/files.h"
#include "tests/support/maps.h"
#include "tests/support/status.h"

namespace hullcast::bezier {
namespace {

using test::FailsWith;

constexpr double kPi = std::numbers::pi;

Points Robot() {
  return {{0.6, 0.35}, {-0.6, 0.35}, {-0.6, -0.35}, {0.6, -0.35}};
}

// A rectangle, a concave forklift, a trailer behind the origin, and a diamond.
Points AnyFootprint(uint64_t choice) {
  const std::vector<Points> shapes = {
      Robot(),
      {{-0.4, -0.3},
       {-0.4, 0.3},
       {0.7, 0.3},
       {0.7, 0.2},
       {0.1, 0.2},
       {0.1, -0.2},
       {0.7, -0.2},
       {0.7, -0.3}},
      {{-0.2, 0}, {-0.9, 0.3}, {-0.8, -0.2}},
      {{0.5, 0}, {0, 0.25}, {-0.5, 0}, {0, -0.25}}};
  return shapes[choice % shapes.size()];
}

Points Scaled(Points points, double scale, Point2 shift = {0, 0}) {
  for (Point2& p : points) p = p * scale + shift;
  return points;
}

Verdict AgainstPost(Point2 post, const Drive& drive) {
  const Obstacles obstacles = Make({.segments = {{post, post}}});
  return Sweep({&obstacles}, drive).verdict;
}

// Smooth curves, cusps, reversals, starts at rest, corners, gaps and spins.
Drive RandomDrive(std::mt19937_64& random, const Rect& bounds, double scale) {
  std::uniform_real_distribution<double> angle(-4, 4);
  Drive drive = {Scaled(AnyFootprint(random()), scale)};
  const Points c = RandomCurve(random, bounds, 3 * scale);
  const Point2 u = (c[1] - c[0]) * 2;
  const Point2 v = {-u.y, u.x};
  switch (random() % 9) {
    case 0:
      drive.curves = {{c[0], c[0] + u + v, c[0] + v, c[0] + u}};
      break;
    case 1:
      drive.curves = {{c[0], c[0] + u, c[0] + u * 0.3}};
      break;
    case 2:
      drive.curves = {{c[0], c[1]}, {c[1], c[0]}, {c[0]}};
      break;
    case 3:
      drive.curves = {{c[0], c[0], c[0], c[1], c[2], c[3], c[3]}};
      break;
    case 4:
      drive.curves = {{c[0], c[2], c[1]}, {c[3], c[3] + v}};
      break;
    case 5:
      drive.curves = {{c[0]}};
      drive.headings = {{angle(random), angle(random)}};
      break;
    case 6:
      drive.curves = {c, {c[2], c[1]}};
      drive.headings = {{angle(random), angle(random), angle(random)}, {}};
      break;
    default:
      drive.curves = {c};
  }
  if (random() % 3 == 0) drive.clearance = 0.1 * scale;
  return drive;
}

TEST(Footprint, TurnsOnTheSpot) {
  const Drive turn = {Robot(), {{{0, 0}}}, {{0, kPi / 2}}};
  EXPECT_EQ(AgainstPost({0.45, 0.45}, turn), Verdict::kCollision);
  EXPECT_EQ(AgainstPost({0.45, -0.45}, turn), Verdict::kClear);
  EXPECT_EQ(AgainstPost({0.5, 0.3}, {Robot(), {{{0, 0}}}}),
            Verdict::kCollision);
  EXPECT_EQ(AgainstPost({0.3, 0.5}, {Robot(), {{{0, 0}}}}), Verdict::kClear);

  const Point2 post = {0.45, 0.45};
  const Obstacles obstacles = Make({.segments = {{post, post}}});
  const Contact contact = Sweep({&obstacles}, turn).contacts.at(0);
  const double heading = kPi / 4 - std::asin(0.35 / Length(post));
  EXPECT_LE(contact.heading, heading);
  EXPECT_NEAR(contact.heading, heading, 1e-3);
  EXPECT_NEAR(contact.t, heading / (kPi / 2), 1e-3);
  EXPECT_LT(Length(contact.obstacle_point - post), 1e-12);
}

TEST(Footprint, PassesAnAisleButCannotTurnInIt) {
  for (const double unit : {1.0, 1e-200, 1e-6, 1e9, 1e200}) {
    SCOPED_TRACE(unit);
    const Points ends =
        Scaled({{-9, 0.45}, {9, 0.45}, {-9, -0.45}, {9, -0.45}}, unit);
    const Obstacles aisle =
        Make({.segments = {{ends[0], ends[1]}, {ends[2], ends[3]}}});
    const auto verdict = [&](const Points& curve, double clearance = 0) {
      return Sweep({&aisle}, Drive{Scaled(Robot(), unit),
                                   {Scaled(curve, unit)},
                                   {},
                                   clearance * unit})
          .verdict;
    };
    EXPECT_EQ(verdict({{-5, 0}, {5, 0}}), Verdict::kClear);
    EXPECT_EQ(verdict({{-5, 0}, {5, 0}}, 0.0999), Verdict::kClear);
    EXPECT_EQ(verdict({{-5, 0}, {5, 0}}, 0.1), Verdict::kPossible);
    EXPECT_EQ(verdict({{-5, 0}, {5, 0}}, 0.1001), Verdict::kCollision);
    EXPECT_EQ(verdict({{-5, 0}, {5, 0}, {-4, 0}}), Verdict::kCollision);
    // It starts at rest, or pauses on the way, and never turns.
    EXPECT_EQ(verdict({{-5, 0}, {-5, 0}, {5, 0}, {5, 0}}), Verdict::kClear);
    EXPECT_EQ(verdict({{-5, 0}, {5, 0}, {-5, 0}, {5, 0}}), Verdict::kClear);
    EXPECT_EQ(verdict({{-5, 0}, {-5, 1e-16}, {0, 0}, {5, 0}}), Verdict::kClear);
  }
}

TEST(Footprint, ChecksAHalfTurnBothWays) {
  const Points nose = {{0, -0.1}, {1, 0}, {0, 0.1}};
  for (const double y : {-0.8, 0.8}) {
    EXPECT_EQ(
        AgainstPost({0, y}, {nose, {{{-3, 0}, {0, 0}}, {{0, 0}, {-3, 0}}}}),
        Verdict::kCollision);
    EXPECT_EQ(AgainstPost({0, y}, {nose, {{{-3, 0}, {3, 0}, {-3, 0}}}}),
              Verdict::kCollision);
    // Short of a half turn, it goes the short way, to the left.
    EXPECT_EQ(
        AgainstPost({0, y}, {nose, {{{-3, 0}, {0, 0}}, {{0, 0}, {-3, 0.01}}}}),
        y > 0 ? Verdict::kCollision : Verdict::kClear);
  }
}

TEST(Footprint, HoldsItsHeadingWhereItHasNoTangent) {
  const Point2 beside = {0.5, 0};
  EXPECT_EQ(AgainstPost(beside, {Robot(), {{{0, 0}}, {{0, 0}, {0, 4}}}}),
            Verdict::kClear);
  EXPECT_EQ(
      AgainstPost(beside, {Robot(), {{{0, -4}, {0, 0}}, {{1e-15, 0}, {0, 4}}}}),
      Verdict::kClear);
  EXPECT_EQ(AgainstPost(beside, {Robot(), {{{0, -4}}, {{0, 4}}}, {{0}, {0}}}),
            Verdict::kCollision);
}

TEST(Footprint, ProvesAPostThatPassesThroughTwoVertices) {
  EXPECT_EQ(AgainstPost({0.7, 0}, {AnyFootprint(3), {{{-50, 0}, {50, 0}}}}),
            Verdict::kCollision);
}

TEST(Footprint, IsInsideWhereItsBodyIs) {
  Layout layout;
  const Points ring = {{-2, -2}, {-0.1, -2}, {-0.1, 2}, {-2, 2}};
  for (int i = 0; i < 4; ++i) layout.Add({ring[i], ring[(i + 1) % 4]}, {0, 1});
  const Obstacles block = Make(layout);
  const Result trailer = Sweep({&block}, Drive{AnyFootprint(2), {{{0, 0}}}});
  EXPECT_EQ(trailer.verdict, Verdict::kInside);
  EXPECT_TRUE(trailer.contacts.at(0).inside);
  EXPECT_EQ(
      Sweep({&block}, Drive{AnyFootprint(2), {{{-0.2, 0}}}, {{kPi}}}).verdict,
      Verdict::kClear);
}

TEST(Footprint, RefusesBadShapesAndHeadings) {
  EXPECT_TRUE(
      FailsWith(Footprint::Make({{0, 0}, {1, 0}, {0, 0}}), "at least 3"));
  for (const Points& bad :
       {Points{{0, 0}, {1, 1}, {1, 0}, {0, 1}}, Points{{0, 0}, {1, 0}, {2, 0}},
        Points{{0, 0}, {2, 0}, {2, 2}, {1, 0}, {0, 2}}}) {
    EXPECT_TRUE(FailsWith(Footprint::Make(bad), "simple polygon"));
  }
  EXPECT_TRUE(
      FailsWith(Footprint::Make({{0, 0}, {1, 0}, {NAN, 1}}), "footprint[2]"));
  ASSERT_OK_AND_ASSIGN(
      const Footprint closed,
      Footprint::Make({{0, 0}, {1, 0}, {2, 0}, {2, 0}, {0, 1}, {0, 0}}));
  EXPECT_EQ(closed.edges().size(), 4);

  const auto check = [](const Footprint* footprint, double heading) {
    Budget budget;
    Result result;
    return Checker().Check({}, {.footprint = footprint},
                           {{Curve({{0, 0}})}, {Headings({heading})}}, budget,
                           result);
  };
  EXPECT_TRUE(FailsWith(check(nullptr, 0), "needs a footprint"));
  EXPECT_TRUE(FailsWith(check(&closed, NAN), "curves[0].headings[0]"));
}

// Counts verdicts, and requires a fair mix of them.
class Tally {
 public:
  void Add(const Obstacles& obstacles, const Drive& drive) {
    Verdict verdict = Verdict::kPossible;
    EXPECT_TRUE(AgreesWithPoses(obstacles, drive, verdict));
    ++counts_[verdict];
    ++total_;
  }

  void Finish() {
    std::cout << total_ << " drives: " << counts_[Verdict::kClear] << " clear, "
              << counts_[Verdict::kCollision] << " collisions, "
              << counts_[Verdict::kPossible] << " possible\n";
    EXPECT_GT(counts_[Verdict::kClear], total_ / 10);
    EXPECT_GT(counts_[Verdict::kCollision], total_ / 10);
    EXPECT_LT(counts_[Verdict::kPossible], total_ / 100);
  }

 private:
  std::map<Verdict, int> counts_;
  int total_ = 0;
};

TEST(Footprint, AgreesWithPosesOnSeededScenes) {
  Tally tally;
  for (uint64_t seed = 0; seed < 300 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const double scale = std::pow(100.0, static_cast<double>(seed % 5) - 2);
    const Rect bounds = {{0, 0}, {8 * scale, 8 * scale}};
    Layout layout;
    for (int i = 0; i < 9; ++i) {
      const Points ends = RandomCurve(random, bounds, 2 * scale, 1);
      layout.Add({ends[0], i % 3 == 0 ? ends[1] : ends[0]});
      layout.radii.push_back(i % 3 == 1 ? 0.05 * i * scale : 0);
    }
    const Obstacles obstacles = Make(layout);
    for (int i = 0; i < 10; ++i) {
      tally.Add(obstacles, RandomDrive(random, bounds, scale));
    }
  }
  tally.Finish();
}

// Random scenes seldom graze. Here the clearance is bisected until they do.
TEST(Footprint, AgreesWithPosesWhereItBarelyClearsOrCollides) {
  auto random = Seeded(3);
  const Rect bounds = {{0, 0}, {4, 4}};
  for (int i = 0; i < 150 && !HasFailure(); ++i) {
    const Points ends = RandomCurve(random, bounds, 1, 1);
    const Obstacles obstacles = Make({.segments = {{ends[0], ends[i % 2]}}});
    Drive drive = RandomDrive(random, bounds, 1);
    double clear = 0;
    double blocked = 16;
    while (blocked - clear > 1e-6) {
      drive.clearance = (clear + blocked) / 2;
      (Sweep({&obstacles}, drive).verdict == Verdict::kClear ? clear
                                                             : blocked) =
          drive.clearance;
    }
    for (const double clearance : {clear, blocked, blocked + 7e-4}) {
      drive.clearance = clearance;
      Verdict verdict = Verdict::kPossible;
      EXPECT_TRUE(AgreesWithPoses(obstacles, drive, verdict));
    }
  }
}

TEST(Footprint, AgreesWithPosesOnRealMaps) {
  const auto folder = test::DataPath("planar");
  HULLCAST_REQUIRE_DATA(folder);
  ASSERT_OK_AND_ASSIGN(const auto sources, maps::FindMaps({folder}));
  Tally tally;
  for (const maps::MapSource& source : sources) {
    SCOPED_TRACE(source.name);
    ASSERT_OK_AND_ASSIGN(const maps::Map map, maps::Load(source));
    const Obstacles& obstacles = *map.planar;
    const double scale = obstacles.bounds().LongerSide() /
                         std::sqrt(obstacles.segments().size()) / 2;
    auto random = Seeded(2);
    for (int i = 0; i < 100 && !HasFailure(); ++i) {
      tally.Add(obstacles, RandomDrive(random, obstacles.bounds(), scale));
    }
    std::vector<Points> cubics(1000);
    for (Points& cubic : cubics) {
      cubic = RandomCurve(random, obstacles.bounds(), 4 * scale);
    }
    for (const int shape : {0, 2}) {
      ASSERT_OK_AND_ASSIGN(const Footprint footprint,
                           Footprint::Make(Scaled(AnyFootprint(shape), scale)));
      for (const Report report : {Report::kVerdict, Report::kFirst}) {
        EXPECT_TRUE(BatchAgrees({&obstacles}, cubics,
                                {.report = report, .footprint = &footprint}));
      }
    }
  }
  tally.Finish();
}

}  // namespace
}  // namespace hullcast::bezier
