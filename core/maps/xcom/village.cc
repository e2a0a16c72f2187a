// The built-in voxel map: two houses, a garden wall, trees and a terrace.

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "absl/strings/string_view.h"
#include "core/maps/xcom/formats.h"
#include "core/scan/voxels/terrain.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::maps {
namespace {

using scan::kFloor;
using scan::kNorthWall;
using scan::kObject;
using scan::kWestWall;

// Level 0 from above, x to the right and y down.
//
//   | -  west and north wall     +  both          w n  the same, with a window
//   d    hinged door (north)     s  sliding door (west)
//   =    garden wall (north)     T  tree          c    crate
//   1 2  a step, and the terrace that it leads to
constexpr std::array<absl::string_view, 20> kPlan{
    "....................",  // 0
    "................T...",  // 1
    "..+-n--|............",  // 2
    "..|....|....T.......",  // 3
    "..w....w............",  // 4
    "..|.c..|.......1222.",  // 5
    "..--d--........1222.",  // 6
    "...............1222.",  // 7
    ".c..................",  // 8
    ".........c..........",  // 9
    "..======............",  // 10
    "....................",  // 11
    "............+-n---|.",  // 12
    "...T........|.....|.",  // 13
    "............s.....w.",  // 14
    "........c...|..c..|.",  // 15
    "........c...|.....|.",  // 16
    "..T.........--n---..",  // 17
    "....................",  // 18
    "....................",  // 19
};
constexpr int kLevels = 3;
constexpr std::array<Box3i, 2> kRoofs{
    {{{2, 2, 1}, {6, 5, 1}}, {{12, 12, 1}, {17, 16, 1}}}};

// 1 to 5 are discs of that radius, as in the game.
enum TemplateNumber : uint8_t {
  kEmpty,
  kTrunk = 2,
  kFull = 6,
  kWestEdge,
  kNorthEdge,
  kWestJambs,
  kNorthJambs,
  kSquare,
  kCrown,
};

// From record 1 on, the data set VILLAGE. Its record 0 is blank, as is usual.
enum VillagePart : scan::PartId {
  kGround = 2,
  kWallWest,
  kWallNorth,
  kWindowWest,
  kWindowNorth,
  kDoor,
  kDoorAjar,
  kSlidingDoor,
  kGardenWall,
  kCrate,
  kTree,
  kTreeTop,
  kStep,
  kTerrace,
  kPartCount,
};

template <typename IsSolid>
scan::Template Draw(IsSolid is_solid) {
  scan::Template rows{};
  for (int y = 0; y < scan::kTileWidth; ++y) {
    for (int x = 0; x < scan::kTileWidth; ++x) {
      if (is_solid(x, y)) rows[y] |= scan::BitAt(x);
    }
  }
  return rows;
}

scan::Template Disc(double middle_x, double middle_y, double radius) {
  return Draw([&](int x, int y) {
    return (x - middle_x) * (x - middle_x) + (y - middle_y) * (y - middle_y) <=
           radius * (radius + 0.5);
  });
}

std::vector<scan::Template> Templates() {
  std::vector<scan::Template> all(std::ranges::max(scan::kUsualBigTemplates) +
                                  1);
  for (int radius = 1; radius <= 5; ++radius) all[radius] = Disc(8, 8, radius);
  const auto middle = [](int i) { return i >= 3 && i < 13; };
  all[kFull] = Draw([](int, int) { return true; });
  all[kWestEdge] = Draw([](int x, int) { return x < 2; });
  all[kNorthEdge] = Draw([](int, int y) { return y < 2; });
  all[kWestJambs] = Draw([&](int x, int y) { return x < 2 && !middle(y); });
  all[kNorthJambs] = Draw([&](int x, int y) { return y < 2 && !middle(x); });
  all[kSquare] = Draw([&](int x, int y) { return middle(x) && middle(y); });
  all[kCrown] = Disc(7.5, 7.5, 7.5);
  // A big unit's quarters, about the corner that they share.
  for (int i = 0; i < 4; ++i) {
    all[scan::kUsualBigTemplates[i]] =
        Disc(i % 2 == 0 ? -0.5 : 15.5, i < 2 ? 15.5 : -0.5, 15.5);
  }
  return all;
}

// A part that is `number` from the ground up to `height` voxels.
scan::Part Column(uint8_t number, int height, scan::Slot slot) {
  scan::Part part{.slot = slot};
  std::fill_n(part.layers.begin(), height / scan::kLayerHeight, number);
  return part;
}

std::vector<scan::Part> Parts() {
  constexpr int kWhole = scan::kTileHeight;
  std::vector<scan::Part> parts(kPartCount);
  parts[kGround] = Column(kFull, 2, kFloor);
  for (const auto id : {kWallWest, kWindowWest, kDoorAjar, kSlidingDoor}) {
    parts[id] = Column(kWestEdge, kWhole, kWestWall);
  }
  for (const auto id : {kWallNorth, kWindowNorth, kDoor}) {
    parts[id] = Column(kNorthEdge, kWhole, kNorthWall);
  }
  // Open from 12 to 21 voxels up.
  std::fill_n(&parts[kWindowWest].layers[6], 5, kWestJambs);
  std::fill_n(&parts[kWindowNorth].layers[6], 5, kNorthJambs);
  parts[kDoor].hinged_door = true;
  parts[kDoor].when_opened = kDoorAjar;
  parts[kSlidingDoor].sliding_door = true;
  // Hides all of a soldier that OpenXcom's scan looks for, but not the head.
  parts[kGardenWall] = Column(kNorthEdge, 22, kNorthWall);
  parts[kCrate] = Column(kSquare, 16, kObject);
  parts[kTree] = Column(kTrunk, kWhole, kObject);
  parts[kTreeTop] = Column(kCrown, 16, kObject);
  for (const auto id : {kCrate, kTree, kTreeTop}) parts[id].impassable = true;
  for (const auto& [id, rise] : {std::pair(kStep, 8), {kTerrace, 16}}) {
    parts[id] = Column(kFull, rise, kObject);
    parts[id].rise = rise;
  }
  return parts;
}

void Build(char symbol, Vec3i tile, scan::Terrain& terrain) {
  static constexpr std::array<std::pair<char, VillagePart>, 13> kLegend{
      {{'|', kWallWest},
       {'-', kWallNorth},
       {'+', kWallWest},
       {'+', kWallNorth},
       {'w', kWindowWest},
       {'n', kWindowNorth},
       {'d', kDoor},
       {'s', kSlidingDoor},
       {'=', kGardenWall},
       {'T', kTree},
       {'c', kCrate},
       {'1', kStep},
       {'2', kTerrace}}};
  const auto put = [&](scan::PartId id, Vec3i at) {
    terrain.tiles[terrain.grid.IndexOf(at)].parts[terrain.parts[id].slot] = id;
  };
  put(kGround, tile);
  for (const auto& [key, id] : kLegend) {
    if (key == symbol) put(id, tile);
  }
  if (symbol == 'T') put(kTreeTop, tile + scan::kUp);
  for (const auto& [from, to] : kRoofs) {
    if (tile.x >= from.x && tile.x <= to.x && tile.y >= from.y &&
        tile.y <= to.y) {
      put(kGround, {tile.x, tile.y, from.z});
    }
  }
}

scan::Roster Inhabitants() {
  const scan::UnitType soldier{"soldier", {.height = 22}, 14};
  const scan::UnitType drone{"drone", {.height = 12, .float_height = 6}, 12};
  const scan::UnitType tank{
      "tank",
      {.height = 16, .size = 2, .templates = scan::kUsualBigTemplates},
      16};
  scan::Roster roster{.types = {drone, soldier, tank}};
  const auto add = [&](const scan::UnitType& type, Vec3i tile, int direction,
                       scan::Faction faction) {
    const auto id = static_cast<uint32_t>(roster.units.size() + 1);
    roster.units.push_back({.unit = {id, tile, type.standing, direction},
                            .type = type.name,
                            .faction = faction});
  };
  add(soldier, {5, 13, 0}, 0, scan::Faction::kPlayer);
  add(soldier, {5, 8, 0}, 4, scan::Faction::kHostile);
  add(tank, {10, 1, 0}, 4, scan::Faction::kHostile);
  add(drone, {17, 6, 0}, 6, scan::Faction::kHostile);
  add(soldier, {14, 14, 0}, 6, scan::Faction::kHostile);
  return roster;
}

}  // namespace

absl::StatusOr<Map> MakeVillage() {
  scan::Terrain terrain{.grid = {{kPlan[0].size(), kPlan.size(), kLevels}},
                        .templates = Templates(),
                        .parts = Parts(),
                        .sets = {{"VILLAGE", 1, kPartCount - 1}},
                        .bare_ground = kGround};
  terrain.tiles.resize(terrain.grid.tile_count());
  for (int y = 0; y < terrain.grid.size.y; ++y) {
    for (int x = 0; x < terrain.grid.size.x; ++x) {
      Build(kPlan[y][x], {x, y, 0}, terrain);
    }
  }
  return MakeVoxelMap(std::move(terrain), Inhabitants());
}

}  // namespace hullcast::maps
