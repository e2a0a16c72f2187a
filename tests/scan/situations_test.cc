// Set-ups whose answers can be worked out on paper, many of which have gone
// wrong in the game.

#include <algorithm>
#include <array>
#include <limits>
#include <string>
#include <vector>

#include "core/maps/xcom/formats.h"
#include "core/scan/survey.h"
#include "gtest/gtest.h"
#include "tests/scan/scan_one.h"
#include "tests/support/status.h"

namespace hullcast::scan {
namespace {

using test::FailsWith;

constexpr std::array kMethods{Method::kFixed, Method::kOpenXcom, Method::kCross,
                              Method::kExact};
constexpr Build kSoldier{.height = 22};
constexpr Build kTank{.height = 16, .size = 2, .templates = kUsualBigTemplates};

// A flat field with the village's templates. Unit 0 observes unit 1.
class Situation : public testing::Test {
 protected:
  static constexpr int kFull = 6;
  static constexpr int kWestEdge = 7;

  Situation() {
    const maps::Map village = maps::MakeVillage().value();
    for (const Footprint& footprint : village.voxels->footprints()) {
      Template& rows = terrain.templates.emplace_back();
      for (const Vec3i cell : footprint.cells) rows[cell.y] |= BitAt(cell.x);
    }
    Flatten();
  }

  void Flatten() {
    terrain.tiles.assign(terrain.grid.tile_count(), {});
    terrain.parts.resize(1);
    for (int i = 0; i < 12 * 12; ++i) {
      Put(terrain.grid.TileAt(i), kFloor, kFull, 0, 2);
    }
  }

  // A part that is template `number` from z = `low` to just below `high`.
  Part& Put(Vec3i tile, Slot slot, int number, int low, int high) {
    terrain.tiles[terrain.grid.IndexOf(tile)].parts[slot] =
        terrain.parts.size();
    Part& part = terrain.parts.emplace_back();
    std::fill(&part.layers[low / 2], part.layers.data() + high / 2, number);
    return part;
  }

  // Solid where x is within `columns`, a mask.
  int AddStripes(uint16_t columns) {
    terrain.templates.emplace_back().fill(columns);
    return static_cast<int>(terrain.templates.size()) - 1;
  }

  absl::StatusOr<VoxelResult> Try(const Settings& settings = {},
                                  const Scan& scan = {0, 1}) {
    HULLCAST_ASSIGN_OR_RETURN(battle, Battle::Make(terrain));
    HULLCAST_ASSIGN_OR_RETURN(scene, SceneOf(*battle, units, changes));
    Budget budget;
    return ScanOne(*scene, scan, settings, budget);
  }
  VoxelResult Look(const Settings& settings = {}, const Scan& scan = {0, 1}) {
    return Try(settings, scan).value();
  }
  bool Sees(Method method = Method::kExact) { return Look({method}).visible; }
  bool SeesFrom(Vec3i voxel, Method method = Method::kExact) {
    return Look({method}, {.target = 1, .look_from = voxel.As<float>()})
        .visible;
  }

