#include <cmath>

#include "core/engine/engine.h"
#include "octomap/OcTree.h"
#include "tests/maps/map_test.h"
#include "tests/trace/scenes.h"

namespace hullcast::maps {
namespace {

using Octomap = MapTest;

std::string At(const Map& map, Vec3f point) {
  return Met(map, Ray(map, point, point));
}

TEST_F(Octomap, AgreesWithTheLibraryInEveryCell) {
  constexpr double kCell = 0.1;
  octomap::OcTree tree(kCell);
  trace::Random random(1);
  const auto each_centre = [](int reach, const auto& visit) {
    for (int i = 0; i < 8 * reach * reach * reach; ++i) {
      const int side = 2 * reach;
      const Vec3i cell = {i % side, i / side % side, i / side / side};
      const double shift = 0.5 - reach;
      visit(((cell.As<double>() + Vec3d{shift, shift, shift}) * kCell)
                .As<float>());
    }
  };
  // Uniform regions, which the library prunes to large cubes, and noise.
  each_centre(10, [&](Vec3f p) {
    if (p.y > 0.3 && random.Between(0, 3) < 1) return;
    tree.updateNode(p.x, p.y, p.z,
                    p.z < -0.4 || (p.x > 0.2 && random.Between(0, 2) < 1));
  });
  ASSERT_TRUE(tree.writeBinary(folder.path() / "a.bt"));
  ASSERT_OK_AND_ASSIGN(const Map blocked, LoadMap(folder.path() / "a.bt"));
  ASSERT_OK_AND_ASSIGN(const Map free, Serve("a.bt", "unknown: free"));
  each_centre(12, [&](Vec3f p) {
    const octomap::OcTreeNode* node = tree.search(p.x, p.y, p.z);
    const std::string known =
        node != nullptr && tree.isNodeOccupied(node) ? "occupied/" : "clear";
    ASSERT_EQ(At(blocked, p), node == nullptr ? "unknown/" : known);
    ASSERT_EQ(At(free, p), known);
  });
}

TEST_F(Octomap, AllSpaceBeyondTheTreeIsUnknown) {
  ASSERT_OK_AND_ASSIGN(const Map map, LoadMap(WriteSample("octomap")));
  EXPECT_EQ(map.solids->rules().up, UpAxis::kZ);
  EXPECT_EQ(map.surveyed, (Box3f{{0, 0, 0}, {1, 1, 1}}));
  for (int power = 0; power < 30; ++power) {
    const float reach = std::ldexp(1.5F, power);
    for (const Vec3f way : {Vec3f{1, 0, 0}, {0, -1, 0}, {-1, 1, -1}}) {
      EXPECT_EQ(At(map, way * reach), "unknown/") << reach;
    }
  }
  // Those vast boxes cost the known space no precision.
  const trace::Result out = Ray(map, {0.75F, 0.25F, 0.25F}, {9, 0.25F, 0.25F});
  EXPECT_EQ(out.outcome, trace::Outcome::kHit);
  EXPECT_NEAR(out.position.x, 1, 1e-4);

  const LoadedMap loaded = {map};
  const auto verdict = [&](Point2 from, Point2 to) {
    Budget budget;
    const auto query = CheckQuery::Make(
        loaded, {.heights = bezier::Band{0.001, 0.499}}, budget);
    const bezier::Cubic line = {from, from, to, to};
    bezier::Result result;
    EXPECT_OK(query.value().Run({line}, {&result, 1}, budget));
    return result.verdict;
  };
  EXPECT_EQ(verdict({0.75, 0.001}, {0.999, 0.999}), bezier::Verdict::kClear);
  EXPECT_EQ(verdict({0.75, 0.25}, {1.5, 0.25}), bezier::Verdict::kCollision);
  EXPECT_NE(verdict({9e4, 0}, {9e4, 1}), bezier::Verdict::kClear);
}

TEST_F(Octomap, FollowsItsMapFile) {
  ASSERT_OK_AND_ASSIGN(const Map map, Serve(WriteSample("octomap"),
                                            "axes: [x, z, -y]\nscale: 10"));
  EXPECT_EQ(map.solids->rules().gravity, (Vec3f{0, -98.1F, 0}));
  EXPECT_EQ(At(map, {1, 1, -1}), "occupied/");
  EXPECT_EQ(At(map, {9, 1, -1}), "clear");
  EXPECT_EQ(At(map, {9, 9, -9}), "unknown/");
  EXPECT_TRUE(
      FailsWith(Serve("room.bt", "origin: [5900000, 0, 0]"), "distort"));
}

TEST_F(Octomap, TurnedToYUpItHasTheSameBoxes) {
  ASSERT_OK_AND_ASSIGN(const Map z_up, LoadMap(WriteSample("octomap")));
  ASSERT_OK_AND_ASSIGN(const Map y_up, Serve("room.bt", "axes: [x, z, -y]"));
  for (const Vec3f p : {Vec3f{0.5, 2, 2}, {0.5, -2, 2}, {0.5, 0.5, -30}}) {
    const Vec3f turned = {p.x, p.z, -p.y};
    EXPECT_EQ(Ray(y_up, turned, turned).solid.id, Ray(z_up, p, p).solid.id);
  }
}

TEST_F(Octomap, DamageIsRefused) {
  const std::string whole = fuzz::FindTarget("octomap").samples[0][0];
  const auto open = [&](const std::string& bytes) {
    return LoadMap(folder.Write("a.bt", bytes));
  };
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_FALSE(open(whole.substr(0, size)).ok()) << size;
  }
  EXPECT_TRUE(FailsWith(open(whole + "aa"), "not the 23 nodes"));
  EXPECT_TRUE(FailsWith(
      open(whole.substr(0, whole.size() - 2) + std::string(1 << 20, '\xFF')),
      "16 levels"));
  for (const char* res : {"res 0", "res nan", "res inf", "res 1e-300"}) {
    EXPECT_FALSE(LoadMap(WriteSample("octomap", {{"res 0.5", res}})).ok());
  }
}

}  // namespace
}  // namespace hullcast::maps
