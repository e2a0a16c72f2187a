#include "core/scan/voxels/scene.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>

#include "absl/container/flat_hash_map.h"
#include "core/base/status.h"

namespace hullcast::scan {
namespace {

constexpr int kStepsPerUnit = 100;
constexpr int kStepsPerChange = 100;
constexpr int kStepsPerShape = 200;
constexpr int kStepsPerBox = 10;

}  // namespace

absl::StatusOr<VoxelScene> VoxelScene::Make(
    const Battle& battle, absl::Span<const TileUnit> units,
    absl::Span<const TerrainChange> changes, Budget& budget) {
  VoxelScene scene(battle);
  HULLCAST_RETURN_IF_ERROR(scene.IndexUnits(units, budget));
  HULLCAST_RETURN_IF_ERROR(CheckLength("changes", changes.size(), kMaxChanges));
  HULLCAST_RETURN_IF_ERROR(scene.ChangeTerrain(changes, budget));

  scene.bodies_.reserve(units.size());  // So that no body moves.
  scene.occupants_ = SparseTiles<const Body*>(
      std::ranges::count(units, false, &TileUnit::ghost));
  for (size_t i = 0; i < units.size(); ++i) {
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(scene.AddUnit(units[i]), "units[", i, "]."));
  }
  for (uint32_t i = 0; i < units.size(); ++i) {
    const uint32_t real = scene.stands_for(i);
    if (real != kNoUnit) scene.bodies_[i].stands_for = &scene.bodies_[real];
  }
  return scene;
}

absl::Status VoxelScene::ChangeTerrain(absl::Span<const TerrainChange> changes,
                                       Budget& budget) {
  absl::flat_hash_map<int, TileParts> contents;
  const auto edit = [&](Vec3i tile) -> TileParts& {
    return contents
        .try_emplace(grid().IndexOf(tile), battle_->ShapeAt(tile).contents)
        .first->second;
  };
  const auto apply = [&](const TerrainChange& change) {
    HULLCAST_RETURN_IF_ERROR(Prefixed(CheckTile(grid(), change.tile), "tile "));
    // The lift above may become, or cease to be, the foot of its shaft.
    const Vec3i above = change.tile + kUp;
    if (grid().Contains(above) &&
        battle_->part(ShapeAt(above).contents.parts[kFloor]).grav_lift) {
      edit(above);
    }
    return Apply(*battle_, change, edit(change.tile));
  };
  for (size_t i = 0; i < changes.size(); ++i) {
    if (!budget.Spend(kStepsPerChange)) return budget.status();
    HULLCAST_RETURN_IF_ERROR(Prefixed(apply(changes[i]), "changes[", i, "]."));
  }

  const auto floor_below = [&](int index) {
    const int below = index - grid().IndexOf(kUp);
    if (below < 0) return kNoPart;
    const auto edited = contents.find(below);
    return edited != contents.end()
               ? edited->second.parts[kFloor]
               : battle_->ShapeAt(below).contents.parts[kFloor];
  };
  changed_ = SparseTiles<TileShape>(contents.size());
  int box_count = 0;
  for (const auto& [index, tile] : contents) {
    TileShape& shape = changed_[index];
    shape = battle_->MakeShape(tile, floor_below(index));
    box_count += shape.boxes.size();
    if (!budget.Spend(kStepsPerShape + kStepsPerBox * shape.boxes.size())) {
      return budget.status();
    }
    if (box_count > kMaxBoxes) {
      return OverLimit("changes come to more than the limit of ", kMaxBoxes,
                       " boxes");
    }
  }
  return absl::OkStatus();
}

absl::Status VoxelScene::AddUnit(const TileUnit& unit) {
  HULLCAST_ASSIGN_OR_RETURN(const Body& body, PlaceUnit(*this, unit));
  const Body* added = &bodies_.emplace_back(body);
  if (unit.ghost) return absl::OkStatus();
  for (const Body::Piece& piece : body.pieces) {
    const Body*& occupant = occupants_[grid().IndexOf(piece.tile)];
    if (occupant != nullptr) {
      return Invalid("tile ", Describe(piece.tile), " is taken by unit ",
                     occupant->unit.id, "; only ghosts can share a tile");
    }
    occupant = added;
    const Vec3i above = piece.tile + kUp;
    if (body.bounds.maxs.z >= CornerOf(above).z && grid().Contains(above)) {
      occupants_[grid().IndexOf(above)];
    }
  }
  return absl::OkStatus();
}

const Body* VoxelScene::Occupant(Vec3i tile, const Pairing& pairing) const {
  const auto [observer, target] = pairing;
  if (target->StandsOn(tile)) return target;
  if (observer != nullptr && observer->StandsOn(tile)) return observer;
  const Body* const* real = occupants_.Find(grid().IndexOf(tile));
  if (real == nullptr || *real == target->stands_for ||
      (observer != nullptr && *real == observer->stands_for)) {
    return nullptr;
  }
  return *real;
}

const Body* VoxelScene::BodyIn(Vec3i tile, const Pairing& pairing) const {
  const Body* body = Occupant(tile, pairing);
  if (body == nullptr && tile.z > 0 && ShapeAt(tile).floorless &&
      ShapeAt(tile - kUp).rise != kTileHeight) {
    body = Occupant(tile - kUp, pairing);
  }
  return body == pairing.observer ? nullptr : body;
}

absl::Status VoxelScene::CheckLookFrom(Vec3f point) const {
  // Beyond any map, and well within an int.
  constexpr float kFar = 1e6;
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs(point[axis]) < kFar)) {
      return Invalid("look_from must be finite and on the map");
    }
  }
  if (grid().ContainsVoxel(VoxelAt(point))) return absl::OkStatus();
  return Invalid("look_from ", Describe(VoxelAt(point)),
                 " is outside the map, whose size in voxels is ",
                 Describe(CornerOf(grid().size)));
}

Stance VoxelScene::StanceOf(uint32_t index) const {
  static constexpr std::array<Point2, 8> kFacings{
      {{0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}}};
  const TileUnit& unit = bodies_[index].unit;
  const Vec3d tile = unit.tile.As<double>();
  Stance stance = {.position = {tile.x, tile.y}, .size = unit.build.size};
  if (unit.direction) {
    const Point2 facing = kFacings[*unit.direction];
    stance.facing = facing / Length(facing);
  }
  for (const Body::Piece& piece : bodies_[index].pieces) {
    stance.voxels += std::ssize(piece.footprint->cells) * unit.build.height;
  }
  return stance;
}

}  // namespace hullcast::scan
