#include "tests/scan/slow_twin.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace hullcast::scan {
namespace {

std::vector<Vec3i> TilesOf(const TileUnit& unit) {
  std::vector<Vec3i> tiles;
  for (int y = 0; y < unit.build.size; ++y) {
    for (int x = 0; x < unit.build.size; ++x) {
      tiles.push_back(unit.tile + Vec3i{x, y, 0});
    }
  }
  return tiles;
}

// Heights above the base, each with its number of columns.
std::vector<std::pair<int, int>> Slices(Method method, int h) {
  std::vector<std::pair<int, int>> slices;
  if (method == Method::kOpenXcom) {
    const std::array offsets{0, -2, 2, -4, 4, -6, 6, -8, 8, -12, 12};
    const int n = std::min(h / 2, 10);
    for (int i = 0; i <= n; ++i) {
      slices.emplace_back(h / 2 + offsets[i], i >= n - 1 ? 5 : 3);
    }
    return slices;
  }
  for (int z = h; z >= 1; z -= 2) {
    slices.emplace_back(z, z <= 2 || z == h ? 5 : 3);
  }
  const int centre = (h - h / 2) % 2 == 0 ? h / 2 : h / 2 + 1;
  std::ranges::sort(slices, {}, [&](const auto& slice) {
    return std::pair(std::abs(slice.first - centre), slice.first);
  });
  return slices;
}

}  // namespace

std::vector<Vec3i> StepLine(Vec3i from, Vec3i to) {
  const Vec3i d{std::abs(to.x - from.x), std::abs(to.y - from.y),
                std::abs(to.z - from.z)};
  int a = 0;
  int b = 1;
  int c = 2;
  if (d[b] > d[a]) std::swap(a, b);
  if (d[c] > d[a]) std::swap(a, c);
  std::vector<Vec3i> voxels{from};
  const auto move = [&](int axis) {
    from[axis] += to[axis] > from[axis] ? 1 : -1;
    voxels.push_back(from);
  };
  Vec3i error{d[a] / 2, d[a] / 2, d[a] / 2};
  while (from[a] != to[a]) {
    for (const int axis : {b, c}) {
      error[axis] -= d[axis];
      if (error[axis] >= 0) continue;
      error[axis] += d[a];
      move(axis);
    }
    move(a);
  }
  return voxels;
}

bool ChangeSlowly(const TerrainChange& change, Terrain& terrain) {
  TileParts& tile = terrain.tiles[terrain.grid.IndexOf(change.tile)];
  const TileParts before = tile;
  const Slot slot = change.slot;
  const Part& part = terrain.parts[tile.parts[slot]];
  const bool slides = part.sliding_door && slot != kFloor && slot != kObject;
  const auto swap_for = [&](PartId id, Slot new_slot) {
    tile.parts[slot] = kNoPart;
    tile.open[slot] = false;
    if (id == kNoPart) return;
    tile.parts[new_slot] = id;
    tile.open[new_slot] = false;
  };
  if (change.action == Action::kReplace) {
    swap_for(change.replacement, slot);
  } else if (change.action == Action::kDestroy && tile.parts[slot] != kNoPart) {
    if (part.grav_lift) return true;
    swap_for(part.when_destroyed, terrain.parts[part.when_destroyed].slot);
  } else if (change.action == Action::kOpenDoor && part.hinged_door) {
    swap_for(part.when_opened, terrain.parts[part.when_opened].slot);
  } else if (slides) {
    tile.open[slot] = change.action == Action::kOpenDoor;
  } else {
    return false;
  }
  if (change.tile.z == 0 && before.parts[kFloor] != kNoPart &&
      tile.parts[kFloor] == kNoPart) {
    tile.parts[kFloor] = terrain.bare_ground;
  }
  return true;
}

