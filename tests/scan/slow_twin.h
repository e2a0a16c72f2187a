// Target scans by the game's rules, one voxel at a time. It shares only the
// plain input types with the product.

#ifndef HULLCAST_TESTS_SCAN_SLOW_TWIN_H_
#define HULLCAST_TESTS_SCAN_SLOW_TWIN_H_

#include <cstdint>
#include <map>
#include <vector>

#include "core/geometry/vec3.h"
#include "core/scan/voxels/bresenham.h"
#include "core/scan/voxels/terrain.h"
#include "core/scan/voxels/terrain_change.h"
#include "core/scan/voxels/unit.h"

namespace hullcast::scan {

// The voxels that the game tests, in order.
std::vector<Vec3i> StepLine(Vec3i from, Vec3i to);

// Makes a change that is allowed, and returns whether it was.
bool ChangeSlowly(const TerrainChange& change, Terrain& terrain);

class SlowScan {
 public:
  struct Contents {
    BlockerKind what = BlockerKind::kNone;
    Vec3i tile{};
    Slot slot = kFloor;
    uint32_t unit = 0;

    friend bool operator==(const Contents&, const Contents&) = default;
  };

  SlowScan(const Terrain& terrain, const std::vector<TileUnit>& units,
           const Scan& scan, const Settings& settings);

  Vec3i origin() const { return origin_; }
  const std::vector<Vec3i>& probes() const { return probes_; }

  Contents At(Vec3i voxel) const;
  Contents FirstOnLineTo(Vec3i probe) const;
  bool IsTarget(const Contents& contents) const {
    return contents.what == BlockerKind::kUnit && contents.unit == target_->id;
  }

 private:
  const TileParts& Tile(Vec3i tile) const;
  int Rise(Vec3i tile) const;
  bool Floorless(Vec3i tile) const;
  bool HasLift(Vec3i tile) const;
  bool Solid(int number, Vec3i voxel) const;
  int Base(const TileUnit& unit) const;
  bool InBody(const TileUnit& unit, Vec3i voxel) const;
  const TileUnit* UnitOn(Vec3i tile) const;
  Vec3i OriginOf(const TileUnit& unit, Origin origin) const;
  void AddPattern(Vec3i tile, Method method);
  void AddEveryVoxel(Vec3i tile);

  const Terrain& terrain_;
  const TileUnit* observer_ = nullptr;
  const TileUnit* target_ = nullptr;
  std::map<int, const TileUnit*> occupants_;
  Vec3i origin_;
  std::vector<Vec3i> probes_;
};

}  // namespace hullcast::scan

#endif  // HULLCAST_TESTS_SCAN_SLOW_TWIN_H_
