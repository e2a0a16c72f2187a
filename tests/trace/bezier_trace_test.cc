#include "core/trace/bezier_trace.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/trace/curve.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "tests/trace/gap_twin.h"
#include "tests/trace/round_scenes.h"

namespace hullcast::trace {
namespace {

using solids::MakeBox;
using Points = std::vector<Vec3f>;

PathResult Along(const Scene& scene, const std::vector<Points>& curves,
                 const PathOptions& options = {}) {
  const std::vector<SpaceCurve> spans(curves.begin(), curves.end());
  const Path path = spans;
  EXPECT_TRUE(Validate(path).ok());
  PathResult result;
  Budget budget;
  EXPECT_TRUE(Trace(scene, options, {&path, 1}, {&result, 1}, budget).ok());
  return result;
}

Vec3d DeCasteljau(const Points& curve, double t) {
  std::vector<Vec3d> row;
  for (const Vec3f& point : curve) row.push_back(point.As<double>());
  for (; row.size() > 1; row.pop_back()) {
    for (size_t i = 1; i < row.size(); ++i) {
      row[i - 1] = row[i - 1] * (1 - t) + row[i] * t;
    }
  }
  return row[0];
}

double TopSpeed(const Points& curve) {
  double longest = 1;
  for (size_t i = 1; i < curve.size(); ++i) {
    longest = std::max<double>(longest, Length(curve[i] - curve[i - 1]));
  }
  return longest * static_cast<double>(curve.size());
}

Settings SomeBody(Random& random, unsigned kind) {
  if (kind % 6 == 4) return {};
  if (kind % 6 == 5) return {.box = {{-4, -7, -2}, {5, 3, 9}}};
  return {.capsule = SomeCapsule(random, kind % 6)};
}

Points SomeCurve(Random& random, int degree) {
  Points curve(degree + 1);
  for (Vec3f& point : curve) point = random.Vector(150);
  return curve;
}

const solids::World& Floor() {
  static const solids::World floor =
      MeshOf(Tessellated({-100, -100, 0}, {10, 0, 0}, {0, 10, 0}, 20));
  return floor;
}

TEST(BezierTrace, AgreesWithItsTwin) {
  int hits = 0;
  int clears = 0;
  for (unsigned seed = 0; seed < 18; ++seed) {
    Random random(seed);
    const solids::World world = Clutter(random);
    const Scene scene = SceneOf(world, SomeBody(random, seed));
    const GapTwin twin(scene);
    for (int degree = 0; degree <= kMaxDegree; ++degree) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << degree);
      const Points curve = SomeCurve(random, degree);
      const auto at = [&](double t) { return DeCasteljau(curve, t); };
      const PathResult result = Along(scene, {curve}, {.distance = true});
      if (result.outcome != Outcome::kHit &&
          result.outcome != Outcome::kClear) {
        ASSERT_LT(twin.Gap(at(0)), 1e-5);
        continue;
      }
      const PathPoint& end = result.where;
      ASSERT_TRUE(IsNear(end.position, at(end.t).As<float>(), 1e-3F));
      const double least = twin.LeastGap(at, end.t, TopSpeed(curve), 5e-4);
      ASSERT_GT(least, 1e-5);
      const double gap = twin.Gap(end.position.As<double>());
      ASSERT_GT(gap, 0);
      const Nearest nearest = result.nearest.value();
      if (result.outcome == Outcome::kHit) {
        ++hits;
        ASSERT_LT(gap, 6e-4);
        ASSERT_LT(nearest.distance, 6e-4);
        continue;
      }
      ++clears;
      ASSERT_LT(nearest.distance, least + 4e-4);
      const Vec3d there = at(nearest.where.t);
      ASSERT_NEAR(twin.Gap(there), nearest.distance, 1e-3);
      ASSERT_NEAR(twin.Gap(there - nearest.direction.As<double>() *
                                       (nearest.distance / 2)),
                  nearest.distance / 2, 1e-3);
    }
  }
  EXPECT_GT(hits, 60);
  EXPECT_GT(clears, 60);
}

