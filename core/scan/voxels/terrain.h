// The plain description of a voxel world, as map readers produce it.
//
// x grows east, y south and z up. The world is a grid of tiles, each holding up
// to four parts, and a part is a stack of flat templates.

#ifndef HULLCAST_CORE_SCAN_VOXELS_TERRAIN_H_
#define HULLCAST_CORE_SCAN_VOXELS_TERRAIN_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "core/geometry/vec3.h"

namespace hullcast::scan {

// In voxels.
inline constexpr int kTileWidth = 16;
inline constexpr int kTileHeight = 24;
inline constexpr int kLayerHeight = 2;
inline constexpr int kLayers = kTileHeight / kLayerHeight;
inline constexpr Vec3i kTileSize{kTileWidth, kTileWidth, kTileHeight};

// The first and third keep the arithmetic in bresenham.cc exact.
inline constexpr int kMaxTilesAcross = 160;
inline constexpr int kMaxLevels = 64;
inline constexpr int kMaxTemplates = 256;
inline constexpr int kMaxParts = 65'535;

// The lowest voxel of a tile's north-west corner.
constexpr Vec3i CornerOf(Vec3i tile) {
  return {tile.x * kTileWidth, tile.y * kTileWidth, tile.z * kTileHeight};
}

// One row for each y. The most significant bit is x = 0; a set bit is solid.
using Template = std::array<uint16_t, kTileWidth>;

constexpr uint16_t BitAt(int x) { return 0x8000 >> x; }

// Where parts overlap, a line strikes the earliest slot.
enum Slot : uint8_t { kFloor, kWestWall, kNorthWall, kObject };
inline constexpr std::array kSlots{kFloor, kWestWall, kNorthWall, kObject};

// An index into Terrain::parts.
using PartId = uint16_t;
inline constexpr PartId kNoPart = 0;
// What a part turns into when its data names a record that cannot be placed.
inline constexpr PartId kUnknownPart = kMaxParts;

struct Part {
  // A template number for each layer, bottom first.
  std::array<uint8_t, kLayers> layers{};
  // How many voxels it lifts a unit that stands on it.
  int rise = 0;
  // As a floor, it holds nobody up and lets heads through.
  bool no_floor = false;
  bool impassable = false;
  bool grav_lift = false;
  bool sliding_door = false;
  bool hinged_door = false;
  // What it turns into, and the slot it takes when another turns into it.
  PartId when_destroyed = kNoPart;
  PartId when_opened = kNoPart;
  Slot slot = kFloor;
};

// A named run of parts, by which a request names one.
struct PartSet {
  std::string name;
  PartId first = kNoPart;
  int count = 0;
};

struct TileParts {
  // Both by slot. Only a wall that is a sliding door can be open.
  std::array<PartId, 4> parts{};
  std::array<bool, 4> open{};

  friend bool operator==(const TileParts&, const TileParts&) = default;
};

// A grid's extent in tiles, and the numbering of its tiles.
struct Grid {
  Vec3i size;

  constexpr int tile_count() const { return size.x * size.y * size.z; }
  constexpr bool Contains(Vec3i tile) const {
    return tile.x >= 0 && tile.x < size.x && tile.y >= 0 && tile.y < size.y &&
           tile.z >= 0 && tile.z < size.z;
  }
  constexpr bool ContainsVoxel(Vec3i voxel) const {
    return Grid{CornerOf(size)}.Contains(voxel);
  }
  constexpr int IndexOf(Vec3i tile) const {
    return (tile.z * size.y + tile.y) * size.x + tile.x;
  }
  constexpr Vec3i TileAt(int index) const {
    return {index % size.x, index / size.x % size.y, index / size.x / size.y};
  }
};

// The tile of a voxel that is on the map.
constexpr Vec3i TileOf(Vec3i voxel) {
  return {voxel.x / kTileWidth, voxel.y / kTileWidth, voxel.z / kTileHeight};
}

inline constexpr Vec3i kUp{0, 0, 1};

struct Terrain {
  Grid grid;
  std::vector<Template> templates{};
  // The first stands for kNoPart, and stays blank.
  std::vector<Part> parts{Part{}};
  std::vector<PartSet> sets{};
  // What is left when a floor on level 0 goes.
  PartId bare_ground = kNoPart;
  // In the order of Grid::IndexOf.
  std::vector<TileParts> tiles{};
};

}  // namespace hullcast::scan

#endif  // HULLCAST_CORE_SCAN_VOXELS_TERRAIN_H_