SlowScan::SlowScan(const Terrain& terrain, const std::vector<TileUnit>& units,
                   const Scan& scan, const Settings& settings)
    : terrain_(terrain) {
  target_ = &*std::ranges::find(units, scan.target, &TileUnit::id);
  if (scan.observer) {
    observer_ = &*std::ranges::find(units, *scan.observer, &TileUnit::id);
  }
  const auto place = [&](const TileUnit& unit) {
    for (const Vec3i tile : TilesOf(unit)) {
      occupants_[terrain.grid.IndexOf(tile)] = &unit;
    }
  };
  for (const TileUnit& unit : units) {
    const bool absent =
        target_->stands_for == unit.id ||
        (observer_ != nullptr && observer_->stands_for == unit.id);
    if (!unit.ghost && !absent) place(unit);
  }
  if (observer_ != nullptr) place(*observer_);
  place(*target_);
  origin_ = scan.look_from ? scan.look_from->As<int>()
                           : OriginOf(*observer_, settings.origin);
  if (observer_ == target_ ||
      (observer_ != nullptr && observer_->stands_for == target_->id)) {
    return;
  }
  for (const Vec3i tile : TilesOf(*target_)) AddPattern(tile, settings.method);
  if (settings.method != Method::kExact) return;
  for (const Vec3i tile : TilesOf(*target_)) AddEveryVoxel(tile);
}

const TileParts& SlowScan::Tile(Vec3i tile) const {
  return terrain_.tiles[terrain_.grid.IndexOf(tile)];
}

int SlowScan::Rise(Vec3i tile) const {
  const auto& ids = Tile(tile).parts;
  int level = ids[kFloor] == kNoPart ? 0 : -terrain_.parts[ids[kFloor]].rise;
  if (ids[kObject] != kNoPart) {
    level = std::min(level, -terrain_.parts[ids[kObject]].rise);
  }
  return -level;
}

bool SlowScan::Floorless(Vec3i tile) const {
  const PartId floor = Tile(tile).parts[kFloor];
  return floor == kNoPart || terrain_.parts[floor].no_floor;
}

bool SlowScan::HasLift(Vec3i tile) const {
  return tile.z >= 0 && terrain_.parts[Tile(tile).parts[kFloor]].grav_lift;
}

bool SlowScan::Solid(int number, Vec3i voxel) const {
  return (terrain_.templates[number][voxel.y % 16] &
          (0x8000 >> voxel.x % 16)) != 0;
}

int SlowScan::Base(const TileUnit& unit) const {
  int rise = Rise(unit.tile);
  for (const Vec3i tile : TilesOf(unit)) rise = std::max(rise, Rise(tile));
  return 24 * unit.tile.z + rise + unit.build.float_height;
}

bool SlowScan::InBody(const TileUnit& unit, Vec3i voxel) const {
  const bool east = voxel.x / 16 > unit.tile.x;
  const bool south = voxel.y / 16 > unit.tile.y;
  const int which = unit.build.size == 1 ? 0 : (south ? 2 : 0) + (east ? 0 : 1);
  return Solid(unit.build.templates[which], voxel) && voxel.z > Base(unit) &&
         voxel.z <= Base(unit) + unit.build.height;
}

const TileUnit* SlowScan::UnitOn(Vec3i tile) const {
  const auto found = occupants_.find(terrain_.grid.IndexOf(tile));
  return found == occupants_.end() ? nullptr : found->second;
}

SlowScan::Contents SlowScan::At(Vec3i voxel) const {
  const Vec3i tile{voxel.x / 16, voxel.y / 16, voxel.z / 24};
  if (std::min({voxel.x, voxel.y, voxel.z}) < 0 ||
      !terrain_.grid.Contains(tile)) {
    return {BlockerKind::kMapEdge};
  }
  const Vec3i below = tile - kUp;
  if (voxel.z % 24 < 2 && HasLift(tile) && !HasLift(below)) {
    return {BlockerKind::kTerrain, tile, kFloor};
  }
  for (const Slot slot : kSlots) {
    const PartId id = Tile(tile).parts[slot];
    if (id != kNoPart && !Tile(tile).open[slot] &&
        Solid(terrain_.parts[id].layers[voxel.z % 24 / 2], voxel)) {
      return {BlockerKind::kTerrain, tile, slot};
    }
  }
  const TileUnit* unit = UnitOn(tile);
  if (unit == nullptr && Floorless(tile) && tile.z > 0 && Rise(below) != 24) {
    unit = UnitOn(below);
  }
  if (unit == nullptr || unit == observer_ || !InBody(*unit, voxel)) return {};
  return {.what = BlockerKind::kUnit, .tile = tile, .unit = unit->id};
}