TEST(BezierTrace, AQuadraticIsTheSameParabola) {
  int hits = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const solids::World world = Clutter(random);
    const Scene scene = SceneOf(world, SomeBody(random, seed));
    for (int i = 0; i < 200; ++i) {
      // Whole numbers, so that both forms are exact.
      const auto whole = [&](float size) {
        return random.Vector(size).As<int>().As<float>();
      };
      const Arc arc = {whole(120), whole(200) + Vec3f{0, 0, 400}, 1};
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << arc);
      const Result wanted = Trace(scene, arc).value();
      const PathResult got =
          Along(scene, {{arc.start, arc.start + arc.velocity * 0.5F,
                         arc.start + arc.velocity + kGravity * 0.5F}});
      ASSERT_EQ(got.outcome, wanted.outcome);
      if (wanted.outcome != Outcome::kHit) continue;
      ++hits;
      ASSERT_EQ(got.solid, wanted.solid);
      // The two may stop at different least skins.
      ASSERT_NEAR(got.where.t, wanted.time, 1e-3 / wanted.impact_speed);
    }
  }
  EXPECT_GT(hits, 2000);
}

// Facets that are stored as planes meet neither the cull in single precision
// nor the closed forms for triangles.
TEST(BezierTrace, BatchesOnAMeshEqualSinglePathsOnItsFacets) {
  int hits = 0;
  for (unsigned seed = 0; seed < 18; ++seed) {
    Random random(seed);
    const Vec3f offset = random.Vector(seed % 4 == 0 ? 3000 : 0);
    std::vector<solids::Triangle> triangles;
    std::vector<solids::Convex> facets;
    for (int i = 0; i < 300; ++i) {
      const Vec3f a = offset + random.Vector(150);
      const Vec3f b = a + random.Vector(i % 100 == 0 ? 900 : 25);
      const Vec3f c = b + random.Vector(i % 5 == 0 ? 0.5F : 25);
      triangles.push_back({a, b, c});
      facets.push_back(
          solids::MakeFacet({a.As<double>(), b.As<double>(), c.As<double>()})
              .value());
    }
    const solids::World mesh = MeshOf(triangles);
    const solids::World planes = MeshOf({}, facets);
    const Settings body = SomeBody(random, seed);
    std::vector<Points> curves;
    for (int i = 0; i < 200; ++i) {
      curves.push_back(SomeCurve(random, 1 + i % 7));
      for (Vec3f& point : curves.back()) point = point + offset;
    }
    const std::vector<SpaceCurve> spans(curves.begin(), curves.end());
    std::vector<Path> paths;
    paths.reserve(spans.size());
    for (const SpaceCurve& curve : spans) paths.emplace_back(&curve, 1);
    std::vector<PathResult> results(paths.size());
    Budget budget;
    const Scene scene = SceneOf(mesh, body);
    ASSERT_TRUE(Trace(scene, {}, paths, absl::MakeSpan(results), budget).ok());
    for (size_t i = 0; i < curves.size(); ++i) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", curve " << i);
      ASSERT_EQ(results[i], Along(scene, {curves[i]}));
      const PathResult wanted = Along(SceneOf(planes, body), {curves[i]});
      ASSERT_EQ(results[i].outcome, wanted.outcome);
      if (wanted.outcome != Outcome::kHit) continue;
      ++hits;
      ASSERT_EQ(results[i].solid.id, wanted.solid.id);
      ASSERT_NEAR(results[i].where.t, wanted.where.t, 1e-3);
    }
  }
  EXPECT_GT(hits, 1000);
}

TEST(BezierTrace, FollowsAChainAndTheGapsInIt) {
  const Scene scene = SceneOf(Floor(), {.capsule = kBall});
  const Points level = {{0, 0, 24}, {20, 0, 24}};
  const PathResult clear = Along(scene, {level, {{20, 0, 24}, {20, 9, 30}}});
  EXPECT_EQ(clear.outcome, Outcome::kClear);
  EXPECT_EQ(clear.where, (PathPoint{1, false, 1, {20, 9, 30}}));

  const PathResult second = Along(scene, {level, {{20, 0, 24}, {20, 0, -16}}});
  EXPECT_EQ(second.where.curve, 1);
  EXPECT_NEAR(second.where.t, 0.5, 1e-5);
  EXPECT_EQ(second.normal, (Vec3f{0, 0, 1}));

  const PathResult gap = Along(scene, {level, {{20, 0, -56}}});
  EXPECT_EQ(gap.outcome, Outcome::kHit);
  EXPECT_EQ(gap.where.curve, 0);
  EXPECT_TRUE(gap.where.in_gap);
  EXPECT_NEAR(gap.where.t, 0.25, 1e-5);
}

