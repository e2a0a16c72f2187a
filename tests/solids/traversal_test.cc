#include "core/solids/traversal.h"

#include <algorithm>
#include <random>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace hullcast::solids {
namespace {

std::mt19937 Seeded(unsigned seed) { return std::mt19937(seed); }

Vec3f RandomVector(std::mt19937& random, float size) {
  std::uniform_real_distribution<float> within(-size, size);
  return {within(random), within(random), within(random)};
}

// Boxes and triangles, with the contents 1 to 3 and the submodels 0 to 2.
SolidSet RandomSet(std::mt19937& random, uint32_t boxes, uint32_t triangles) {
  SolidSet set;
  for (uint32_t i = 0; i < boxes; ++i) {
    const Vec3f at = RandomVector(random, 100);
    set.Add(MakeBox({at, at + Vec3f{3, 5, 2}}),
            {SolidKind::kBrush, i, i / 3 % 3, 1 + i % 3});
  }
  for (uint32_t i = 0; i < triangles; ++i) {
    const Vec3f at = RandomVector(random, 100);
    const float size = i % 50 == 0 ? 100 : 6;
    set.Add(Triangle{at, at + RandomVector(random, size),
                     at + RandomVector(random, size)},
            {SolidKind::kTriangle, i, i / 3 % 3, 1 + i % 3});
  }
  set.Index();
  return set;
}

float Distance(Vec3f point, const Box3f& box) {
  return Length(point - Max(box.mins, Min(point, box.maxs)));
}

// Lists the solids whose AABBs are within the cutoff of a point.
struct Collector : Visitor {
  explicit Collector(Vec3f centre) : point(centre) {}

  void Rank(const ChildBounds& children, ChildKeys& keys) override {
    for (int i = 0; i < kNodeWidth; ++i) keys[i] = Distance(point, children[i]);
  }
  bool Visit(uint32_t solid) override {
    visited.push_back(solid);
    return visited.size() < most;
  }

  Vec3f point;
  size_t most = SIZE_MAX;
  std::vector<uint32_t> visited;
};

struct Nearest : Collector {
  Nearest(const SolidSet& solids, Vec3f centre)
      : Collector(centre), set(solids) {}

  bool Visit(uint32_t solid) override {
    best = std::min(best, {Distance(point, set.bounds(solid)), solid});
    cutoff = best.first;
    return Collector::Visit(solid);
  }

  const SolidSet& set;
  std::pair<float, uint32_t> best = {kCulled, kNoSolid};
};

TEST(Traverse, AgreesWithBruteForce) {
  std::mt19937 random = Seeded(1);
  const std::vector<uint8_t> absent = {0, 1, 0};
  for (const auto& [boxes, triangles] :
       {std::pair(0, 0), {1, 0}, {0, 1}, {900, 0}, {0, 3000}, {500, 2000}}) {
    const SolidSet set = RandomSet(random, boxes, triangles);
    for (const Subset& subset :
         {Subset{set}, Subset{set, 2}, Subset{set, 1, 3, 0, absent}}) {
      for (int query = 0; query < 30; ++query) {
        const Vec3f point = RandomVector(random, 120);
        Collector near(point);
        near.cutoff = 40;
        Nearest nearest(set, point);
        Budget budget;
        ASSERT_TRUE(Traverse(subset, near, budget));
        ASSERT_TRUE(Traverse(subset, nearest, budget));

        std::vector<uint32_t> wanted;
        std::pair best = {kCulled, kNoSolid};
        for (uint32_t i = 0; i < set.size(); ++i) {
          const Label label = set.label(i);
          if ((label.contents & subset.mask) == 0 || subset.Excludes(label)) {
            continue;
          }
          const float distance = Distance(point, set.bounds(i));
          if (distance <= near.cutoff) wanted.push_back(i);
          best = std::min(best, {distance, i});
        }
        std::ranges::sort(near.visited);
        ASSERT_EQ(near.visited, wanted);
        ASSERT_EQ(nearest.best, best);
        // Near solids come first, so the cutoff soon culls the rest.
        ASSERT_LT(nearest.visited.size(), 30);
      }
    }
  }
}

TEST(Traverse, EndsWhenTheVisitorOrTheBudgetSays) {
  std::mt19937 random = Seeded(2);
  const SolidSet set = RandomSet(random, 1000, 1000);
  Collector few({});
  few.most = 3;
  Budget budget;
  EXPECT_TRUE(Traverse({set}, few, budget));
  EXPECT_EQ(few.visited.size(), 3);

  Collector all({});
  Budget small(nullptr, 500);
  EXPECT_FALSE(Traverse({set}, all, small));
  EXPECT_FALSE(small.status().ok());
}

TEST(SolidSet, NumbersTrianglesInOrderAndDropsThoseThatStopNothing) {
  const Mesh mesh = {
      .vertices = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {2, 0, 0}, {0, 0, 5}},
      .triangles = {{{0, 1, 3}, 6, 0},
                    {{0, 1, 2}, 7, 0},
                    {{0, 1, 4}, 8, 1},
                    {{4, 2, 1}, 9, 2}},
      .parts = {{1, 0}, {0, 0}, {4, 2}}};
  SolidSet set;
  set.Add(MakeBox({{0, 0, 0}, {1, 1, 1}}), {SolidKind::kBrush, 0, 0, 1});
  set.Add(mesh);
  set.Index();
  ASSERT_EQ(set.size(), 3);
  EXPECT_FALSE(set.is_triangle(0));
  EXPECT_TRUE(set.is_triangle(1));
  EXPECT_EQ(set.label(1), (Label{SolidKind::kTriangle, 7, 0, 1}));
  EXPECT_EQ(set.label(2), (Label{SolidKind::kTriangle, 9, 2, 4}));
  EXPECT_EQ(set.triangle(2), mesh.CornersOf(mesh.triangles[3]));
  EXPECT_EQ(set.bounds(2), (Box3f{{0, 0, 0}, {1, 1, 5}}));
}

TEST(SolidSet, ReportsTheProgressOfALongBuildAndCanBeInterrupted) {
  std::mt19937 random = Seeded(3);
  SolidSet set;
  for (uint32_t i = 0; i < 70'000; ++i) {
    const Vec3f at = RandomVector(random, 100);
    set.Add(Triangle{at, at + Vec3f{1, 0, 0}, at + Vec3f{0, 1, 0}},
            {SolidKind::kTriangle, i, 0, 1});
  }
  struct Stop : Interrupt {
    absl::Status Check() const override {
      return shares.size() < 2 ? absl::OkStatus() : absl::CancelledError();
    }
    std::vector<double> shares;
  } stop;
  Budget budget(&stop);
  set.Index(&budget, [&](double share) { stop.shares.push_back(share); });
  EXPECT_TRUE(absl::IsCancelled(budget.status()));
  EXPECT_THAT(stop.shares,
              testing::ElementsAre(testing::DoubleNear(0.23, 0.01),
                                   testing::DoubleNear(0.47, 0.01)));
}

}  // namespace
}  // namespace hullcast::solids