SlowScan::Contents SlowScan::FirstOnLineTo(Vec3i probe) const {
  for (const Vec3i voxel : StepLine(origin_, probe)) {
    const Contents contents = At(voxel);
    if (contents.what != BlockerKind::kNone) return contents;
  }
  return {};
}

Vec3i SlowScan::OriginOf(const TileUnit& unit, Origin origin) const {
  const auto [x, y, z] = unit.tile;
  const int size = unit.build.size;
  const int top =
      24 * z + Rise(unit.tile) + unit.build.float_height + unit.build.height;
  Vec3i at = size == 1 ? Vec3i{8, 8, top - 1} : Vec3i{16, 16, top};
  if (origin == Origin::kWeapon) {
    const Vec3i d = target_->tile - unit.tile;
    const double tan_22_5 = std::sqrt(2.0) - 1;
    const auto lean = [&](int along, int across) {
      if (std::abs(along) <= tan_22_5 * std::abs(across)) return 8;
      return along > 0 ? 15 : 1;
    };
    at = {lean(d.x, d.y), lean(d.y, d.x), top - 4};
    if (at.x == 8 && at.y == 8) at.y = 1;
    if (at.x == 15 && at.y == 1) at.x = 14;
    at.x *= size;
    at.y *= size;
  }
  const int ceiling = 24 * (z + 1);
  if (at.z >= ceiling &&
      (z + 1 == terrain_.grid.size.z || !Floorless({x, y, z + 1}))) {
    at.z = ceiling - (origin == Origin::kEye ? 1 : 5);
  }
  return at + Vec3i{16 * x, 16 * y, 0};
}

void SlowScan::AddPattern(Vec3i tile, Method method) {
  const Build& build = target_->build;
  const int h = build.height;
  const int r = build.size == 1 ? build.templates[0] : 3;
  const Vec3i axis{16 * tile.x + 8, 16 * tile.y + 8,
                   24 * tile.z + Rise(tile) + build.float_height};
  if (method == Method::kCross) {
    for (const double z : {1.0 * h, 1.0, 0.25 * h, 0.75 * h}) {
      for (const auto& [x, y] : {std::pair(0, -r), {0, r}, {r, 0}, {-r, 0}}) {
        probes_.push_back(axis + Vec3i{x, y, static_cast<int>(std::ceil(z))});
      }
    }
    return;
  }
  Vec3f d = (axis - origin_).As<float>();
  if (d.x == 0 && d.y == 0) d.x = 1;
  const float k = r / std::sqrt(d.x * d.x + d.y * d.y);
  const int u = static_cast<int>(std::floor(d.y * k + 0.5));
  const int v = static_cast<int>(std::floor(-d.x * k + 0.5));
  const std::array<Vec3i, 5> columns{
      {{0, 0}, {u, v}, {-u, -v}, {v, -u}, {-v, u}}};
  for (const auto& [z, count] : Slices(method, h)) {
    for (int i = 0; i < count; ++i) {
      probes_.push_back(axis + columns[i] + Vec3i{0, 0, z});
    }
  }
}

void SlowScan::AddEveryVoxel(Vec3i tile) {
  const int base = Base(*target_);
  for (int z = base + target_->build.height; z > base; --z) {
    for (int cell = 0; cell < 256; ++cell) {
      const Vec3i voxel{16 * tile.x + cell % 16, 16 * tile.y + cell / 16, z};
      if (InBody(*target_, voxel)) probes_.push_back(voxel);
    }
  }
}

}  // namespace hullcast::scan