  Terrain terrain{.grid = {{12, 12, 3}}};
  std::vector<TileUnit> units{{0, {1, 5, 0}, kSoldier},
                              {1, {8, 5, 0}, kSoldier}};
  std::vector<TerrainChange> changes;
  std::optional<Battle> battle;
  std::optional<VoxelScene> scene;
};

TEST_F(Situation, EveryStockUnitBehindAWallWithOnlyItsTopShowing) {
  struct Type {
    const char* name;
    Build build;
    int unreached_today;
  };
  const auto big = [](int height, int float_height) {
    return Build{height, float_height, 2, kUsualBigTemplates};
  };
  const std::array<Type, 16> types{{{"soldier", {22}, 3},
                                    {"civilian", {21}, 3},
                                    {"floater", {21, 2}, 3},
                                    {"muton", {21}, 3},
                                    {"chryssalid", {21}, 3},
                                    {"ethereal", {20}, 2},
                                    {"cyberdisc", big(15, 2), 2},
                                    {"snakeman", {18}, 1},
                                    {"zombie", {18}, 1},
                                    {"silacoid", {10, 0, 1, {5}}, 1},
                                    {"sectoid", {16, 0, 1, {2}}, 0},
                                    {"celatid", {12, 6}, 0},
                                    {"tank", big(16, 0), 0},
                                    {"hovertank", big(12, 6), 0},
                                    {"reaper", big(23, 0), 0},
                                    {"sectopod", big(23, 0), 0}}};
  for (const Type& type : types) {
    for (int showing = 0; showing <= 4; ++showing) {
      SCOPED_TRACE(absl::StrCat(type.name, ", ", showing, " voxels showing"));
      // A platform brings that much of it above a wall one level high.
      Flatten();
      Put({8, 5, 0}, kWestWall, kWestEdge, 0, 24);
      Put({8, 6, 0}, kWestWall, kWestEdge, 0, 24);
      const int top = type.build.float_height + type.build.height;
      for (const Vec3i tile : {Vec3i{8, 5}, {9, 5}, {8, 6}, {9, 6}}) {
        Put(tile, kObject, 0, 0, 0).rise = 23 + showing - top;
      }
      units[1].build = type.build;
      // Just below the wall's top, so that no line dips over it.
      const Vec3i from{40, 88, 23};
      EXPECT_EQ(SeesFrom(from, Method::kFixed), showing > 0);
      EXPECT_EQ(SeesFrom(from, Method::kExact), showing > 0);
      EXPECT_EQ(SeesFrom(from, Method::kCross), showing > 0);
      EXPECT_EQ(SeesFrom(from, Method::kOpenXcom),
                showing > type.unreached_today);
    }
  }
}

TEST_F(Situation, ProbesComeInTheDocumentedOrder) {
  const auto heights = [](Method method, int height) {
    std::vector<Probe> probes;
    AppendPattern(method, {{}, height, 3}, {1, 0, 0}, probes);
    std::string text;
    for (const Probe probe : probes) {
      const auto [x, y, z] = probe.offset();
      if (x == 0 && y == 0) absl::StrAppend(&text, " ", z);
      if (x == -3) text += "+";
    }
    return text;
  };
  EXPECT_EQ(heights(Method::kOpenXcom, 10), " 5 3 7 1 9+ -1+");
  EXPECT_EQ(heights(Method::kOpenXcom, 22), " 11 9 13 7 15 5 17 3 19 -1+ 23+");
  EXPECT_EQ(heights(Method::kFixed, 15), " 7 5 9 3 11 1+ 13 15+");
  EXPECT_EQ(heights(Method::kFixed, 22), " 12 10 14 8 16 6 18 4 20 2+ 22+");
  EXPECT_EQ(heights(Method::kFixed, 28),
            " 14 12 16 10 18 8 20 6 22 4 24 2+ 26 28+");
}

TEST_F(Situation, InTheOpenExposureIsOneAndTheAimIsCentral) {
  for (const Method method : kMethods) {
    EXPECT_EQ(Look({.method = method, .exposure = true}).exposure, 1);
  }
  EXPECT_EQ(Look().origin, (Vec3i{24, 88, 21}));
  EXPECT_EQ(Look({.exposure = true}).aim, (Vec3i{136, 88, 12}));
}

TEST_F(Situation, HalfCoverHalvesExposureAndRaisesTheAim) {
  Put({8, 5, 0}, kWestWall, kWestEdge, 0, 12);
  const VoxelResult result =
      Look({.exposure = true}, {.target = 1, .look_from = {{40, 88, 12}}});
  EXPECT_NEAR(result.exposure, 11.0 / 21, 0.01);
  EXPECT_GE(result.aim.z, 15);
  EXPECT_LE(result.aim.z, 19);
}

TEST_F(Situation, OnlyTheExactScanFindsASlitBetweenColumns) {
  units[0].tile = {8, 1, 0};
  Put({8, 4, 0}, kObject, AddStripes(0xFFFF), 0, 24);
  Template& screen = terrain.templates.back();
  screen = {};
  screen[15] = ~BitAt(9);
  EXPECT_FALSE(Sees(Method::kFixed));
  EXPECT_TRUE(Sees(Method::kExact));
}

TEST_F(Situation, AUnitsTemplateIsNotMirroredInX) {
  units[1].build.templates[0] = AddStripes(0xF000);  // Its west quarter.
  Put({8, 4, 0}, kObject, AddStripes(0x00FF), 0, 24);
  EXPECT_TRUE(SeesFrom({8 * 16 + 1, 8, 12}));
  Put({8, 4, 0}, kObject, AddStripes(0xFF00), 0, 24);
  EXPECT_FALSE(SeesFrom({8 * 16 + 1, 8, 12}));
}

TEST_F(Situation, ABigUnitsQuartersGoNorthEastNorthWestSouthEastSouthWest) {
  units[1].build = {.height = 16, .size = 2, .templates = {1, 2, 3, 4}};
  ASSERT_OK(Try());
  const Body& body = scene->body(1);
  EXPECT_EQ(body.FootprintAt({9, 5, 0}).cells.size(), 5);
  EXPECT_EQ(body.FootprintAt({8, 5, 0}).cells.size(), 21);
  EXPECT_EQ(body.FootprintAt({9, 6, 0}).cells.size(), 37);
  EXPECT_EQ(body.FootprintAt({8, 6, 0}).cells.size(), 61);

  // So the usual ones make a disc, which is solid in the middle.
  units[1].build = kTank;
  ASSERT_OK(Try());
  const auto struck_from_above = [&](int x, int y) {
    const VoxelView view{
        &*scene, {nullptr, &scene->body(1)}, {128 + x, 80 + y, 40}};
    return WalkLine(view, Probe({x, y, 8})).what;
  };
  for (const int x : {0, 1}) {
    for (const int y : {0, 1}) {
      EXPECT_EQ(struck_from_above(15 + x, 15 + y), BlockerKind::kUnit);
      EXPECT_EQ(struck_from_above(31 * x, 31 * y), BlockerKind::kNone);
    }
  }
}

TEST_F(Situation, AUnitInTheWayIsNotTakenForTheTarget) {
  units.push_back({2, {7, 5, 0}, {.height = 23, .templates = {5}}});
  for (const Method method : kMethods) EXPECT_FALSE(Sees(method));
  EXPECT_EQ(Look().blocker.unit, 2);

  // Nor is one straight above it, in the same column of tiles.
  units[2].tile = {8, 5, 1};
  for (const Method method : kMethods) {
    EXPECT_FALSE(SeesFrom({136, 88, 70}, method));
  }
}

TEST_F(Situation, AnObserverStraightAboveSeesPastACoveredCentre) {
  units[0].tile = {8, 5, 2};
  Put({8, 5, 1}, kObject, 1, 0, 2);
  for (const Method method : kMethods) EXPECT_TRUE(Sees(method));
  Put({8, 5, 1}, kFloor, kFull, 0, 2);
  for (const Method method : kMethods) EXPECT_FALSE(Sees(method));
  EXPECT_EQ(Look().blocker.slot, kFloor);
}

TEST_F(Situation, AShooterOnARampLooksOverAWallUnlessRoofed) {
  Put({2, 5, 0}, kWestWall, kWestEdge, 0, 24);
  EXPECT_FALSE(Sees());
  Put({1, 5, 0}, kObject, kFull, 0, 12).rise = 12;
  EXPECT_EQ(Look().origin.z, 33);
  EXPECT_TRUE(Look({.origin = Origin::kWeapon}).visible);
  Put({1, 5, 1}, kFloor, kFull, 0, 2);
  EXPECT_EQ(Look().origin.z, 23);
  EXPECT_EQ(Look({.origin = Origin::kWeapon}).origin, (Vec3i{31, 88, 19}));
  EXPECT_FALSE(Sees());
}

TEST_F(Situation, ATargetOnAHilltopShowsInTheLevelAbove) {
  Put({7, 5, 0}, kObject, kFull, 0, 24);
  Put({8, 5, 0}, kObject, kFull, 0, 20).rise = 20;
  for (const Method method : kMethods) EXPECT_TRUE(Sees(method));
  EXPECT_GE(Look().aim.z, 24);
  Put({8, 5, 1}, kFloor, 0, 0, 0);  // Any floor cuts the head off.
  EXPECT_FALSE(Sees());
}

TEST_F(Situation, APartThatRisesAWholeLevelIsStoodOnFromAbove) {
  Put({8, 5, 0}, kObject, kFull, 0, 24).rise = 24;
  EXPECT_TRUE(FailsWith(Try(),
                        "units[1].tile (8, 5, 0) rises a whole level: a unit "
                        "there stands on (8, 5, 1)"));
  units[1].tile.z = 1;
  EXPECT_TRUE(Sees());
  const std::vector<Vec3i> standable = battle->StandableTiles();
  EXPECT_EQ(standable.size(), 12 * 12);
  EXPECT_EQ(standable.back(), (Vec3i{8, 5, 1}));
}

TEST_F(Situation, VisibleWithAWallInTheLineOfFire) {
  Put({2, 5, 0}, kWestWall, kWestEdge, 0, 20);
  EXPECT_TRUE(Sees());
  const VoxelResult shot = Look({.origin = Origin::kWeapon});
  EXPECT_FALSE(shot.visible);
  EXPECT_EQ(shot.blocker.tile, (Vec3i{2, 5, 0}));
  EXPECT_EQ(shot.blocker.slot, kWestWall);
}

TEST_F(Situation, GhostsShieldNobodyAndAreNotShieldedByTheirOwnBody) {
  const Build wide{.height = 23, .templates = {5}};
  units[1].ghost = true;
  units.push_back({.id = 2, .tile = {7, 5, 0}, .build = wide, .ghost = true});
  units.push_back({.id = 3, .tile = {8, 5, 0}, .build = wide, .ghost = true});
  EXPECT_TRUE(Sees());
  units[2].ghost = false;
  EXPECT_FALSE(Sees());
  units[1].stands_for = 2;
  EXPECT_TRUE(Sees());
  EXPECT_TRUE(Look({}, {1, 0}).visible);
  EXPECT_FALSE(Look({}, {1, 2}).visible);
}

TEST_F(Situation, DoorsOpenAndWallsFall) {
  const Vec3i tile{4, 5, 0};
  Put(tile, kWestWall, kWestEdge, 0, 24).sliding_door = true;
  EXPECT_FALSE(Sees());
  changes = {{tile, kWestWall, Action::kOpenDoor}};
  EXPECT_TRUE(Sees());
  changes.push_back({tile, kWestWall, Action::kCloseDoor});
  EXPECT_FALSE(Sees());
  changes.push_back({tile, kWestWall, Action::kDestroy});
  EXPECT_TRUE(Sees());
  changes.push_back({tile, kWestWall, Action::kDestroy});
  EXPECT_TRUE(FailsWith(
      Try(), "changes[3].part: the west wall of tile (4, 5, 0) is not there"));
}

TEST_F(Situation, BreakingALiftMakesAFloorOfTheOneAbove) {
  units[0].tile = {8, 5, 2};
  Put({8, 5, 0}, kFloor, 0, 0, 0).grav_lift = true;
  Put({8, 5, 1}, kFloor, 0, 0, 0).grav_lift = true;
  changes = {{{8, 5, 0}, kFloor, Action::kDestroy}};
  EXPECT_TRUE(Sees());
  changes = {{{8, 5, 0}, kFloor, Action::kReplace, 1}};
  EXPECT_FALSE(Sees());
}

TEST_F(Situation, AUnitWithNoBodyBlocksNothingAndIsNeverSeen) {
  units.push_back({2, {4, 5, 0}, {.height = 24, .templates = {kFull}}});
  ASSERT_FALSE(Sees());
  for (const Build& build : {Build{.height = 24, .templates = {0}},
                             Build{.height = 0, .templates = {kFull}},
                             Build{.height = 24, .size = 2, .templates = {}}}) {
    units[2].build = build;
    for (const Method method : kMethods) {
      const Settings settings{.method = method, .exposure = true};
      EXPECT_EQ(Look(settings).exposure, 1);
      EXPECT_FALSE(Look(settings, {0, 2}).visible);
    }
    // It still has eyes, unless they are in the floor.
    EXPECT_EQ(Look({}, {2, 1}).visible, build.height > 0);
  }
}

TEST_F(Situation, BadInputIsRefusedByName) {
  const auto with = [&](const TileUnit& unit) {
    units.resize(2);
    units.push_back(unit);
    return Try();
  };
  constexpr int kHuge = std::numeric_limits<int>::max();
  EXPECT_TRUE(FailsWith(with({1, {}, kSoldier}), "units[2].id is 1"));
  EXPECT_TRUE(FailsWith(with({2, {}, {-1}}), "units[2].height is -1"));
  EXPECT_TRUE(FailsWith(with({2, {}, {9, kHuge}}), "units[2].float_height"));
  EXPECT_TRUE(FailsWith(with({2, {}, {9, 0, 3}}), "units[2].size is 3"));
  EXPECT_TRUE(FailsWith(with({2, {}, {9, 0, 1, {400}}}), "units[2].radius"));
  EXPECT_TRUE(FailsWith(with({2, {kHuge}, kTank}), "is outside the map"));
  EXPECT_TRUE(FailsWith(with({2, {11}, kTank}), "(12, 0, 0) is outside"));
  EXPECT_TRUE(FailsWith(with({2, {7, 4}, kTank}), "is taken by unit 1"));
  EXPECT_TRUE(FailsWith(with({2, {}, kTank, 8}), "units[2].direction is 8"));
  EXPECT_TRUE(FailsWith(with({2, {}, kTank, 0, false, 1}), "only for a ghost"));
  EXPECT_TRUE(FailsWith(with({2, {}, kTank, 0, true, 9}), "stands_for is 9"));
  units.resize(2);
  EXPECT_TRUE(FailsWith(Try({}, {5, 1}), "observer is 5"));
  EXPECT_TRUE(FailsWith(Try({}, {0, 5}), "target is 5"));
  EXPECT_TRUE(FailsWith(Try({}, {0, 1, {{0, 0, 72}}}), "look_from (0, 0, 72)"));

  Budget budget;
  const std::vector<uint32_t> many(2001, 0);
  EXPECT_TRUE(FailsWith(Survey::Make(*scene, {}, many, many, {}, budget),
                        "the limit is"));
  EXPECT_TRUE(FailsWith(Survey::Make(*scene, {}, {0}, {1, 7}, {}, budget),
                        "targets[1] is 7"));
  EXPECT_TRUE(
      FailsWith(Survey::Make(*scene, {}, {0}, {1}, {-1}, budget), "range"));
  EXPECT_TRUE(
      FailsWith(Survey::Make(*scene, {}, {0}, {1}, {.cone = 90}, budget),
                "unit 0 has none"));
  EXPECT_TRUE(FailsWith(CheckSize({161, 1, 1}), "limit of 160"));
}

TEST_F(Situation, SettingUpIsCountedAsItGoes) {
  constexpr int64_t kLittle = 10'000;
  ASSERT_OK(Try());
  const auto stops_soon = [&](auto set_up) {
    Budget budget(nullptr, kLittle);
    return FailsWith(set_up(budget).status(), "steps of work") &&
           budget.spent() < 2 * kLittle;
  };
  const std::vector<uint32_t> ids(100'000, 1);
  EXPECT_TRUE(stops_soon([&](Budget& budget) {
    return Survey::Make(*scene, {}, {0}, ids, {}, budget);
  }));
  changes.assign(kMaxChanges, {{}, kObject, Action::kReplace});
  EXPECT_TRUE(stops_soon([&](Budget& budget) {
    return VoxelScene::Make(*battle, {}, changes, budget);
  }));
  std::vector<TileUnit> ghosts(10'000, units[0]);
  for (uint32_t i = 0; i < ghosts.size(); ++i) {
    ghosts[i].id = i;
    ghosts[i].ghost = true;
  }
  EXPECT_TRUE(stops_soon([&](Budget& budget) {
    return VoxelScene::Make(*battle, ghosts, {}, budget);
  }));
}

TEST_F(Situation, OutsizeRequestsAreRefusedBeforeAnyScan) {
  units[1].build = kTank;
  ASSERT_OK(Try());
  Budget budget;
  const std::vector<uint32_t> soldiers(2000, 0);
  const std::vector<uint32_t> tanks(2000, 1);
  EXPECT_TRUE(FailsWith(Survey::Make(*scene, {}, soldiers, tanks, {}, budget),
                        "pairs in view; the limit is 4000000000"));
  ASSERT_OK(Survey::Make(*scene, {}, soldiers, tanks, {.range = 6}, budget));
  ASSERT_OK(Survey::Make(*scene, {}, tanks, soldiers, {}, budget));

  changes.assign(kMaxChanges, {{}, kObject, Action::kReplace});
  ASSERT_OK(Try());
  changes.push_back(changes.back());
  EXPECT_TRUE(FailsWith(Try(), "changes has 50001; the limit is 50000"));
  units.resize(kMaxUnits + 1);
  EXPECT_TRUE(FailsWith(Try(), "units has 200001; the limit is 200000"));
}

TEST_F(Situation, RunningOutOfBudgetIsAnError) {
  ASSERT_OK(Try());
  Budget budget(nullptr, 500);
  EXPECT_TRUE(FailsWith(ScanOne(*scene, {0, 1}, {.exposure = true}, budget),
                        "limit of 500 steps"));
}

TEST(Village, ItsGardenWallFoolsOnlyTheGamesScan) {
  ASSERT_OK_AND_ASSIGN(const maps::Map map, maps::MakeVillage());
  std::vector<TileUnit> units;
  for (const SavedUnit& saved : map.voxels->roster().units) {
    units.push_back(saved.unit);
  }
  ASSERT_OK_AND_ASSIGN(const VoxelScene scene, SceneOf(*map.voxels, units));
  Budget budget;
  EXPECT_TRUE(ScanOne(scene, {1, 2}, {Method::kFixed}, budget)->visible);
  EXPECT_FALSE(ScanOne(scene, {1, 2}, {Method::kOpenXcom}, budget)->visible);
}

}  // namespace
}  // namespace hullcast::scan