TEST(BezierTrace, RestsSlidesAndTakesOff) {
  for (const Settings& body :
       {Settings{.capsule = kBall, .skin = 0.125F},
        Settings{.box = BoundsOf(kBall), .skin = 0.125F}}) {
    const Scene scene = SceneOf(Floor(), body);
    const Vec3f rest = {3, 2, 4.01F};
    const Vec3f far = {80, -70, 4.01F};
    const Points slide = {rest, {90, 90, 4.01F}, {-90, 50, 4.01F}, far};
    EXPECT_EQ(Along(scene, {slide, {far, rest}, slide}).outcome,
              Outcome::kClear);

    // It starts with no speed, acceleration or jerk.
    const Points take_off = {rest, rest, rest, rest, {3, 2, 90}, {3, 2, 90}};
    EXPECT_EQ(Along(scene, {take_off}).outcome, Outcome::kClear);
    Points crash = take_off;
    crash.push_back({3, 2, -9});
    const PathResult result = Along(scene, {crash});
    EXPECT_GT(result.where.t, 0.9F);
    EXPECT_NEAR(result.where.position.z, 4.125F, 1e-3F);
  }
}

TEST(BezierTrace, IsAllSolidOnlyIfOneSolidHoldsTheWholeChain) {
  const solids::World world = WorldOf({MakeBox({{-50, -50, -50}, {50, 50, 50}}),
                                       MakeBox({{20, -9, -9}, {30, 9, 9}})});
  const Scene scene = SceneOf(world, {});
  const Points across = {{0, 0, 0}, {40, 0, 0}};
  const PathResult held = Along(scene, {across, {{40, 0, 0}, {0, 90, 0}, {}}});
  EXPECT_EQ(held.outcome, Outcome::kAllSolid);
  EXPECT_EQ(held.where, PathPoint{});
  const PathResult left = Along(scene, {across, {{40, 0, 0}, {0, 101, 0}, {}}});
  EXPECT_EQ(left.outcome, Outcome::kStartSolid);
  EXPECT_EQ(left.solid.id, 1);
  EXPECT_EQ(left.started_in.id, 0);
}

TEST(BezierTrace, GivesTheLeastGapAndTheWayOut) {
  const Scene scene = SceneOf(Floor(), {.capsule = kBall});
  const Points dip = {{0, 0, 30}, {10, 0, -10}, {20, 0, 30}};
  const Nearest nearest =
      Along(scene, {{{0, 0, 50}}, dip}, {.distance = true}).nearest.value();
  EXPECT_NEAR(nearest.distance, 6, 1e-4);
  EXPECT_EQ(nearest.where.curve, 1);
  EXPECT_NEAR(nearest.where.t, 0.5, 1e-3);
  EXPECT_TRUE(IsNear(nearest.direction, {0, 0, 1}));

  const PathResult hit =
      Along(scene, {{{1, 2, 30}, {1, 2, -30}}}, {.distance = true});
  EXPECT_EQ(hit.nearest, (Nearest{0, hit.where, hit.normal, hit.solid}));
  const solids::World empty = WorldOf({});
  EXPECT_FALSE(Along(SceneOf(empty), {dip}, {.distance = true}).nearest);
}

TEST(BezierTrace, AWideToleranceNeverHidesAHit) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random(seed);
    const solids::World world = Clutter(random);
    const Scene scene = SceneOf(world, SomeBody(random, seed));
    for (int i = 0; i < 100; ++i) {
      const Points curve = SomeCurve(random, 3);
      const PathResult fine = Along(scene, {curve}, {.distance = true});
      const PathResult coarse = Along(scene, {curve}, {.tolerance = 5});
      if (fine.outcome == Outcome::kHit) {
        ASSERT_EQ(coarse.outcome, Outcome::kHit) << seed << ", " << i;
        ASSERT_LE(coarse.where.t, fine.where.t + 1e-4) << seed << ", " << i;
      } else if (coarse.outcome == Outcome::kHit) {
        ASSERT_LT(fine.nearest.value().distance, 5.001F) << seed << ", " << i;
      }
    }
  }
}

TEST(BezierTrace, StopsWithItsBudget) {
  const Points curve = {{-90, -90, 5}, {90, 90, 5}};
  const SpaceCurve path[] = {curve};
  PathResult result;
  Budget budget(nullptr, 500);
  EXPECT_THAT(
      std::string(Trace(SceneOf(Floor(), {.capsule = kBall}),
                        {.distance = true}, {path}, {&result, 1}, budget)
                      .message()),
      testing::StartsWith("paths[0]: "));
}

}  // namespace
}  // namespace hullcast::trace
