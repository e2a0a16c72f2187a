#include "core/scan/scene.h"

#include <algorithm>
#include <cstddef>

#include "core/base/status.h"

namespace hullcast::scan {
namespace {

constexpr int kStepsPerUnit = 100;
constexpr int kStepsPerChange = 100;
constexpr int kStepsPerShape = 200;
constexpr int kStepsPerBox = 10;

}  // namespace

absl::StatusOr<Scene> Scene::Create(const Battle& battle,
                                    absl::Span<const Unit> units,
                                    absl::Span<const TerrainChange> changes) {
  Budget budget;
  return Create(battle, units, changes, budget);
}

absl::StatusOr<Scene> Scene::Create(const Battle& battle,
                                    absl::Span<const Unit> units,
                                    absl::Span<const TerrainChange> changes,
                                    Budget& budget) {
  if (units.size() > kMaxUnits) {
    return OverLimit("units has ", units.size(), "; the limit is ", kMaxUnits);
  }
  if (changes.size() > kMaxChanges) {
    return OverLimit("changes has ", changes.size(), "; the limit is ",
                     kMaxChanges);
  }
  Scene scene(battle);
  HULLCAST_RETURN_IF_ERROR(scene.ChangeTerrain(changes, budget));

  scene.bodies_.reserve(units.size());  // So that no body moves.
  scene.bodies_by_id_.reserve(units.size());
  scene.occupants_ =
      SparseTiles<const Body*>(std::ranges::count(units, false, &Unit::ghost));
  for (size_t i = 0; i < units.size(); ++i) {
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    HULLCAST_RETURN_IF_ERROR(
        Prefixed(scene.AddUnit(units[i]), "units[", i, "]."));
  }
  for (size_t i = 0; i < units.size(); ++i) {
    if (!units[i].stands_for) continue;
    if (!budget.Spend(kStepsPerUnit)) return budget.status();
    const Body* real = scene.Find(*units[i].stands_for);
    if (real == nullptr || real->unit.ghost) {
      return Invalid("units[", i, "].stands_for is ", *units[i].stands_for,
                     ", and no real unit has that id");
    }
    scene.bodies_[i].stands_for = real;
  }
  return scene;
}

absl::Status Scene::ChangeTerrain(absl::Span<const TerrainChange> changes,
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

absl::Status Scene::AddUnit(const Unit& unit) {
  HULLCAST_ASSIGN_OR_RETURN(const Body& body, SetDown(*this, unit));
  const Body* added = &bodies_.emplace_back(body);
  if (!bodies_by_id_.emplace(unit.id, added).second) {
    return Invalid("id is ", unit.id, ", and so is an earlier unit's");
  }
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

const Body* Scene::Occupant(Vec3i tile, const Pairing& pairing) const {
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

const Body* Scene::BodyIn(Vec3i tile, const Pairing& pairing) const {
  const Body* body = Occupant(tile, pairing);
  if (body == nullptr && tile.z > 0 && ShapeAt(tile).floorless &&
      ShapeAt(tile - kUp).rise != kTileHeight) {
    body = Occupant(tile - kUp, pairing);
  }
  return body == pairing.observer ? nullptr : body;
}

}  // namespace hullcast::scan
